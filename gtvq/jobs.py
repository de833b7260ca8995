"""What the commands do with one file."""

from common.blocks import Block, FeatureImage, MiniBlock
from common.files.discovery import Found
from common.files.reading import read_image
from common.maps import VectorMap
from common.pose.pyramid import Pyramid
from common.store import File
from gtvq.classic import morlet, quantisation, selection
from gtvq.classic.parameters import Filters, Quantisation, Selection
from gtvq.pose import framing, levels


def decompose(filters: Filters, found: Found) -> Block:
    return morlet.block_of(read_image(found.path), filters, found.name, found.source, in_strips=True)


def select(parameters: Selection, file: File) -> MiniBlock:
    return selection.select(file.read(Block, streaming=True), parameters)


def quantize(map: VectorMap, parameters: Quantisation, file: File) -> FeatureImage:
    return quantisation.quantize(file.read(Block, streaming=True), map, parameters)


def pyramid(is_model: bool, found: Found) -> Pyramid:
    view = framing.frame(found.path, is_model, found.name, found.source)
    return levels.pyramid_of(view, is_model)
