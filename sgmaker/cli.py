"""The `sgmaker` program."""

import functools
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from common.parameters import unless
from common.shell import cli
from sgmaker.classic.parameters import Fusion, GraphOptions, Sampling

if TYPE_CHECKING:
    from common.batch import Batch

main = cli.program("sgmaker", "Sparse graphs from feature images and pyramids.")
GRAPHS = [
    "common.graphs:Graph",
    "common.graphs:ModelGraph",
    "common.pose.constellations:PoseGraph",
    "common.pose.constellations:PoseModel",
]


def graph_options(command: cli.Command) -> cli.Command:
    """How nodes and edges are chosen, and from which modes. The command gets them as `options`."""

    @cli.parameter_options(Sampling, "sampling")
    @click.option(
        "--with",
        multiple=True,
        type=cli.PATH,
        metavar="FEATURES",
        help="The same scenes in another mode, laid out as the inputs are; repeatable (6.2.9).",
    )
    @cli.parameter_options(Fusion, "fusion")
    @functools.wraps(command)
    def run(sampling: Sampling, fusion: Fusion, **arguments: Any) -> None:
        modes = arguments.pop("with")
        cli.warn_of_idle(unless(modes, "without --with", *vars(fusion)))
        command(options=GraphOptions(sampling, fusion, modes), **arguments)

    return run


@main.command("input")
@cli.inputs_argument("FEATURES")
@cli.folder_output
@graph_options
@cli.shared_options
def input_graphs(inputs: tuple[Path, ...], out: Path, options: GraphOptions, batch: "Batch") -> None:
    """One graph from each feature image, or one pose graph from each pyramid."""
    from common.shell import stage
    from sgmaker.jobs import METHODS

    call = stage.Call(cli.command_line(), inputs, out, batch)
    stage.method_for(call, METHODS).make_inputs(call, options)


@main.command()
@cli.inputs_argument("FEATURES")
@cli.output_option("The model to write.")
@click.option("--map", "map_file", type=cli.PATH, help="For pose graphs and pyramids: their index map.")
@graph_options
@cli.shared_options
def model(inputs: tuple[Path, ...], out: Path, map_file: Path | None, options: GraphOptions, batch: "Batch") -> None:
    """Many objects in one model: from feature images, or from pose graphs and their map."""
    from common.shell import stage
    from sgmaker.jobs import METHODS

    call = stage.Call(cli.command_line(), inputs, out, batch)
    stage.method_for(call, METHODS).make_model(call, map_file, options)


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
