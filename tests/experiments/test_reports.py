import json
import re
import shutil
import subprocess

import pytest

from tests.support import BIN, ROOT


@pytest.fixture(scope="module")
def make(tmp_path_factory):
    """Make, in a build folder of its own, with the programs that are installed already."""
    build = tmp_path_factory.mktemp("build")

    def call(*arguments):
        options = f"VENV={BIN.parent}", f"BUILD={build}", "--old-file", f"{BIN.parent}/.installed"
        done = subprocess.run(
            ["make", "--no-print-directory", "-C", ROOT, *options, *arguments], capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    call.build = build
    yield call
    shutil.rmtree(build)


def cells(page, title):
    """The counts in a table's row, or their means: inputs, win, weak, tie, wrong and put first."""
    row = page.split(f"<tr><td>{title}</td>")[1].split("</tr>")[0]
    return [float(number) for number in re.findall(r'"number">([\d.]+)', row)]


def test_toyland_comes_out_and_is_rebuilt_only_as_needed(make):
    make("-j2", "toyland")
    for method, fewest in (("classic", 9), ("pose", 11)):
        answers = [
            json.loads(line) for line in (make.build / f"toyland/results/{method}.jsonl").read_text().splitlines()
        ]
        right = [
            (path, row["best"] in path)
            for row in answers
            if "aspect/" not in (path := row.get("graph") or row["image"])
        ]
        assert sum(is_right for path, is_right in right if "/models/" in path) == 9
        assert (
            sum(
                is_right
                for path, is_right in right
                if "/models/" not in path and "scale-50" not in path and "rotation" not in path
            )
            >= fewest
        )
    page = (make.build / "toyland/report.html").read_text()
    assert 20 < page.count("<img ") == page.count('src="data:image/')
    half_size = next(
        row
        for row in map(json.loads, (make.build / "toyland/results/sizes.jsonl").read_text().splitlines())
        if "scale-50" in row["graph"]
    )
    assert (half_size["label"], half_size["scale"]) == ("biplane-90", 0.5)
    assert cells(page, "No links (--initial 0)")[:4] == [33, 0, 0, 33]
    assert cells(page, "Visible")[1] == cells(page, "Infrared")[1] == 0
    assert cells(page, "Both, in one graph")[1] > 20
    assert cells(page, "--turns 12 --enough 0.5")[1] > 2 * cells(page, "As they are")[1]
    make("--question", "toyland")
    plan = make("--dry-run", "toyland", "GRAPH=--threshold 50")
    assert "sgmaker model" in plan
    assert not any(command in plan for command in ("gtvq", "avq", "enroll"))


def test_the_other_reports_and_a_users_experiment(make, photos, probes):
    make("-j2", "stickville", "relational")
    assert "Tie: Cross, Window, Square" in (make.build / "stickville/report.html").read_text()
    assert "activity alone, the M is the W at a turn of 180°" in (make.build / "relational/report.html").read_text()
    make("experiment", f"GALLERY={photos}", f"PROBES={probes}")
    assert "4 (100.0%) named rightly" in (make.build / "experiment/report.html").read_text()
    assert "make toyland" in make("help")
