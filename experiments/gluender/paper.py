"""The paper's figures 4 to 7."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from PIL import Image

import relational
from common.drawing import figures
from common.numerics.arrays import Array, Floats
from experiments.gluender.drawings import ARM, BAR, LETTER_B, PLANE, RING, Point, Stroke, drawn
from relational.comparators import Comparator, Section
from relational.invariants import Features
from relational.pictures import draw_gamma
from relational.transformations import Transformed

TILE = 70  # shifts along each side of one section of figure 4
ENLARGED = (0, 1.0), (180, 1.0), (90, 1.0), (0, 1.5)  # the degrees and scales of the tiles that are shown large
NEARLY_ALL = 0.9  # of the untransformed letter's peak
REACH = 24  # the largest shift in figure 7
NEAR_PEAK = 6  # pixels
COMPARATORS = {"absolute": "absolute difference", "squared": "squared difference", "product": "product"}


def letter() -> dict[str, Any]:
    """Figure 4, with the optical experiment's multiplying comparator."""
    features = relational.features(drawn(LETTER_B), "optical", comparator="product")
    versions = [features.version(index) for index in range(len(features.gamma))]
    rows, cols = np.arange(PLANE)[:, None], np.arange(PLANE)
    return {
        "versions": _sheet(features, np.array([_square(each.values, each.centre, TILE) for each in versions])),
        "bar": _sections(features, versions, cols < PLANE // 2 - 7),
        "half": _sections(features, versions, rows < PLANE // 2),
    }


def _square(values: Array, centre: Array, side: int) -> Array:
    """So many values each way round the (row, col) `centre`; 0 where there are none."""
    top, left = np.rint(centre).astype(int) + side - side // 2
    return np.pad(values, side)[top : top + side, left : left + side]


def _sections(features: Features, versions: Sequence[Transformed], window: Array) -> dict[str, Any]:
    """Δ for one window: all tiles, a few of them enlarged, and where the peaks are nearly as high as they can be."""
    detail = (features.pattern * window).astype(np.float32)
    comparator = Comparator(detail[None], np.zeros((1, 2), int), "product")
    tiles = np.array([_square(each.values, -each.first, TILE) for each in map(comparator.delta, versions)])
    tiles /= detail.sum()
    transformations = features.comparison.transformations
    figure, (first, *others) = figures.panels(1, len(ENLARGED) + 1, 2, 2.3)
    figures.draw(first, detail + 0.2 * (features.pattern - detail), "the detail")
    for axes, (degrees, scale) in zip(others, ENLARGED, strict=True):
        tile = tiles[transformations.index((degrees, scale))]
        picture = figures.draw(axes, tile, f"{degrees}°, ×{scale:g}: peak {tile.max():.2f}", cmap="magma_r", vmax=1)
    figure.colorbar(picture, ax=others, shrink=0.8)
    is_high = tiles.max(axis=(1, 2)) >= NEARLY_ALL
    return {
        "sheet": _sheet(features, tiles, cmap="magma_r", vmax=1),
        "enlarged": figures.rendered(figure),
        "level": NEARLY_ALL,
        "high": int(is_high.sum()),
        "angles": [f"{each:g}°" for each in np.unique(features.angles[is_high])],
        "scales": [f"×{each:.2f}" for each in np.unique(features.scales[is_high])],
    }


def _sheet(features: Features, tiles: Array, **style: Any) -> Image.Image:
    """One tile for each transformation, with a frame round the identity's."""
    count = features.comparison.rotations
    angles, scales = features.angles[:count], features.scales[::count]
    figure, (axes,) = figures.panels(1, 1, 14.8, 7.4)
    sheet = tiles.reshape(-1, count, TILE, TILE).swapaxes(1, 2).reshape(-1, count * TILE)
    figures.draw(axes, sheet, **style)
    axes.set_xticks((np.arange(count) + 0.5) * TILE, [f"{angle:g}°" for angle in angles], fontsize=13)
    axes.set_yticks((np.arange(len(scales)) + 0.5) * TILE, [f"×{scale:.2f}" for scale in scales], fontsize=13)
    top = TILE * int(np.abs(scales - 1).argmin())
    axes.add_patch(Rectangle((0, top), TILE, TILE, fill=False, color=figures.BLUE, linewidth=2.5, clip_on=False))
    return figures.rendered(figure)


def positions(strokes: Sequence[Stroke], *poses: tuple[float, Point]) -> dict[str, Any]:
    """Figures 5 and 6."""
    figure, axes = figures.panels(2, len(poses), 3, 2.5)
    all_features = [relational.features(drawn(strokes, *pose)) for pose in poses]
    for above, below, features, (degrees, shift) in zip(*axes.reshape(2, -1), all_features, poses, strict=True):
        figures.draw(above, features.pattern, f"turned {degrees}°, shifted ({shift[1]}, {shift[0]})")
        draw_gamma(below, features)
    gammas = np.array([features.normalised for features in all_features])
    return {"figure": figures.rendered(figure), "change": np.ptp(gammas, axis=0).max(), "least": gammas.min()}


def comparators() -> dict[str, Any]:
    """Figures 7a to 7c: B for i = 0, with windows."""
    chevron = np.maximum(2 * drawn([BAR]), drawn([ARM]))
    sections = {
        f"{part}: {words}": relational.features(chevron, rotations=1, comparator=name).beta(0)
        for part, (name, words) in zip("abc", COMPARATORS.items(), strict=True)
    }
    return _compared(chevron, sections)


def locality() -> dict[str, Any]:
    """Figures 7d and 7e, and windows of mixed sizes. The global comparison has no threshold."""
    ring = drawn(RING)
    delta = relational.features(ring, window=0, rotations=1).delta(0, 0)
    sections = {
        "d: global": Section(delta.values.max() - delta.values, delta.first),
        "e: local, windows of 16": relational.features(ring, rotations=1).beta(0),
        "local, windows of 16 and 8": relational.features(ring, rotations=1, window_sizes=2).beta(0),
    }
    return _compared(ring, sections)


def _compared(pattern: Floats, sections: Mapping[str, Section]) -> dict[str, Any]:
    """Each section as a surface, as a share of its peak; and how much activity lies away from the peak."""
    figure, (first, *others) = figures.panels(1, len(sections) + 1, 2.9, 3.1, width_ratios=[1, 2, 2, 2])
    figures.draw(first, pattern, "the pattern")
    is_far = np.hypot(*np.indices((2 * REACH + 1,) * 2) - REACH) > NEAR_PEAK
    rows = []
    for axes, (name, section) in zip(others, sections.items(), strict=True):
        shares = _square(section.values, -section.first, len(is_far)) / section.values.max()
        _draw_surface(axes, shares, name)
        rows.append({"name": name, "highest": shares[is_far].max(), "active": np.mean(shares[is_far] > 0.01)})
    return {"figure": figures.rendered(figure), "rows": rows, "near": NEAR_PEAK, "reach": REACH}


def _draw_surface(place: Axes, shares: Array, title: str) -> None:
    """In place of these flat axes."""
    axes: Any = place.figure.add_subplot(place.get_subplotspec(), projection="3d")
    place.remove()
    down, across = np.indices(shares.shape) - REACH
    axes.plot_surface(across, down, shares, cmap="viridis", vmax=0.4, rstride=1, cstride=1, antialiased=False)
    axes.set(title=title, xlabel="shift in x", ylabel="shift in y", ylim=(REACH, -REACH), zlim=(0, 1))
    axes.set(xticks=[-20, 0, 20], yticks=[-20, 0, 20], zticks=[0, 0.5, 1])
    axes.set_box_aspect(None, zoom=0.85)
