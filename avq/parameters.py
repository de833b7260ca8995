"""The options of appendix H, for Kohonen's rule, which both methods use."""

from dataclasses import dataclass

from common.parameters import Parameters, option, unless

MAX_ITERATIONS = 100_000_000


@dataclass(frozen=True)
class Learning(Parameters):
    """The map's size, and Kohonen's rule."""

    size: int = option(15, "Rows and columns of the map.", 1, 256)
    threshold: float = option(0.0, "Train on jets above this percentage of the largest saliency.", 0, 100)
    gain: float = option(0.3, "Nominal gain, alpha in Eq. 2.7.", 0, 1)
    radius: float = option(3.0, "Radius of the neighbourhood: three sigma of its Gaussian.", 0, 256)
    wrap: bool = option(True, "Join the map's opposite edges.")
    saliency_gain: bool = option(True, "Scale the gain by the jet's saliency.")
    decay: bool = option(True, "Lower the gain linearly to zero.")
    iterations: int = option(40_000, "Training steps.", 0, MAX_ITERATIONS)
    error_window: int = option(100, "Steps that each point of the error curve averages.", 1, 100_000_000)
    seed: int = option(0, "Seed of the first map and of the order of the jets.", 0, 2**32 - 1)

    def idle(self) -> dict[str, str]:
        steps = "threshold", "gain", "radius", "wrap", "saliency_gain", "decay", "error_window"
        return unless(self.radius >= 1, "with a --radius below 1", "wrap") | unless(
            self.iterations, "with --iterations 0", *steps
        )
