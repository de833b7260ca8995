"""What `dylinkgm match` does with one graph file."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from common import store
from common.errors import ParameterError
from common.files.discovery import Found
from common.graphs import Graph, ModelGraph
from common.pose.constellations import PoseGraph, PoseModel
from common.shell import stage
from dylinkgm.classic.matcher import ClassicMatcher
from dylinkgm.classic.planes import mixing_factors, shared_neurons
from dylinkgm.galleries import Model
from dylinkgm.parameters import Matching
from dylinkgm.pose.matcher import PoseMatcher
from dylinkgm.results import DIGITS, Recognition
from dylinkgm.traces import Trace


def matcher_for(model: Model, matching: Matching, priors: Mapping[str, float]) -> ClassicMatcher | PoseMatcher:
    if strangers := priors.keys() - set(model.views.names):
        raise ParameterError(f"--prior names {min(strangers)}, which is not in the model")
    return PoseMatcher(model, priors) if isinstance(model, PoseModel) else ClassicMatcher(model, matching, priors)


@dataclass(frozen=True)
class MatchJob:
    matcher: ClassicMatcher | PoseMatcher
    threshold: float
    recipe: stage.Recipe
    traces: stage.Destination | None

    def __call__(self, found: Found) -> dict[str, Any]:
        with store.opened(found.path) as file:
            graph: Any = file.read(PoseGraph) if isinstance(self.matcher, PoseMatcher) else file.read(Graph)
        if isinstance(self.matcher, PoseMatcher):
            match: Any = next(iter(self.matcher.match(graph, self.threshold)), None)
            course = {}
        else:
            match = self.matcher.match(graph, self.threshold)
            course = _course(match and match.trace)
        if match and self.traces:
            provenance = self.recipe.provenance([stage.of_file(file)])
            store.write(self.traces.of(found, self.recipe.also_reads), match.trace, provenance)
        answer = (match.recognition if match else Recognition()).row()
        return {"graph": str(found), "object": graph.view.name, **answer, **course}


def _course(trace: Trace | None) -> dict[str, Any]:
    """How long a classic match took, and where each object's strongest g-cell ended."""
    if not trace:
        return {"iterations": 0, "settled": None, "activities": []}
    last: dict[str, float] = {}
    for cell in np.argsort(-trace.activities[-1], kind="stable"):
        last.setdefault(trace.cells[cell], round(float(trace.activities[-1, cell]), DIGITS))
    activities = [{"name": name, "activity": activity} for name, activity in last.items()]
    return {"iterations": len(trace.activities), "settled": trace.settled, "activities": activities}


def mixing_rows(model: ModelGraph, matching: Matching) -> list[dict[str, Any]]:
    """Table 5.2."""
    views, factors = (model.views, mixing_factors(shared_neurons(model, matching.mixing, matching.seed), model.starts))
    return [
        {"object": name, "view": source, "nodes": int(nodes), "mixing": round(float(factor), DIGITS)}
        for name, source, nodes, factor in zip(views.names, views.sources, np.diff(model.starts), factors, strict=True)
    ]
