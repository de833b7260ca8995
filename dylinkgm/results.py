"""What a match answers."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real
from typing import Any

from common.errors import ParameterError

RUNNERS_UP = 4
DIGITS = 4
UNKNOWN = "(unknown)"  # in a table


@dataclass(frozen=True)
class Candidate:
    name: str
    score: float


@dataclass(frozen=True)
class Recognition:
    """An answer. The classic method leaves `coverage` and all that says where at None."""

    best: str | None = None  # None if there is nothing to match
    score: float = 0.0  # 0 to 1
    label: str | None = None  # `best`, or None when the match is too weak: unknown
    view: str | None = None  # the enrolled photograph
    x: float | None = None  # the object's centre, in the image's pixels
    y: float | None = None
    angle: float | None = None  # degrees counter-clockwise as displayed, −180 to 180
    scale: float | None = None  # size relative to the enrolled photograph
    candidates: tuple[Candidate, ...] = ()  # the runners-up, best first
    coverage: float | None = None  # 0 to 1: how much of the view was found
    corners: tuple[tuple[float, float], ...] | None = None  # of the enrolled object's bounding rectangle, clockwise
    box: tuple[float, float, float, float] | None = None  # left, top, width and height round the object's outline
    frame: int | None = None  # from 0, if the file has several frames or pages
    time: float | None = None  # seconds from the start of a video or an animation
    tied: tuple[str, ...] | None = None  # classic: the other objects whose g-cells are as active as that of `best`

    @property
    def ranking(self) -> list[str]:
        """`best` and the runners-up."""
        return [] if self.best is None else [self.best, *(candidate.name for candidate in self.candidates)]

    def row(self) -> dict[str, Any]:
        """The answer as the keys and plain values that `--format jsonl` prints."""
        candidates = [vars(candidate) for candidate in self.candidates]
        return {**vars(self), "candidates": candidates, "tied": None if self.tied is None else list(self.tied)}


def recognition_of(ranked: Iterable[tuple[str, float]], threshold: float, view: str) -> Recognition:
    """From views' (name, score) in falling order, and the first one's photograph.

    An object has its best view's score.
    """
    scores: dict[str, float] = {}
    for name, score in ranked:
        scores.setdefault(name, round(float(score), DIGITS))
        if len(scores) > RUNNERS_UP:
            break
    winner, *others = (Candidate(name, score) for name, score in scores.items())
    label = winner.name if is_named(winner.score, threshold) else None
    return Recognition(winner.name, winner.score, label, view, candidates=tuple(others))


def check_threshold(threshold: float) -> float:
    if not (isinstance(threshold, Real) and 0 <= threshold <= 1):
        raise ParameterError(f"--threshold must be a number from 0 to 1, not {threshold}")
    return threshold


def is_named(score: float, threshold: float) -> bool:
    """By the score as it is printed."""
    return round(float(score), DIGITS) >= threshold
