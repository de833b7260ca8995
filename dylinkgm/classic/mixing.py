"""What `dylinkgm mixing` prints."""

from typing import Any

import numpy as np

from common.graphs import ModelGraph
from dylinkgm.classic.parameters import Matching
from dylinkgm.classic.planes import mixing_factors, shared_neurons
from dylinkgm.results import DIGITS


def mixing_rows(model: ModelGraph, matching: Matching) -> list[dict[str, Any]]:
    """Table 5.2."""
    views, factors = (model.views, mixing_factors(shared_neurons(model, matching.mixing, matching.seed), model.starts))
    return [
        {"object": name, "view": source, "nodes": int(nodes), "mixing": round(float(factor), DIGITS)}
        for name, source, nodes, factor in zip(views.names, views.sources, np.diff(model.starts), factors, strict=True)
    ]
