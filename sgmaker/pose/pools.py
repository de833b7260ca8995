"""The wider pools of a pyramid's fields, which the two rings of a constellation read.

Each pool is the one before it, averaged by (1, 4, 6, 4, 1) both ways. Only the last few rows are held, so that they
are still in the processor's cache when they are read.
"""

from typing import NamedTuple

from common.numerics.arrays import Floats, aligned
from common.numerics.compiled import inlined, integer, kernel
from common.numerics.short_vectors import Vector, load, store
from common.pose.pyramid import CHANNELS, Level

WIDE, WIDEST, POOLS = range(3)
REACH = 2  # points on each side that are averaged
EVERY_BIT = -1


class Pools(NamedTuple):
    points: Floats  # (POOLS, mask + 1, CHANNELS): point p of the fields lies at p & mask
    mask: int
    line: Floats  # (cols, CHANNELS) scratch

    @classmethod
    def holding(cls, rows: int, cols: int) -> "Pools":
        """At least so many rows of the WIDEST pool."""
        held = 1 << ((rows + REACH) * cols).bit_length()
        return cls(aligned(POOLS, held, CHANNELS), held - 1, aligned(cols, CHANNELS))


@inlined
def add_row(pools: Pools, fields: Floats, level: Level, row: int) -> None:
    """Make this row of the WIDEST pool, and the WIDE one's REACH further down. A level starts at row −REACH."""
    if row + REACH < level.rows:
        _pool_row(fields, integer(EVERY_BIT), level, row + REACH, pools, integer(WIDE))
    if row >= 0:
        _pool_row(pools.points[WIDE], pools.mask, level, row, pools, integer(WIDEST))


@kernel
def _pool_row(finer: Floats, mask: int, level: Level, row: int, pools: Pools, pool: int) -> None:
    """Down into the `line`, and then across. Point p lies at p & mask in `finer`."""
    wider, first = pools.points[pool], level.start + row * level.cols
    for col in range(level.cols):
        store(pools.line, col * CHANNELS, _binomial(finer, mask, first + col, level.cols, row, level.rows))
    for col in range(level.cols):
        average = _binomial(pools.line, EVERY_BIT, col, 1, col, level.cols)
        store(wider, ((first + col) & pools.mask) * CHANNELS, average)


@inlined
def _binomial(points: Floats, mask: int, own: int, stride: int, index: int, count: int) -> Vector:
    """The average round a point, which is the `index`th of `count` that lie `stride` apart. The ends are continued."""
    before, after = index, count - 1 - index
    far = point_at(points, own - min(before, 2) * stride, mask) + point_at(points, own + min(after, 2) * stride, mask)
    near = point_at(points, own - min(before, 1) * stride, mask) + point_at(points, own + min(after, 1) * stride, mask)
    return far * (1 / 16) + near * (4 / 16) + point_at(points, own, mask) * (6 / 16)


@inlined
def point_at(points: Floats, point: int, mask: int) -> Vector:
    return load(points, (point & mask) * CHANNELS, CHANNELS)
