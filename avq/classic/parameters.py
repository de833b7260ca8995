"""The options of section 6.2.7."""

from dataclasses import dataclass

from common.parameters import Parameters, option, unless


@dataclass(frozen=True)
class Growth(Parameters):
    """Section 6.2.7: how far a map grows."""

    target_error: float = option(0.0, "Grow the map until the mean quantisation error is this; 0 never does.", 0, 2)
    max_size: int = option(64, "Rows and columns beyond which it does not grow.", 1, 256)

    def idle(self) -> dict[str, str]:
        return unless(self.target_error, "without --target-error", "max_size")
