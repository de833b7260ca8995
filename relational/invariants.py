"""The invariant feature vector Γ, and sections through Δ, A and B."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np
from scipy import ndimage

from common.errors import ParameterError
from common.numerics.arrays import Array, Floats, check_range, check_shapes
from common.store import Record
from relational.comparators import Comparator, Section
from relational.parameters import DEFAULT_PRESET, Comparison
from relational.transformations import Transformed, details, on_plane, transformed, turning

SYMMETRIC = 0.68  # of Γ's peak: a turn that leaves this much maps the pattern onto itself
STANDING_OUT = 0.25  # and it must lie this far from the worst turn towards the peak, or every round shape would pass
HIGHEST_ORDER = 12
INK = 0.3  # of the pattern's height
STRAY_INK = 0.03  # the share of its ink that a symmetry may carry away from all ink,
AWAY = 0.19  # by more than this share of its radius


class Compared(NamedTuple):
    """One transformation of a pattern, and the activity that the pattern's details give against it."""

    version: Transformed  # t_i
    beta: Section


class AutoComparison:
    """A pattern on its plane, compared with transformed versions of itself."""

    def __init__(self, plane: Floats, comparison: Comparison) -> None:
        self.plane, self.comparison = plane, comparison
        self._comparator = Comparator(*details(plane, comparison), comparison.comparator)

    def at(self, degrees: float, scale: float) -> Compared:
        """With β for every shift."""
        version = transformed(self.plane, degrees, scale)
        return Compared(version, self._comparator.activity(version))

    def gamma(self, known: Mapping[tuple[float, float], Compared]) -> Floats:
        """γ_i = max_j β_ij. Transformations that are `known`, by degrees and scale, are not compared again."""
        compared = (known.get(each) or self.at(*each) for each in self.comparison.transformations)
        step = self.comparison.shift_step
        return np.array([each.beta.every(step).values.max(initial=0) for each in compared], np.float32)


@dataclass(frozen=True)
class Features(Record):
    """A pattern and its Γ, which is what a file holds. Sections are computed when they are asked for."""

    kind: ClassVar[str] = "relational features"
    name: str
    comparison: Comparison
    pattern: Floats  # on the plane
    angles: Floats  # of each transformation i, in degrees counter-clockwise
    scales: Floats
    gamma: Floats  # γ_i: the largest β_ij over the shifts j

    def __post_init__(self) -> None:
        is_on_plane = self.pattern.shape == (self.comparison.plane,) * 2
        if not is_on_plane or len(self.gamma) != len(self.comparison.transformations):
            raise ValueError("the arrays do not fit the parameters")

    def validate(self) -> None:
        """Raise a ValueError if the arrays of a file are damaged."""
        check_shapes(*((each, (len(self.gamma),)) for each in (self.angles, self.scales, self.gamma)))
        check_range(self.pattern, 0, 1e12)
        if not self.pattern.any():
            raise ValueError("the pattern is empty")

    @property
    def normalised(self) -> Floats:
        """Γ/max(Γ)."""
        return normalised(self.gamma)

    @cached_property
    def symmetry(self) -> int:
        """The order of the pattern's rotational symmetry, up to 12: 1 for none, 0 for a ring's."""
        return symmetry_of(self.pattern, self.comparison)

    def delta(self, transformation: int, window: int) -> Section:
        """δ_ijk over the shifts j. Windows are numbered row by row, the largest first."""
        return self._one(window).delta(self.version(transformation)).every(self.comparison.shift_step)

    def alpha(self, transformation: int, window: int) -> Section:
        """α_ijk over the shifts j: what the threshold leaves of τ_i − δ_ijk."""
        return self._one(window).activity(self.version(transformation)).every(self.comparison.shift_step)

    def beta(self, transformation: int) -> Section:
        """β_ij over the shifts j: the sum of α over the windows."""
        comparator = Comparator(*details(self.pattern, self.comparison), self.comparison.comparator)
        return comparator.activity(self.version(transformation)).every(self.comparison.shift_step)

    def version(self, transformation: int) -> Transformed:
        """t_i: the pattern under this transformation."""
        _check("transformation", transformation, len(self.gamma))
        return transformed(self.pattern, *self.comparison.transformations[transformation])

    def _one(self, window: int) -> Comparator:
        values, corners = details(self.pattern, self.comparison)
        _check("window", window, len(values))
        return Comparator(values[[window]], corners[[window]], self.comparison.comparator)

    def summary(self) -> dict[str, Any]:
        """The facts that `info` prints."""
        return {
            "object": self.name,
            "transformations": len(self.gamma),
            "windows": self.comparison.windows,
            "symmetry": symmetry_in_words(self.symmetry),
            "gamma": " ".join(f"{value:.4g}" for value in self.gamma),
        }


def symmetry_of(plane: Floats, comparison: Comparison) -> int:
    """The order of a pattern's rotational symmetry, up to 12: 1 for none, 0 for a ring's.

    It is read from γ at the very turns that each order needs, which the rotations may not include.
    """
    pattern = ndimage.gaussian_filter(plane, 1.0, truncate=2)  # or half a pixel would break a symmetry
    itself = AutoComparison(pattern, comparison)
    gamma = cache(lambda turn: itself.at(360 * turn, 1).beta.values.max())
    kept = {
        order: min(gamma(step / order) for step in range(1, order // 2 + 1)) / gamma(0)
        for order in range(2, HIGHEST_ORDER + 1)
    }
    least = min(kept.values())
    enough = max(SYMMETRIC, least + STANDING_OUT * (1 - least))
    orders = (order for order, share in kept.items() if share >= enough and not _has_odd_part(plane, order))
    highest = max(orders, default=1)
    return 0 if least >= SYMMETRIC and highest <= 4 else highest  # the pixel grid favours a ring's quarter turns


def _has_odd_part(plane: Floats, order: int) -> bool:
    """Whether a turn about the centroid carries some ink far from any. γ hardly notices the tail of a Q."""
    is_ink = plane > INK * plane.max()
    points = np.argwhere(is_ink)
    centre = np.average(points, axis=0, weights=plane[is_ink])
    radius = np.sqrt(np.square(points - centre).sum(axis=1).mean())
    turned = (points - centre) @ turning(360 / order).T + centre
    gaps = ndimage.map_coordinates(
        np.asarray(ndimage.distance_transform_edt(~is_ink)), turned.T, order=1, mode="nearest"
    )
    return bool(np.mean(gaps > max(AWAY * radius, 1)) > STRAY_INK)


def normalised(gamma: Floats) -> Floats:
    """Γ/max(Γ)."""
    return np.asarray(gamma / max(gamma.max(), 1e-30), np.float32)


def distance(first: Array, second: Array) -> Array:
    """The root mean square difference between normalised Γs, along the last axis."""
    return np.asarray(np.sqrt(np.mean((first - second) ** 2, axis=-1)))


def symmetry_in_words(order: int) -> str:
    """An order as `symmetry` prints it."""
    return {0: "circular", 1: "none"}.get(order, f"{order}-fold")


def _check(noun: str, index: int, count: int) -> None:
    if not 0 <= index < count:
        raise ParameterError(f"the {noun} must be a number from 0 to {count - 1}, not {index}")


def features(pattern: Array, preset: str = DEFAULT_PRESET, **options: Any) -> Features:
    """The invariant features of a prepared, non-negative outline array. The options are the fields of `Comparison`."""
    return features_of(pattern, Comparison.of(preset, **options))


def features_of(pattern: Array, comparison: Comparison, name: str = "") -> Features:
    """As `features`, with the parameters in one record."""
    plane, _ = on_plane(pattern, comparison.plane)
    gamma = AutoComparison(plane, comparison).gamma(known={})
    angles, scales = np.array(comparison.transformations, np.float32).T.copy()
    return Features(name, comparison, plane, angles, scales, gamma)
