"""The comparison's parameters, with the values of the paper's digital experiment."""

from dataclasses import dataclass
from typing import Any

from common.errors import ParameterError
from common.parameters import Parameters, option, unless

MAX_TRANSFORMATIONS = 10_000
MAX_WINDOWS = 20_000
DEFAULT_PRESET = "digital"
PRESETS: dict[str, dict[str, Any]] = {DEFAULT_PRESET: {}, "optical": {"rotations": 20, "scales": 10}}


@dataclass(frozen=True)
class Comparison(Parameters):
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

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.window > self.plane:
            raise ParameterError(f"--window must not exceed the plane's side, {self.plane}")
        if self.smallest > self.largest:
            raise ParameterError("--smallest must not exceed --largest")
        if (count := self.rotations * self.scales) > MAX_TRANSFORMATIONS:
            raise ParameterError(f"{count:,} transformations are more than the limit of {MAX_TRANSFORMATIONS:,}")
        if (count := len(self.corners) ** 2) > MAX_WINDOWS:
            raise ParameterError(f"{count:,} windows are more than the limit of {MAX_WINDOWS:,}")

    def idle(self) -> dict[str, str]:
        return unless(self.scales > 1, "with one scale", "smallest", "largest") | unless(
            self.window, "with --window 0", "stride", "profile"
        )

    @classmethod
    def of(cls, preset: str = DEFAULT_PRESET, **options: Any) -> "Comparison":
        if preset not in PRESETS:
            raise ParameterError(f"the preset must be one of {', '.join(PRESETS)}, not {preset}")
        return cls(**PRESETS[preset] | options)

    @property
    def corners(self) -> range:
        """Where the windows start along each axis. What is left over is shared between the two ends."""
        spare = self.plane - (self.window or self.plane)
        return range(spare % self.stride // 2, spare + 1, self.stride)

    @property
    def transformations(self) -> list[tuple[float, float]]:
        """Each i's degrees counter-clockwise and scale. The rotations of one scale follow each other."""
        step = (self.largest - self.smallest) / max(self.scales - 1, 1)
        scales = [round(self.smallest + index * step, 9) for index in range(self.scales)] if self.scales > 1 else [1.0]
        return [(360 * turn / self.rotations, scale) for scale in scales for turn in range(self.rotations)]


@dataclass(frozen=True)
class Preparation(Parameters):
    prepare: str = option(
        "auto",
        "What the image shows; none takes it as the pattern, light on dark, at its own size.",
        choices=("auto", "silhouette", "lines", "photograph", "none"),
    )
