"""What `avq show` draws."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from avq.classic.pictures import draw_hits, draw_vectors
from avq.pose.pictures import draw_upper_units
from common.blocks import MiniBlock
from common.drawing import figures
from common.drawing.figures import Painter
from common.maps import VectorMap
from common.pose.index import IndexMap
from common.shell.show import Drawings


def drawings(jets: MiniBlock | None = None) -> Drawings:
    of_map: dict[str, Painter] = {"vectors": draw_vectors, "histogram": partial(draw_hits, jets=jets), "error": _errors}
    of_index: dict[str, Painter] = {"vectors": draw_upper_units, "error": _errors}
    return {VectorMap: _subjects(of_map), IndexMap: _subjects(of_index)}


def _subjects(painters: dict[str, Painter]) -> dict[str, Callable[[Any], Figure]]:
    chosen = {"overview": list(painters.values()), **{name: [painter] for name, painter in painters.items()}}
    return {name: partial(figures.side_by_side, each, width=4, height=4.6) for name, each in chosen.items()}


def _errors(axes: Axes, map: VectorMap | IndexMap) -> None:
    axes.plot(np.arange(1, len(map.errors) + 1) * map.error_window, map.errors, color=figures.BLUE, linewidth=1)
    axes.set(title="Quantisation error while learning", xlabel="step", ylim=(0, None))
    axes.set_box_aspect(1)
    axes.locator_params("x", nbins=4)
