"""The pose method's parameters for its index."""

from dataclasses import dataclass

from common.parameters import Parameters, option


@dataclass(frozen=True)
class Indexing(Parameters):
    """The pose method's index map."""

    sample_views: int = option(320, "A larger gallery's map is learned from this many of its views.", 1, 1_000_000)
    basis_nodes: int = option(16_000, "Nodes that the labels' principal axes are taken from.", 1, 10_000_000)
    whitening: float = option(0.25, "Each axis is divided by its variance to this power.", 0, 0.5)
    ridge: float = option(1e-4, "Added to every variance, so that a tiny gallery's axes stay finite.", 1e-9, 1)
    nodes_per_unit: int = option(45, "Nodes that a unit of the lower level files.", 1, 100_000)
    steps_per_unit: int = option(24, "Training steps for each unit.", 1, 100_000)
    max_side: int = option(14, "Greatest side of the maps at both levels.", 1, 16)
