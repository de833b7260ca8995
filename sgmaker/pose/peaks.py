"""Where the pose method's nodes lie: at the most salient point of every cell."""

from typing import NamedTuple

import numpy as np

from common.numerics.arrays import Floats, Ints, Shorts
from common.numerics.compiled import inlined, kernel, single
from common.numerics.short_vectors import load, total
from common.pose.constellations import COLUMNS, LEADING, LEVEL, ROLE, X, Y
from common.pose.pyramid import CHANNELS, MARGIN, ONLY_DIRECTIONS, Level, Pyramid

EDGE = MARGIN // 2 - 1  # points at a level's border that no node lies on


class Peaks(NamedTuple):
    """One for each cell: level after level, and row by row."""

    nodes: Shorts  # (cells, COLUMNS), with X, Y, LEVEL and ROLE filled in
    points: Ints  # in the fields
    saliency: Floats  # the sum of the point's directions


def peaks_of(pyramid: Pyramid, cell: int) -> Peaks:
    """With cells of this side. Each array has one more axis in front, for the backdrops."""
    shape = len(pyramid.fields), int((-(-pyramid.shapes // cell)).prod(axis=1).sum())
    peaks = Peaks(np.empty((*shape, COLUMNS), np.int16), np.empty(shape, np.int32), np.empty(shape, np.float32))
    for fields, *own in zip(pyramid.fields, *peaks, strict=True):
        _find(fields, pyramid.shapes, cell, ONLY_DIRECTIONS, Peaks(*own))
    return peaks


@kernel
def _find(fields: Floats, shapes: Ints, cell: int, directions: Floats, peaks: Peaks) -> None:
    """Fill `peaks` from (points, CHANNELS) fields."""
    start = first = 0
    for number in range(len(shapes)):
        level = Level(number, start, shapes[number, 0], shapes[number, 1])
        down = (level.rows + cell - 1) // cell
        across = (level.cols + cell - 1) // cell
        for row in range(down):
            for col in range(across):
                index = first + row * across + col
                x, y, peaks.saliency[index] = _most_salient(fields, level, row * cell, col * cell, cell, directions)
                peaks.points[index] = start + y * level.cols + x
                peaks.nodes[index, X] = x
                peaks.nodes[index, Y] = y
                peaks.nodes[index, LEVEL] = number
                peaks.nodes[index, ROLE] = 0
        _mark_leaders(peaks, first, down, across)
        start += level.rows * level.cols
        first += down * across


@inlined
def _most_salient(
    fields: Floats, level: Level, top: int, left: int, cell: int, directions: Floats
) -> tuple[int, int, float]:
    """The x, y and saliency of one cell's peak."""
    best, x, y = single(0), left, top
    for row in range(max(top, EDGE), min(top + cell, level.rows - EDGE)):
        for col in range(max(left, EDGE), min(left + cell, level.cols - EDGE)):
            point = load(fields, (level.start + row * level.cols + col) * CHANNELS, CHANNELS)
            saliency = total(point * load(directions, 0, CHANNELS))
            x = col if saliency > best else x
            y = row if saliency > best else y
            best = max(saliency, best)
    return x, y, best


@inlined
def _mark_leaders(peaks: Peaks, first: int, down: int, across: int) -> None:
    """The most salient of every 2x2 cells is LEADING. The level's cells start at `first`."""
    for top in range(0, down, 2):
        for left in range(0, across, 2):
            leader = first + top * across + left
            for row in range(top, min(top + 2, down)):
                for col in range(left, min(left + 2, across)):
                    other = first + row * across + col
                    leader = other if peaks.saliency[other] > peaks.saliency[leader] else leader
            peaks.nodes[leader, ROLE] = LEADING
