"""From a file's bytes to its frames. The first bytes say which decoder reads it.

imageio reads every format but those below, each of which says what it needs that imageio cannot do.
"""

import importlib.util
import io
import logging
import struct
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageSequence, JpegImagePlugin

from common.errors import DylinkError
from common.files import images
from common.numerics.arrays import Array

END_OF_JPEG = b"\xff\xd9"
START_OF_SCAN = b"\xff\xda"
REDUCTIONS = 8, 4, 2, 1  # at which a JPEG can be decoded

# Pillow refuses twice its limit. These settings are the process's, so they are made once and not for each file.
Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS and max(Image.MAX_IMAGE_PIXELS, images.MAX_PIXELS // 2)
warnings.filterwarnings(
    "ignore", "(Possibly c|C)orrupt EXIF|Truncated File Read|Metadata Warning|Image size", module="PIL"
)
for _library in ("tifffile", "imagecodecs", "imageio_ffmpeg"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


@dataclass(frozen=True)
class Encoded:
    """One frame, not yet decoded."""

    shape: tuple[int, int]  # rows and columns, upright
    decode: Callable[[int], Array]  # upright, and reduced by one of the `reductions`
    reductions: tuple[int, ...] = (1,)
    seconds: float | None = None  # how long it is shown

    @classmethod
    def of(cls, pixels: Array, seconds: float | None = None) -> "Encoded":
        return cls((pixels.shape[0], pixels.shape[1]), partial(_as_it_is, pixels), seconds=seconds)


def _as_it_is(pixels: Array, _reduction: int) -> Array:
    return pixels


def frames_in(data: bytes) -> Iterator[Encoded]:
    if data.startswith(b"\xff\xd8"):
        return _jpeg(data)
    if data.startswith(b"\x89PNG") and b"acTL" not in (chunks := dict(_png_chunks(data))):
        return _png(data, chunks)
    if data.startswith((b"\0\0\0\x0cjP  ", b"\xff\x4f\xff\x51")):
        return _jpeg_2000(data)
    if data.startswith((b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")):
        from common.files.tiff import pages_in

        return map(Encoded.of, pages_in(data))
    return _webp(data) if data[8:12] == b"WEBP" else _by_imageio(data)


def _by_imageio(data: bytes) -> Iterator[Encoded]:
    from imageio.core.request import InitializationError, Request
    from imageio.plugins.pillow import PillowPlugin

    try:
        file = PillowPlugin(Request(io.BytesIO(data), "r"))
    except InitializationError as error:
        raise DylinkError("not an image in a known format") from error
    with file:
        for index in range(file.properties(index=...).n_images or 1):  # type: ignore[arg-type]
            facts = file.metadata(index, exclude_applied=False)
            images.check_size(*facts["shape"])
            pixels = file.read(
                index=index, mode=_mode_for(facts["mode"], "transparency" in facts), writeable_output=False
            )
            seconds = file.metadata(index).get("duration")
            yield Encoded.of(images.upright(pixels, facts.get("Orientation")), seconds and seconds / 1000)


def video_frames(path: Path) -> Iterator[Encoded]:
    """Upright, and at a steady rate."""
    import imageio.v3 as iio

    if not importlib.util.find_spec("imageio_ffmpeg"):
        raise DylinkError("a video needs dylink's 'video' extra: pip install 'imageio[ffmpeg]'")
    try:
        rate = iio.immeta(path.absolute(), plugin="FFMPEG")["fps"]
        for pixels in iio.imiter(path.absolute(), plugin="FFMPEG", fps=rate):
            yield Encoded.of(pixels, 1 / rate)
    except (OSError, RuntimeError) as error:  # their text is pages of ffmpeg's
        raise DylinkError("not a video in a known format, or damaged") from error


def pillow_pixels(image: Image.Image) -> Array:
    """Upright, of an image of any mode."""
    straight = image.convert("LA") if image.mode == "La" else image
    mode = _mode_for(straight.mode, straight.has_transparency_data)
    pixels = np.asarray(straight if mode == straight.mode else straight.convert(mode))
    return images.upright(pixels, _orientation(image))


def _mode_for(mode: str, is_transparent: bool) -> str:
    """The nearest whose array is grey or RGB, with or without alpha."""
    if mode in ("LA", "RGBA", "F") or mode.startswith("I"):
        return mode
    if is_transparent or mode == "PA":
        return "RGBA"
    return "L" if mode in ("1", "L") else "RGB"


def _orientation(image: Image.Image) -> object:
    with suppress(Exception):  # malformed EXIF raises anything, and a viewer shows the picture as it is stored
        return image.getexif().get(images.ORIENTATION)
    return None


def _webp(data: bytes) -> Iterator[Encoded]:
    """imageio fails on malformed EXIF."""
    for frame in ImageSequence.Iterator(Image.open(io.BytesIO(data))):
        yield Encoded.of(pillow_pixels(frame), frame.info.get("duration", 0) / 1000)


def _jpeg(data: bytes) -> Iterator[Encoded]:
    """imageio cannot decode at a reduced size. What follows a camera's photograph is previews, and is not read."""
    header = JpegImagePlugin.JpegImageFile(io.BytesIO(data))
    images.check_size(*header.size)
    shape = header.size if _orientation(header) in images.SIDEWAYS else header.size[::-1]
    reductions = tuple(each for each in REDUCTIONS if each <= min(shape))
    yield Encoded(shape, partial(_decode_jpeg, data), reductions)


def _decode_jpeg(data: bytes, reduction: int) -> Array:
    """Some phones leave out the end marker. Such a file is whole if nothing that is put in its place shows."""

    def decoded(ending: bytes) -> Array:
        image = JpegImagePlugin.JpegImageFile(io.BytesIO(data + ending))
        image.draft(None, (image.width // reduction, image.height // reduction))
        return pillow_pixels(image)

    end = data.rfind(END_OF_JPEG)
    if end >= 0 and data.find(START_OF_SCAN, end) < 0:  # otherwise it is a preview's end
        return decoded(b"")
    pixels = decoded(END_OF_JPEG)
    if not np.array_equal(pixels, decoded(bytes(range(1, 255)) * 16 + END_OF_JPEG)):
        raise DylinkError("the image is cut short")
    return pixels


def _png(data: bytes, chunks: dict[bytes, bytes]) -> Iterator[Encoded]:
    """imageio keeps 8 of a colour's 16 bits, and refuses a long editing history or a large profile."""
    import imagecodecs

    images.check_size(*struct.unpack(">II", chunks[b"IHDR"][:8]))
    carrier = Image.Image()
    carrier.info["exif"] = chunks.get(b"eXIf")
    orientation = _orientation(carrier) if b"eXIf" in chunks else None
    yield Encoded.of(images.upright(imagecodecs.png_decode(data), orientation))


def _png_chunks(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """The few that say how to read the file."""
    start = 8
    while start + 8 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, start)
        if kind in (b"IHDR", b"acTL", b"eXIf"):
            yield kind, data[start + 8 : start + 8 + length]
        start += length + 12


def _jpeg_2000(data: bytes) -> Iterator[Encoded]:
    """imageio turns 16-bit white into black."""
    import imagecodecs

    images.check_size(*Image.open(io.BytesIO(data)).size)
    yield Encoded.of(imagecodecs.jpeg2k_decode(data))
