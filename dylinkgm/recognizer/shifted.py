"""Section 6.2.5: the stages after the decomposition, run again for each shift of the jets."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from common.blocks import Block
from common.errors import DylinkError
from common.files.images import Pixels
from common.files.reading import read_image
from common.graphs import Graph
from common.maps import VectorMap
from common.parameters import recorded
from common.store import Provenance
from common.views import View
from dylinkgm.classic.matcher import Shift
from dylinkgm.classic.parameters import Shifts
from gtvq.classic.morlet import bank_of, thumbnail
from gtvq.classic.parameters import Filters, Quantisation
from gtvq.classic.quantisation import quantize
from gtvq.classic.shifts import block_at_size, turned
from sgmaker.classic.parameters import Sampling
from sgmaker.classic.sparse import graph_of


@dataclass(frozen=True)
class Stages:
    """All that leads from pixels to an input graph."""

    map: VectorMap
    filters: Filters = Filters()
    quantisation: Quantisation = Quantisation()
    sampling: Sampling = Sampling()

    @classmethod
    def recorded(cls, map: VectorMap, settings: Mapping[str, Any]) -> "Stages":
        """Those that made a graph's file."""
        return cls(map, recorded(Filters, settings), recorded(Quantisation, settings), recorded(Sampling, settings))

    def graph(self, block: Block, view: View) -> Graph:
        """Of a block that spans the `view`, at any resolution. Its positions are in the photograph's pixels."""
        graph = graph_of(quantize(block, self.map, self.quantisation), self.sampling)
        positions = view.box[:2] + (graph.positions + 0.5) * view.box[2:] / block.jets.shape[1::-1] - 0.5
        return replace(graph, view=view, positions=np.rint(positions).astype(np.int32))

    def shifted_graphs(self, pixels: Pixels, view: View, shifts: Shifts) -> Iterator[tuple[Shift, Graph]]:
        """Every turn at one size after another. Each graph is made when it is asked for."""
        if self.map.bank != bank_of(self.filters):
            raise DylinkError("--turns and --sizes need a graph of a single mode, whose file records its filters")
        for scale in shifts.scales:
            block = block_at_size(pixels, self.filters, scale)
            for angle in shifts.angles:
                yield Shift(angle, scale), self.graph(turned(block, angle), view)


def pixels_behind(graph: Graph, provenance: Provenance) -> Pixels:
    """A graph has labels and no jets, so they are computed again.

    That takes the photograph, if it is still as it was; or else the graph's own picture, if that was not reduced.
    """
    picture = graph.view.picture
    with suppress(DylinkError, OSError):
        if provenance.image and np.array_equal(thumbnail(pixels := read_image(provenance.image)), picture):
            return pixels
    if picture.shape[1::-1] != tuple(graph.view.box[2:]):
        raise DylinkError(f"--turns and --sizes need the photograph {graph.view.source}, which is gone or has changed")
    return picture
