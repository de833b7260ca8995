"""The options of appendix I, with the values of section 5.2."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from common.errors import ParameterError
from common.parameters import Parameters, option, unless


@dataclass(frozen=True)
class Sampling(Parameters):
    """Where nodes are put, and which of them get edges."""

    threshold: float = option(30.0, "Percent of the saliency's range that a node must reach.", 0, 100)
    rho: float = option(0.7, "Weight of continuity against error in Eq. 3.3; the dialog's Lambda.", 0, 1)
    gamma_radius: float = option(5.0, "How far a node may move on the Gamma array, in pixels.", 0, 64)
    median_of: str = option("saliency", "The array that is median-filtered.", choices=("saliency", "gamma"))
    median_size: int = option(3, "Side of the median filter.", 1, 15)
    median_passes: int = option(2, "Applications of the median filter.", 0, 100)
    standard_size: float = option(100.0, "Longer side of the object that distances are given for.", 1, 100_000)
    min_distance: float = option(5.0, "Least distance between nodes.", 0, 100_000)
    max_distance: float = option(30.0, "Longest edge, once a node has its fewest neighbours.", 0, 100_000)
    min_neighbours: int = option(3, "Fewest edges into a node.", 0, 256)
    max_neighbours: int = option(8, "Most edges into a node.", 1, 256)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.min_neighbours > self.max_neighbours:
            raise ParameterError("--min-neighbours must not exceed --max-neighbours")

    def idle(self) -> dict[str, str]:
        is_filtered = self.median_passes and self.median_size > 1
        return (
            unless(self.median_passes, "with --median-passes 0", "median_size")
            | unless(is_filtered, "without a median filter", "median_of")
            | unless(self.gamma_radius >= 1, "with a --gamma-radius below 1", "rho")
            | unless(self.min_neighbours < self.max_neighbours, "with a fixed number of neighbours", "max_distance")
        )


@dataclass(frozen=True)
class Fusion(Parameters):
    """Section 6.2.9."""

    mode_neighbours: int = option(1, "Most edges into a node from each other mode, within --max-distance.", 0, 256)


class GraphOptions(NamedTuple):
    """What `sgmaker input` and `sgmaker model` are told about the graphs to make."""

    sampling: Sampling
    fusion: Fusion
    modes: tuple[Path, ...]  # the feature images of each further mode

    @property
    def parameters(self) -> tuple[Parameters, ...]:
        """Those that shape a graph."""
        return (self.sampling, self.fusion) if self.modes else (self.sampling,)
