"""What every picture shares: its look, and a file that appears whole."""

import math
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from PIL import Image

from common.errors import ParameterError
from common.files import images
from common.files.writing import write_image
from common.maps import Bank
from common.numerics.arrays import Array
from common.shell.console import printable
from common.views import View

Painter = Callable[[Axes, Any], None]

DPI = 100
BLUE, ORANGE, GREEN, YELLOW, GREY, SKY = "#0072b2", "#d55e00", "#009e73", "#f0e442", "#9a9a9a", "#56b4e9"
MOST_VIEWS = 36  # of a model that are drawn
MOST_TILES = 1024  # in one array of jet images
_STYLE: Any = {
    "text.parse_math": False,  # names stay text
    "font.size": 10,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "image.interpolation": "antialiased",
    "legend.frameon": False,
}
_ONE_AT_A_TIME = threading.RLock()  # matplotlib's style is the process's

warnings.filterwarnings("ignore", "Glyph .* missing", module="common.drawing")


@contextmanager
def styled() -> Iterator[None]:
    """Figures are made and rendered inside this block."""
    with _ONE_AT_A_TIME, matplotlib.rc_context(_STYLE):
        yield


def panels(
    rows: int, cols: int, width: float = 3.2, height: float = 3.2, title: str = "", **options: Any
) -> tuple[Figure, Array]:
    """A figure and its flat array of axes, each `width` by `height` inches."""
    figure = Figure((cols * width, rows * height + 0.3 * bool(title)), DPI, layout="constrained")
    if title:
        figure.suptitle(short(title, 90))
    return figure, figure.subplots(rows, cols, squeeze=False, **options).ravel()


def side_by_side(painters: Sequence[Painter], record: Any, width: float, height: float, title: str = "") -> Figure:
    """One panel of this size for each painter of the record."""
    figure, axes = panels(1, len(painters), width, height, title)
    for each, painter in zip(axes, painters, strict=True):
        painter(each, record)
    return figure


def grid(count: int, side: float = 2.2, title: str = "", most_across: int = 6) -> tuple[Figure, Array]:
    cols = min(count, most_across)
    figure, axes = panels(math.ceil(count / cols), cols, max(side, 5 / cols), max(side, 4 / cols), title)
    for each in axes:
        each.set_axis_off()
    return figure, axes[:count]


def short(text: str, length: int = 28) -> str:
    text = printable(text)
    return text if len(text) <= length else text[: length // 2] + "…" + text[-(length // 2 - 1) :]


def draw(axes: Axes, values: Array, title: str = "", signed: bool = False, **options: Any) -> Any:
    """An array as a picture. Black is high, as in the dissertation; `signed` values are red and blue."""
    step = max(1, max(values.shape[:2]) // 1024)
    extent = -0.5, values.shape[1] - 0.5, values.shape[0] - 0.5, -0.5
    reach = float(np.abs(values).max()) or 1.0 if signed else None
    defaults = {"cmap": "RdBu_r", "vmin": -reach, "vmax": reach} if reach else {"cmap": "gray_r"}
    axes.set(xticks=[], yticks=[], title=title)
    axes.spines[:].set(visible=True, color=GREY)
    return axes.imshow(values[::step, ::step], **{"extent": extent, **defaults, **options})


def seen(view: View, alpha_is_mask: bool = False) -> Array:
    """(rows, cols, 3) colours of a view's picture."""
    picture = view.picture[..., :-1] if alpha_is_mask and images.has_alpha(view.picture) else view.picture
    return np.broadcast_to(images.flattened(picture), (*picture.shape[:2], 3)).clip(0, 1)


def draw_view(axes: Axes, view: View, title: str = "", alpha_is_mask: bool = False) -> None:
    """In the photograph's coordinates."""
    left, top, width, height = view.box - [0.5, 0.5, 0, 0]
    draw(axes, seen(view, alpha_is_mask), title, extent=(left, left + width, top + height, top))
    axes.autoscale(False)


def draw_lines(axes: Axes, starts: Array, ends: Array, **style: object) -> LineCollection:
    lines = LineCollection(list(np.stack([starts, ends], axis=1)), **style)  # type: ignore[arg-type]
    axes.add_collection(lines, autolim=False)
    return lines


def draw_views(names: Sequence[str], draw_one: Callable[[Axes, int, str], None], large: bool = False) -> Figure:
    """A model's views, evenly thinned if there are many. `draw_one` gets a view's index and its title."""
    indices = range(0, len(names), -(-len(names) // MOST_VIEWS))
    title = f"{len(indices)} of {len(names)} views" * (len(indices) < len(names))
    figure, panels = grid(len(indices), 3.6 if large else 2.2, title, 3 if large else 5 + (len(names) > 10))
    for index, axes in zip(indices, panels, strict=True):
        draw_one(axes, index, short(names[index], 22))
    return figure


def draw_jets(axes: Axes, jets: Array, bank: Bank, across: int, title: str = "") -> None:
    """An array of jet images (figure 5.8): orientation runs across; real frequencies lie above imaginary ones."""
    tiles = jets[:MOST_TILES].reshape(-1, 2 * bank.frequencies, bank.orientations)
    tiles = np.pad(tiles, ((0, -len(tiles) % across), (0, 1), (0, 1)), constant_values=np.nan)
    sheet = tiles.reshape(-1, across, *tiles.shape[1:]).swapaxes(1, 2).reshape(-1, across * tiles.shape[2])[:-1, :-1]
    reach = float(np.abs(jets).max(initial=1e-9))
    colours = matplotlib.colormaps["RdBu_r"].with_extremes(bad="#555555")
    draw(axes, sheet, title, cmap=colours, vmin=-reach, vmax=reach, interpolation="nearest")


def rendered(figure: Figure) -> Image.Image:
    canvas = FigureCanvasAgg(figure)
    canvas.draw()  # type: ignore[no-untyped-call]
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")  # type: ignore[no-untyped-call]


def check_suffix(path: Path, *suffixes: str) -> None:
    if path.suffix.lower() not in suffixes:
        raise ParameterError(f"{path}: the picture's name must end in {' or '.join(suffixes)}")


def save(figure: Figure, path: Path) -> None:
    check_suffix(path, ".png")
    write_image(np.asarray(rendered(figure)), path)


def save_film(frames: Sequence[Image.Image], milliseconds: int, path: Path) -> None:
    """A GIF that rests on its last frame."""
    write_image(np.array(frames), path, duration=[milliseconds] * (len(frames) - 1) + [2500], loop=0)
