"""What the commands do with mini-blocks."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from avq.classic import training
from avq.classic.growth import grow
from avq.classic.parameters import Growth
from avq.parameters import Learning
from common import store
from common.blocks import MiniBlock
from common.errors import ParameterError
from common.files.discovery import Found
from common.maps import VectorMap, read_map
from common.shell import cli, stage

READS: tuple[type[store.Record], ...] = (MiniBlock,)


def train(call: stage.Call, start: Path | None, learning: Learning, growth: Growth) -> None:
    """A map to `start` from keeps its size, unless it has to grow."""
    first = read_map(start) if start else None
    if first and cli.given("size") and learning.size != len(first.hits):
        raise ParameterError(f"--size is {learning.size}, but {start} has {len(first.hits)} rows and columns")
    learning = replace(learning, size=len(first.hits)) if first else learning

    def combine(parts: list[MiniBlock]) -> VectorMap:
        return grow(MiniBlock.joined(parts), growth, learning, first)

    recipe = stage.Recipe(call.command, VectorMap, (learning, growth), (start,) if start else ())
    stage.combine_all(_mini_block, combine, recipe, call)


def _mini_block(file: store.File) -> MiniBlock:
    return file.read(MiniBlock)


def mapping(map: VectorMap, found: Found) -> list[dict[str, Any]]:
    labels, errors = training.mapped(store.read(found.path, MiniBlock), map)
    return [
        {
            "file": str(found),
            "jet": jet,
            "label": label,
            "row": label // len(map.hits),
            "col": label % len(map.hits),
            "error": round(error, 5),
        }
        for jet, (label, error) in enumerate(zip(labels.tolist(), errors.tolist(), strict=True))
    ]
