"""What all five programs share."""

import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from avq import pictures as avq_pictures
from common import store
from common.shell.show import show
from dylinkgm.recognizer import pictures as dylinkgm_pictures
from gtvq import pictures as gtvq_pictures
from sgmaker import Sampling
from sgmaker import pictures as sgmaker_pictures
from tests.support import rows, run

PROGRAMS = ("gtvq", "avq", "sgmaker", "dylinkgm", "relational")
DRAWINGS = {
    "gtvq": gtvq_pictures.drawings(),
    "avq": avq_pictures.drawings(),
    "sgmaker": sgmaker_pictures.drawings(Sampling()),
    "dylinkgm": dylinkgm_pictures.DRAWINGS,
}
ONE = "/car/0.png.h5"
FILES = {
    "gtvq": ["blocks" + ONE, "jets.h5", "features" + ONE, "pyramids" + ONE],
    "avq": ["map.h5", "index.h5"],
    "sgmaker": ["graphs" + ONE, "model.h5", "views" + ONE, "pose.h5"],
    "dylinkgm": ["traces" + ONE],
}


@pytest.mark.parametrize("program", PROGRAMS)
def test_help_loads_nothing_heavy(program):
    assert run(program, "--version").stdout.startswith(program)
    assert {"info", "show"} <= set(run(program, "--help").stdout.split())
    module = "dylinkgm.recognizer" if program == "dylinkgm" else program
    subprocess.run([sys.executable, "-c", f"import sys, {module}.cli; assert 'numpy' not in sys.modules"], check=True)


@pytest.mark.parametrize("program", FILES)
def test_every_kind_of_file_has_info_and_every_picture(program, stages, tmp_path):
    facts = rows(program, "info", *FILES[program], cwd=stages)
    assert all(each["history"][-1].startswith(program) for each in facts)
    run(program, "show", stages / FILES[program][0], "-o", out := tmp_path / "a.png")
    for file in FILES[program] + ["features" + ONE] * (program == "sgmaker"):
        (kind,) = (kind for kind in DRAWINGS[program] if kind.kind == store.header(stages / file)[0])
        for subject in DRAWINGS[program][kind]:
            show(stages / file, subject, DRAWINGS[program], out)
            assert np.asarray(Image.open(out)).std() > 5, (file, subject)


def test_every_view_matches_itself(stages):
    found = rows("dylinkgm", "match", "model.h5", "graphs", cwd=stages)
    assert len(found) == 8
    assert all(row["best"] == row["object"] == row["activities"][0]["name"] for row in found)


def test_graphs_mappings_and_mixing_as_text(stages):
    nodes = rows("sgmaker", "describe", "graphs" + ONE, cwd=stages)
    assert all(3 <= len(node["from"]) <= 8 and 0 <= node["label"] < 225 for node in nodes)
    assert [
        node for node in rows("sgmaker", "describe", "model.h5", cwd=stages) if node["view"] == "car/0.png"
    ] == nodes
    assert {node["level"] for node in rows("sgmaker", "describe", "pose.h5", cwd=stages)} == set(range(5))
    assert (
        len(rows("avq", "map", "jets.h5", "--map", "map.h5", cwd=stages))
        == rows("gtvq", "info", "jets.h5", cwd=stages)[0]["count"]
    )
    assert all(0 < row["mixing"] < 1 for row in rows("dylinkgm", "mixing", "model.h5", cwd=stages))
