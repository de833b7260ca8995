"""The Toyland shots: models, training views, the aspect series and the distortions."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import PurePosixPath

import numpy as np

from experiments.toys.camera import Camera, Light
from experiments.toys.meshes import Floats
from experiments.toys.models import TOYS
from experiments.toys.renderer import Picture, render_with_alpha

FILL = 0.83  # A model's width as a share of the frame's.
CARD_GREY = 110
TRAINING_VIEWS = 30


@dataclass(frozen=True)
class Card:
    """A plain card just before the lens. Its edges are shares of the frame, from the top left."""

    left: float
    top: float
    right: float
    bottom: float

    def alpha(self, size: int) -> Floats:
        """The share of each pixel that the card covers, (size, size)."""
        edges = np.arange(size + 1)
        rows = np.diff(np.clip(edges, self.top * size, self.bottom * size))
        cols = np.diff(np.clip(edges, self.left * size, self.right * size))
        return np.asarray(np.outer(rows, cols), dtype=np.float64)


@dataclass(frozen=True)
class Shot:
    """One photograph. `toy` is a key of TOYS; `model` names the model that a distortion departs from."""

    folder: str
    name: str
    caption: str
    toy: str
    camera: Camera
    light: Light = field(default_factory=Light)
    card: Card | None = None
    model: str | None = None

    @property
    def path(self) -> PurePosixPath:
        """Where the PNG file goes, relative to the output folder."""
        return PurePosixPath(self.folder, self.model or "", f"{self.name}.png")

    def picture(self, size: int = 128) -> Picture:
        """The (size, size) 8-bit picture."""
        picture, _ = render_with_alpha(TOYS[self.toy](), self.camera, self.light, size)
        if self.card is None:
            return picture
        cover = self.card.alpha(size)
        return np.rint(picture * (1 - cover) + CARD_GREY * cover).astype(np.uint8)

    def hidden_share(self, size: int = 128) -> float:
        """The share of the toy's pixels behind the card, 0 to 1."""
        if self.card is None:
            return 0.0
        _, alpha = render_with_alpha(TOYS[self.toy](), self.camera, self.light, size)
        return float(np.average(self.card.alpha(size), weights=alpha))


def _framed(toy: str, azimuth: float, elevation: float) -> Camera:
    """The camera zoomed so that the toy's larger extent takes FILL of the frame, and none is cut off."""
    camera = Camera(azimuth, elevation)
    frame = camera.project(TOYS[toy]().vertices)[:, :2]
    factor = min(2 * FILL / np.ptp(frame, axis=0).max(), 0.96 / np.abs(frame).max())
    return replace(camera, zoom=float(camera.zoom * factor))


@cache
def models() -> Mapping[str, Shot]:
    """The nine model shots by name. The two biplanes differ only in azimuth."""
    side = _framed("biplane", 90, 8)
    shots = [
        Shot("models", "biplane-0", "Biplane, head-on", "biplane", replace(side, azimuth=0)),
        Shot("models", "biplane-90", "Biplane, from the side", "biplane", side),
    ]
    views = {
        "boat": (80, 10),
        "car": (90, 8),
        "helicopter": (85, 14),
        "elephant": (78, 8),
        "football": (90, 15),
        "phone": (14, 24),
        "shoe": (78, 22),
    }
    shots += [Shot("models", toy, toy.capitalize(), toy, _framed(toy, *view)) for toy, view in views.items()]
    return {shot.name: shot for shot in shots}


def training() -> tuple[Shot, ...]:
    """Views for training a vector map, none from a direction that a test shot uses."""
    azimuths, elevations = (52, 128, 232, 322), (18, 28, 12, 20)
    shots = []
    for index in range(TRAINING_VIEWS):
        view, which = divmod(index, len(TOYS))
        toy, azimuth, elevation = list(TOYS)[which], azimuths[view], elevations[view]
        caption = f"{toy.capitalize()} at azimuth {azimuth}°, elevation {elevation}°"
        shots.append(Shot("training", f"{toy}-{azimuth:03}", caption, toy, _framed(toy, azimuth, elevation)))
    return tuple(shots)


def aspect() -> tuple[Shot, ...]:
    """The biplane turned from one of its models to the other in steps of 5°."""
    side = models()["biplane-90"].camera
    return tuple(
        Shot("aspect", f"biplane-{turn:03}", f"Biplane at {turn}°", "biplane", replace(side, azimuth=turn))
        for turn in range(0, 91, 5)
    )


def _swung(light: Light, degrees: float) -> Light:
    """The lamp moved to the left at its own height until its rays have turned by `degrees`."""
    half_swing = np.arcsin(np.sin(np.radians(degrees / 2)) / np.cos(np.radians(light.elevation)))
    return replace(light, azimuth=light.azimuth + 2 * float(np.degrees(half_swing)))


def distortions() -> tuple[Shot, ...]:
    """Thirteen shots that each differ from a model in one respect."""
    plane, car, helicopter = (
        replace(models()[name], folder="distortions", model=name) for name in ("biplane-90", "car", "helicopter")
    )
    shots = []
    for rise in (15, 30):
        camera = replace(plane.camera, elevation=plane.camera.elevation + rise)
        shots.append(replace(plane, name=f"elevation-{rise}", caption=f"Camera {rise}° higher", camera=camera))
    for percent in (75, 50):
        camera = replace(plane.camera, zoom=plane.camera.zoom * percent / 100)
        shots.append(replace(plane, name=f"scale-{percent}", caption=f"Zoomed to {percent}%", camera=camera))
    for swing in (15, 30):
        light = _swung(plane.light, swing)
        shots.append(replace(plane, name=f"light-{swing}", caption=f"Light moved {swing}°", light=light))
    camera = replace(plane.camera, roll=17)
    shots.append(replace(plane, name="rotation-17", caption="Turned 17° counter-clockwise", camera=camera))
    for azimuth in (80, 100):
        camera = replace(car.camera, azimuth=azimuth)
        shots.append(replace(car, name=f"azimuth-{azimuth}", caption=f"Azimuth {azimuth}°", camera=camera))
    for letter, part, card in (
        ("a", "the tail", Card(0.04, 0.25, 0.33, 0.75)),
        ("b", "the nose", Card(0.7, 0.41, 0.96, 0.8)),
        ("c", "the main rotor", Card(0.3, 0.18, 0.98, 0.44)),
        ("d", "most of the cabin", Card(0.42, 0.2, 0.73, 0.8)),
    ):
        shots.append(replace(helicopter, name=f"occluded-{letter}", caption=f"Card over {part}", card=card))
    return tuple(shots)


def all_shots() -> tuple[Shot, ...]:
    """Every shot of the four sets."""
    return (*models().values(), *training(), *aspect(), *distortions())
