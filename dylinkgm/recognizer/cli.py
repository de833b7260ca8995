"""The `dylinkgm` commands that start from photographs."""

import json
import math
import sys
import weakref
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from avq.parameters import Learning
from common.errors import DylinkError, ParameterError
from common.shell import cli, console
from dylinkgm.classic.parameters import Shifts
from dylinkgm.recognizer.registry import DEFAULT, METHODS, threshold_for
from dylinkgm.recognizer.stage_commands import are_given, main, shift_options, threshold_option
from dylinkgm.results import UNKNOWN

if TYPE_CHECKING:
    from common.batch import Batch
    from dylinkgm.recognizer.gallery import Gallery

__all__ = ["main"]
CLOSE = 0.25  # of the best score: a table shows the runners-up that reach it
every_option = click.option("--all", "every", is_flag=True, help="Find every object in each image: one row for each.")
gallery_argument = click.argument("gallery_file", metavar="GALLERY", type=cli.PATH)


@main.command()
@cli.inputs_argument("FOLDER_OR_IMAGE")
@cli.output_option("The gallery to write.")
@click.option("--method", type=click.Choice(list(METHODS)), default=DEFAULT, help="classic is the dissertation's.")
@click.option("--add", is_flag=True, help="Add to the gallery, if there is one.")
@click.option("--force", is_flag=True, help="Replace the gallery, if there is one.")
@cli.name_option
@click.option("--boxes", type=cli.PATH, metavar="FILE", help="A COCO file with the objects' boxes or polygons.")
@click.option("--whole", is_flag=True, help="The whole frame is the object.")
@cli.parameter_option(Learning, "seed", help="Seed of the vector map.")
@cli.shared_options
def enroll(
    inputs: tuple[Path, ...],
    out: Path,
    method: str,
    add: bool,
    force: bool,
    name: str | None,
    boxes: Path | None,
    whole: bool,
    seed: int,
    batch: "Batch",
) -> None:
    """Photographs to a gallery. A subfolder is an object and its images are views; an image at the top is an object."""
    if add and force:
        raise ParameterError("--add and --force exclude each other")
    from common import store
    from common.files import atomic
    from dylinkgm.recognizer.galleries import GalleryFile
    from dylinkgm.recognizer.gallery import Gallery

    with atomic.locked(out):
        exists = store.check_replaceable(out, GalleryFile) is not None
        if exists and not (add or force):
            raise DylinkError(f"{out}: is a gallery already; --add adds to it and --force replaces it")
        if exists and add:
            gallery = Gallery.load(out, pictures=False)
            for option, wanted in (("method", method), ("seed", seed)):
                if cli.given(option) and wanted != (has := getattr(gallery, option)):
                    raise ParameterError(f"--{option} is {wanted}, but {out} was enrolled with {has}")
            known, before = set(gallery.objects), weakref.ref(gallery.model)
            gallery.add(inputs, name=name, boxes=boxes, whole=whole, batch=batch)
            if gallery.model is before():  # it still reads from its file, which Windows would not let it replace
                console.note(f"{out}: nothing is new")
                return
        else:
            gallery, known = (
                Gallery.enroll(inputs, method, name=name, boxes=boxes, whole=whole, seed=seed, batch=batch),
                set(),
            )
            if exists and batch.failures:
                raise DylinkError(f"{out}: is not replaced, because not every image could be enrolled")
        if new := [each for each in gallery.objects if each not in known]:
            console.note(f"New: {console.some(new)}")
        _save(gallery, out, force)


def _save(gallery: "Gallery", path: Path, force: bool = False) -> None:
    gallery.history.append(cli.command_line())
    gallery.save(path, force)
    objects, views = len(gallery.objects), len(gallery.model.views)
    console.note(f"{path}: {objects} object{'s' * (objects > 1)}, {views} view{'s' * (views > 1)}")


@main.command()
@gallery_argument
@click.argument("names", metavar="OBJECT_OR_VIEW...", nargs=-1, required=True)
@cli.shared_options
def remove(gallery_file: Path, names: tuple[str, ...], batch: "Batch") -> None:
    """Take objects, or single views, out of a gallery. `info` lists both."""
    from common import store
    from common.files import atomic
    from dylinkgm.recognizer.gallery import Gallery

    store.header(gallery_file)
    with atomic.locked(gallery_file):
        gallery = Gallery.load(gallery_file, pictures=False)
        gallery.remove(*names)
        _save(gallery, gallery_file)


def _load(path: Path, shifts: Shifts) -> "Gallery":
    from dylinkgm.recognizer.gallery import Gallery

    gallery = Gallery.load(path, pictures=False)
    return gallery.with_shifts(shifts) if are_given(shifts) else gallery


@main.command()
@gallery_argument
@cli.inputs_argument("IMAGE_FOLDER_OR_VIDEO")
@every_option
@threshold_option
@click.option(
    "--format", type=click.Choice([*console.FORMATS, "coco"]), default="table", help="How results are printed."
)
@click.option("--draw", type=cli.PATH, metavar="DIR", help="Write each image there, with its finds drawn.")
@click.option(
    "--crops", type=cli.PATH, metavar="DIR", help="Write each find there, upright, in a folder with its name."
)
@shift_options
@cli.shared_options
def recognize(
    gallery_file: Path,
    inputs: tuple[Path, ...],
    every: bool,
    threshold: float | None,
    format: str,
    draw: Path | None,
    crops: Path | None,
    shifts: Shifts,
    batch: "Batch",
) -> None:
    """Name the object in each image, and say where it is. With - for the images, answer each path on stdin."""
    from_stdin = Path("-") in inputs
    if from_stdin and (len(inputs) > 1 or format == "coco"):
        raise ParameterError("- stands alone, and its answers come one by one, which --format coco cannot")
    from dylinkgm.recognizer import coco
    from dylinkgm.recognizer.answering import Answering
    from dylinkgm.recognizer.outputs import Outputs

    gallery = _load(gallery_file, shifts)
    for option, given in (("--all", every), ("--draw", draw), ("--crops", crops), ("--format coco", format == "coco")):
        if given and not gallery.chain.locates:
            raise ParameterError(f"{option} needs a gallery of the pose method")
    answering = Answering(gallery, threshold, every, Outputs(draw, crops))
    if from_stdin:
        _print(gallery, answering.of_lines(sys.stdin.buffer, batch), format, at_once=True)
    elif format == "coco":
        print(json.dumps(coco.document(gallery.objects, answering.of_paths(inputs, batch))))
    else:
        _print(gallery, (row for each in answering.of_paths(inputs, batch) for row in each.rows()), format)


def _print(gallery: "Gallery", rows: Iterable[dict[str, Any]], format: str, at_once: bool = False) -> None:
    hidden = ("view", "last", "why", *gallery.chain.blank_keys)
    console.print_rows(map(_for_reading, rows) if format == "table" else rows, format, hidden, at_once)


def _for_reading(row: dict[str, Any]) -> dict[str, Any]:
    """Of the runners-up, only those that come close to the best; whole pixels; and no key that nearly no row has."""
    close = [each for each in row["candidates"] if each["score"] > 0 and each["score"] >= CLOSE * row["score"]]
    row = row | {"label": UNKNOWN if row["label"] is None else row["label"], "candidates": close}
    if row["box"]:
        row["corners"] = " ".join(f"{x:.0f},{y:.0f}" for x, y in row["corners"])
        row["box"] = " ".join(f"{each:.0f}" for each in row["box"])
    return {key: value for key, value in row.items() if value is not None or key not in ("frame", "time", "error")}


@main.command()
@gallery_argument
@cli.inputs_argument("FOLDER")
@click.option(
    "--report", type=cli.PATH, help="Also write a page (.html) with the scores, the confusions and the mistakes."
)
@click.option(
    "--false-alarms",
    "rate",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    metavar="RATE",
    help="Use the threshold at which this share of the strangers is named, such as 0.05.",
)
@cli.name_option
@threshold_option
@cli.format_option
@shift_options
@cli.shared_options
def evaluate(
    gallery_file: Path,
    inputs: tuple[Path, ...],
    report: Path | None,
    rate: float | None,
    name: str | None,
    threshold: float | None,
    format: str,
    shifts: Shifts,
    batch: "Batch",
) -> None:
    """What is named rightly, wrongly and not at all, on images whose objects are named as for `enroll`."""
    if rate is not None and (threshold is not None or math.isnan(rate)):
        raise ParameterError("--false-alarms takes a share from 0 to 1, in the place of --threshold")
    from dylinkgm.recognizer import evaluation

    if report:
        from common.drawing import pages

        pages.check_target(report)
    gallery = _load(gallery_file, shifts)
    trials = evaluation.evaluate(gallery, inputs, name, batch)
    if rate and (threshold := evaluation.threshold_at(rate, trials)) is None:
        count = sum(not each.is_enrolled for each in trials)
        console.warn(f"{count} images of strangers are too few to tell: a rate of {rate:g} needs {math.ceil(1 / rate)}")
    tally = evaluation.Tally(trials, threshold_for(gallery.method, threshold))
    if format == "table" and trials:
        print(*tally.headline(), "", sep="\n")
        shown = "object", "images", *evaluation.COUNTS, "correct", "accuracy", "confusions"
        console.print_rows(({key: row[key] for key in shown} for row in tally.rows()), format, ("strangers",))
    else:
        console.print_rows(tally.rows(), format)
    if report:
        from dylinkgm.recognizer.report import write_report

        write_report(gallery, tally, cli.command_line(), report)


@main.command()
@gallery_argument
@click.argument("image", type=cli.PATH)
@cli.output_option("The picture to write: .png, or .gif to see the links bind.")
@every_option
@click.option("--object", "rival", metavar="NAME", help="Say why this object did not win.")
@threshold_option
@cli.format_option
@shift_options
@cli.shared_options
def explain(
    gallery_file: Path,
    image: Path,
    out: Path,
    every: bool,
    rival: str | None,
    threshold: float | None,
    format: str,
    shifts: Shifts,
    batch: "Batch",
) -> None:
    """Draw why an image gets its answer, and what its score is made of."""
    from dylinkgm.recognizer.gallery import check_picture

    check_picture(out, image)
    gallery = _load(gallery_file, shifts)
    explanation = gallery.explanation(image, threshold, every, rival)
    explanation.save(out)
    why = [
        {"title": each.title, "parts": {name: round(part, 2) for name, part in each.parts.items()}}
        for each in explanation.accounts
    ]
    rows = (
        {"image": str(image), **answer.row(), "why": [] if number else why}
        for number, answer in enumerate(explanation.answers)
    )
    _print(gallery, rows, format)
    for account in explanation.accounts if format == "table" else ():
        print(f"\n{console.printable(account.title)}")
        for words, part in account.parts.items():
            print(f"{part:+8.2f}  {console.printable(words)}")


main.commands = {name: main.commands[name] for name in ("enroll", "recognize", "explain", "evaluate", "remove")} | dict(
    main.commands
)
