"""The picture of a trace."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from common.drawing import figures
from dylinkgm.traces import Trace

COLOURS = (figures.ORANGE, figures.BLUE, figures.GREEN, "#cc79a7", figures.SKY)
MOST_OTHERS = 200


def draw_trace(axes: Axes, trace: Trace) -> None:
    steps = np.arange(1, len(trace.activities) + 1)
    axes.plot(steps, trace.activities[:, :MOST_OTHERS], color="#d0d0d0", linewidth=0.7)
    lines = [
        axes.plot(steps, trace.activities[:, cell], color=colour, linewidth=1.2 if place else 2, zorder=9 - place)[0]
        for place, (cell, colour) in enumerate(zip(trace.leaders, COLOURS, strict=False))
    ]
    names = [figures.short(trace.cells[cell], 18) for cell in trace.leaders[: len(lines)]]
    axes.legend(lines, names, loc="upper left", bbox_to_anchor=(1, 1), fontsize=8, handlelength=1.2)
    if trace.settled is not None:
        axes.axvline(trace.settled, color=figures.GREY, linestyle=":", linewidth=1)
    axes.set(title=f"Input: {figures.short(trace.name)}", xlabel="iteration", ylabel=trace.quantity)


def trace_figure(trace: Trace) -> Figure:
    figure, (axes,) = figures.panels(1, 1, 6, 3.2)
    draw_trace(axes, trace)
    return figure
