"""How the classic method came to its answer, drawn step by step."""

from collections.abc import Iterator

import numpy as np

from dylinkgm.classic import phases
from dylinkgm.classic.matcher import Match, Run
from dylinkgm.sheet import EDGE, LINK, WEAK, Sheet

FIRST_FRAMES, LATER_FRAMES = 30, 15  # of a film: every iteration, then evenly chosen ones


def steps(sheet: Sheet, match: Match) -> Iterator[str]:
    """The match again, step by step."""
    matcher, graph = match.matcher, match.graph
    planes, total = matcher.planes, len(match.trace.activities)
    first, last = matcher.model.starts[match.views[0] :][:2]
    links = slice(planes.starts[first], planes.starts[last])
    inputs, nodes = sheet.on_image(graph.positions), sheet.on_view(matcher.model.positions)
    run = Run(matcher, graph)
    similarity = run.state.from_input[:, first:last]
    for count in np.union1d(
        np.arange(1, min(FIRST_FRAMES, total)), np.linspace(min(FIRST_FRAMES, total), total, LATER_FRAMES, dtype=int)
    ):
        run.advance(count - len(run.lit))
        sheet.clear()
        sheet.lines(inputs[graph.edges[:, 0]], inputs[graph.edges[:, 1]], EDGE, 0.35, 0.6, dots=True)
        bound = run.state.strengths[links] / planes.ceilings[links].clip(1e-9)
        sheet.lines(nodes[planes.sources[links]], nodes[planes.targets[links]], EDGE, bound.clip(0.08, 1), 1.1)
        latched = run.state.latching[phases.OUTPUT, first:last] > 0.5
        partnered = np.flatnonzero(latched & (similarity.max(axis=0) >= matcher.matching.neuron_threshold))
        sheet.lines(inputs[similarity.argmax(axis=0)[partnered]], nodes[first + partnered], LINK, 0.7, dots=True)
        if count < total:
            firing = nodes[first:last][run.state.binding[phases.OUTPUT, first:last] > 0.5]
            lit = np.vstack([inputs[run.lit[-1]], firing])
            sheet.moving.append(
                sheet.axes.scatter(
                    lit[:, 0], lit[:, 1], s=150, facecolors="none", edgecolors=WEAK, linewidths=2, zorder=4
                )
            )
        yield f"Iteration {count} of {total}: {latched.sum()} of the view's {last - first} nodes are latched"
