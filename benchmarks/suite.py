"""The recognition suite: photographs of objects under the dissertation's distortions.

<set>/gallery/<object>/ holds four views of each object, and <set>/<condition>/<object>/ the probes,
none of which is made from an enrolled photograph. <set>-open/ enrols every second object.
"""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.datasets import Cutout, ObjectSet
from common.numerics.arrays import Array

CANVAS = 192
PROBES = 200  # of each condition
BACKGROUNDS = ("brick", "chelsea", "coffee", "grass", "gravel", "rocket")  # scikit-image's samples

Rng = np.random.Generator


@cache
def backgrounds() -> list[Array]:
    import skimage.data

    photographs = (Image.fromarray(getattr(skimage.data, name)()).convert("RGB") for name in BACKGROUNDS)
    return [np.asarray(each, np.float32) / 255 for each in photographs]


def place(cutout: Cutout, rng: Rng, degrees: float = 0, scale: float = 1) -> Cutout:
    """Rotate and scale the cut-out, and drop it at a random spot where it fits on the canvas."""
    size = round(cutout.shape[0] * scale)
    planes = [
        Image.fromarray(plane)
        .resize((size, size), Image.Resampling.LANCZOS)
        .rotate(degrees, Image.Resampling.BICUBIC, expand=True)
        for plane in np.moveaxis(cutout, -1, 0)
    ]
    moved = np.clip(np.dstack([np.asarray(plane) for plane in planes]), 0, 1)
    rows, cols = np.nonzero(moved[..., 3] > 0.1)
    moved = moved[rows.min() : rows.max() + 1, cols.min() : cols.max() + 1][:CANVAS, :CANVAS]
    height, width = moved.shape[:2]
    top, left = rng.integers(CANVAS - height + 1), rng.integers(CANVAS - width + 1)
    canvas = np.zeros((CANVAS, CANVAS, 4), np.float32)
    canvas[top : top + height, left : left + width] = moved
    return canvas


def ramp(cutout: Cutout, rng: Rng) -> Array:
    """Position along a random direction: 0 at one end of the object, 1 at the other."""
    angle = rng.uniform(0, 2 * np.pi)
    rows, cols = np.indices(cutout.shape[:2])
    along = rows * np.sin(angle) + cols * np.cos(angle)
    on_object = along[cutout[..., 3] > 0.5]
    return np.asarray((along - on_object.min()) / np.ptp(on_object))


def relight(cutout: Cutout, rng: Rng, darkest: float) -> Cutout:
    """Side light falling off to `darkest`, another tone curve, a colour cast and sensor noise."""
    gain = darkest + (1.1 - darkest) * np.clip(ramp(cutout, rng), 0, 1)
    colour = cutout[..., :3] ** np.exp(rng.uniform(-0.35, 0.35))
    colour = colour * gain[..., None] * rng.uniform(0.85, 1.15, 3)
    colour += rng.normal(0, 0.015, gain.shape)[..., None]
    return np.dstack([np.clip(colour, 0, 1), cutout[..., 3]])


def photograph(rng: Rng) -> Array:
    pixels = backgrounds()[rng.integers(len(BACKGROUNDS))]
    top, left = (rng.integers(side - CANVAS) for side in pixels.shape[:2])
    return np.asarray(pixels[top : top + CANVAS, left : left + CANVAS])


def occlude(cutout: Cutout, rng: Rng, share: float) -> Cutout:
    """Hide `share` of the object's area from one side, behind a black or a textured card."""
    along = ramp(cutout, rng)
    hidden = (along < np.quantile(along[cutout[..., 3] > 0.5], share)) & (along > -0.05)
    result = cutout.copy()
    result[hidden, :3] = photograph(rng)[hidden] if rng.random() < 0.5 else 0
    return result


def clutter(cutout: Cutout, rng: Rng) -> Cutout:
    return np.dstack([cutout[..., :3] + (1 - cutout[..., 3:]) * photograph(rng), cutout[..., 3]])


def log_uniform(rng: Rng, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def combined(cutout: Cutout, rng: Rng) -> Cutout:
    moved = place(cutout, rng, rng.uniform(0, 360), log_uniform(rng, 0.7, 1.2))
    return relight(occlude(moved, rng, 0.2), rng, darkest=0.5)


CONDITIONS: dict[str, Callable[[Cutout, Rng], Cutout]] = {
    "view": place,
    "rotation": lambda cutout, rng: place(cutout, rng, degrees=rng.uniform(0, 360)),
    "scale": lambda cutout, rng: place(cutout, rng, scale=log_uniform(rng, 0.5, 1.5)),
    "light": lambda cutout, rng: relight(place(cutout, rng), rng, darkest=0.25),
    "occlusion": lambda cutout, rng: occlude(place(cutout, rng), rng, rng.uniform(0.3, 0.5)),
    "clutter": lambda cutout, rng: clutter(place(cutout, rng), rng),
    "combined": combined,
}


def save(cutout: Cutout, mode: str, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray((cutout[..., :3] * 255).round().astype(np.uint8)).convert(mode).save(path)


def probes(objects: ObjectSet, name: str, condition: str, count: int, rng: Rng) -> Iterator[Cutout]:
    """`view` draws on every photograph that is not enrolled, the other conditions on near ones."""
    views = [
        read
        for view, read in objects.objects[name].items()
        if (not objects.is_enrolled(view) if condition == "view" else objects.is_near(view))
    ]
    for index in np.resize(rng.permutation(len(views)), count):
        yield CONDITIONS[condition](views[index](), rng)


def enrolled(objects: ObjectSet, name: str) -> dict[str, Cutout]:
    return {view: read() for view, read in objects.objects[name].items() if objects.is_enrolled(view)}


def write(objects: ObjectSet, folder: Path, seed: int) -> Path:
    """The closed set's folder. One that an earlier run finished is kept."""
    closed, rng = folder / f"seed-{seed}" / objects.name, np.random.default_rng([seed, objects.number])
    opened, done = closed.with_name(f"{objects.name}-open"), closed / ".complete"
    if done.exists():
        return closed
    for name in objects.objects:
        for condition in CONDITIONS:
            for index, probe in enumerate(probes(objects, name, condition, PROBES // len(objects.objects), rng)):
                save(probe, objects.mode, closed / condition / name / f"{index:03}.png")
    for number, name in enumerate(objects.objects):
        for view, cutout in enrolled(objects, name).items():
            for root in (closed,) if number % 2 else (closed, opened):
                save(cutout, objects.mode, root / "gallery" / name / f"{view}.png")
        for condition in ("rotation", "scale", "light"):
            for index, probe in enumerate(probes(objects, name, condition, 4, rng)):
                save(
                    probe,
                    objects.mode,
                    opened / ("unknown" if number % 2 else "known") / name / f"{condition}{index}.png",
                )
    done.touch()
    return closed


def images_of(folder: Path, *conditions: str) -> list[Path]:
    return [path for condition in conditions or CONDITIONS for path in sorted(folder.glob(f"{condition}/*/*.png"))]
