"""The stages that have a peer, beside it; and the classic match."""

import math
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2
import minisom
import numpy as np

import avq
import gtvq
from benchmarks import suite
from benchmarks.timing import Row, in_turn, race
from common.blocks import MiniBlock
from common.files import images
from common.numerics.arrays import Array
from dylinkgm import ClassicMatcher, Gallery
from dylinkgm.classic.matcher import Match


def photograph(rows: int, cols: int) -> Array:
    return images.grey(images.resized(suite.backgrounds()[2], rows, cols))


def _kernels() -> list[Array]:
    """The standard wavelets, cut off at three sigma."""
    filters, kernels = gtvq.Filters(), []
    for wavelength in filters.wavelengths:
        wave = 2 * math.pi / wavelength
        y, x = np.mgrid[(offsets := slice(-(reach := math.ceil(3 * filters.sigma / wave)), reach + 1)), offsets]
        for angle in np.arange(filters.orientations) * math.pi / filters.orientations:
            kernel = np.exp(
                -(x * x + y * y) * (wave / filters.sigma) ** 2 / 2
                - 1j * wave * (x * math.cos(angle) + y * math.sin(angle))
            )
            kernels += [kernel.real.astype(np.float32), kernel.imag.astype(np.float32)]
    return kernels


def _filter2d(image: Array, kernels: list[Array]) -> list[Array]:
    return [cv2.filter2D(image, -1, kernel, borderType=cv2.BORDER_CONSTANT) for kernel in kernels]


def against_peers(folder: Path) -> Iterator[Row]:
    for rows, cols in ((128, 128), (600, 800)):
        image = photograph(rows, cols)
        yield race(
            f"decompose {cols}x{rows}",
            partial(gtvq.decompose, image),
            "OpenCV",
            partial(_filter2d, image, _kernels()),
            11,
        )
    jets = MiniBlock.joined([gtvq.select(gtvq.decompose(path)) for path in suite.images_of(folder, "gallery")[:40]])
    learning = avq.Learning()
    som = minisom.MiniSom(
        learning.size, learning.size, jets.bank.depth, learning.radius / 3, learning.gain, random_seed=0
    )
    yield race(
        f"train {learning.iterations:,} steps",
        partial(avq.train, jets),
        "MiniSom",
        partial(som.train_random, jets.jets, learning.iterations),
        3,
    )


def classic_match(folder: Path) -> Iterator[Row]:
    gallery, views = Gallery.enroll(folder / "gallery", "classic"), suite.images_of(folder, "gallery")
    matcher = gallery.matcher
    assert isinstance(matcher, ClassicMatcher)
    matches = [match for path in views for match in gallery.matches(path) if isinstance(match, Match)]
    graphs = [match.graph for match in matches]
    times = [min(in_turn(partial(matcher.match, graph), rounds=3)) for graph in graphs]
    right = sum(match.recognition.best == path.parent.name for path, match in zip(views, matches, strict=True))
    yield {
        "views": len(views),
        "that match themselves": right,
        "median ms": round(float(np.median(times)), 1),
        "mean ms": round(float(np.mean(times)), 1),
        "slowest ms": round(max(times), 1),
    }
