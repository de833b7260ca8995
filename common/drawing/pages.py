"""Reports: single HTML files with their pictures inside."""

import base64
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from PIL import Image

from common.errors import ParameterError
from common.files import images
from common.files.atomic import check_document, replacing_document
from common.files.writing import png_of
from common.numerics.arrays import Array
from common.shell.console import printable

SIGNATURE = b'<meta name="generator" content="dylink">'


def check_target(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise ParameterError(f"{path}: the report's name must end in .html")
    check_document(path, SIGNATURE)


def embedded(picture: Path | Image.Image | Array) -> str:
    """A PNG or GIF file, an image or an array of pixels as a data URI."""
    if isinstance(picture, Path):
        kind, data = picture.suffix[1:], picture.read_bytes()
    else:
        pixels = images.as_bytes(np.asarray(picture))
        kind, data = "png", png_of(pixels[..., 0] if pixels.shape[2:] == (1,) else pixels)
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def write(template: Path, path: Path, **values: Any) -> None:
    """Fill a template, which may extend `page.html`. Every value is escaped."""
    loader = jinja2.FileSystemLoader([template.parent, Path(__file__).with_name("templates")])
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(embedded=embedded, text=printable, percent=lambda share: f"{100 * share:.1f}%")
    page = environment.get_template(template.name).render(values)
    with replacing_document(path, SIGNATURE) as temporary:
        temporary.write_text(page, "utf-8", "backslashreplace")
