"""The two chains of stages, behind one set of steps."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from avq import indexing, training
from avq.parameters import Learning
from common import images
from common.blocks import Block, MiniBlock
from common.constellations import PoseGraph, PoseModel, Subgraphs
from common.graphs import Graph, ModelGraph
from common.images import Pixels
from common.index import IndexMap
from common.maps import VectorMap
from common.views import CLASSIC_SIDE, View, Views
from gtvq import framing, levels, morlet, quantisation, selection
from gtvq.parameters import Filters
from sgmaker.constellations import pose_graph
from sgmaker.sparse import graph_of

DISSERTATION_SIDE = 128  # the classic filters suit images of this size, so much larger ones are scaled to it


class Pose:
    name = "pose"

    def view(self, pixels: Pixels, name: str, source: str) -> View:
        return framing.frame(pixels, True, name, source)

    def study(self, view: View) -> PoseGraph:
        """What the map learns from."""
        return pose_graph(levels.pyramid_of(view, True))

    def learn(self, studied: Sequence[PoseGraph], views: int, seed: int) -> IndexMap:
        return indexing.train_index([graph.constellations for graph in studied], views, seed)

    def part(self, map: IndexMap, view: Views, studied: PoseGraph | None) -> Subgraphs:
        return Subgraphs.of(studied or self.study(view[0]), map, view)

    def join(self, map: IndexMap, old: PoseModel | None, parts: Iterable[Subgraphs]) -> PoseModel:
        return PoseModel.of(map, chain([old.graphs], parts) if old else parts)

    def graph(self, map: IndexMap, pixels: Pixels) -> PoseGraph:
        """An input's graph."""
        return pose_graph(levels.pyramid_of(framing.frame(pixels, False), False))


class Classic:
    name = "classic"

    def view(self, pixels: Pixels, name: str, source: str) -> View:
        small = images.fitted(pixels, DISSERTATION_SIDE) if max(pixels.shape[:2]) > CLASSIC_SIDE else pixels
        return View.whole(name, source, images.as_bytes(images.brightened(small)), pixels)

    def study(self, view: View) -> MiniBlock:
        return selection.select(self._block(view))

    def learn(self, studied: Sequence[MiniBlock], views: int, seed: int) -> VectorMap:
        return training.train(MiniBlock.joined(studied), Learning(seed=seed))

    def part(self, map: VectorMap, view: Views, studied: MiniBlock | None) -> ModelGraph:
        return ModelGraph.of(self._graph(map, view[0]), map, view)

    def join(self, map: VectorMap, old: ModelGraph | None, parts: Iterable[ModelGraph]) -> ModelGraph:
        return ModelGraph.joined([old, *parts] if old else list(parts))

    def graph(self, map: VectorMap, pixels: Pixels) -> Graph:
        return self._graph(map, self.view(pixels, "", ""))

    def _block(self, view: View) -> Block:
        return morlet.block_of(view.picture, Filters(), view.name, view.source)

    def _graph(self, map: VectorMap, view: View) -> Graph:
        graph = graph_of(quantisation.quantize(self._block(view), map))
        return replace(graph, view=view, positions=np.rint(view.in_photograph(graph.positions)).astype(np.int32))


METHODS: dict[str, Any] = {method.name: method for method in (Pose(), Classic())}
