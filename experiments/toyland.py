"""`python -m experiments.toyland FOLDER` writes the report on what the Makefile has left there."""

import json
import statistics
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
import numpy as np

from common import store
from common.drawing import pages
from common.graphs import Graph, ModelGraph
from dylinkgm.classic.parameters import Matching
from dylinkgm.classic.planes import input_links
from experiments.toys import scenes

Answer = dict[str, Any]

# What the dissertation reports.
FAILED = {"scale-50": "failed", "rotation-17": "failed; second"}
MIXING = {
    "boat": 0.13,
    "biplane-0": 0.07,
    "biplane-90": 0.03,
    "car": 0.10,
    "helicopter": 0.09,
    "elephant": 0.12,
    "football": 0.08,
    "phone": 0.04,
    "shoe": 0.10,
}
CONVERGENCE = {"Undistorted": (18, 5), "Distorted": (22, 15), "Full sharing": (70, 48)}
HEAD_ON, SIDE_ON = 25, 60  # the aspects up to which and from which it names each biplane


@dataclass(frozen=True)
class Case:
    shot: scenes.Shot
    picture: Path
    truth: str | None  # None where the dissertation found no steady answer
    answers: dict[str, Answer]  # by the name of the run
    nodes: int
    kept: dict[str, tuple[int, int]]  # of each model: the nodes whose label the input has, or nearly; and all

    def is_right(self, run: str) -> bool:
        return bool(self.answers[run]["best"] == self.truth)

    def rank(self, run: str) -> int | None:
        names = [self.answers[run]["best"], *(each["name"] for each in self.answers[run]["candidates"])]
        return names.index(self.truth) + 1 if self.truth in names else None


def _rows(path: Path) -> list[Answer]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def _cases(folder: Path, shots: Iterable[scenes.Shot], model: ModelGraph) -> list[Case]:
    runs = {path.stem: _rows(path) for path in (folder / "results").glob("*.jsonl") if path.stem != "mixing"}
    cases = []
    for shot in shots:
        files = str(folder / "graphs" / f"{shot.path}.h5"), str(folder / "images" / shot.path)
        answers = {
            run: next(row for row in rows if row.get("graph", row.get("image")) in files) for run, rows in runs.items()
        }
        truth: str | None = shot.model or shot.name
        if shot.folder == "aspect":
            truth = (
                "biplane-0"
                if shot.camera.azimuth <= HEAD_ON
                else "biplane-90"
                if shot.camera.azimuth >= SIDE_ON
                else None
            )
        graph = store.read(Path(files[0]), Graph)
        links = input_links(model.map.unit_vectors, graph.labels, Matching()).max(axis=0, initial=0)
        parts = np.split(links[model.labels] >= Matching.neuron_threshold, model.starts[1:-1])
        kept = {name: (int(part.sum()), len(part)) for name, part in zip(model.views.names, parts, strict=True)}
        cases.append(Case(shot, Path(files[1]), truth, answers, len(graph.labels), kept))
    return cases


def _convergence(cases: list[Case], run: str) -> dict[str, float]:
    times = [case.answers[run]["settled"] or case.answers[run]["iterations"] for case in cases]
    spent = statistics.mean(case.answers[run]["iterations"] for case in cases)
    return {"mean": statistics.mean(times), "deviation": statistics.stdev(times), "spent": spent}


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    model = store.read(folder / "model.h5", ModelGraph)
    models, aspects, distortions = (
        _cases(folder, shots, model) for shots in (scenes.models().values(), scenes.aspect(), scenes.distortions())
    )
    groups = (models, "classic"), (distortions, "classic"), (models + distortions, "shared")
    pages.write(
        Path(__file__).with_name("templates") / "toyland.html",
        folder / "report.html",
        pictures=folder / "pictures",
        models=models,
        aspects=aspects,
        distortions=distortions,
        failed=FAILED,
        model=model,
        training_images=len(models) + len(scenes.training()),
        options={path.name: path.read_text().strip() for path in sorted((folder / "options").iterdir())},
        mixing=[row | {"reported": MIXING[row["object"]]} for row in _rows(folder / "results" / "mixing.jsonl")],
        convergence=[
            (name, reported, _convergence(*group))
            for (name, reported), group in zip(CONVERGENCE.items(), groups, strict=True)
        ],
        expectation=[
            (name, _convergence(cases, "classic"), _convergence(cases, "feedback"), cases)
            for name, cases in (("Models", models), ("Distortions", distortions), ("Aspects", aspects))
        ],
    )
    click.echo(f"Open {folder / 'report.html'}", err=True)


if __name__ == "__main__":
    main()
