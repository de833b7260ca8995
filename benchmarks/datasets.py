"""The objects that the benchmarks use: COIL-20 and ETH-80 as downloaded, or rendered toys."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import click
import numpy as np
from PIL import Image
from scipy import ndimage

from common.numerics.arrays import Array
from experiments.toys import Camera, Light, random_toy, render_with_alpha

Cutout = Array  # (rows, cols, 4) from 0 to 1; colour is premultiplied by alpha
Views = dict[str, Callable[[], Cutout]]

SIDE = 128
TOYS = 20
ETH80_OBJECTS = ("apple", "cow", "cup", "dog", "horse", "pear", "tomato")
ETH80_CHOSEN = {f"{kind}{number}" for kind in ETH80_OBJECTS for number in range(1, 6)} | {
    f"car{number}" for number in (1, 2, 3, 5, 6)
}


@dataclass(frozen=True)
class ObjectSet:
    """Four views of each object are enrolled. Those near them are distorted further."""

    name: str
    number: int  # keeps the sets' random streams apart
    mode: str
    objects: dict[str, Views]
    is_enrolled: Callable[[str], bool] = lambda view: int(view) % 90 == 0
    is_near: Callable[[str], bool] = lambda view: int(view) % 90 in (5, 10, 15, 75, 80, 85)


def coil20(folder: Path) -> ObjectSet:
    """From files like obj4__17.png, or folders like obj04/085.png."""
    objects: dict[str, Views] = {}
    for path in folder.rglob("*.png"):
        found = re.fullmatch(r"obj(\d+)__(\d+)", path.stem)
        name, view = (f"obj{int(found[1]):02}", f"{5 * int(found[2]):03}") if found else (path.parent.name, path.stem)
        objects.setdefault(name, {})[view] = partial(_read, path, None)
    return ObjectSet("coil20", 0, "L", _sorted(objects, folder))


def eth80(folder: Path) -> ObjectSet:
    """Five of each kind, from files like cow1/cow1-068-090.png with their maps, or cut-outs like cow1/068-090.png."""
    objects: dict[str, Views] = {}
    for path in folder.rglob("*.png"):
        if (found := re.search(r"(045|066|068|090)-\d{3}$", path.stem)) and path.parent.name in ETH80_CHOSEN:
            mask = path.parent / "maps" / f"{path.stem}-map.png"
            objects.setdefault(path.parent.name, {})[found[0]] = partial(_read, path, mask if mask.exists() else None)
    return ObjectSet(
        "eth80",
        1,
        "RGB",
        _sorted(objects, folder),
        lambda view: view.startswith("068"),
        lambda view: view.startswith("066") or (view[:3] != "068" and int(view[4:]) % 90 == 0),
    )


def toys() -> ObjectSet:
    objects: dict[str, Views] = {
        f"toy{seed:02}": {f"{turn:03}": partial(toy, seed, turn) for turn in range(0, 360, 5)} for seed in range(TOYS)
    }
    return ObjectSet("toys", 2, "L", objects)


def toy(seed: int, azimuth: float) -> Cutout:
    picture, alpha = render_with_alpha(random_toy(seed), Camera(azimuth, 15), Light(), SIDE, supersampling=2)
    return np.dstack([picture / 255] * 3 + [alpha]).astype(np.float32)


def silhouettes(folder: Path | None) -> dict[str, Array]:
    """The first of each class of MPEG-7 CE-Shape-1, from files like bat-1.gif or bat.png; or else toys'."""
    if not folder:
        return {f"toy{seed:02}": toy(seed, 70)[..., 3] > 0.5 for seed in range(2 * TOYS)}
    paths = [path for path in sorted(folder.rglob("*.*")) if re.fullmatch(r"[^-]+(-0?1)?\.(gif|png)", path.name)]
    return {path.stem.split("-")[0]: np.asarray(Image.open(path).convert("L")) > 127 for path in paths}


def _sorted(objects: dict[str, Views], folder: Path) -> dict[str, Views]:
    if not objects:
        raise click.ClickException(f"{folder} holds none of the set's images")
    return {name: dict(sorted(views.items())) for name, views in sorted(objects.items())}


def _read(path: Path, mask: Path | None) -> Cutout:
    image = Image.open(path)
    if mask:
        image.putalpha(Image.open(mask).convert("L"))
    pixels = np.asarray(image.convert("RGBA").resize((SIDE, SIDE), Image.Resampling.LANCZOS), np.float32) / 255
    if image.mode != "RGBA":
        backdrop = pixels[[0, 0, -1, -1], [0, -1, 0, -1], 0].min()
        pixels[..., 3] = ndimage.binary_fill_holes(pixels[..., 0] > backdrop + 0.02)
    pixels[..., :3] *= pixels[..., 3:]
    return pixels
