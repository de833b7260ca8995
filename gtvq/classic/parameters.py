"""The options of appendix G."""

import math
from dataclasses import dataclass

from common.errors import ParameterError
from common.parameters import Parameters, option, unless

MAX_FILTERS = 512
MAX_WINDOW = 1024  # Σ, in pixels
COLOURS = "red", "green", "blue"
SHORTEST_WAVELENGTH = 2  # pixels


@dataclass(frozen=True)
class Filters(Parameters):
    """The bank of Morlet wavelets, and what is done to an image before it."""

    orientations: int = option(6, "Orientations in half a turn.", 1, 180)
    frequencies: int = option(5, "Spatial frequencies.", 1, 64)
    wavelength: float = option(4.0, "Wavelength of the highest frequency, in pixels.", SHORTEST_WAVELENGTH, 4096)
    step: float = option(2.0, "Ratio of neighbouring frequencies.", 1, 16)
    sigma: float = option(math.pi / 2, "Width of the Gaussian window times the wave number; pi/2.", 0.1, 32)
    complex: bool = option(True, "Complex wavelets; otherwise their real parts alone.")
    pad: bool = option(True, "Pad with zeros; otherwise the image wraps round, as in an unpadded FFT.")
    laplacian: bool = option(True, "Filter with the 5x5 Laplacian first.")
    tuning: bool = option(True, "Orientation column tuning with {-1, 2, -1}.")
    normalize: bool = option(False, "Store every jet at length 1, with its magnitude beside it.")
    jets_from: int = option(0, "First frequency of the jets that are quantised; 0 is the lowest.", -64, 63)
    jets_to: int = option(-2, "Their last frequency; -1 is the highest, -2 the one below.", -64, 63)
    saliency_from: int = option(1, "First frequency of the saliency.", -64, 63)
    saliency_to: int = option(-1, "Its last frequency.", -64, 63)
    colour: str = option("grey", "The plane of a colour image that is decomposed (6.2.9).", choices=("grey", *COLOURS))

    def __post_init__(self) -> None:
        super().__post_init__()
        if (count := self.orientations * self.frequencies) > MAX_FILTERS:
            raise ParameterError(f"{count} filters are more than the limit of {MAX_FILTERS}")
        if (width := self.wavelengths[0] * self.sigma / (2 * math.pi)) > MAX_WINDOW:
            raise ParameterError(f"the widest window, {width:.3g} pixels, is more than the limit of {MAX_WINDOW}")
        self.span("jets"), self.span("saliency")

    @property
    def wavelengths(self) -> list[float]:
        """Frequency 0 is the lowest."""
        return [self.wavelength * self.step**index for index in reversed(range(self.frequencies))]

    def span(self, name: str) -> tuple[int, int]:
        """The first frequency and the one past the last, of the "jets" or the "saliency"."""
        count = self.frequencies
        first, last = (getattr(self, f"{name}_{end}") for end in ("from", "to"))
        first, last = (0, 0) if count == 1 else (first + count * (first < 0), last + count * (last < 0))
        if not 0 <= first <= last < count:
            raise ParameterError(f"--{name}-from and --{name}-to must be a range within the {count} frequencies")
        return first, last + 1

    def idle(self) -> dict[str, str]:
        ranges = "jets_from", "jets_to", "saliency_from", "saliency_to"
        return unless(self.frequencies > 1, "with one frequency", "step", *ranges)


@dataclass(frozen=True)
class Selection(Parameters):
    """Which of a block's jets go into a mini-block."""

    by: str = option(
        "maxima",
        "Every jet above the threshold, their local maxima, or the largest alone.",
        choices=("threshold", "maxima", "maximum"),
    )
    threshold: float = option(50.0, "Percent of the way from the smallest saliency to the largest.", 0, 100)
    radius: float = option(-1.0, "Take jets only this near the centre; -1 for anywhere.", -1, 1_000_000)
    min_distance: float = option(5.0, "Least distance between local maxima.", 0, 1_000_000)
    limit: int = option(5000, "Most jets from one block; more are thinned evenly.", 1, 1_000_000)

    def idle(self) -> dict[str, str]:
        return unless(self.by == "maxima", "without --by maxima", "min_distance") | unless(
            self.by != "maximum", "with --by maximum", "limit"
        )


@dataclass(frozen=True)
class Quantisation(Parameters):
    """Which jets get a label, and how their continuity is measured."""

    threshold: float = option(10.0, "Label jets from this percent of the saliency's range upwards.", 0, 100)
    continuity_radius: float = option(1.42, "Radius of the neighbourhood in Eq. 3.1.", 1, 16)
