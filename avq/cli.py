"""The `avq` program."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from avq.classic.parameters import Growth
from avq.parameters import Learning
from common.parameters import unless
from common.shell import cli

if TYPE_CHECKING:
    from common.batch import Batch

main = cli.program("avq", "Adaptive vector quantisation: self-organising vector maps.")


@main.command()
@cli.inputs_argument("JETS")
@cli.output_option("The map to write.")
@click.option("--start", type=cli.PATH, help="A map to go on from, in the place of random vectors.")
@cli.parameter_options(Learning, "learning")
@cli.parameter_options(Growth, "growth")
@cli.shared_options
def train(
    inputs: tuple[Path, ...], out: Path, start: Path | None, learning: Learning, growth: Growth, batch: "Batch"
) -> None:
    """Mini-blocks to a vector map; or pose graphs to an index map, which takes only --seed."""
    from avq.jobs import METHODS
    from common.shell import stage

    call = stage.Call(cli.command_line(), inputs, out, batch)
    stage.method_for(call, METHODS).train(call, start, learning, growth)


@main.command("map")
@cli.inputs_argument("JETS")
@click.option("--map", "map_file", required=True, type=cli.PATH, help="The vector map.")
@cli.format_option
@cli.shared_options
def map_jets(inputs: tuple[Path, ...], map_file: Path, format: str, batch: "Batch") -> None:
    """Say which unit of a map each jet of a mini-block falls on."""
    from functools import partial

    from avq.classic import jobs
    from common import maps
    from common.files import discovery
    from common.shell import console

    files = batch.map(partial(jobs.mapping, maps.read_map(map_file)), discovery.discover(inputs, discovery.HDF5))
    console.print_rows((row for rows in files for row in rows), format)


cli.add_info(main, ["common.maps:VectorMap", "common.pose.index:IndexMap"])


@main.command()
@click.option("--jets", type=cli.PATH, help="Count this mini-block's hits, not the training jets'.")
@cli.show_options("overview", "vectors", "histogram", "error")
def show(file: Path, out: Path, what: str | None, jets: Path | None, batch: "Batch") -> None:
    """Draw a map with its hit histogram and its error curve."""
    from avq.pictures import drawings
    from common import blocks, store
    from common.shell.show import show

    kind, subject = show(file, what, drawings(store.read(jets, blocks.MiniBlock) if jets else None), out)
    has_hits = kind == "vector map" and subject in ("histogram", "overview")
    cli.warn_of_idle(unless(has_hits, "where no histogram is drawn", "jets"))
