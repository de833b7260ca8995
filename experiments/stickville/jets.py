"""What a jet holds: the figures of chapter 2 and section 5.1.1 on gain, tuning, features and saliency."""

import cmath
import itertools
import math

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

import gtvq
from common.blocks import NO_LABEL, Block, magnitude
from common.drawing import figures
from common.maps import Bank, VectorMap
from common.numerics.arrays import Array, Floats, unit
from experiments.stickville import drawings
from experiments.stickville.studies import CENTRE, Study
from experiments.toys import scenes
from gtvq.classic.prefilters import filtered, laplacian_gain

LINE_ANGLES = range(0, 180, 30)  # counter-clockwise from the horizontal
FEATURES = [*((angle,) for angle in LINE_ANGLES), *itertools.combinations(LINE_ANGLES, 2)]
WAVELENGTHS = np.array([4, 8, 16, 32])


def gain() -> Study:
    """Figure 2.6."""

    def decibels(wavelengths: Array) -> Array:
        return np.asarray(20 * np.log10(laplacian_gain(np.zeros(1), 2 * np.pi / wavelengths)))

    lengths, marked = np.geomspace(3, 48, 200), decibels(WAVELENGTHS)
    square_law = marked[-1] + 40 * np.log10(WAVELENGTHS[-1] / lengths)
    figure, (axes,) = figures.panels(1, 1, 6, 3.2)
    axes.semilogx(lengths, decibels(lengths), color=figures.BLUE, label="5×5 Laplacian")
    axes.plot(lengths, square_law, "--", color=figures.GREY, label="proportional to |k|²")
    axes.plot(WAVELENGTHS, marked, "o", color=figures.BLUE)
    axes.set(xlabel="wavelength, in pixels", ylabel="gain, in dB")
    axes.set_xticks(WAVELENGTHS, map(str, WAVELENGTHS))
    axes.minorticks_off()
    axes.legend()
    return {"figure": figures.rendered(figure), "octaves": (-np.diff(marked)).tolist()}


def _lines(angles: tuple[int, ...]) -> Array:
    ends = [cmath.rect(1, -math.radians(angle)) for angle in angles]
    return drawings.image([(-end, end) for end in ends])


def _central_jet(block: Block) -> Floats:
    jet: Floats = block.features(slice(CENTRE, CENTRE + 1))[0, CENTRE]
    return jet


def _by_line_angle(jet: Floats, bank: Bank) -> Floats:
    """(frequency, line angle) real parts. A line excites the wave that runs across it."""
    real: Floats = jet.reshape(2, bank.frequencies, bank.orientations)[0]
    return np.take(real, [_orientation_of(angle) for angle in LINE_ANGLES], axis=1)


def _orientation_of(line_angle: int) -> int:
    return (90 - line_angle) % 180 // 30


def _draw_real_jet(axes: Axes, block: Block, title: str) -> None:
    figures.draw(axes, _by_line_angle(_central_jet(block), block.bank), title, signed=True, interpolation="nearest")
    axes.set_xticks(range(len(LINE_ANGLES)), [f"{angle}°" for angle in LINE_ANGLES], fontsize=8)
    wavelengths = block.wavelengths[slice(*block.jet_range)]
    axes.set_yticks(range(len(wavelengths)), [f"λ {each:g}" for each in wavelengths], fontsize=8)


def tuning() -> Study:
    """Figure 2.10."""
    figure, (*panels, plot) = figures.panels(1, 3, 3.2, 2.6)
    ranges = []
    for axes, title, colour in zip(panels, ("Before tuning", "After"), (figures.GREY, figures.BLUE), strict=True):
        block = gtvq.decompose(_lines((0, 90)), tuning=title == "After")
        _draw_real_jet(axes, block, title)
        section = _by_line_angle(_central_jet(block), block.bank)[0]
        plot.plot(LINE_ANGLES, section, "o-", color=colour, label=title.lower())
        ranges.append(float(np.ptp(section)))
    plot.set(title="The lowest frequency", xlabel="line angle, in degrees", xticks=LINE_ANGLES, ylabel="of a unit jet")
    plot.margins(y=0.4)
    plot.legend(fontsize=8, ncols=2, loc="lower center")
    return {"figure": figures.rendered(figure), "ranges": ranges}


def content() -> Study:
    """Figure 2.11."""
    figure, axes = figures.panels(1, 4, 2.4, 2.2)
    for (left, right), angles in zip(axes.reshape(2, 2), ((60,), (60, 120)), strict=True):
        figures.draw(left, _lines(angles), _name(angles))
        _draw_real_jet(right, gtvq.decompose(_lines(angles), complex=False), "Its real jet")
    return {"figure": figures.rendered(figure)}


def _name(angles: tuple[int, ...]) -> str:
    return " and ".join(f"{angle}°" for angle in angles)


def _designed_map(bank: Bank) -> VectorMap:
    """A unit for each of the `FEATURES`, with 1 at its lines' orientations. Copies that never win fill the square."""
    vectors = np.zeros((len(FEATURES), 2, bank.frequencies, bank.orientations), np.float32)
    for vector, angles in zip(vectors, FEATURES, strict=True):
        vector[0][:, [_orientation_of(angle) for angle in angles]] = 1
    units = np.resize(unit(vectors.reshape(len(FEATURES), -1)), (5, 5, bank.depth))
    return VectorMap(bank, units, np.zeros(0, np.float32), np.zeros((5, 5), np.int32), 1)


def _designed_labels(picture: Array) -> Array:
    block = gtvq.decompose(picture, complex=False)
    return gtvq.quantize(block, _designed_map(block.bank), gtvq.Quantisation(threshold=25)).labels


def elements() -> Study:
    """Figure 2.12, and whether each drawing's middle gets its own label."""
    figure, axes = figures.grid(len(FEATURES), 1.35, most_across=7)
    right = 0
    for label, (each, angles) in enumerate(zip(axes, FEATURES, strict=True)):
        found = int(_designed_labels(_lines(angles))[CENTRE, CENTRE])
        figures.draw(each, _lines(angles), str(label) if found == label else f"{label}, taken for {found}")
        right += found == label
    return {"figure": figures.rendered(figure), "right": right, "count": len(FEATURES)}


def feature_images() -> Study:
    """Figure 5.11."""
    pictures = {"Cross": drawings.image(drawings.OBJECTS["Cross"]), "Car": scenes.models()["car"].picture()}
    named = {(0,): figures.BLUE, (90,): figures.ORANGE, (0, 90): figures.YELLOW}
    pale = itertools.cycle(colormaps["Pastel2"](np.arange(8)))
    palette = ListedColormap([named.get(angles) or next(pale) for angles in FEATURES])
    figure, axes = figures.panels(1, 4, 2.4, 2.8)
    for (left, right), (name, picture) in zip(axes.reshape(2, 2), pictures.items(), strict=True):
        figures.draw(left, picture, name, cmap="gray")
        labels = np.ma.masked_equal(_designed_labels(picture), NO_LABEL)
        figures.draw(
            right, labels, "Labels", cmap=palette, vmin=-0.5, vmax=len(FEATURES) - 0.5, interpolation="nearest"
        )
    keys = [Patch(color=colour, label=f"{FEATURES.index(each)}: {_name(each)}") for each, colour in named.items()]
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys))
    return {"figure": figures.rendered(figure)}


def _with_relief(rows: dict[str, dict[str, Array]], relief: Array) -> Study:
    """A row of panels for each input, and one array in three dimensions beside them."""
    figure, axes = figures.panels(2, 5, 2, 2.1)
    for row, (name, panels) in zip(axes.reshape(2, 5), rows.items(), strict=True):
        for each, (title, values) in zip(row, panels.items(), strict=False):
            shade = {"cmap": "gray"} if title == "Input" else {}
            figures.draw(each, values, name if title == "Input" else title, signed=title == "Laplacian", **shade)
        for each in row[3:]:
            each.remove()
    surface = figure.add_subplot(axes[0].get_gridspec()[:, 3:], projection="3d")
    down, across = np.indices(relief.shape)
    surface.plot_surface(across, -down, relief, cmap="viridis", rcount=128, ccount=128, antialiased=False, linewidth=0)
    surface.view_init(55, -75)
    surface.set_axis_off()
    return {"figure": figures.rendered(figure)}


def saliency_of_drawings() -> Study:
    """Figure 5.2."""
    rows: dict[str, dict[str, Array]] = {}
    for name in ("Cross", "Polygon"):
        block = gtvq.decompose(picture := drawings.image(drawings.OBJECTS[name]))
        low = magnitude(block.jets[:][:, :, slice(*block.jet_range)])
        rows[name] = {"Input": picture, "λ 4 to 32": block.saliency, "λ 8 to 64": low}
    return _with_relief(rows, rows["Polygon"]["λ 4 to 32"])


def saliency_of_toys() -> Study:
    """Figure 5.3."""
    rows: dict[str, dict[str, Array]] = {}
    for name in ("car", "elephant"):
        picture = scenes.models()[name].picture()
        laplacian, saliency = filtered(picture.astype(np.float32)), gtvq.decompose(picture).saliency
        rows[name.capitalize()] = {"Input": picture, "Laplacian": laplacian, "Saliency": saliency}
    return _with_relief(rows, rows["Elephant"]["Saliency"])
