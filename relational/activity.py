"""The paper's way to a pose: a pattern that is turned, scaled or moved gives the same activity in another place.

Let transformation i turn a pattern about its centroid, by the complex factor T_i. If the pattern takes the pose
(factor, landing), then the activity β_i at the shift v moves to

    v′ = factor · v + (T_i − 1) · landing

So the pose is read by finding how one pattern's activity must move to lie on the other's. Each pattern is compared
only with itself.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from common.numerics.arrays import Array, Floats, Ints
from common.numerics.compiled import kernel
from relational.invariants import Compared
from relational.parameters import Comparison
from relational.poses import Fits, around, every_pose, is_within, with_slopes
from relational.preparation import moments

MOST_SECTIONS = 13  # over a half turn; the other half repeats them, with the two parts of each match exchanged
SAMPLES_ACROSS = 32  # a section is sampled this often over the plane's side
REACH = 24  # samples from the middle of a section to its edge
BLUR, SURROUND = 0.9, 2.5  # Gaussians, in samples: a section counts where it exceeds its surroundings
FAINT = 0.12  # of the highest value: what is fainter does not count

# The search tries every combination of these three:
TURNS = around(36)
SIZES = np.array([0.88, 1.0, 1.14])  # times the ratio of the patterns' radii
LANDINGS = np.concatenate([[0], 1.2 * around(6), 2.3 * around(12)])  # in samples; damage moves a centroid
FEW_PEAKS, HOPEFUL = 48, 200  # so many peaks choose so many of the poses,
PEAKS, FINALISTS = 120, 4  # and so many peaks choose among those
MOVES = np.vstack([[0, 0], every_pose(0.05 * around(4), np.zeros(1)), every_pose(np.zeros(1), 0.7 * around(4))])
ROUGH_STEPS = 1, 1, 0.5, 0.5  # by which the peaks improve a finalist,
FINE_STEPS = 0.5, 0.5, 0.25, 0.25, 0.25, 0.125  # and then all samples,
PROMISING = 0.4  # if the similarity has reached this
TIE = 0.04  # similarities of activity that are this close fit alike


class _Samples(NamedTuple):
    """Some of an activity's values, with their places."""

    turns: Ints  # the section of each
    shifts: Array  # complex, in samples
    values: Floats


def section_turns(comparison: Comparison) -> list[float]:
    """The degrees of those rotations whose sections a pose is read from."""
    steps = np.unique(np.linspace(0, comparison.rotations // 2, MOST_SECTIONS).round().astype(int))
    return [360 * step / comparison.rotations for step in steps.tolist()]


@dataclass(frozen=True)
class Activity:
    """A pattern's activity configuration: the peaks and ridges of B, over a half turn."""

    sections: Floats  # (turns, row shift, col shift), of length 1 in all; the middle shift leaves the centroid in place
    factors: Array  # T_i
    spacing: float  # the plane's pixels from one sample to the next
    radius: float  # of the pattern

    @classmethod
    def of(cls, plane: Floats, compared: Sequence[Compared]) -> "Activity":
        """Of a pattern on its plane, and its comparisons at the `section_turns`."""
        centre, radius = moments(plane)
        spacing = max(len(plane) / SAMPLES_ACROSS, 1)
        sections = np.array([_centred(each, centre, spacing) for each in compared])
        factors = np.array([complex(*each.version.matrix[:, 0]) for each in compared])
        return cls(_pronounced(sections), factors, spacing, radius)

    def fits_on(self, other: "Activity") -> Fits:
        """The few poses that carry this activity best onto the other. A similarity is the cosine between the two."""
        poses = every_pose(np.outer(TURNS, SIZES) * other.radius / self.radius, LANDINGS)
        glance = other._fits(self._highest(FEW_PEAKS), poses)
        hopeful = poses[np.argpartition(glance.similarities, -HOPEFUL)[-HOPEFUL:]]
        poses = other._fits(self._highest(PEAKS), hopeful).distinct(FINALISTS).poses
        poses = other._climbed(self._highest(PEAKS), poses, ROUGH_STEPS)
        fits = other._fits(self._samples, poses)
        if fits.best >= PROMISING:
            fits = other._fits(self._samples, other._climbed(self._samples, poses, FINE_STEPS))
        return Fits(fits.poses * [1, self.spacing], fits.similarities.clip(0, 1))

    def similarities(self, other: "Activity", poses: Array) -> Array:
        """The cosine between the other activity and this one at each of the (poses, 2)."""
        return other._fits(self._samples, poses / [1, self.spacing]).similarities

    def _climbed(self, samples: _Samples, poses: Array, steps: Sequence[float]) -> Array:
        """At each size of step, every pose makes the best of the `MOVES`."""
        for step in steps:
            trials = poses[:, None] + step * MOVES
            similarities = self._fits(samples, trials.reshape(-1, 2)).similarities.reshape(len(poses), -1)
            poses = trials[np.arange(len(poses)), similarities.argmax(axis=1)]
        return poses

    def _fits(self, samples: _Samples, poses: Array) -> Fits:
        """Of another activity's samples on this one. Landings are in samples."""
        similarities = np.empty(len(poses))
        _correlate(samples, self.sections, self.factors, poses, similarities)
        return Fits(poses, similarities)

    def _highest(self, count: int) -> _Samples:
        turns, shifts, values = self._samples
        return _Samples(turns[:count], shifts[:count], values[:count])

    @cached_property
    def _samples(self) -> _Samples:
        """All that are not zero: the peaks first, from the highest down."""
        is_peak = self.sections == ndimage.maximum_filter(self.sections, (1, 3, 3))
        places = np.nonzero(self.sections)
        order = np.lexsort((-self.sections[places], ~is_peak[places]))
        turns, rows, cols = (each[order] for each in places)
        return _Samples(turns.astype(np.int32), (rows - REACH) + 1j * (cols - REACH), self.sections[turns, rows, cols])


def _centred(compared: Compared, centre: Array, spacing: float) -> Floats:
    """β_i, sampled round the shift that lays the pattern's centroid on the transformed pattern's."""
    beta = compared.beta
    middle = compared.version.carried(centre) - centre - beta.first
    smooth = ndimage.gaussian_filter(beta.values, BLUR * spacing, mode="constant", truncate=2.5)
    shape = (2 * REACH + 1,) * 2
    return np.asarray(ndimage.affine_transform(smooth, [spacing] * 2, middle - REACH * spacing, shape, order=1))


def _pronounced(sections: Floats) -> Floats:
    """What stands out in each section, with the same weight for each.

    Or the identity's peak would outweigh all else, and that is the same at every turn.
    """
    roots = np.sqrt(sections)
    ridges = np.maximum(roots - ndimage.gaussian_filter(roots, (0, SURROUND, SURROUND)), 0)
    ridges /= np.maximum(np.linalg.norm(ridges, axis=(1, 2), keepdims=True), 1e-20)
    ridges[ridges < FAINT * ridges.max()] = 0
    return np.asarray(ridges / max(float(np.linalg.norm(ridges)), 1e-20), np.float32)


@kernel
def _correlate(samples: _Samples, sections: Floats, factors: Array, poses: Array, out: Array) -> None:
    """out[pose] = |factor| Σ over the samples of value · sections[i] at (factor · shift + (T_i − 1) · landing).

    `sections` is (turns, 2 REACH + 1, 2 REACH + 1), `factors` the (turns,) T_i, and `poses` (poses, 2). A factor
    stretches the length of the samples too; with |factor| the sum stays a cosine.
    """
    middle = complex(REACH, REACH)
    for index in range(len(poses)):
        factor, landing = poses[index, 0], poses[index, 1]
        total = 0.0
        for sample in range(len(samples.values)):
            turn = samples.turns[sample]
            place = middle + factor * samples.shifts[sample] + (factors[turn] - 1) * landing
            if is_within(sections[turn], place):
                value, _, _ = with_slopes(sections[turn], place)
                total += samples.values[sample] * value
        out[index] = abs(factor) * total
