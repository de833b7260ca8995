"""Pictures of maps."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from avq import training
from common import figures
from common.blocks import MiniBlock
from common.index import IndexMap
from common.maps import VectorMap
from common.show import Drawings

Painter = Callable[[Axes, Any], None]


def drawings(jets: MiniBlock | None = None) -> Drawings:
    of_map: dict[str, Painter] = {"vectors": _vectors, "histogram": partial(_hits, jets=jets), "error": _errors}
    of_index: dict[str, Painter] = {"vectors": _upper_units, "error": _errors}
    return {VectorMap: _subjects(of_map), IndexMap: _subjects(of_index)}


def _subjects(painters: dict[str, Painter]) -> dict[str, Callable[[Any], Figure]]:
    def side_by_side(chosen: list[Painter], map: VectorMap | IndexMap) -> Figure:
        figure, axes = figures.panels(1, len(chosen), 4, 4.6)
        for each, painter in zip(axes, chosen, strict=True):
            painter(each, map)
        return figure

    alone = {name: partial(side_by_side, [painter]) for name, painter in painters.items()}
    return {"overview": partial(side_by_side, list(painters.values())), **alone}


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
