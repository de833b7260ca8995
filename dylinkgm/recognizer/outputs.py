"""The pictures that `recognize` writes: each image with its finds drawn, and each find cut out."""

import colorsys
import math
import re
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from common.files import images
from common.files.atomic import protect_inputs
from common.files.discovery import Found
from common.files.reading import Source
from common.numerics.arrays import Array
from common.shell.console import printable
from dylinkgm.results import Recognition

KEPT_SUFFIXES = ".png", ".jpg", ".jpeg"
LONGEST_NAME = 200  # bytes of a folder's name
UNSAFE = re.compile(r'[\x00-\x1f/\\:*?"<>|%]|^\.|[. ]$|^(?=(?i:con|prn|aux|nul|com\d|lpt\d)(\.|$)).')


@dataclass(frozen=True)
class Outputs:
    """The folders to write to, if any."""

    drawn: Path | None = None
    crops: Path | None = None

    def holds(self, found: Found) -> bool:
        """Whether a file was found only because an output folder lies inside a folder of inputs."""
        folders = [each.resolve() for each in (self.drawn, self.crops) if each]
        return any(parent.resolve() in folders for parent in found.path.parents[: len(found.relative.parts) - 1])

    def write(self, found: Found, source: Source, answers: list[Recognition]) -> None:
        if not (self.drawn or self.crops):
            return
        from common.files.writing import write_image

        picture = images.as_bytes(images.flattened(images.brightened(source.pixels())))
        photograph = Image.fromarray(np.broadcast_to(picture, (*picture.shape[:2], 3)))
        named = [each for each in answers if each.label is not None]
        frame = "" if source.frame is None else f"-frame{source.frame:06}"
        pictures = {self.drawn / _file(found, frame): drawn(photograph, named)} if self.drawn else {}
        for number, find in enumerate(named if self.crops else (), 1):
            assert self.crops
            path = self.crops / folder_name(str(find.label)) / _file(found, f"{frame}-{number}")
            pictures[path] = upright(photograph, np.array(find.corners))
        for path, image in pictures.items():
            protect_inputs(path, [found.path])
            write_image(np.asarray(image), path)


def _file(found: Found, ending: str) -> Path:
    """An image of another format keeps its suffix in the name, so that a.tif and a.png stay apart."""
    relative = found.relative
    if relative.suffix.lower() in KEPT_SUFFIXES:
        return relative.with_name(relative.stem + ending + relative.suffix)
    return relative.with_name(f"{relative.name}{ending}.png")


def folder_name(name: str) -> str:
    """One that every system takes, and that leads nowhere else. What it cannot hold is spelled as in a URL."""
    safe = UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", name) or "%"
    if len(safe.encode()) <= LONGEST_NAME:
        return safe
    return f"{safe.encode()[:LONGEST_NAME].decode(errors='ignore')}-{zlib.crc32(name.encode()):08x}"


def drawn(photograph: Image.Image, finds: list[Recognition]) -> Image.Image:
    """A copy with each find's outline, name and score, in a colour that stands for its object."""
    from matplotlib import get_data_path

    canvas = photograph.copy()
    draw, size = ImageDraw.Draw(canvas), max(10, round(math.sqrt(canvas.width * canvas.height) / 55))
    font = ImageFont.truetype(Path(get_data_path(), "fonts/ttf/DejaVuSans.ttf"), size)
    hues = (zlib.crc32(str(find.best).encode()) / 2**32 for find in finds)
    colours = [tuple(round(255 * each) for each in colorsys.hsv_to_rgb(hue, 0.75, 1)) for hue in hues]
    for find, colour in zip(finds, colours, strict=True):
        draw.line([*(find.corners or ()), *(find.corners or ())[:1]], colour, max(2, size // 6), "curve")
    for find, colour in zip(finds, colours, strict=True):
        text, (left, top, _, _) = f"{printable(str(find.best))[:40]} {find.score:.2f}", find.box or (0, 0, 0, 0)
        corner = max(min(left, canvas.width - font.getlength(text)), 0), top
        draw.rectangle(draw.textbbox(corner, text, font, stroke_width=1), "black")
        draw.text(corner, text, colour, font)
    return canvas


def upright(photograph: Image.Image, corners: Array) -> Image.Image:
    """What lies within the (4, 2) corners, face on, at the size that it has in the photograph."""
    sides = np.hypot(*(np.roll(corners, -1, axis=0) - corners).T).clip(1, 2 * max(photograph.size))
    width, height = round((sides[0] + sides[2]) / 2), round((sides[1] + sides[3]) / 2)
    own = np.array([[0, 0], [width, 0], [width, height], [0, height]])
    equations = [
        row
        for (u, v), (x, y) in zip(own, corners, strict=True)
        for row in ([u, v, 1, 0, 0, 0, -x * u, -x * v], [0, 0, 0, u, v, 1, -y * u, -y * v])
    ]
    homography = np.linalg.lstsq(np.array(equations), corners.ravel())[0].tolist()
    return photograph.transform((width, height), Image.Transform.PERSPECTIVE, homography, Image.Resampling.BICUBIC)
