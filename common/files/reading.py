"""The one image reader. Whatever a user holds becomes a `Source`, which decodes no more than is asked of it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

import numpy as np
from PIL import Image

from common.errors import DylinkError
from common.files import decoders, images
from common.files.decoders import Encoded
from common.files.discovery import UNREADABLE, VIDEOS
from common.files.images import Pixels
from common.numerics.arrays import Array

MAX_BYTES = 4 << 30  # of an image file


@dataclass(frozen=True)
class Source:
    """One picture: an image, a page, or a frame."""

    encoded: Encoded
    name: str = ""  # for messages
    frame: int | None = None  # from 0, if the file has several
    time: float | None = None  # seconds from the start, if its frames have a duration
    _decoded: dict[int, Pixels] = field(default_factory=dict)

    @property
    def shape(self) -> tuple[int, int]:
        """Rows and columns at full size."""
        return self.encoded.shape

    def pixels(self, zoom: float = 1) -> Pixels:
        """The whole picture, at no less than `zoom` times its full size."""
        enough = [each for each in self.encoded.reductions if each * zoom <= 1 or each == 1]
        reduction = next((each for each in enough if each in self._decoded), enough[0])
        if reduction not in self._decoded:
            with _naming(self.name):
                pixels = images.standardised(self.encoded.decode(reduction))
            self._decoded[reduction] = images.without_idle_alpha(pixels)
        return self._decoded[reduction]


ImageLike = str | os.PathLike[str] | bytes | bytearray | memoryview | Image.Image | Array | Source


def read_image(image: ImageLike) -> Pixels:
    """The pixels of a file, of a file's bytes, of a Pillow image, or of an array (rows, cols, 1 to 4 or none)."""
    return open_image(image).pixels()


def open_image(image: ImageLike) -> Source:
    """Of an image with one frame."""
    first = next(frames_of(image))
    if first.frame is not None and first is not image:
        with _naming(first.name):
            raise DylinkError("holds several pages or frames; save the one that you mean as a file of its own")
    return first


def frames_of(image: ImageLike) -> Iterator[Source]:
    """Each page or frame, read when its turn comes."""
    if isinstance(image, Source):
        yield image
        return
    name = os.fspath(image) if isinstance(image, str | os.PathLike) else ""
    with _naming(name):
        frames = _encoded(image)
        first = list(islice(frames, 2))
        if not first:
            raise DylinkError("holds no picture")
        if len(first) == 1:
            yield Source(first[0], name)
            return
        elapsed = 0.0
        for number, frame in enumerate(chain(first, frames)):
            yield Source(frame, name, number, None if frame.seconds is None else round(elapsed, 3))
            elapsed += frame.seconds or 0


def _encoded(image: ImageLike) -> Iterator[Encoded]:
    if isinstance(image, str | os.PathLike):
        return _in_file(Path(image))
    if isinstance(image, bytes | bytearray | memoryview):
        return decoders.frames_in(bytes(image))
    pixels = decoders.pillow_pixels(image) if isinstance(image, Image.Image) else np.asarray(image)
    return iter([Encoded.of(images.standardised(pixels))])


def _in_file(path: Path) -> Iterator[Encoded]:
    size, suffix = path.stat().st_size, path.suffix.lower()
    if not (path.is_file() or path.is_dir()):
        raise DylinkError("not an ordinary file")
    if not size:
        raise DylinkError("the file is empty")
    if suffix in VIDEOS:
        return decoders.video_frames(path)
    if size > MAX_BYTES:
        raise DylinkError(f"the file is larger than the limit of {MAX_BYTES >> 30} GB")
    data = path.read_bytes()
    if data.startswith(b"\x89HDF"):
        raise DylinkError("an HDF5 file, not an image")
    if suffix in UNREADABLE and not data.startswith((b"\xff\xd8", b"\x89PNG")):
        raise DylinkError(f"{UNREADABLE[suffix]} cannot be read; export it as JPEG, PNG or TIFF")
    return decoders.frames_in(data)


@contextmanager
def _naming(name: str) -> Iterator[None]:
    """Every failure becomes one that names the file and the cause."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # decoders meet damaged data with every kind of exception
        raise DylinkError(f"{name}: " * bool(name) + _cause(error)) from error


def _cause(error: Exception) -> str:
    if isinstance(error, DylinkError):
        return str(error)
    if isinstance(error, Image.DecompressionBombError):
        return f"more than the limit of {images.MAX_PIXELS:,} pixels"
    if isinstance(error, OSError) and error.errno and error.filename:
        return os.strerror(error.errno)
    return f"the image is damaged or cut short ({error})"
