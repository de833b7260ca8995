"""`python -m experiments.gluender REPORT.html` reproduces figures 4 to 7 of Glünder et al."""

from pathlib import Path
from typing import Any

import click
import numpy as np
from PIL import Image, ImageDraw

import relational
from common.drawing import figures, pages
from common.numerics.arrays import Array, Floats
from relational.comparators import Comparator, Section
from relational.pictures import draw_gamma, draw_section
from relational.transformations import turning

PLANE, FINE = 64, 4
TILE = 70  # shifts along each side of one section of figure 4


def _bow(top: float, bottom: float, reach: float) -> list[tuple[float, float]]:
    turns = np.linspace(0, np.pi, 24)
    arc = zip((top + bottom) / 2 - np.cos(turns) * (bottom - top) / 2, reach * np.sin(turns), strict=True)
    return [(top, -8), *arc, (bottom, -8)]


# Strokes of (row, col) points round the plane's centre.
LETTER_B = [[(-16.0, -8.0), (16.0, -8.0)], _bow(-16, -1, 8), _bow(-1, 16, 10)]
BAR, ARM = [(-14.0, -7.0), (14.0, -7.0)], [(14.0, -7.0), (-6.0, 13.0)]
RING = [list(zip(14 * np.cos(np.linspace(0, 2 * np.pi, 90)), 14 * np.sin(np.linspace(0, 2 * np.pi, 90)), strict=True))]


def drawn(strokes: list[Any], degrees: float = 0, shift: tuple[float, float] = (0, 0)) -> Floats:
    """Binary, with lines two pixels wide."""
    canvas = Image.new("L", (PLANE * FINE,) * 2)
    for stroke in strokes:
        points = (np.array(stroke) @ turning(degrees).T + shift + PLANE / 2) * FINE - 0.5
        ImageDraw.Draw(canvas).line(points[:, ::-1].ravel().tolist(), 255, 2 * FINE, joint="curve")
    return (np.asarray(canvas.reduce(FINE)) > 127).astype(np.float32)


def _tile(values: Array, centre: Array) -> Array:
    row, col = np.rint(centre).astype(int) + TILE // 2
    return np.pad(values, TILE)[row : row + TILE, col : col + TILE]


def letter() -> list[Image.Image]:
    """Figure 4, with the optical experiment's multiplying comparator."""
    features = relational.features(pattern := drawn(LETTER_B), "optical", comparator="product")
    versions = [features.version(index) for index in range(len(features.gamma))]
    rows, cols = np.indices(pattern.shape)
    sheets = {"a: the transformed versions": [_tile(each.values, each.centre) for each in versions]}
    for title, window in (
        ("b: against the vertical bar", cols < PLANE // 2 - 6),
        ("c: against the upper half", rows < PLANE // 2),
    ):
        comparator = Comparator((pattern * window)[None].astype(np.float32), np.zeros((1, 2), int), "product")
        sections = (comparator.delta(each) for each in versions)
        sheets[title] = [
            _tile(each.values / scale, -each.first) ** 2 for each, scale in zip(sections, features.scales, strict=True)
        ]
    pictures, count = [], features.comparison.rotations
    for title, tiles in sheets.items():
        figure, (axes,) = figures.panels(1, 1, 10, 5.4)
        sheet = np.reshape(tiles, (-1, count, TILE, TILE)).swapaxes(1, 2).reshape(-1, count * TILE)
        figures.draw(axes, sheet, title)
        axes.set_xticks(
            (np.arange(count) + 0.5) * TILE, [f"{angle:g}°" for angle in features.angles[:count]], fontsize=8
        )
        axes.set_yticks(
            (np.arange(len(tiles) // count) + 0.5) * TILE,
            [f"×{scale:.2f}" for scale in features.scales[::count]],
            fontsize=8,
        )
        pictures.append(figures.rendered(figure))
    return pictures


def positions(strokes: list[Any], *poses: tuple[float, tuple[float, float]]) -> dict[str, Any]:
    """Figures 5 and 6."""
    figure, axes = figures.panels(2, len(poses), 3, 2.5)
    all_features = [relational.features(drawn(strokes, *pose)) for pose in poses]
    for above, below, features, (degrees, shift) in zip(*axes.reshape(2, -1), all_features, poses, strict=True):
        figures.draw(above, features.pattern, f"turned {degrees}°, shifted ({shift[1]}, {shift[0]})")
        draw_gamma(below, features)
    change = np.ptp([features.normalised for features in all_features], axis=0).max()
    return {
        "figure": figures.rendered(figure),
        "change": change,
        "least": min(each.normalised.min() for each in all_features),
    }


def comparisons() -> dict[str, Any]:
    """Figure 7: i = 0. Activity is how far δ lies from its value for patterns that do not meet."""
    chevron, ring = np.maximum(2 * drawn([BAR]), drawn([ARM])), drawn(RING)
    figure, axes = figures.panels(2, 3, 3.3, 2.9)
    sections = {}
    for name, pattern, comparator in (
        ("a: absolute", chevron, "absolute"),
        ("b: squared", chevron, "squared"),
        ("c: product", chevron, "product"),
        ("d: ring, global", ring, "absolute"),
    ):
        delta = relational.features(pattern, window=0, rotations=1, comparator=comparator).delta(0, 0)
        sections[name] = Section(np.abs(delta.values - delta.values[0, 0]), delta.first)
    sections["e: ring, local"] = relational.features(ring, rotations=1).beta(0)
    rows = []
    for each, (name, section) in zip(axes, sections.items(), strict=False):
        values = section.values / section.values.max()
        draw_section(each, Section(values, section.first), name)
        each.set(xlim=(-32, 32), ylim=(32, -32), facecolor="#440154")
        distances = np.linalg.norm(np.indices(values.shape).T + section.first, axis=-1).T
        rows.append((name, values[distances > 6].max()))
    axes[-1].set_axis_off()
    return {"figure": figures.rendered(figure), "rows": rows}


@click.command()
@click.argument("report", type=click.Path(dir_okay=False, path_type=Path))
def main(report: Path) -> None:
    letter_w = [[(-14, -16), (14, -8), (-6, 0), (14, 8), (-14, 16)]]
    with figures.styled():
        pages.write(
            Path(__file__).with_name("templates") / "gluender.html",
            report,
            letter=letter(),
            chevron=positions([BAR, ARM], (0, (0, 0)), (40, (5, -6)), (205, (-4, 7))),
            ring=positions(RING, (0, (0, 0)), (0, (-6.5, 7.3))),
            comparisons=comparisons(),
            letters=[255 - 255 * drawn(letter_w, turn).astype(np.uint8) for turn in (0, 180)],
            relation=relational.compare(drawn(letter_w), drawn(letter_w, 180)),
        )
    click.echo(f"Open {report}", err=True)


if __name__ == "__main__":
    main()
