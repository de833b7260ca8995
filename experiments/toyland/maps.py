"""The vector map: how large its error is and why, how softly its labels match, and how it grows (6.2.7)."""

from dataclasses import replace

import numpy as np

import avq
from avq.classic import growth
from common.maps import VectorMap
from common.numerics.arrays import lengths
from dylinkgm import Matching
from dylinkgm.classic.planes import input_links
from experiments import outcomes
from experiments.toyland.build import Build, Study
from experiments.toyland.dissertation import FIRST_ERROR

GROWN_TO = 0.6  # the target error of the map that grows


def errors(build: Build) -> Study:
    """Eq. 3.2 over the training jets, for this map and for maps that lack one cause of error each."""
    jets, learning, map = build.jets, build.parameters(avq.Learning), build.own.stages.map

    def error_of(map: VectorMap) -> float:
        return float(map.quantize(jets.jets)[1].mean())

    products = jets.jets @ jets.jets.T
    np.fill_diagonal(products, -1)
    return {
        "untrained": error_of(avq.train(jets, replace(learning, iterations=0))),
        "trained": error_of(map),
        "without_neighbourhood": error_of(avq.train(jets, replace(learning, radius=0), map)),
        "nearest_jet": float(lengths(jets.jets - jets.jets[products.argmax(axis=1)]).mean()),
        "reported": FIRST_ERROR,
        "reported_correlation": 1 - FIRST_ERROR**2 / 2,
    }


def softness(build: Build) -> Study:
    """How many labels can fire a neuron of another label, by Eq. 4.13."""
    map, matching = build.own.stages.map, build.parameters(Matching)
    links = input_links(map.unit_vectors, np.arange(map.hits.size, dtype=np.int32), matching)
    np.fill_diagonal(links, 0)
    correlations = map.unit_vectors @ map.unit_vectors.T
    np.fill_diagonal(correlations, -1)
    return {
        "labels": map.hits.size,
        "soft_labels": int((links >= matching.neuron_threshold).any(axis=1).sum()),
        "exponent": matching.mi_exponent,
        "needed": matching.neuron_threshold ** (1 / matching.mi_exponent),
        "nearest": float(np.median(correlations.max(axis=1))),
    }


def growing(build: Build) -> Study:
    """Each map on the way, with its answers."""
    rows = []
    for map, error in growth.rounds(build.jets, avq.Growth(target_error=GROWN_TO), build.parameters(avq.Learning)):
        replica = build.replica(map)
        answers = [
            (outcomes.matched(replica.matcher, replica.graph(case.block)), str(case.truth)) for case in build.recognised
        ]
        rows.append({"size": len(map.hits), "error": error, "tally": outcomes.tally(answers)})
    return {"target": GROWN_TO, "rows": rows}


def study(build: Build) -> Study:
    return {"errors": errors(build), "softness": softness(build), "growing": growing(build)}
