"""The manual's `sh` and `python` examples run as they are written, page by page."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import fields

import pytest
from PIL import Image

from avq import Growth, Learning
from common.parameters import flag
from dylinkgm import Matching, Shifts
from gtvq import Filters, Quantisation, Selection
from relational import Comparison, Preparation
from sgmaker import Fusion, Sampling
from tests.support import BIN, ROOT, scene, toy

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples_run(page, photos, probes, tmp_path):
    shutil.copytree(photos, tmp_path / "photos")
    shutil.copytree(probes, tmp_path / "new")
    Image.fromarray(scene(("car", 100, 100, 30, 1), ("boat", 300, 200, 0, 1))).save(tmp_path / "scene.jpg")
    Image.fromarray(toy("phone")).save(tmp_path / "phone.jpg")
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    for language, code in examples(page):
        shell = ["sh", "-e"] if language == "sh" else [sys.executable]
        done = subprocess.run([*shell, "-c", code], cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, code + done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    assert all((page.parent / link).exists() for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text()))


def test_every_parameter_is_in_the_reference():
    text = (ROOT / "docs/commands.md").read_text()
    kinds = (
        Filters,
        Selection,
        Quantisation,
        Learning,
        Growth,
        Sampling,
        Fusion,
        Matching,
        Shifts,
        Comparison,
        Preparation,
    )
    names = [flag(each.name) for kind in kinds for each in fields(kind)]
    assert [name for name in names if f"`{name}`" not in text and f"`--no-{name[2:]}`" not in text] == []
