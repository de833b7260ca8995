"""Poses and names by the paper's own method, beside those that alignment has refined."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

import relational
from common.drawing import figures
from common.files import images
from common.numerics.arrays import Array
from experiments.gluender.drawings import LETTER_M, LETTER_W, broken, drawn, random_polygon
from experiments.gluender.paper import COMPARATORS
from relational.activity import REACH
from relational.classification import Classification
from relational.parameters import Comparison
from relational.poses import every_pose
from relational.relations import Description, Match

SHOWN_TURNS = 45, 90, 135, 180  # the rotations whose sections are drawn
POLYGONS = 20
SETTINGS = {
    **{words: Comparison(comparator=name) for name, words in COMPARATORS.items()},
    "absolute difference, windows of 16 and 8": Comparison(window_sizes=2),
}


def turned_letter() -> dict[str, Any]:
    """A W against an M that is drawn separately."""
    patterns = [relational.prepare(drawn(each)) for each in (LETTER_W, LETTER_M)]
    matches = {
        words: Match.of(*(Description.of(each, Comparison(comparator=name)) for each in patterns))
        for name, words in COMPARATORS.items()
    }
    default = matches[COMPARATORS[Comparison.comparator]]
    return {
        "sections": _sections(default),
        "turns": _similarity_by_turn(matches),
        "distance": default.distance,
        "own": default.relation,
        "rows": [(words, match.relation, match.refined.relation) for words, match in matches.items()],
    }


def _sections(match: Match) -> Image.Image:
    """For each letter: the pattern, and some sections of its activity."""
    figure, axes = figures.panels(2, len(SHOWN_TURNS) + 1, 2, 2.15)
    for (first, *others), name, each in zip(axes.reshape(2, -1), "WM", (match.first, match.second), strict=True):
        figures.draw(first, each.pattern.values, name)
        turns = np.angle(each.activity.factors, deg=True).round().tolist()
        for panel, degrees in zip(others, SHOWN_TURNS, strict=True):
            figures.draw(panel, each.activity.sections[turns.index(degrees)], f"rotation {degrees}°", cmap="magma_r")
            panel.plot(REACH, REACH, "+", color=figures.BLUE)
    return figures.rendered(figure)


def _similarity_by_turn(matches: dict[str, Match]) -> Image.Image:
    figure, (axes,) = figures.panels(1, 1, 8, 2.9)
    degrees = np.arange(0, 361, 2)
    for (words, match), colour in zip(matches.items(), (figures.BLUE, figures.ORANGE, figures.GREEN), strict=True):
        poses = every_pose(np.exp(1j * np.radians(degrees)), np.zeros(1))
        axes.plot(degrees, match.first.activity.similarities(match.second.activity, poses), color=colour, label=words)
    axes.set(xlabel="turn of the W's activity, in degrees", ylabel="similarity to the M's")
    axes.set(xticks=range(0, 361, 45), xlim=(0, 360), ylim=(0, 1))
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figures.rendered(figure)


class _Probe(NamedTuple):
    name: str
    degrees: float
    image: Array


class Tally(NamedTuple):
    """Of one set of probes."""

    by_gamma: int  # named right by the nearest Γ
    right: int
    error: float  # the median error in the turn of those that are named right, in degrees


def naming() -> dict[str, Any]:
    """Random polygons, each with one upright example, are named after a turn: whole, and with a part missing."""
    rng = np.random.default_rng(0)
    polygons = {f"{number:02}": [random_polygon(rng)] for number in range(POLYGONS)}
    upright = {name: drawn(each) for name, each in polygons.items()}
    turns = rng.uniform(0, 360, POLYGONS).tolist()
    whole = [_Probe(name, turn, drawn(polygons[name], turn)) for name, turn in zip(polygons, turns, strict=True)]
    damaged = [each._replace(image=broken(each.image, rng)) for each in whole]
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, image in upright.items():
            Image.fromarray(images.as_bytes(image)).save(Path(folder, f"{name}.png"))
        for words, comparison in SETTINGS.items():
            both = [relational.Examples(folder, comparison=comparison, refine=refine) for refine in (False, True)]
            for condition, probes in (("whole", whole), ("a fifth missing", damaged)):
                own, refined = (_tally(examples, probes) for examples in both)
                rows.append({"setting": words, "condition": condition, "own": own, "refined": refined})
    strips = [list(upright.values()), *([each.image for each in probes] for probes in (whole, damaged))]
    picture = images.as_bytes(1 - np.block([strip[:14] for strip in strips]))
    return {"count": POLYGONS, "picture": picture, "rows": rows}


def _tally(examples: relational.Examples, probes: Sequence[_Probe]) -> Tally:
    answers = [(probe, examples.classify(probe.image)) for probe in probes]
    errors = [_error(probe, answer) for probe, answer in answers if answer.best == probe.name]
    by_gamma = sum(answer.nearest == probe.name for probe, answer in answers)
    return Tally(by_gamma, len(errors), float(np.median(errors)))


def _error(probe: _Probe, answer: Classification) -> float:
    return abs((answer.relation.angle - probe.degrees + 180) % 360 - 180)
