"""Pictures of a vector map."""

import math

from matplotlib.axes import Axes

from avq.classic import training
from common.blocks import MiniBlock
from common.drawing import figures
from common.maps import VectorMap


def draw_vectors(axes: Axes, map: VectorMap) -> None:
    step = math.ceil(len(map.hits) / math.isqrt(figures.MOST_TILES))
    shown = map.vectors[::step, ::step]
    figures.draw_jets(axes, shown.reshape(-1, map.bank.depth), map.bank, len(shown), "Model vectors as jet images")


def draw_hits(axes: Axes, map: VectorMap, jets: MiniBlock | None) -> None:
    hits = training.histogram(map, training.mapped(jets, map)[0]) if jets else map.hits
    picture = figures.draw(axes, hits, f"Hits of {hits.sum():,} jets", interpolation="nearest")
    axes.figure.colorbar(picture, ax=axes, shrink=0.6)
