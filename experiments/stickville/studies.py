"""Each study returns its figures and its numbers."""

import itertools
import math
from typing import Any

import numpy as np

import avq
import gtvq
from avq.pictures import drawings as map_drawings
from common.blocks import MiniBlock
from common.drawing import figures
from common.drawing.classic_graphs import model_figure
from common.graphs import ModelGraph
from common.maps import VectorMap
from common.numerics.arrays import Array, unit
from common.numerics.compiled import kernel
from dylinkgm import ClassicMatcher, Gallery, Matching
from dylinkgm.dynamics import rail_capture
from dylinkgm.pictures import draw_trace
from experiments.stickville import drawings

Study = dict[str, Any]
CENTRE = drawings.SIDE // 2
TRIALS, ITERATIONS, START, PEAK = 1000, 100, 0.5, 0.1  # table 5.1, with d1 = d2 = 1
RAIL = 0.1  # a link this near a rail has latched to it
STEPS = 20  # of each probability


def corners() -> Study:
    """Figures 2.7 and 5.6."""
    figure, axes = figures.panels(2, len(drawings.CORNERS), 1.9, 2.0)
    jets = []
    for above, below, (name, strokes) in zip(*axes.reshape(2, -1), drawings.CORNERS.items(), strict=True):
        block = gtvq.decompose(picture := drawings.image(strokes))
        jets.append(block.features(slice(CENTRE, CENTRE + 1))[0, CENTRE])
        figures.draw(above, picture, name)
        figures.draw_jets(below, jets[-1][None], block.bank, 1)
    axes[len(jets)].set_ylabel("imaginary | real")
    real, whole = unit(np.array(jets)[:, : block.bank.depth // 2]), np.array(jets)
    pairs = itertools.combinations(enumerate(drawings.CORNERS), 2)
    return {
        "figure": figures.rendered(figure),
        "pairs": [(f"{a} and {b}", real[i] @ real[j], whole[i] @ whole[j]) for (i, a), (j, b) in pairs],
    }


def filters() -> Study:
    """Figures 5.4 and 5.5."""
    cross = drawings.image(drawings.OBJECTS["Cross"])
    low = np.zeros_like(cross)
    low[-70:] = drawings.image(drawings.OBJECTS["Triangle"])[CENTRE - 20 : CENTRE + 50]
    variants: list[tuple[Array, dict[str, dict[str, Any]]]] = [
        (cross, {"σ = π/2": {}, "σ = π": {"sigma": math.pi}}),
        (low, {"Padded": {}, "Not padded": {"pad": False}}),
    ]
    figure, axes = figures.panels(2, 3, 2.6, 2.6)
    saliency = {}
    for (first, *others), (picture, options) in zip(axes.reshape(2, 3), variants, strict=True):
        figures.draw(first, picture, "Input")
        for each, (title, chosen) in zip(others, options.items(), strict=True):
            values = gtvq.decompose(picture, **chosen).saliency
            saliency[title] = values / values.max()
            figures.draw(each, saliency[title], title, vmin=0)
    return {
        "figure": figures.rendered(figure),
        "spread": [float(saliency[title][CENTRE - 24, CENTRE - 24]) for title in variants[0][1]],
        "top": [float(saliency[title][0].max()) for title in variants[1][1]],
    }


def organisation() -> Study:
    """Figures 5.8 to 5.10: the five vertices, and four other salient jets."""
    blocks = [gtvq.decompose(drawings.image(strokes)) for strokes in drawings.CORNERS.values()]
    vertices = [block.features(slice(CENTRE, CENTRE + 1))[0, CENTRE] for block in blocks]
    others = [gtvq.select(block, gtvq.Selection(by="threshold", limit=3)).jets[1] for block in blocks[:4]]
    jets = MiniBlock(blocks[0].bank, np.array(vertices + others), np.ones(9, np.float32))
    before, after = (
        avq.train(
            jets, avq.Learning(size=10, gain=0.2, decay=False, saliency_gain=False, iterations=count, error_window=20)
        )
        for count in (0, 2000)
    )
    figure, axes = figures.panels(1, 3, 3.2, 4, width_ratios=(3, 1.2, 3))
    for each, vectors, across, title in zip(
        axes, (before.units, jets.jets, after.units), (10, 3, 10), ("Before", "Training jets", "After"), strict=True
    ):
        figures.draw_jets(each, vectors, jets.bank, across, title)
    return {
        "figure": figures.rendered(figure),
        "course": figures.rendered(map_drawings()[VectorMap]["overview"](after)),
        "errors": [float(map.quantize(jets.jets)[1].mean()) for map in (before, after)],
        "units": int(np.count_nonzero(after.hits)),
    }


@kernel
def _trials(draws: Array, correlated: float, anti_correlated: float, shares: Array) -> None:
    for step in range(len(draws)):
        for trial in range(len(shares)):
            draw = draws[step, trial]
            correlation = 1.0 if draw < correlated else -1.0 if draw < correlated + anti_correlated else 0.0
            shares[trial] = rail_capture(shares[trial], correlation, PEAK, 1.0, 1.0)


def rails() -> Study:
    """Figure 5.14: (high, low, neither; anti-correlated; correlated) shares of the trials."""
    rng, outcomes = np.random.default_rng(0), np.full((3, STEPS + 1, STEPS + 1), np.nan)
    for against, together in itertools.product(range(STEPS + 1), repeat=2):
        if against + together <= STEPS:
            _trials(
                rng.random((ITERATIONS, TRIALS)), together / STEPS, against / STEPS, shares := np.full(TRIALS, START)
            )
            high, low = np.mean(shares > 1 - RAIL), np.mean(shares < RAIL)
            outcomes[:, against, together] = high, low, 1 - high - low
    figure, axes = figures.panels(1, 3, 3.2, 3.1)
    for each, values, title in zip(axes, outcomes, ("High rail", "Low rail", "Neither"), strict=True):
        picture = each.imshow(values, vmin=0, vmax=1, origin="lower", extent=(-2.5, 102.5) * 2, interpolation="nearest")
        each.set(title=title, xlabel="% correlated", ylabel="% anti-correlated")
    figure.colorbar(picture, ax=axes, shrink=0.7, label="share of trials")
    cases = ((50, 10), (10, 50), (20, 20), (5, 5), (0, 0))
    rows = [
        (together, against, *outcomes[:, against * STEPS // 100, together * STEPS // 100])
        for together, against in cases
    ]
    return {
        "figure": figures.rendered(figure),
        "rows": rows,
        "trials": TRIALS,
        "iterations": ITERATIONS,
        "peak": PEAK,
        "rail": RAIL,
    }


def matches() -> Study:
    """Figures 5.15 to 5.21."""
    graphs, map = drawings.graphs()
    model = ModelGraph.joined([ModelGraph.of(graph, map) for graph in graphs])
    matcher = ClassicMatcher(model, Matching(links="identical"))
    found = [match for graph in graphs if (match := matcher.match(graph))]
    figure, axes = figures.panels(4, 2, 4.8, 2.4)
    axes[-1].set_axis_off()
    for each, match in zip(axes, found, strict=False):
        draw_trace(each, match.trace)
    gallery = Gallery.enroll({graph.view.name: graph.view.picture for graph in graphs})
    rows = [
        (graph.view.name, len(graph.labels), match.recognition, gallery.recognize(np.rot90(graph.view.picture)))
        for graph, match in zip(graphs, found, strict=True)
    ]
    return {"graphs": figures.rendered(model_figure(model)), "figure": figures.rendered(figure), "rows": rows}
