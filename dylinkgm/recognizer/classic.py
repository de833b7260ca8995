"""The dissertation's chain of stages, with its parameters."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from avq import training
from avq.parameters import Learning
from common.batch import Failure
from common.blocks import Block, MiniBlock
from common.files import images
from common.files.images import Pixels
from common.graphs import Graph, ModelGraph
from common.maps import VectorMap
from common.views import CLASSIC_SIDE, View, Views
from dylinkgm.classic.matcher import ClassicMatcher
from dylinkgm.recognizer.method import Method
from dylinkgm.recognizer.photographs import Opened, Photograph
from gtvq import morlet, quantisation, selection
from gtvq.parameters import Filters
from sgmaker.sparse import graph_of

DISSERTATION_SIDE = 128  # the classic filters suit images of this size, so much larger ones are scaled to it


@dataclass(frozen=True)
class ClassicMethod(Method[MiniBlock, VectorMap, ModelGraph, ModelGraph, Graph]):
    """The 1992 system. It takes every photograph whole."""

    name: ClassVar[str] = "classic"
    finds_several: ClassVar[bool] = False

    def views(self, photographs: Sequence[Opened], foil: Photograph | None) -> list[View | Failure]:
        return [_view(each.pixels, each.photograph.name, each.photograph.source) for each in photographs]

    def study(self, view: View) -> MiniBlock:
        return selection.select(_block(view))

    def learn(self, studied: Sequence[MiniBlock], views: int, seed: int) -> VectorMap:
        return training.train(MiniBlock.joined(studied), Learning(seed=seed))

    def map_of(self, model: ModelGraph) -> VectorMap:
        return model.map

    def part(self, map: VectorMap, view: Views, studied: MiniBlock | None) -> ModelGraph:
        return ModelGraph.of(_graph(map, view[0]), map, view)

    def join(self, map: VectorMap, old: ModelGraph | None, parts: Iterable[ModelGraph]) -> ModelGraph:
        return ModelGraph.joined([old, *parts] if old else list(parts))

    def graph(self, model: ModelGraph, pixels: Pixels) -> Graph:
        return _graph(model.map, _view(pixels, "", ""))

    def matcher(self, model: ModelGraph) -> ClassicMatcher:
        return ClassicMatcher(model)


def _view(pixels: Pixels, name: str, source: str) -> View:
    small = images.fitted(pixels, DISSERTATION_SIDE) if max(pixels.shape[:2]) > CLASSIC_SIDE else pixels
    return View.whole(name, source, images.as_bytes(images.brightened(small)), pixels)


def _block(view: View) -> Block:
    return morlet.block_of(view.picture, Filters(), view.name, view.source)


def _graph(map: VectorMap, view: View) -> Graph:
    graph = graph_of(quantisation.quantize(_block(view), map))
    return replace(graph, view=view, positions=np.rint(view.in_photograph(graph.positions)).astype(np.int32))
