"""What links do that labels cannot, and what keeps them from it."""

from dataclasses import replace

import numpy as np

from common.drawing import figures
from common.drawing.classic_graphs import model_figure
from common.graphs import Graph, ModelGraph
from dylinkgm import ClassicMatcher, Matching, Recognition
from dylinkgm.classic.matcher import Run
from experiments import outcomes
from experiments.stickville import drawings
from experiments.stickville.studies import PEAK, START, Study

HALO_ITERATIONS = 400
KEYS, DRAWS = 5, 10  # objects that are stored together, and how often they are drawn anew
IDENTICAL = Matching(links="identical")
GENTLE = replace(IDENTICAL, initial=START, peak=PEAK, d1=1)  # table 5.1, so that no single step decides a link


def _binding(model: ModelGraph, graph: Graph, matching: Matching) -> list[float]:
    """The mean J/T of the model's links, at the start and after each iteration."""
    matcher = ClassicMatcher(model, matching)
    run, shares = Run(matcher, graph), [matching.initial]
    for _ in range(HALO_ITERATIONS):
        run.advance(1)
        shares.append(float(np.mean(run.state.strengths / matcher.planes.ceilings)))
    return shares


def halo() -> Study:
    """Section 4.3.2: a graph against itself, so that every link is true and should bind."""
    graphs, map = drawings.graphs()
    figure, axes = figures.panels(1, 2, 4.8, 3.2, sharey=True)
    ends = {}
    for each, name in zip(axes, ("Polygon", "Window"), strict=True):
        graph = next(graph for graph in graphs if graph.view.name == name)
        per_neuron = len(graph.edges) / len(graph.labels)
        dynamics = {
            "Constant update": replace(GENTLE, dynamic="constant"),
            "Rail capture, d1 = d2": replace(GENTLE, d2=GENTLE.d1),
            "d1/d2 = links per neuron": replace(GENTLE, d2=GENTLE.d1 / per_neuron),
            "d1/d2 = two sweeps (dylink)": GENTLE,
        }
        courses = {title: _binding(ModelGraph.of(graph, map), graph, matching) for title, matching in dynamics.items()}
        colours = figures.GREY, figures.ORANGE, figures.GREEN, figures.BLUE
        lines = [each.plot(course, color=colour)[0] for course, colour in zip(courses.values(), colours, strict=True)]
        each.set(title=f"{name}: {per_neuron:.1f} links per neuron", xlabel="iteration")
        ends[name] = {title: course[-1] for title, course in courses.items()}
    axes[0].set_ylabel("mean J/T of the true links")
    figure.legend(lines, dynamics, loc="outside lower center", ncols=len(lines), fontsize=9)
    return {"figure": figures.rendered(figure), "ends": ends, "iterations": HALO_ITERATIONS}


def _orders(rng: np.random.Generator) -> list[list[int]]:
    """Of the teeth of each key. An order and its reverse have one graph, so only one of them is drawn."""
    orders: list[list[int]] = []
    while len(orders) < KEYS:
        order = rng.permutation(len(drawings.TEETH)).tolist()
        if order not in orders and order[::-1] not in orders:
            orders.append(order)
    return orders


def arrangements() -> Study:
    """Keys with the same teeth in different orders. Each is shown whole, and with its last two teeth broken off."""
    rng, map = np.random.default_rng(0), drawings.unrelated_map()
    answers: dict[tuple[str, str], list[tuple[Recognition, str]]] = {}
    for _ in range(DRAWS):
        keys = {f"Key {number}": order for number, order in enumerate(_orders(rng), 1)}
        model = ModelGraph.joined([ModelGraph.of(drawings.key(*each), map) for each in keys.items()])
        full, frozen = ClassicMatcher(model, IDENTICAL), ClassicMatcher(model, replace(IDENTICAL, peak=0))
        for name, order in keys.items():
            for state, teeth in (("whole", order), ("broken", order[:-2])):
                graph = drawings.key(name, teeth)
                for version, answer in (
                    ("labels", outcomes.counted(full, graph)),
                    ("frozen", outcomes.matched(frozen, graph)),
                    ("full", outcomes.matched(full, graph)),
                ):
                    answers.setdefault((state, version), []).append((answer, name))
    return {
        "figure": figures.rendered(model_figure(model)),
        "tallies": {key: outcomes.tally(pairs) for key, pairs in answers.items()},
        "keys_stored": KEYS,
        "teeth": len(drawings.TEETH),
        "draws": DRAWS,
    }
