"""The wider pools of a pyramid's fields, which the two rings of a constellation read."""

from common.numerics.arrays import Floats, Ints, aligned
from common.numerics.compiled import inlined, kernel
from common.numerics.short_vectors import Vector, load, store
from common.pose.pyramid import CHANNELS, Pyramid

WIDE, WIDEST, POOLS = range(3)


def pools_of(pyramid: Pyramid) -> Floats:
    """(backdrops, POOLS, points, CHANNELS). Each pool is the one before it, averaged by (1, 4, 6, 4, 1) both ways."""
    backdrops, points, _ = pyramid.fields.shape
    pools = aligned(backdrops, POOLS, points, CHANNELS)
    line = aligned(int(pyramid.shapes[:, 1].max()), CHANNELS)
    for fields, (wide, widest) in zip(pyramid.fields, pools, strict=True):
        _pool(fields, pyramid.shapes, line, wide)
        _pool(wide, pyramid.shapes, line, widest)
    return pools


@kernel
def _pool(fields: Floats, shapes: Ints, line: Floats, wider: Floats) -> None:
    """Level by level of (points, CHANNELS) fields: down into one `line`, and then across."""
    start = 0
    for level in range(len(shapes)):
        rows, cols = shapes[level, 0], shapes[level, 1]
        for row in range(rows):
            for col in range(cols):
                store(line, col * CHANNELS, _binomial(fields, start + col, cols, row, rows))
            for col in range(cols):
                store(wider, (start + row * cols + col) * CHANNELS, _binomial(line, 0, 1, col, cols))
        start += rows * cols


@inlined
def _binomial(points: Floats, first: int, stride: int, index: int, count: int) -> Vector:
    """The average round the `index`th of `count` points that lie `stride` apart. The ends are continued."""
    far = load(points, (first + max(index - 2, 0) * stride) * CHANNELS, CHANNELS)
    far = far + load(points, (first + min(index + 2, count - 1) * stride) * CHANNELS, CHANNELS)
    near = load(points, (first + max(index - 1, 0) * stride) * CHANNELS, CHANNELS)
    near = near + load(points, (first + min(index + 1, count - 1) * stride) * CHANNELS, CHANNELS)
    own = load(points, (first + index * stride) * CHANNELS, CHANNELS)
    return far * (1 / 16) + near * (4 / 16) + own * (6 / 16)
