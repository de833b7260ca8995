"""How one pattern lies against another: read from their activity, and refined by alignment if that is wanted."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from common.files.reading import ImageLike
from common.numerics.arrays import Floats
from relational import activity, alignment
from relational.activity import Activity
from relational.alignment import Shape
from relational.invariants import AutoComparison, distance, normalised
from relational.parameters import Comparison, Preparation
from relational.poses import Fits
from relational.preparation import Pattern, moments, readings


@dataclass(frozen=True)
class Relation:
    """The second pattern is the first, turned and scaled about its centroid and then shifted."""

    similarity: float  # 0 to 1: the overlap of the two patterns at that pose; unrefined, the cosine of their activities
    angle: float  # degrees counter-clockwise as displayed, above −180 and up to 180
    scale: float
    dx: float  # in the images' pixels, to the right
    dy: float  # and down


@dataclass(frozen=True)
class Description:
    """A pattern, and what comparing it with itself has given."""

    pattern: Pattern
    gamma: Floats  # normalised
    activity: Activity

    @classmethod
    def of(cls, pattern: Pattern, comparison: Comparison) -> "Description":
        """Γ and the activity share the sections that both need."""
        itself = AutoComparison(pattern.values, comparison)
        compared = {(degrees, 1.0): itself.at(degrees, 1.0) for degrees in activity.section_turns(comparison)}
        return cls(pattern, normalised(itself.gamma(compared)), Activity.of(pattern.values, list(compared.values())))

    @cached_property
    def shape(self) -> Shape:
        """For alignment."""
        return Shape(self.pattern.values)


def descriptions(image: ImageLike, kind: str, comparison: Comparison) -> list[Description]:
    """One for each pattern that the image may stand for."""
    return [Description.of(each, comparison) for each in readings(image, kind, comparison.plane)]


@dataclass(frozen=True)
class Match:
    """Two patterns, and the best poses of the first on the second."""

    first: Description
    second: Description
    fits: Fits
    tie: float  # similarities that are this close fit alike

    @classmethod
    def of(cls, first: Description, second: Description) -> "Match":
        """From where the activity lies."""
        return cls(first, second, first.activity.fits_on(second.activity), activity.TIE)

    @cached_property
    def refined(self) -> "Match":
        """The same match after laying the first pattern on the second."""
        fits = alignment.aligned(self.first.shape, self.second.shape, self.fits.poses)
        return Match(self.first, self.second, fits, alignment.TIE)

    @property
    def distance(self) -> float:
        """The root mean square difference in Γ/max(Γ)."""
        return round(float(distance(self.first.gamma, self.second.gamma)), 4)

    @cached_property
    def relation(self) -> Relation:
        """The best pose, in the images' own pixels."""
        first, second = self.first.pattern, self.second.pattern
        index = self.fits.least_turned(self.tie)
        factor, landing = self.fits.poses[index].tolist()
        (first_centre, _), (second_centre, _) = moments(first.values), moments(second.values)
        landed = second.in_image(second_centre + np.array([landing.real, landing.imag]))
        dy, dx = ((landed - first.in_image(first_centre)).round(1) + 0.0).tolist()
        angle = round(180 - (180 - round(math.degrees(np.angle(factor)), 1)) % 360, 1)
        scale = abs(factor) * first.zoom / second.zoom
        return Relation(round(float(self.fits.similarities[index]), 4), angle, round(scale, 3), dx, dy)


def best_match(firsts: Sequence[Description], seconds: Sequence[Description], refine: bool) -> Match:
    """Of the ways to read two images, the pair that fits best; of pairs that fit alike, the likelier."""
    matches = list(itertools.starmap(Match.of, itertools.product(firsts, seconds)))
    if refine:
        matches = [each.refined for each in matches]
    best = max(each.fits.best for each in matches)
    return next(each for each in matches if each.fits.best >= best - each.tie)


def compare(
    first: ImageLike,
    second: ImageLike,
    kind: str = Preparation.prepare,
    plane: int = Comparison.plane,
    *,
    refine: bool = True,
    **options: Any,
) -> Relation:
    """How the first image file or array is turned, scaled and shifted to become the second.

    Arrays that are patterns already take the `kind` "none". Without `refine` the answer comes from the activity alone,
    as the paper proposes. The options are a `preset` and the fields of `Comparison`.
    """
    options.setdefault("window", min(Comparison.window, plane))
    comparison = Comparison.of(plane=plane, **options)
    firsts, seconds = (descriptions(each, kind, comparison) for each in (first, second))
    return best_match(firsts, seconds, refine).relation
