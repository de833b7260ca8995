"""What a match answers."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

RUNNERS_UP = 4
DIGITS = 4


@dataclass(frozen=True)
class Candidate:
    name: str
    score: float


@dataclass(frozen=True)
class Recognition:
    """The classic method knows no pose, so it leaves `x`, `y`, `angle` and `scale` at None."""

    best: str | None = None  # None if there is nothing to match
    score: float = 0.0  # 0 to 1
    label: str | None = None  # `best`, or None when the match is too weak: unknown
    view: str | None = None  # the enrolled photograph
    x: float | None = None  # the object's centre, in the image's pixels
    y: float | None = None
    angle: float | None = None  # degrees counter-clockwise as displayed, −180 to 180
    scale: float | None = None  # size relative to the enrolled photograph
    candidates: tuple[Candidate, ...] = ()  # the runners-up, best first

    def row(self) -> dict[str, Any]:
        return {**vars(self), "candidates": [vars(candidate) for candidate in self.candidates]}


def by_object(ranked: Iterable[tuple[str, float]]) -> list[Candidate]:
    """The winner and its runners-up, from views' (name, score) in falling order. An object has its best view's."""
    scores: dict[str, float] = {}
    for name, score in ranked:
        scores.setdefault(name, round(float(score), DIGITS))
        if len(scores) > RUNNERS_UP:
            break
    return [Candidate(name, score) for name, score in scores.items()]
