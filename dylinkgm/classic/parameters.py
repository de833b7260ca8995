"""The options of appendix J and sections 6.2.3 and 6.2.5, and what it takes to be named."""

from dataclasses import dataclass

from common.errors import ParameterError
from common.parameters import Parameters, option, unless

THRESHOLD = 0.27  # the score from which an object is named; a score is the share of a graph that latched


@dataclass(frozen=True)
class Matching(Parameters):
    """The links, the neurons and the dynamics of chapter 4 and appendix J."""

    links: str = option(
        "correlation",
        "Links by feature correlation (Eq. 4.13 to 4.17), or between identical labels (4.10 to 4.12).",
        choices=("correlation", "identical"),
    )
    directed: bool = option(False, "Keep the edges' directions.")
    mi_exponent: float = option(80.0, "Exponent of the links from input to model, Eq. 4.13.", 0.01, 10_000)
    m_exponent: float = option(4.0, "Exponent of the links within the model, Eq. 4.15.", 0.01, 10_000)
    gm_exponent: float = option(20.0, "Exponent of the links to the g-cells, Eq. 4.17.", 0.01, 10_000)
    mixing: float = option(0.0, "Relative mixing factor: the share of shareable nodes that are shared.", 0, 1)
    seed: int = option(0, "Seed of the choice of shared nodes.", 0, 2**32 - 1)

    graded: bool = option(False, "Graded input and model neurons; otherwise binary.")
    neuron_threshold: float = option(0.5, "Threshold of input and model neurons.", 0.001, 100)
    neuron_gain: float = option(20.0, "Gain of graded input and model neurons.", 0.001, 1000)
    neuron_decay: float = option(1.0, "Decay of their potential, Eq. 4.20.", 0.01, 2)
    g_threshold: float = option(0.5, "Threshold of the g-cells.", -100, 100)
    g_gain: float = option(0.5, "Gain of the g-cells, Eq. 4.8.", 0.001, 1000)
    g_decay: float = option(1.0, "Decay of their potential.", 0.01, 2)
    euler_step: float = option(1.0, "Time step of Eq. 4.20.", 0.01, 1)

    dynamic: str = option(
        "rail",
        "Link update 1 (Eq. 4.23), 2 (decay and correlation) or 3 (rail capture, Eq. 4.24).",
        choices=("constant", "hebbian", "rail"),
    )
    initial: float = option(0.1, "J/T of every link at the start.", 0, 1)
    constant: float = option(0.1, "Update 1: the step k.", 0, 1)
    alpha: float = option(0.002, "Update 2: the decay.", 0, 1)
    kappa: float = option(2.0, "Update 2: the weight of correlation.", 0, 1000)
    peak: float = option(0.2, "Update 3: P, the peak of the parabola.", 0, 1)
    d1: float = option(4.0, "Update 3: the gain when correlated.", 0, 1000)
    d2: float = option(-1.0, "Update 3: the gain when anti-correlated; -1 derives it from the graph.", -1, 1000)

    spotlight: int = option(2, "Input neurons that are lit at once.", 1, 4000)
    window: int = option(20, "Iterations for which the strongest g-cell must hold still.", 1, 100_000)
    delta: float = option(0.001, "How far it may move and count as still.", 0, 1)
    activity: float = option(0.0, "The activity that it must have reached by then.", 0, 1)
    max_iterations: int = option(2000, "Stop here, converged or not.", 1, 100_000)

    feedback: float = option(0.0, "Weight of the links from a g-cell back to its nodes (6.2.3).", 0, 0.4)
    competition: float = option(0.0, "Inhibition of a g-cell by its strongest rival (6.2.3).", 0, 0.9)

    def __post_init__(self) -> None:
        super().__post_init__()
        if -1 < self.d2 < 0:
            raise ParameterError(f"--d2 must be -1, or 0 or more, not {self.d2}")

    def idle(self) -> dict[str, str]:
        return (
            unless(self.graded, "without --graded", "neuron_gain")
            | unless(self.links == "correlation", "with --links identical", "mi_exponent", "m_exponent", "gm_exponent")
            | unless(self.mixing, "without --mixing", "seed")
            | unless(self.dynamic == "constant", "without --dynamic constant", "constant")
            | unless(self.dynamic == "hebbian", "without --dynamic hebbian", "alpha", "kappa")
            | unless(self.dynamic == "rail", "without --dynamic rail", "peak", "d1", "d2")
        )


@dataclass(frozen=True)
class Shifts(Parameters):
    """Section 6.2.5: matching again with the jets shifted along orientation and frequency."""

    turns: int = option(1, "Classic: try this many turns of the jets, evenly round the circle (6.2.5).", 1, 360)
    sizes: int = option(1, "Classic: try this many sizes from half to double; an odd number (6.2.5).", 1, 25)
    enough: float = option(0.0, "Stop at the first turn and size that reach this score; 0 tries them all.", 0, 1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.sizes % 2 == 0:
            raise ParameterError(f"--sizes must be odd, so that the enrolled size is among them, not {self.sizes}")

    def idle(self) -> dict[str, str]:
        return unless(self.are_tried, "without --turns or --sizes", "enough")

    @property
    def are_tried(self) -> bool:
        """Whether there is any trial but the upright one at the enrolled size."""
        return self.turns * self.sizes > 1

    @property
    def angles(self) -> list[float]:
        """Degrees counter-clockwise, in the order in which they are tried: 0, and then further out on both sides."""
        return [360 * step / self.turns for step in _outwards(self.turns)]

    @property
    def scales(self) -> list[float]:
        """The sizes likewise: 1, and then smaller and larger in turn."""
        steps_in_octave = max(self.sizes // 2, 1)
        return [2 ** (-step / steps_in_octave) for step in _outwards(self.sizes)]


def _outwards(count: int) -> list[int]:
    """0, 1, −1, 2, −2 and so on."""
    return [(index + 1) // 2 if index % 2 else -(index // 2) for index in range(count)]
