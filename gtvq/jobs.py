"""What the commands do with one file."""

from common import images, store
from common.blocks import Block, MiniBlock
from common.discovery import Found
from common.maps import VectorMap
from common.stage import Save
from gtvq import framing, levels, morlet, quantisation, selection
from gtvq.parameters import Filters, Quantisation, Selection


def decompose(filters: Filters, found: Found, save: Save) -> None:
    save(morlet.block_of(images.read_image(found.path), filters, found.name, found.source, in_strips=True))


def select(parameters: Selection, found: Found) -> MiniBlock:
    with store.opened(found.path, Block) as block:
        return selection.select(block, parameters)


def quantize(map: VectorMap, parameters: Quantisation, found: Found, save: Save) -> None:
    with store.opened(found.path, Block) as block:
        features = quantisation.quantize(block, map, parameters)
    save(features)


def pyramid(is_model: bool, found: Found, save: Save) -> None:
    view = framing.frame(images.read_image(found.path), is_model, found.name, found.source)
    save(levels.pyramid_of(view, is_model))
