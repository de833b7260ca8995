"""Writing images, through imageio. Each says that dylink drew it, and only such a one is replaced."""

from pathlib import Path
from typing import Any

import imageio.v3 as iio
from PIL import PngImagePlugin

from common.files.atomic import replacing_document
from common.numerics.arrays import Bytes

SIGNATURE = "Drawn by dylink"


def write_image(pixels: Bytes, path: Path, **options: Any) -> None:
    """A PNG, a JPEG, or a GIF of (frames, rows, cols, 3), by the suffix."""
    suffix = path.suffix.lower()
    if suffix == ".png":
        options |= {"pnginfo": PngImagePlugin.PngInfo(), "compress_level": 3}
        options["pnginfo"].add_text("Software", SIGNATURE)
    else:
        options |= {"comment": SIGNATURE, "quality": 92}
    with replacing_document(path, SIGNATURE.encode()) as temporary, temporary.open("wb") as file:
        iio.imwrite(file, pixels, plugin="pillow", extension=suffix, **options)


def png_of(pixels: Bytes) -> bytes:
    return bytes(iio.imwrite("<bytes>", pixels, plugin="pillow", extension=".png"))
