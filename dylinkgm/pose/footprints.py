"""Where a find lies in the photograph, whichever look it came from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from common.numerics.arrays import Array, Mask
from common.pose.colours import OBJECT_PLANE, SWATCH
from common.pose.constellations import Subgraphs
from common.pose.poses import Pose, inverse_of, projected
from common.pose.pyramid import MARGIN
from common.views import View

ON_OBJECT = 30  # percent of a swatch's point from which it counts as object
UNIT_SQUARE = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]])  # clockwise from the top left


@dataclass(frozen=True)
class Footprint:
    """Points are x and y in the photograph, measured from its top left corner."""

    matrix: Array  # the homography from the view's bounding rectangle, as the UNIT_SQUARE
    mask: Mask  # (SWATCH, SWATCH): the object within that

    @classmethod
    def of(cls, graphs: Subgraphs, view: int, pose: Pose, seen: View) -> "Footprint":
        """Of a view at its pose in the picture that was `seen`."""
        pixel = seen.box[2:] / seen.picture.shape[1::-1]
        left, top = seen.box[:2] + MARGIN * pixel
        to_photograph = np.array([[pixel[0], 0, left], [0, pixel[1], top], [0, 0, 1]])
        mask = graphs.swatches[view, OBJECT_PLANE] >= ON_OBJECT
        return cls(to_photograph @ pose.matrix * [*graphs.extents[view], 1], mask | ~mask.any())

    @cached_property
    def corners(self) -> Array:
        """(4, 2) of the bounding rectangle."""
        return projected(self.matrix, UNIT_SQUARE)

    @cached_property
    def bounds(self) -> Array:
        """(2, 2): the least and the greatest x and y of the object's outline."""
        rows = np.flatnonzero(self.mask.any(axis=1))
        lefts, rights = self.mask[rows].argmax(axis=1), SWATCH - 1 - self.mask[rows, ::-1].argmax(axis=1)
        outline = np.array([np.concatenate([lefts, rights]), np.concatenate([rows, rows])])
        points = projected(self.matrix, outline.T / (SWATCH - 1))  # so the outermost points lie on the rectangle
        return np.array([points.min(axis=0), points.max(axis=0)])

    def share_within(self, other: "Footprint") -> float:
        """How much of this object the other covers."""
        (left, top), (right, bottom) = self.bounds.tolist()
        (other_left, other_top), (other_right, other_bottom) = other.bounds.tolist()
        if left >= other_right or top >= other_bottom or other_left >= right or other_top >= bottom:
            return 0.0
        in_swatch = projected(other._inverse, self._samples) * SWATCH
        col, row = in_swatch[((in_swatch >= 0) & (in_swatch < SWATCH)).all(axis=1)].astype(int).T
        return int(np.count_nonzero(other.mask[row, col])) / len(in_swatch)

    @cached_property
    def _samples(self) -> Array:
        """(points, 2) spread over the object."""
        return projected(self.matrix, (np.argwhere(self.mask)[::3, ::-1] + 0.5) / SWATCH)

    @cached_property
    def _inverse(self) -> Array:
        return inverse_of(self.matrix)
