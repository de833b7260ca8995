"""The `dylinkgm` program's stage commands. `cli` adds those that start from photographs."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from common.errors import DylinkError, ParameterError
from common.shell import cli
from dylinkgm.classic.parameters import Matching, Shifts
from dylinkgm.recognizer.registry import METHODS, threshold_for
from dylinkgm.results import check_threshold

if TYPE_CHECKING:
    from common.batch import Batch

main = cli.program("dylinkgm", "Recognise objects by dynamic link graph matching.")

threshold_option = click.option(
    "--threshold",
    type=float,
    show_default=", ".join(f"{entry.threshold} for {name}" for name, entry in METHODS.items()),
    callback=lambda _context, _option, value: value if value is None else check_threshold(value),
    help="The score from which an object is named; below it the answer is unknown.",
)
shift_options = cli.parameter_options(Shifts, "shifts")


def are_given(shifts: Shifts) -> bool:
    """Whether the user set any of the `shift_options`."""
    return any(map(cli.given, vars(shifts)))


def _priors(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> dict[str, float]:
    pairs = (value.rpartition("=") for value in values)
    try:
        priors = {name: float(number) for name, _, number in pairs}
    except ValueError:
        priors = {"": 0}
    if not all(name and 0 <= number <= 1 for name, number in priors.items()):
        raise ParameterError("--prior must be an object's name, =, and a number from 0 to 1")
    return priors


@main.command()
@click.argument("model_file", metavar="MODEL", type=cli.PATH)
@cli.inputs_argument("GRAPH")
@click.option("--trace", type=cli.PATH, help="Keep g-cell activity over time: an .h5 file for one graph, or a folder.")
@click.option(
    "--prior",
    "priors",
    multiple=True,
    metavar="OBJECT=P",
    callback=_priors,
    help="Expect this object, from 0 (not at all) to 1; repeatable (6.2.3).",
)
@threshold_option
@cli.format_option
@shift_options
@cli.parameter_options(Matching, "matching")
@cli.shared_options
def match(
    model_file: Path,
    inputs: tuple[Path, ...],
    trace: Path | None,
    priors: dict[str, float],
    threshold: float | None,
    format: str,
    shifts: Shifts,
    matching: Matching,
    batch: "Batch",
) -> None:
    """Graphs against a model: g-cell activities and the winner. The model says which method is used."""
    from common.shell import console, stage
    from dylinkgm.recognizer.galleries import read_model
    from dylinkgm.recognizer.matching import MatchJob
    from dylinkgm.traces import Trace

    method, model = read_model(model_file)
    if strangers := priors.keys() - set(model.views.names):
        raise ParameterError(f"--prior names {min(strangers)}, which is not in the model")
    if are_given(shifts):
        method = method.with_shifts(shifts)
    method, parameters = method.with_options(matching)
    recipe = stage.Recipe(cli.command_line(), Trace, parameters, (model_file,), repr(priors))
    destination = stage.Destination.given(trace, inputs) if trace else None
    job = MatchJob(method, method.matcher(model, priors), threshold_for(method.name, threshold), recipe, destination)
    hidden = ("view", "activities", "frame", "time", "corners", *method.blank_keys)
    console.print_rows(batch.map(job, stage.files(inputs, trace), "graphs"), format, hidden)


@main.command()
@click.argument("model_file", metavar="MODEL", type=cli.PATH)
@cli.parameter_option(Matching, "mixing", default=1.0)
@cli.parameter_option(Matching, "seed")
@cli.format_option
@cli.shared_options
def mixing(model_file: Path, mixing: float, seed: int, format: str, batch: "Batch") -> None:
    """Each graph's mixing factor (Eq. 4.27) when a classic model's graphs share nodes."""
    matching = Matching(mixing=mixing, seed=seed)
    from common.graphs import ModelGraph
    from common.shell import console
    from dylinkgm.classic.mixing import mixing_rows
    from dylinkgm.recognizer.galleries import read_model

    method, model = read_model(model_file)
    if not isinstance(model, ModelGraph):
        raise DylinkError(f"{model_file}: is a {method.name} model, whose graphs share no nodes")
    console.print_rows(mixing_rows(model, matching), format)


cli.add_info(
    main,
    [
        "dylinkgm.recognizer.galleries:GalleryFile",
        "dylinkgm.traces:Trace",
        *(entry.model for entry in METHODS.values()),
    ],
)


@main.command()
@cli.show_options("overview")
def show(file: Path, out: Path, what: str | None, batch: "Batch") -> None:
    """Draw a trace of g-cell activity, or a gallery's views."""
    from common.shell.show import show
    from dylinkgm.recognizer.pictures import DRAWINGS

    show(file, what, DRAWINGS, out)
