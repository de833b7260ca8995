"""The pose method's pyramid, nodes and labels in plain numpy."""

import itertools
import math

import numpy as np
from scipy import ndimage

from common.pose.pyramid import MARGIN


def field(picture, levels):
    """(rows / 2, cols / 2, 16) of a (rows, cols, 4) picture."""
    grey = picture[..., :3] @ [0.299, 0.587, 0.114]
    y, x = np.mgrid[-3:4, -3:4]
    k = 2 * math.pi / levels.wavelength
    window = np.exp(-(x * x + y * y) * k * k / (2 * levels.sigma**2))
    waves = [np.sin(k * (x * math.cos(angle) + y * math.sin(angle))) for angle in np.radians(range(0, 360, 30))]
    responses = np.dstack([ndimage.correlate(grey, window * wave, mode="nearest") for wave in waves])
    tuned = np.maximum(responses - levels.tuning * responses.max(axis=2, keepdims=True), 0)
    values = np.dstack([tuned, picture])[: len(grey) // 2 * 2]
    for axis in (0, 1):
        values = ndimage.correlate1d(values, np.array([1, 3, 3, 1]) / 8, axis, mode="nearest")
    return values[1::2, 1::2]


def shrunk(picture, shape, blur):
    for axis, count in enumerate(shape):
        centres = (np.arange(count) + 0.5 - MARGIN) * 2**0.5 + MARGIN - 0.5
        pixels = np.floor(centres).astype(int)[:, None] + np.arange(-1, 3)
        weights = np.exp(-((pixels - centres[:, None]) ** 2) / (2 * blur**2))
        taken = np.moveaxis(picture, axis, 0)[pixels.clip(0, picture.shape[axis] - 1)]
        picture = np.moveaxis(np.einsum("it,it...->i...", weights / weights.sum(1, keepdims=True), taken), 0, axis)
    return picture


def pooled(values):
    for axis in (0, 1):
        values = ndimage.correlate1d(values, np.array([1, 4, 6, 4, 1]) / 16, axis, mode="nearest")
    return values


def peaks(values, cell):
    """(x, y, saliency, whether it leads) for each cell of one level, row by row."""
    saliency = np.pad(values[2:-2, 2:-2, :12].sum(axis=2), 2)
    found = {}
    for top, left in itertools.product(*(range(0, side, cell) for side in saliency.shape)):
        part = saliency[top : top + cell, left : left + cell]
        row, col = np.unravel_index(part.argmax(), part.shape)
        found[top // cell, left // cell] = left + col, top + row, part.max()
    blocks = {}
    for (row, col), peak in found.items():
        blocks.setdefault((row // 2, col // 2), []).append(peak)
    leaders = {max(block, key=lambda peak: peak[2]) for block in blocks.values()}
    return [(*peak, peak in leaders) for peak in found.values()]


def direction(jet):
    """In 256ths of a turn."""
    best = jet.argmax()
    curve = np.polyfit([-1, 0, 1], jet.take([best - 1, best, best + 1], mode="wrap"), 2)
    return (best - curve[1] / (2 * curve[0])) * 256 / 12 % 256


def constellation(values, x, y, steps, nodes):
    wide, turn = pooled(values), 2 * math.pi * steps / 256
    jets = [values[y, x, :12]]
    for radius, offset, pool in ((nodes.inner_ring, 0, wide), (nodes.outer_ring, 30, pooled(wide))):
        for angle in turn + np.radians(np.arange(offset, 360, 60)):
            at = [[y + radius * math.sin(angle)], [x + radius * math.cos(angle)]]
            jets.append([ndimage.map_coordinates(pool[..., d], at, order=1, mode="nearest")[0] for d in range(12)])
    turned = np.array([np.interp(np.arange(12) + steps * 12 / 256, np.arange(12), jet, period=12) for jet in jets])
    return 255 * np.sqrt(turned / turned.sum()).ravel()


def chroma(colours):
    red, green, blue = np.moveaxis(50 * np.log(np.minimum(colours, 1) + 0.03), -1, 0)
    return np.stack([(red - green).clip(-127, 127), (2 * blue - red - green) / 3], axis=-1)


def labels(constellations, map):
    projected = (constellations - 255 * map.mean) @ map.basis
    return (200 * projected / np.linalg.norm(projected, axis=1, keepdims=True)).clip(-127, 127)


def unit_distances(label, map, count):
    """The squared distances of the nearest units under the three nearest upper ones."""
    upper = np.square(map.upper - label.astype(float)).sum(axis=1)
    return np.sort(
        np.square(map.lower[np.argsort(upper // 2, kind="stable")[:3]] - label.astype(float)).sum(2).ravel()
    )[:count]


def barriers(colours):
    """Two raster scans each way, with every path written out."""
    rows, cols, _ = colours.shape
    inner = list(itertools.product(range(1, rows - 1), range(1, cols - 1)))
    paths = {point: [colours[point]] for point in np.ndindex(rows, cols) if point not in inner}

    def barrier(path):
        return np.ptp(path, axis=0).sum() if path else np.inf

    for step in (1, -1, 1, -1):
        for row, col in inner[::step]:
            for before in ((row - step, col), (row, col - step)):
                paths[row, col] = min(paths.get((row, col), []), [*paths[before], colours[row, col]], key=barrier)
    return np.array([barrier(paths[point]) for point in np.ndindex(rows, cols)]).reshape(rows, cols)
