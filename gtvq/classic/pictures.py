"""Pictures of blocks, mini-blocks and feature images."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import hsv_to_rgb
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from common.blocks import Block, FeatureImage, MiniBlock
from common.drawing import figures
from common.drawing.figures import Painter
from common.errors import ParameterError
from common.numerics.arrays import Array
from common.shell.show import Drawings
from gtvq.classic.parameters import Quantisation
from gtvq.classic.quantisation import with_continuity

LARGEST_PANEL = 256  # pixels of a response that are drawn along its longer side


def drawings(at: tuple[int, int] | None = None) -> Drawings:
    of_block: dict[str, Painter] = {
        "saliency": _saliency,
        "continuity": _continuity,
        "histogram": _histogram,
        "jet": partial(_jet, at=at),
    }
    of_features: dict[str, Painter] = {
        "labels": _labels,
        "error": _error,
        "continuity": _continuity,
        "saliency": _saliency,
    }
    parts: dict[str, Callable[[Array], Array]] = {"magnitude": np.abs, "real": np.real, "imaginary": np.imag}
    return {
        Block: {
            "overview": partial(_side_by_side, [_image, *of_block.values()]),
            **{name: partial(_responses, name, part) for name, part in parts.items()},
            **{name: partial(_side_by_side, [painter]) for name, painter in of_block.items()},
        },
        FeatureImage: {
            "overview": partial(_side_by_side, [_image, *of_features.values()]),
            **{name: partial(_side_by_side, [painter]) for name, painter in of_features.items()},
        },
        MiniBlock: {"overview": _jet_array},
    }


def _side_by_side(painters: list[Painter], record: Block | FeatureImage) -> Figure:
    side = 2.5 if len(painters) > 1 else 4.0
    return figures.side_by_side(painters, record, side, side, record.view.name)


def _image(axes: Axes, record: Block | FeatureImage) -> None:
    figures.draw_view(axes, record.view, "Image")


def _saliency(axes: Axes, record: Block | FeatureImage) -> None:
    figures.draw(axes, record.saliency, "Saliency (jet magnitude)")


def _continuity(axes: Axes, record: Block | FeatureImage) -> None:
    if isinstance(record, Block):
        values = np.concatenate([part for *_, part in with_continuity(record, Quantisation().continuity_radius)])
    else:
        values = record.continuity
    figures.draw(
        axes, values, "Continuity", vmin=np.percentile(values[record.saliency >= record.saliency.mean()], 1), vmax=1
    )


def _error(axes: Axes, features: FeatureImage) -> None:
    figures.draw(axes, features.error, "Quantisation error")


def _labels(axes: Axes, features: FeatureImage) -> None:
    """Neighbouring units get like colours, round both of the map's seams."""
    rows, cols = np.indices(features.map.hits.shape) / len(features.map.hits)
    hsv = np.dstack([cols, 0.7 + 0.3 * np.sin(2 * math.pi * rows), 0.7 + 0.3 * np.cos(2 * math.pi * rows)])
    palette = np.vstack([hsv_to_rgb(hsv.clip(0, 1)).reshape(-1, 3), np.ones(3)])  # the last is for no label
    figures.draw(axes, (255 * palette).astype(np.uint8)[features.labels], "Labels", interpolation="nearest")


def _thinned(block: Block) -> Array:
    step = -(-max(block.jets.shape[:2]) // LARGEST_PANEL)
    return np.concatenate(
        [block.responses(slice(row, row + 1))[:, ::step] for row in range(0, block.jets.shape[0], step)]
    )


def _histogram(axes: Axes, block: Block) -> None:
    jets = _thinned(block)
    axes.hist(
        [jets.real.ravel(), jets.imag.ravel()],
        60,
        histtype="step",
        log=True,
        label=["real", "imaginary"],
        color=[figures.BLUE, figures.ORANGE],
    )
    axes.set(title="Components", xlabel="response")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter(NullFormatter())
    axes.legend(fontsize=7, loc="upper left", handlelength=1)


def _jet(axes: Axes, block: Block, at: tuple[int, int] | None) -> None:
    rows, cols = block.jets.shape[:2]
    x, y = at or divmod(int(block.saliency.argmax()), cols)[::-1]
    if not (0 <= x < cols and 0 <= y < rows):
        raise ParameterError(f"--at must lie within the block's {cols}x{rows} pixels")
    figures.draw_jets(axes, block.features(slice(y, y + 1))[:, x], block.bank, 1, f"Jet at ({x}, {y})")
    axes.set(xlabel="orientation", ylabel="imaginary | real")


def _responses(name: str, part: Callable[[Array], Array], block: Block) -> Figure:
    """Figure 5.1. Each frequency has a scale of its own."""
    values = part(_thinned(block))[:, :, ::-1]
    rows, cols, frequencies, count = values.shape
    values = values / np.abs(values).max(axis=(0, 1, 3), keepdims=True).clip(1e-30)
    figure, (axes,) = figures.panels(1, 1, 9, min(max(8.4 * frequencies * rows / (count * cols), 1.5), 12) + 0.7)
    sheet = values.transpose(2, 0, 3, 1).reshape(frequencies * rows, count * cols)
    figures.draw(
        axes, sheet, f"{figures.short(block.view.name)}: {name} of each filter's response", signed=name != "magnitude"
    )
    axes.set_xticks((np.arange(count) + 0.5) * cols, [f"{180 * each / count:.3g}°" for each in range(count)])
    axes.set_yticks((np.arange(frequencies) + 0.5) * rows, [f"λ {each:.3g}" for each in block.wavelengths[::-1]])
    axes.hlines(np.arange(1, frequencies) * rows - 0.5, -0.5, count * cols - 0.5, figures.GREY, linewidth=0.6)
    axes.vlines(np.arange(1, count) * cols - 0.5, -0.5, frequencies * rows - 0.5, figures.GREY, linewidth=0.6)
    return figure


def _jet_array(jets: MiniBlock) -> Figure:
    shown = jets.jets[:: 1 + len(jets.jets) // 300]
    across = max(1, min(len(shown), 25))
    figure, (axes,) = figures.panels(1, 1, 9, 1.6 + 0.45 * math.ceil(len(shown) / across))
    if len(shown):
        figures.draw_jets(axes, shown, jets.bank, across)
    axes.set_title(f"{len(shown)} of {len(jets.jets)} jets")
    return figure
