"""The wider pools of a pyramid's fields, which the two rings of a constellation read."""

from common.numerics.arrays import Floats, aligned
from common.numerics.compiled import inlined, kernel
from common.numerics.lanes import Lanes, load, store
from common.pose.pyramid import CHANNELS, Pyramid

WIDE, WIDEST, POOLS = range(3)


def pools_of(pyramid: Pyramid) -> Floats:
    """(backdrops, POOLS, points, CHANNELS). Each pool is the one before it, averaged by [1 4 6 4 1] both ways."""
    backdrops, points, _ = pyramid.fields.shape
    pools, line = aligned(backdrops, POOLS, points, CHANNELS), aligned(int(pyramid.shapes[:, 1].max()), CHANNELS)
    for (rows, cols), start in zip(pyramid.shapes.tolist(), pyramid.starts.tolist(), strict=False):
        for field, (wide, widest) in zip(pyramid.fields[:, start:], pools[:, :, start:], strict=True):
            _pool(field, rows, cols, wide, line)
            _pool(wide, rows, cols, widest, line)
    return pools


@inlined
def _binomial(values: Floats, start: int, stride: int, index: int, count: int) -> Lanes:
    far = load(values, start + max(index - 2, 0) * stride, 16)
    far = far + load(values, start + min(index + 2, count - 1) * stride, 16)
    near = load(values, start + max(index - 1, 0) * stride, 16)
    near = near + load(values, start + min(index + 1, count - 1) * stride, 16)
    return far * (1 / 16) + near * (4 / 16) + load(values, start + index * stride, 16) * (6 / 16)


@kernel
def _pool(field: Floats, rows: int, cols: int, wider: Floats, line: Floats) -> None:
    for row in range(rows):
        for col in range(cols):
            store(line, col * 16, _binomial(field, col * 16, cols * 16, row, rows))
        for col in range(cols):
            store(wider, (row * cols + col) * 16, _binomial(line, 0, 16, col, cols))
