"""The options of appendix G, and the pose method's parameters for framing and pyramids."""

import math
from dataclasses import dataclass

from common.errors import ParameterError
from common.parameters import Parameters, option

MAX_FILTERS = 512
MAX_WINDOW = 1024  # Σ, in pixels


@dataclass(frozen=True)
class Filters(Parameters):
    orientations: int = option(6, "Orientations in half a turn.", 1, 180)
    frequencies: int = option(5, "Spatial frequencies.", 1, 64)
    wavelength: float = option(4.0, "Wavelength of the highest frequency, in pixels.", 2, 4096)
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


@dataclass(frozen=True)
class Selection(Parameters):
    by: str = option(
        "maxima",
        "Every jet above the threshold, their local maxima, or the largest alone.",
        choices=("threshold", "maxima", "maximum"),
    )
    threshold: float = option(50.0, "Percent of the way from the smallest saliency to the largest.", 0, 100)
    radius: float = option(-1.0, "Take jets only this near the centre; -1 for anywhere.", -1, 1_000_000)
    min_distance: float = option(5.0, "Least distance between local maxima.", 0, 1_000_000)
    limit: int = option(5000, "Most jets from one block; more are thinned evenly.", 1, 1_000_000)


@dataclass(frozen=True)
class Quantisation(Parameters):
    threshold: float = option(10.0, "Label jets from this percent of the saliency's range upwards.", 0, 100)
    continuity_radius: float = option(1.42, "Radius of the neighbourhood in Eq. 3.1.", 1, 16)


@dataclass(frozen=True)
class Framing(Parameters):
    """How the pose method crops and scales a photograph. A size is the side of a square with the same area."""

    enlargement: float = option(1.4, "How much a small picture is enlarged.", 1, 4)
    smallest_view: int = option(112, "Least size of a view, and of a scene.", 32, 512)
    largest_view: int = option(176, "Greatest size of a view.", 32, 512)
    longest_view: int = option(1024, "Longest side of a view, however narrow it is.", 32, 4096)
    scene_side: int = option(566, "Greatest size of a scene.", 64, 2048)
    longest_scene: int = option(8192, "Longest side of a scene, however narrow it is.", 64, 16_384)
    survey_side: int = option(512, "Longest side at which a backdrop is looked for.", 64, 4096)
    thumbnail_side: int = option(160, "A photograph no longer than this is a crop already.", 0, 100_000)
    strip_ratio: float = option(2.5, "So is one whose sides differ by more than this factor.", 1, 100_000)
    plain_share: float = option(0.7, "Share of the border that a plain backdrop must have.", 0.1, 0.99)
    plain_noise: float = option(0.04, "The most that it varies, as a share of the picture's range.", 0, 1)
    faintest: float = option(0.025, "The least that an object differs from a noiseless backdrop, likewise.", 0, 1)
    bar_edge: float = option(0.6, "Share of each side of a letterboxed picture that differs from the bars.", 0, 1)
    widest_arm: float = option(0.3, "Share of a side of the frame that an arm which holds the object covers.", 0, 1)
    pieces_from: float = option(0.04, "Content is print if this share of it lies outside its largest piece.", 0, 1)
    flat_from: float = option(0.85, "It is print too if this share of it has one of three colours.", 0, 1)
    own_colour_from: float = option(0.15, "Saturation from which the colour behind print is the object's.", 0, 1)


@dataclass(frozen=True)
class Guessing(Parameters):
    """How the object is told from surroundings that are not plain. Weights are in log odds."""

    side: int = option(72, "Size at which the photograph is looked at.", 16, 512)
    reach: float = option(0.212, "Distance from the centre, in sides, that costs 1.", 0.01, 100)
    enclosure_weight: float = option(4.0, "Gain for a point that is walled off from the frame.", 0, 100)
    doubt: float = option(0.2, "Cost for every point.", -100, 100)
    recurrence_weight: float = option(5.0, "Gain for a point that recurs in another photograph.", 0, 100)
    recurrence_from: float = option(0.3, "The recurrence, from 0 to 1, that neither gains nor costs.", 0, 1)
    change_weight: float = option(12.0, "Cost for a point that another object's photograph shows too.", 0, 100)
    change_from: float = option(0.3, "How unchanged, from 0 to 1, a point is that neither gains nor costs.", 0, 1)
    least_change: float = option(0.015, "Share of the frame below which a change is only a twin's difference.", 0, 1)
    rounds: int = option(4, "Rounds in which the colour models are refined.", 0, 100)
    colour_bin: float = option(0.04, "Width of a bin of those models.", 0.01, 1)
    rarest_colour: float = option(2e-4, "Frequency that every colour is granted in both.", 1e-9, 1)
    colour_weight: float = option(1.3, "Weight of a point's colour.", 0, 100)
    prior_weight: float = option(0.6, "Weight of its place, enclosure and recurrence.", 0, 100)
    neighbour_weight: float = option(1.5, "Weight of its neighbours.", 0, 100)
    marks: float = option(0.55, "Marks beside the figure from which the whole frame is a printed object.", 0, 100)
    marks_as_taken: float = option(0.8, "The same for a photograph with a camera's proportions.", 0, 100)


@dataclass(frozen=True)
class Levels(Parameters):
    """The pose method's pyramid."""

    wavelength: float = option(5.0, "Of the one wavelet, in the pixels of each level.", 3, 8)
    sigma: float = option(math.pi / 2, "Width of its Gaussian window times the wave number.", 0.5, 3)
    tuning: float = option(0.25, "Share of a pixel's strongest response that is taken from all of them.", 0, 0.9)
    coarsest: int = option(22, "Levels go on until the picture has the area of a square with this side.", 16, 512)
    blur: float = option(0.6, "Pixels by which a level is blurred before it is sampled for the next.", 0.2, 1)
    other_backdrop: float = option(0.35, "A cut-out is also seen on black or white that differs by this.", 0, 1)
