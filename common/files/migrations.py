"""Reading the fields that earlier format versions stored differently, or not at all."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from common.files import hdf5
from common.numerics.arrays import Array, Bytes, deflated, inflated

_FROM_RGBA = {1: [0], 2: [0, 3], 3: [0, 1, 2], 4: [0, 1, 2, 3]}


@dataclass(frozen=True)
class _CutFromCanvases(Sequence[Bytes]):
    """Version 1 kept each picture at the top left of an RGBA canvas. It is cut out when it is asked for."""

    canvas: tuple[int, ...]
    canvases: tuple[bytes, ...]  # deflated
    shapes: Array  # (views, 3) of the pictures

    def __len__(self) -> int:
        return len(self.canvases)

    def __getitem__(self, index: Any) -> Any:
        rows, cols, channels = self.shapes[index]
        canvas = inflated(self.canvases[index], self.canvas)
        return deflated(canvas[:rows, :cols, _FROM_RGBA[channels]])


def _pictures(views: hdf5.Group) -> Sequence[Bytes]:
    """As written, a chunk is one deflated canvas. Another tool may have repacked them."""
    dataset = views["pictures"]
    count, *canvas = dataset.shape
    if dataset.dtype != np.uint8:
        raise TypeError("the pictures are not of 8 bits")
    filters = dataset.id.get_create_plist().get_nfilters()
    as_written = (dataset.chunks, dataset.compression, filters) == ((1, *canvas), "gzip", 1)

    def chunk(index: int) -> bytes:
        if as_written:
            skipped, packed = dataset.id.read_direct_chunk((index, 0, 0, 0))
            if not skipped:  # HDF5 may leave out the filter for a chunk
                return bytes(packed)
        return zlib.compress(dataset[index].tobytes(), 1)

    return _CutFromCanvases(tuple(canvas), tuple(map(chunk, range(count))), hdf5.array(views, "shapes"))


def _blank_for_each(views: hdf5.Group) -> tuple[str, ...]:
    return ("",) * len(views["names"])


# For each earlier version: the (class, field) that it differs in, and how to get today's value from the class's group.
UPGRADES: dict[int, dict[tuple[str, str], Callable[[hdf5.Group], Any]]] = {
    1: {
        ("Views", "pictures"): _pictures,
        ("Views", "outlined_by"): _blank_for_each,
        ("Views", "originals"): _blank_for_each,
    }
}
