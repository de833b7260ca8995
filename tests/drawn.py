"""Drawn and rendered stand-ins for photographs, in colour."""

from functools import cache

import numpy as np
from PIL import Image, ImageFilter

from experiments.packs import shapes
from experiments.toys import Camera, Light, random_toy, render_with_alpha


def room(seed, size=(640, 480)):
    """Surroundings: large, and out of focus."""
    return shapes(1000 + seed, size, 30, max(size) // 2).filter(ImageFilter.GaussianBlur(max(size) / 100))


def clutter(seed, size=(640, 480)):
    """Sharp, and as detailed as a pack."""
    return shapes(2000 + seed, size, size[0] * size[1] // 1500, 80)


@cache
def cut_out(seed, azimuth=70, side=200):
    """A painted toy, with alpha."""
    grey, alpha = render_with_alpha(random_toy(seed), Camera(azimuth, 15), Light(), side, supersampling=2)
    shade = grey / np.maximum(alpha, 1e-3) / 255
    dark, light = np.random.default_rng(seed).uniform(0.2, 1, (2, 3))
    colours = shade[..., None] * (dark + (light - dark) * shade[..., None])
    return Image.fromarray((255 * np.dstack([colours / colours[alpha > 0.9].max(), alpha]).clip(0, 1)).astype(np.uint8))


def on(backdrop, item, centre=None, degrees=0, scale=1):
    """A copy of the backdrop, which is an image or a colour, with the item on it."""
    scene = backdrop.copy() if isinstance(backdrop, Image.Image) else Image.new("RGB", (640, 480), backdrop)
    item = item.convert("RGBA").resize(
        (round(item.width * scale), round(item.height * scale)), Image.Resampling.LANCZOS
    )
    item = item.rotate(degrees, Image.Resampling.BICUBIC, expand=True)
    x, y = centre or (scene.width // 2, scene.height // 2)
    scene.paste(item, (x - item.width // 2, y - item.height // 2), item)
    return scene


def arrays(objects):
    """For `Gallery.enroll`."""
    return {
        name: [np.asarray(each) for each in (images if isinstance(images, list) else [images])]
        for name, images in objects.items()
    }


def warped(backdrop, item, corners):
    """A copy of the backdrop with the item's corners, clockwise from its top left, at these points."""
    own = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * item.size
    rows = [
        row
        for (x, y), (u, v) in zip(corners, own, strict=True)
        for row in ([x, y, 1, 0, 0, 0, -u * x, -u * y], [0, 0, 0, x, y, 1, -v * x, -v * y])
    ]
    back = np.linalg.solve(np.array(rows, float), own.ravel())
    layer = item.convert("RGBA").transform(backdrop.size, Image.Transform.PERSPECTIVE, back, Image.Resampling.BICUBIC)
    return Image.alpha_composite(backdrop.convert("RGBA"), layer).convert("RGB")
