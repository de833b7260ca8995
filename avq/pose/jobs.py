"""What `avq train` does with pose graphs."""

from functools import partial
from pathlib import Path

from avq.classic.parameters import Growth
from avq.parameters import Learning
from avq.pose import indexing
from avq.pose.parameters import Indexing
from common import store
from common.numerics.arrays import Bytes, evenly
from common.pose.constellations import PoseGraph
from common.pose.index import IndexMap
from common.shell import cli, stage

READS: tuple[type[store.Record], ...] = (PoseGraph,)


def train(call: stage.Call, start: Path | None, learning: Learning, growth: Growth) -> None:
    """Of the options, only the seed applies."""
    cli.refuse_options(Learning, "does not apply to an index map", keep=("seed",), also=("start",))
    cli.refuse_options(Growth, "does not apply to an index map")
    paths = [found.path for found in stage.files(call.inputs, call.out)]
    sample = frozenset(paths[index] for index in evenly(len(paths), Indexing.sample_views))

    def combine(parts: list[Bytes | None]) -> IndexMap:
        return indexing.train_index([part for part in parts if part is not None], len(parts), learning.seed)

    recipe = stage.Recipe(call.command, IndexMap, (Indexing(),), variant=f"seed {learning.seed}")
    stage.combine_all(partial(_constellations, sample), combine, recipe, call)


def _constellations(sample: frozenset[Path], file: store.File) -> Bytes | None:
    return file.read(PoseGraph).constellations if file.path in sample else None
