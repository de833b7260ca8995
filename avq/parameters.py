"""The options of appendix H, and the pose method's parameters for its index."""

from dataclasses import dataclass

from common.parameters import Parameters, option


@dataclass(frozen=True)
class Learning(Parameters):
    size: int = option(15, "Rows and columns of the map.", 1, 256)
    threshold: float = option(0.0, "Train on jets above this percentage of the largest saliency.", 0, 100)
    gain: float = option(0.3, "Nominal gain, alpha in Eq. 2.7.", 0, 1)
    radius: float = option(3.0, "Radius of the neighbourhood: three sigma of its Gaussian.", 0, 256)
    wrap: bool = option(True, "Join the map's opposite edges.")
    saliency_gain: bool = option(True, "Scale the gain by the jet's saliency.")
    decay: bool = option(True, "Lower the gain linearly to zero.")
    iterations: int = option(40_000, "Training steps.", 0, 100_000_000)
    error_window: int = option(100, "Steps that each point of the error curve averages.", 1, 100_000_000)
    seed: int = option(0, "Seed of the first map and of the order of the jets.", 0, 2**32 - 1)


@dataclass(frozen=True)
class Indexing(Parameters):
    """The pose method's index map."""

    sample_views: int = option(320, "A larger gallery's map is learned from this many of its views.", 1, 1_000_000)
    basis_nodes: int = option(16_000, "Nodes that the labels' principal axes are taken from.", 1, 10_000_000)
    whitening: float = option(0.25, "Each axis is divided by its variance to this power.", 0, 0.5)
    ridge: float = option(1e-4, "Added to every variance, so that a tiny gallery's axes stay finite.", 1e-9, 1)
    nodes_per_unit: int = option(80, "Nodes that a unit of the lower level files.", 1, 100_000)
    steps_per_unit: int = option(24, "Training steps for each unit.", 1, 100_000)
    max_side: int = option(14, "Greatest side of the maps at both levels.", 1, 16)
