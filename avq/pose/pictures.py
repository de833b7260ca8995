"""The picture of an index map."""

from matplotlib.axes import Axes

from common.drawing import figures
from common.pose.index import IndexMap


def draw_upper_units(axes: Axes, map: IndexMap) -> None:
    picture = figures.draw(
        axes, map.upper.astype(float), "Units of the upper map", signed=True, aspect="auto", interpolation="nearest"
    )
    axes.set(xlabel="principal axis", ylabel="unit")
    axes.figure.colorbar(picture, ax=axes, shrink=0.6)
