"""The `relational` program."""

import functools
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from common.parameters import unless
from common.shell import cli, console
from relational.parameters import DEFAULT_PRESET, PRESETS, Comparison, Preparation

if TYPE_CHECKING:
    from common.batch import Batch

IDLE_FOR_SYMMETRY = "preset", "rotations", "scales", "smallest", "largest", "shift_step"

main = cli.program("relational", "Transformation-invariant features by comparing a pattern with itself.")

refine_option = click.option(
    "--refine/--no-refine",
    default=True,
    help="Lay one pattern on the other. Without it the answer comes from their activity alone, as in the paper.",
)


def warn_of_little_activity(comparison: Comparison, refine: bool) -> None:
    """As the paper says, the threshold does not suit a global comparison."""
    if not (refine or comparison.window or comparison.comparator == "product"):
        console.warn("with --window 0 the threshold leaves too little activity for --no-refine to be reliable")


def pattern_options(command: cli.Command) -> cli.Command:
    """The command gets the `kind` of preparation and the `comparison`. Options that are given override the preset."""

    @click.option(
        "--preset",
        type=click.Choice(list(PRESETS)),
        default=DEFAULT_PRESET,
        help="The paper's experiments; optical has 20 rotations by 10 scales.",
    )
    @cli.parameter_options(Preparation, "preparation")
    @cli.parameter_options(Comparison, "comparison", warns=False)
    @functools.wraps(command)
    def run(preset: str, preparation: Preparation, comparison: Comparison, **arguments: Any) -> None:
        chosen = {name: value for name, value in asdict(comparison).items() if cli.given(name)}
        comparison = Comparison.of(preset, **chosen)
        cli.warn_of_idle(comparison.idle())
        command(kind=preparation.prepare, comparison=comparison, **arguments)

    return run


@main.command()
@cli.inputs_argument("IMAGE")
@cli.output_option("An .h5 file for one image, a folder, or one .csv table for all.")
@pattern_options
@cli.shared_options
def features(inputs: tuple[Path, ...], out: Path, kind: str, comparison: Comparison, batch: "Batch") -> None:
    """Images to invariant feature vectors."""
    from common.files import discovery
    from common.shell import stage
    from relational import invariants, jobs

    if out.suffix.lower() == ".csv":
        rows = batch.map(functools.partial(jobs.cells, kind, comparison), discovery.discover(inputs), "images")
        jobs.write_table(rows, comparison, out)
    else:
        call = stage.Call(cli.command_line(), inputs, out, batch)
        recipe = stage.Recipe(call.command, invariants.Features, (Preparation(kind), comparison))
        stage.convert_images(functools.partial(jobs.features, kind, comparison), recipe, call)


@main.command()
@click.argument("first", metavar="A", type=cli.PATH)
@click.argument("second", metavar="B", type=cli.PATH)
@refine_option
@cli.format_option
@pattern_options
@cli.shared_options
def compare(
    first: Path, second: Path, refine: bool, format: str, kind: str, comparison: Comparison, batch: "Batch"
) -> None:
    """How alike two patterns are, and how A is turned, scaled and shifted to become B."""
    from common.files.discovery import Found
    from relational import jobs, relations

    warn_of_little_activity(comparison, refine)
    found = [Found(path, path, path.stem) for path in (first, second)]
    described = list(batch.map(functools.partial(jobs.described, kind, comparison), found))
    if len(described) == len(found):
        match = relations.best_match(described[0], described[1], refine)
        console.print_rows([{"a": str(first), "b": str(second), **jobs.match_row(match)}], format)


@main.command()
@click.argument("examples", type=cli.PATH)
@cli.inputs_argument("IMAGE")
@refine_option
@cli.format_option
@pattern_options
@cli.shared_options
def classify(
    examples: Path,
    inputs: tuple[Path, ...],
    refine: bool,
    format: str,
    kind: str,
    comparison: Comparison,
    batch: "Batch",
) -> None:
    """Name each image after a folder of examples, where a subfolder or an image at the top is a class."""
    from common.files.discovery import discover
    from relational import classification, jobs

    warn_of_little_activity(comparison, refine)
    known = classification.Examples(examples, kind, comparison, batch, refine=refine)
    rows = batch.map(functools.partial(jobs.classification, known), discover(inputs), "images")
    console.print_rows(rows, format, ("example", "nearest"))


@main.command()
@cli.inputs_argument("IMAGE")
@cli.format_option
@pattern_options
@cli.shared_options
def symmetry(inputs: tuple[Path, ...], format: str, kind: str, comparison: Comparison, batch: "Batch") -> None:
    """Each pattern's rotational symmetry, read from Gamma."""
    cli.warn_of_idle(
        dict.fromkeys(IDLE_FOR_SYMMETRY, "here: symmetry is always read from the same turns, at one scale")
    )
    from common.files.discovery import discover
    from relational import jobs

    console.print_rows(
        batch.map(functools.partial(jobs.symmetry, kind, comparison), discover(inputs), "images"), format
    )


cli.add_info(main, ["relational.invariants:Features"])


@main.command()
@click.option("-i", "--transformation", type=int, help="The transformation of a section.  [default: the identity]")
@click.option(
    "-k", "--window", type=int, help="The window of a section: row by row, the largest first.  [default: the fullest]"
)
@cli.show_options("overview", "gamma", "delta", "alpha", "beta")
def show(
    file: Path, out: Path, what: str | None, transformation: int | None, window: int | None, batch: "Batch"
) -> None:
    """Draw Gamma, and sections over the shifts through Delta, A and B."""
    from common.shell.show import show
    from relational.pictures import drawings

    _, subject = show(file, what, drawings(transformation, window), out)
    cli.warn_of_idle(unless(subject != "gamma", "with --what gamma", "transformation"))
    cli.warn_of_idle(unless(subject not in ("gamma", "beta"), f"with --what {subject}", "window"))
