"""The comparison's parameters, with the values of the paper's digital experiment."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

from common.errors import ParameterError
from common.parameters import Parameters, option, unless

MAX_TRANSFORMATIONS = 10_000
MAX_WINDOWS = 20_000
DEFAULT_PRESET = "digital"
PRESETS: dict[str, dict[str, Any]] = {DEFAULT_PRESET: {}, "optical": {"rotations": 20, "scales": 10}}


class Grid(NamedTuple):
    """The windows of one size."""

    side: int
    corners: range  # where they start, along each axis


@dataclass(frozen=True)
class Comparison(Parameters):
    """How a pattern is compared with itself: its transformations, windows, shifts and comparator."""

    plane: int = option(64, "Side of the input plane, in pixels.", 2, 512)
    rotations: int = option(24, "Rotations in a full turn.", 1, 3600)
    scales: int = option(1, "Scales, evenly spaced; 1 means no zoom.", 1, 100)
    smallest: float = option(0.5, "The first of several scales.", 0.05, 4)
    largest: float = option(2.0, "The last of several scales.", 0.05, 4)
    window: int = option(16, "Side of a window; 0 compares the pattern as a whole.", 0, 512)
    stride: int = option(6, "Distance between windows.", 1, 512)
    profile: str = option("flat", "A window's weights.", choices=("flat", "hann", "gaussian"))
    shift_step: int = option(1, "Distance between shifts.", 1, 64)
    comparator: str = option(
        "absolute", "Absolute difference, squared difference or product.", choices=("absolute", "squared", "product")
    )
    window_sizes: int = option(1, "Sizes of window; each further one has half the side and half the stride.", 1, 4)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.window > self.plane:
            raise ParameterError(f"--window must not exceed the plane's side, {self.plane}")
        if 0 < self.window < 2**self.window_sizes and self.window_sizes > 1:
            raise ParameterError(f"{self.window_sizes} sizes need a --window of at least {2**self.window_sizes}")
        if self.smallest > self.largest:
            raise ParameterError("--smallest must not exceed --largest")
        if (count := self.rotations * self.scales) > MAX_TRANSFORMATIONS:
            raise ParameterError(f"{count:,} transformations are more than the limit of {MAX_TRANSFORMATIONS:,}")
        if (count := self.windows) > MAX_WINDOWS:
            raise ParameterError(f"{count:,} windows are more than the limit of {MAX_WINDOWS:,}")

    def idle(self) -> dict[str, str]:
        """The fields that have no effect, given the others; each with the reason."""
        of_scales = unless(self.scales > 1, "with one scale", "smallest", "largest")
        return of_scales | unless(self.window, "with --window 0", "stride", "profile", "window_sizes")

    @classmethod
    def of(cls, preset: str = DEFAULT_PRESET, **options: Any) -> "Comparison":
        """One of the paper's experiments, "digital" or "optical", with these fields changed."""
        if preset not in PRESETS:
            raise ParameterError(f"the preset must be one of {', '.join(PRESETS)}, not {preset}")
        return cls(**PRESETS[preset] | options)

    @property
    def grids(self) -> list[Grid]:
        """The windows of each size, the largest first. What a stride leaves over is shared between the two ends."""
        grids = []
        for halvings in range(self.window_sizes if self.window else 1):
            side = (self.window or self.plane) // 2**halvings
            stride = math.ceil(self.stride / 2**halvings)
            spare = self.plane - side
            grids.append(Grid(side, range(spare % stride // 2, spare + 1, stride)))
        return grids

    @property
    def windows(self) -> int:
        """How many there are, of all sizes."""
        return sum(len(grid.corners) ** 2 for grid in self.grids)

    @property
    def transformations(self) -> list[tuple[float, float]]:
        """Each i's degrees counter-clockwise and scale. The rotations of one scale follow each other."""
        step = (self.largest - self.smallest) / max(self.scales - 1, 1)
        scales = [round(self.smallest + index * step, 9) for index in range(self.scales)] if self.scales > 1 else [1.0]
        return [(360 * turn / self.rotations, scale) for scale in scales for turn in range(self.rotations)]


@dataclass(frozen=True)
class Preparation(Parameters):
    """How an image becomes a pattern."""

    prepare: str = option(
        "auto",
        "What the image shows; none takes it as the pattern, light on dark, at its own size.",
        choices=("auto", "silhouette", "lines", "photograph", "none"),
    )
