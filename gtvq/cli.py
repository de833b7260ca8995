"""The `gtvq` program."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from common.parameters import unless
from common.shell import cli
from gtvq.classic.parameters import Filters, Quantisation, Selection
from gtvq.pose.parameters import Framing, Guessing, Levels

if TYPE_CHECKING:
    from common.batch import Batch

main = cli.program("gtvq", "Morlet wavelet decomposition and vector quantisation.")


@main.command()
@cli.inputs_argument("IMAGE")
@cli.folder_output
@cli.name_option
@cli.parameter_options(Filters, "filters")
@cli.shared_options
def decompose(inputs: tuple[Path, ...], out: Path, name: str | None, filters: Filters, batch: "Batch") -> None:
    """Images to Morlet blocks."""
    from common import blocks
    from common.shell import stage
    from gtvq import jobs

    call = stage.Call(cli.command_line(), inputs, out, batch)
    recipe = stage.Recipe(call.command, blocks.Block, (filters,))
    stage.convert_images(partial(jobs.decompose, filters), recipe, call, name)


@main.command()
@cli.inputs_argument("BLOCK")
@cli.output_option("The mini-block to write.")
@cli.parameter_options(Selection, "selection")
@cli.shared_options
def select(inputs: tuple[Path, ...], out: Path, selection: Selection, batch: "Batch") -> None:
    """Blocks to one mini-block of training jets."""
    from common import blocks
    from common.shell import stage
    from gtvq import jobs

    call = stage.Call(cli.command_line(), inputs, out, batch)
    recipe = stage.Recipe(call.command, blocks.MiniBlock, (selection,))
    stage.combine_all(partial(jobs.select, selection), blocks.MiniBlock.joined, recipe, call)


@main.command()
@cli.inputs_argument("BLOCK")
@click.option("--map", "map_file", required=True, type=cli.PATH, help="The vector map, from `avq train`.")
@cli.folder_output
@cli.parameter_options(Quantisation, "quantisation")
@cli.shared_options
def quantize(inputs: tuple[Path, ...], map_file: Path, out: Path, quantisation: Quantisation, batch: "Batch") -> None:
    """Blocks to feature images, with error, continuity and saliency."""
    from common import blocks, maps
    from common.shell import stage
    from gtvq import jobs

    map = maps.read_map(map_file)
    call = stage.Call(cli.command_line(), inputs, out, batch)
    recipe = stage.Recipe(call.command, blocks.FeatureImage, (quantisation,), (map_file,), map.tag.identity)
    stage.convert_each(partial(jobs.quantize, map, quantisation), recipe, call)


@main.command()
@cli.inputs_argument("IMAGE")
@cli.folder_output
@cli.name_option
@click.option("--views", is_flag=True, help="The images are views to enrol, not scenes to search.")
@cli.shared_options
def pyramid(inputs: tuple[Path, ...], out: Path, name: str | None, views: bool, batch: "Batch") -> None:
    """Images to pyramids, for the pose method."""
    from common.pose import pyramid
    from common.shell import stage
    from gtvq import jobs

    parameters = (Framing(), Guessing(), Levels()) if views else (Framing(), Levels())
    call = stage.Call(cli.command_line(), inputs, out, batch)
    recipe = stage.Recipe(call.command, pyramid.Pyramid, parameters, variant="views" * views)
    stage.convert_images(partial(jobs.pyramid, views), recipe, call, name)


cli.add_info(
    main,
    ["common.blocks:Block", "common.blocks:MiniBlock", "common.blocks:FeatureImage", "common.pose.pyramid:Pyramid"],
)


@main.command()
@click.option("--at", type=(int, int), metavar="X Y", help="The pixel for --what jet.  [default: the most salient]")
@cli.show_options(
    "overview", "magnitude", "real", "imaginary", "saliency", "continuity", "histogram", "jet", "labels", "error"
)
def show(file: Path, out: Path, what: str | None, at: tuple[int, int] | None, batch: "Batch") -> None:
    """Draw a block, a mini-block, a feature image or a pyramid."""
    from common.shell.show import show
    from gtvq.pictures import drawings

    kind, subject = show(file, what or ("jet" if at else None), drawings(at), out)
    cli.warn_of_idle(unless(kind == "block" and subject in ("jet", "overview"), "where no jet is drawn", "at"))
