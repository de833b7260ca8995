"""What the commands do with their files."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from avq import indexing, training
from avq.parameters import Indexing, Learning
from common import store
from common.batch import Batch
from common.blocks import MiniBlock
from common.errors import ParameterError
from common.files.discovery import Found
from common.maps import VectorMap, read_map
from common.numerics.arrays import Bytes
from common.pose.constellations import PoseGraph
from common.pose.index import IndexMap
from common.shell import stage


def train(
    command: str, inputs: Sequence[Path], out: Path, start: Path | None, learning: Learning, sized: bool, batch: Batch
) -> None:
    """`sized` says that the user asked for the size, which a map to start from must then have."""
    first = read_map(start) if start else None
    if first and sized and learning.size != len(first.hits):
        raise ParameterError(f"--size is {learning.size}, but {start} has {len(first.hits)} rows and columns")
    learning = replace(learning, size=len(first.hits)) if first else learning
    recipe = stage.Recipe(command, VectorMap, (learning,), (start,) if start else ())
    stage.combine_all(
        _mini_block, lambda parts: training.train(MiniBlock.joined(parts), learning, first), recipe, inputs, out, batch
    )


def _mini_block(file: store.File) -> MiniBlock:
    return file.read(MiniBlock)


def train_index(command: str, inputs: Sequence[Path], out: Path, seed: int, batch: Batch) -> None:
    paths = [found.path for found in stage.files(inputs, out)]
    sample = frozenset(paths[index] for index in indexing.sample_of(len(paths)))

    def combine(parts: list[Bytes | None]) -> IndexMap:
        return indexing.train_index([part for part in parts if part is not None], len(parts), seed)

    recipe = stage.Recipe(command, IndexMap, (Indexing(),), variant=f"seed {seed}")
    stage.combine_all(partial(_constellations, sample), combine, recipe, inputs, out, batch)


def _constellations(sample: frozenset[Path], file: store.File) -> Bytes | None:
    return file.read(PoseGraph).constellations if file.path in sample else None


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
