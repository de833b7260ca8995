"""Pictures of maps."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from avq import training
from common.blocks import MiniBlock
from common.drawing import figures
from common.drawing.figures import Painter
from common.maps import VectorMap
from common.pose.index import IndexMap
from common.shell.show import Drawings


def drawings(jets: MiniBlock | None = None) -> Drawings:
    of_map: dict[str, Painter] = {"vectors": _vectors, "histogram": partial(_hits, jets=jets), "error": _errors}
    of_index: dict[str, Painter] = {"vectors": _upper_units, "error": _errors}
    return {VectorMap: _subjects(of_map), IndexMap: _subjects(of_index)}


def _subjects(painters: dict[str, Painter]) -> dict[str, Callable[[Any], Figure]]:
    chosen = {"overview": list(painters.values()), **{name: [painter] for name, painter in painters.items()}}
    return {name: partial(figures.side_by_side, each, width=4, height=4.6) for name, each in chosen.items()}


def _vectors(axes: Axes, map: VectorMap) -> None:
    step = math.ceil(len(map.hits) / math.isqrt(figures.MOST_TILES))
    shown = map.vectors[::step, ::step]
    figures.draw_jets(axes, shown.reshape(-1, map.bank.depth), map.bank, len(shown), "Model vectors as jet images")


def _hits(axes: Axes, map: VectorMap, jets: MiniBlock | None) -> None:
    hits = training.histogram(map, training.mapped(jets, map)[0]) if jets else map.hits
    picture = figures.draw(axes, hits, f"Hits of {hits.sum():,} jets", interpolation="nearest")
    axes.figure.colorbar(picture, ax=axes, shrink=0.6)


def _errors(axes: Axes, map: VectorMap | IndexMap) -> None:
    axes.plot(np.arange(1, len(map.errors) + 1) * map.error_window, map.errors, color=figures.BLUE, linewidth=1)
    axes.set(title="Quantisation error while learning", xlabel="step", ylim=(0, None))
    axes.set_box_aspect(1)
    axes.locator_params("x", nbins=4)


def _upper_units(axes: Axes, map: IndexMap) -> None:
    picture = figures.draw(
        axes, map.upper.astype(float), "Units of the upper map", signed=True, aspect="auto", interpolation="nearest"
    )
    axes.set(xlabel="principal axis", ylabel="unit")
    axes.figure.colorbar(picture, ax=axes, shrink=0.6)
