"""Telling an object from the plain backdrop that it was photographed on."""

import math
from dataclasses import dataclass

import numpy as np

from common.files import images
from common.files.images import Pixels
from common.numerics.arrays import Array, Bytes, Mask
from common.numerics.masks import SPECK, backdrop_of, border_of, extremes, largest_of, noise_of
from gtvq.pose.parameters import Framing

RIM = 2  # pixels of the photograph over which an outline is blurred
GRAIN = 3e-4  # a piece with less than this share of the picture is no print
NARROWEST_BAR = 0.02  # of the picture's side
WHOLE_SIDE = 0.95
LEEWAY = 2  # a border that is this much too rough is not worth fitting a shading to
PAPER = 240  # white, of 255


@dataclass(frozen=True)
class Content:
    backdrop: Bytes  # one colour
    mask: Mask  # what differs from it


@dataclass(frozen=True)
class Shape:
    solid: Mask  # the content without its specks, and with its holes filled
    is_in_pieces: bool  # as letters are, and the parts of an object that has the backdrop's colour between them


@dataclass(frozen=True)
class Bars:
    between: Mask
    is_filled: bool  # a rectangle fills the space between them, as in a letterbox


def opaque(part: Pixels, whole: Pixels, behind: int | None = None) -> Bytes:
    """8-bit grey or RGB, with the grey `behind` what is transparent.

    Deeper pixels are stretched by the range of the `whole`, so that a dim photograph keeps its detail.
    """
    if images.has_alpha(part):
        values = images.as_floats(part)
        behind = contrasting(part) if behind is None else behind
        return images.as_bytes(values[..., :-1] * values[..., -1:] + behind / 255 * (1 - values[..., -1:]))
    if part.dtype == np.uint8:
        return part
    low, high = float(whole.min()) * (whole.shape[2] == 1), float(whole.max())
    return images.as_bytes((part - low) / max(high - low, 1e-12))


def contrasting(cut_out: Pixels) -> int:
    """Black, or white if more of the object's edge would be lost on black than on white."""
    values = images.as_floats(cut_out)
    down, across = np.gradient(np.pad(values[..., -1], 1))
    on_edge = np.hypot(down, across)[1:-1, 1:-1] * values[..., -1]
    lost_on_black = np.exp(-4 * values[..., :-1].max(axis=2))
    lost_on_white = np.exp(-4 * (1 - values[..., :-1].min(axis=2)))
    return 255 * bool((on_edge * (lost_on_black - lost_on_white)).sum() > 0)


def bars_of(picture: Bytes, framing: Framing) -> Bars | None:
    """The strips of one plain colour along two opposite sides, if there are such."""
    differs = _contrast(picture, picture[0, 0]) > int(framing.plain_noise * int(picture.max()))
    between = np.zeros_like(differs)
    for lines, marked in ((differs, between), (differs.T, between.T)):
        used = np.flatnonzero(lines.sum(axis=1, dtype=np.int32) > 0.02 * lines.shape[1])
        if len(used) > 4 * RIM and min(used[0], len(lines) - 1 - used[-1]) >= NARROWEST_BAR * len(lines):
            inner = slice(used[0] + RIM, used[-1] + 1 - RIM)
            marked[inner] = True
            sides = lines[inner][0], lines[inner][-1], lines[inner, 0], lines[inner, -1]
            return Bars(between, is_filled=all(side.mean() > framing.bar_edge for side in sides))
    return None


def may_be_plain(picture: Bytes, framing: Framing, leeway: float = 1, step: int = 1) -> bool:
    """A quick test that most everyday photographs fail: a plain border is smooth, however it is shaded.

    The border is taken from every `step`th column.
    """
    border = border_of(picture[:, ::step]).astype(np.int16)
    apart = max(len(border) // 32, 1)
    bends = border[2 * apart :] - 2 * border[apart:-apart] + border[: -2 * apart]
    span = int(picture.max()) - int(picture.min())
    return noise_of(bends, framing.plain_share / 2) <= leeway * framing.plain_noise * span


def content_of(picture: Bytes, shaded: bool, framing: Framing) -> Content | None:
    """None unless the border of the (rows, cols, 1 or 3) picture is plain, and something differs from it.

    A `shaded` backdrop may change smoothly, as lamps and lenses make it.
    """
    rows, cols, _ = picture.shape
    border = border_of(picture).astype(np.int16)
    span = int(picture.max()) - int(picture.min())
    median, noise = backdrop_of(border, framing.plain_share)
    expected = colour = median.astype(np.uint8)
    surface = None
    if shaded and noise > 1 and may_be_plain(picture, framing, LEEWAY):
        surface, noise = _shading(border, rows, cols, framing)
    if noise > framing.plain_noise * span:
        return None
    if surface is not None:
        row, col = np.indices((rows, cols))
        expected = np.asarray((_terms(row, col, rows, cols) @ surface + 0.5).clip(0, 255), np.uint8)
    mask = _contrast(picture, expected) > int(framing.faintest * span + 3 * noise)
    return Content(colour, mask) if mask.any() else None


def _shading(border: Array, rows: int, cols: int, framing: Framing) -> tuple[Array, float]:
    """The weights of the quadratic surface that fits most of the border, and the noise round it."""
    row, col = (border_of(np.broadcast_to(each, (rows, cols))) for each in np.ogrid[:rows, :cols])
    terms = _terms(row, col, rows, cols)
    residuals = border - np.median(border, axis=0)
    for _ in range(4):
        fitting = largest_of(residuals) <= 2 * noise_of(residuals, framing.plain_share)
        weights = np.linalg.lstsq(terms[fitting], border[fitting].astype(np.float32))[0]
        residuals = border - terms @ weights
    return weights, noise_of(np.rint(residuals), framing.plain_share)


def _terms(row: Array, col: Array, rows: int, cols: int) -> Array:
    y, x = (np.asarray(2 * index / max(side - 1, 1) - 1, np.float32) for index, side in ((row, rows), (col, cols)))
    return np.stack([np.ones_like(x), x, y, x * y, x * x, y * y], axis=-1)


def _contrast(picture: Bytes, expected: Bytes) -> Bytes:
    """(rows, cols): the most that any channel differs from one colour, or from another picture."""
    rows, cols, channels = picture.shape
    if expected.ndim == 1:
        expected = np.tile(expected, (1, cols, 1))
    differences = np.maximum(picture, expected) - np.minimum(picture, expected)
    return largest_of(differences.reshape(-1, channels)).reshape(rows, cols)


def shape_of(mask: Mask, framing: Framing) -> Shape:
    """Of content that is not empty. `binary_fill_holes` would take several times as long as labelling the gaps."""
    from scipy.ndimage import label

    gaps, _ = label(np.pad(~mask, 1, constant_values=True))
    filled = gaps[1:-1, 1:-1] != gaps[0, 0]
    pieces, count = label(filled, np.ones((3, 3)))
    if count == 1:
        return Shape(filled, is_in_pieces=False)
    areas = np.bincount(pieces[filled])
    beside_largest = areas[areas > GRAIN * mask.size].sum() - areas.max()
    solid = (areas > SPECK * areas.max()).take(pieces)
    return Shape(solid, is_in_pieces=bool(beside_largest > framing.pieces_from * areas.sum()))


def is_held(mask: Mask, framing: Framing) -> bool:
    """Whether something narrow, such as an arm or a stand, reaches in from one side of the frame."""
    contacts = sorted(side.mean() for side in (mask[0], mask[-1], mask[:, 0], mask[:, -1]))
    return bool(contacts[-2] == 0 and 0 < contacts[-1] < framing.widest_arm)


def has_horizon(content: Content) -> bool:
    """Whether something runs right across the frame, as a table's edge does before a wall.

    On pure white or black that may be a tightly cropped object, unless it also covers a whole side.
    """
    mask = content.mask
    top, bottom, left, right = (side.mean() for side in (mask[0], mask[-1], mask[:, 0], mask[:, -1]))
    is_pure = content.backdrop.min() >= PAPER or content.backdrop.max() <= 255 - PAPER
    runs_across = min(top, bottom) > 0 or min(left, right) > 0
    return bool(runs_across and (not is_pure or max(top, bottom, left, right) > WHOLE_SIDE))


def is_flat(colours: Bytes, framing: Framing) -> bool:
    """Whether (pixels, 3) colours are those of a drawing: a few, with no shading."""
    counts = np.bincount(np.ravel_multi_index(tuple(colours.T // 8), (32, 32, 32)))
    return bool(np.sort(counts)[-3:].sum() > framing.flat_from * len(colours))


def matte(picture: Bytes, mask: Bytes, zoom: float) -> Bytes:
    """A `mask` takes in the rim, where pixels are part backdrop. This says how much of each is object.

    Without it, the object would bring a fringe of its old backdrop to every other one.
    """
    reach, contrast = math.ceil(RIM * max(zoom, 1)), _contrast(picture, picture[0, 0])
    strongest = np.maximum(extremes(contrast, reach, np.maximum), 1)
    share = contrast * extremes(mask, 1, np.maximum).astype(np.uint16) // strongest
    return np.asarray(np.maximum(extremes(mask, reach, np.minimum), share), np.uint8)
