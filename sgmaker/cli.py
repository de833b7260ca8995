"""The `sgmaker` program."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from common.parameters import unless
from common.shell import cli
from sgmaker.classic.parameters import Sampling

if TYPE_CHECKING:
    from common.batch import Batch

main = cli.program("sgmaker", "Sparse graphs from feature images and pyramids.")
GRAPHS = [
    "common.graphs:Graph",
    "common.graphs:ModelGraph",
    "common.pose.constellations:PoseGraph",
    "common.pose.constellations:PoseModel",
]


@main.command("input")
@cli.inputs_argument("FEATURES")
@cli.folder_output
@cli.parameter_options(Sampling, "sampling")
@cli.shared_options
def input_graphs(inputs: tuple[Path, ...], out: Path, sampling: Sampling, batch: "Batch") -> None:
    """One graph from each feature image, or one pose graph from each pyramid."""
    from common.shell import stage
    from sgmaker.jobs import METHODS

    call = stage.Call(cli.command_line(), inputs, out, batch)
    stage.method_for(call, METHODS).make_inputs(call, sampling)


@main.command()
@cli.inputs_argument("FEATURES")
@cli.output_option("The model to write.")
@click.option("--map", "map_file", type=cli.PATH, help="For pose graphs and pyramids: their index map.")
@cli.parameter_options(Sampling, "sampling")
@cli.shared_options
def model(inputs: tuple[Path, ...], out: Path, map_file: Path | None, sampling: Sampling, batch: "Batch") -> None:
    """Many objects in one model: from feature images, or from pose graphs and their map."""
    from common.shell import stage
    from sgmaker.jobs import METHODS

    call = stage.Call(cli.command_line(), inputs, out, batch)
    stage.method_for(call, METHODS).make_model(call, map_file, sampling)


@main.command()
@cli.inputs_argument("GRAPH")
@cli.format_option
@cli.shared_options
def describe(inputs: tuple[Path, ...], format: str, batch: "Batch") -> None:
    """Graphs as text: one row for each node."""
    from common.files import discovery
    from common.shell import console
    from sgmaker import jobs

    files = batch.map(jobs.describe, discovery.discover(inputs, discovery.HDF5))
    console.print_rows((row for rows in files for row in rows), format)


cli.add_info(main, GRAPHS)


@main.command()
@cli.parameter_options(Sampling, "sampling")
@cli.show_options("overview", "labelled", "unlabelled", "gamma", "sampling", "maxima")
def show(file: Path, out: Path, what: str | None, sampling: Sampling, batch: "Batch") -> None:
    """Draw graphs over their images; or, from a feature image, how its nodes are chosen."""
    from common.shell.show import show
    from sgmaker.pictures import drawings

    kind, _ = show(file, what, drawings(sampling), out)
    cli.warn_of_idle(unless(kind == "feature image", f"on a {kind}, whose nodes are chosen already", *vars(sampling)))
