"""Drawn packs: flat, printed and in colour. One seed gives one design."""

from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont


def written(image: Image.Image, text: str, colour: Any, size: int, at: tuple[int, int] | None = None) -> Image.Image:
    centre = at or (image.width // 2, image.height // 2)
    ImageDraw.Draw(image).text(centre, text, colour, ImageFont.load_default(size), "mm")
    return image


def shapes(seed: int, size: tuple[int, int], count: int, largest: int) -> Image.Image:
    """Overlapping ellipses, boxes and triangles of random colours."""
    rng = np.random.default_rng(seed)
    image = Image.new("RGB", size, tuple(rng.integers(40, 220, 3).tolist()))
    draw = ImageDraw.Draw(image)
    for _ in range(count):
        corner = rng.uniform(-largest / 2, size)
        box = [*corner, *(corner + rng.uniform(largest / 5, largest, 2))]
        colour = tuple(rng.integers(256, size=3).tolist())
        match rng.integers(3):
            case 0:
                draw.ellipse(box, colour)
            case 1:
                draw.rectangle(box, colour)
            case _:
                draw.polygon((corner + rng.uniform(0, largest, (3, 2))).ravel().tolist(), colour)
    return image


def pack(seed: int, text: str | None = None, size: tuple[int, int] = (200, 260)) -> Image.Image:
    """A flat printed object."""
    design = shapes(seed, size, 60, 70)
    ImageDraw.Draw(design).rectangle((0, size[1] - 60, *size), "navy")
    return written(design, text or f"Pack {seed}", "white", 30, (size[0] // 2, size[1] - 30))
