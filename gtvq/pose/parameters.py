"""The pose method's parameters for framing and pyramids."""

import math
from dataclasses import dataclass

from common.parameters import Parameters, option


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
    glance_side: int = option(256, "Least longest side at which a scene is decoded to look for one.", 16, 4096)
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
