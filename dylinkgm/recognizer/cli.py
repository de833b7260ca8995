"""The `dylinkgm` commands that start from photographs."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from avq.parameters import Learning
from common.errors import DylinkError, ParameterError
from common.shell import cli, console
from dylinkgm.recognizer.registry import DEFAULT, METHODS
from dylinkgm.recognizer.stage_commands import POSE_KEYS, main, threshold_option
from dylinkgm.results import UNKNOWN

if TYPE_CHECKING:
    from common.batch import Batch
    from common.files.discovery import Found
    from dylinkgm.recognizer.gallery import Gallery

__all__ = ["main"]
CLOSE = 0.25  # of the best score: a table shows the runners-up that reach it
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

    with atomic.locked(out), ExitStack() as stack:
        exists = store.check_replaceable(out, GalleryFile) is not None
        if exists and not (add or force):
            raise DylinkError(f"{out}: is a gallery already; --add adds to it and --force replaces it")
        if exists and add:
            gallery = Gallery.of(stack.enter_context(store.opened(out)), streaming=True)
            for option, wanted in (("method", method), ("seed", seed)):
                if cli.given(option) and wanted != (has := getattr(gallery, option)):
                    raise ParameterError(f"--{option} is {wanted}, but {out} was enrolled with {has}")
            known = set(gallery.objects)
            gallery.add(inputs, name=name, boxes=boxes, whole=whole, batch=batch)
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
    with atomic.locked(gallery_file), store.opened(gallery_file) as file:
        gallery = Gallery.of(file, streaming=True)
        gallery.remove(*names)
        _save(gallery, gallery_file)


@main.command()
@gallery_argument
@cli.inputs_argument("IMAGE_OR_FOLDER")
@click.option("--all", "every", is_flag=True, help="Find every object in each image: one row for each.")
@threshold_option
@cli.format_option
@cli.shared_options
def recognize(
    gallery_file: Path, inputs: tuple[Path, ...], every: bool, threshold: float | None, format: str, batch: "Batch"
) -> None:
    """Name the object in each image, and say where it is."""
    from common.files.discovery import discover
    from dylinkgm.recognizer.gallery import Gallery

    gallery = Gallery.load(gallery_file, pictures=False)
    if every and not gallery.chain.locates:
        raise ParameterError("--all needs a gallery of the pose method")
    images = batch.map(partial(_rows, gallery, threshold, every), discover(inputs), "images")
    _print(gallery, (row for rows in images for row in rows), format)


def _rows(gallery: "Gallery", threshold: float | None, every: bool, found: "Found") -> list[dict[str, Any]]:
    return [{"image": str(found), **answer.row()} for answer in gallery.answers(found.path, threshold, every)]


def _print(gallery: "Gallery", rows: Any, format: str) -> None:
    if format == "table":
        rows = (_for_reading(row) for row in rows)
    console.print_rows(rows, format, ("view",) if gallery.chain.locates else ("view", *POSE_KEYS))


def _for_reading(row: dict[str, Any]) -> dict[str, Any]:
    """Of the runners-up, only those that come close to the best."""
    close = [each for each in row["candidates"] if each["score"] > 0 and each["score"] >= CLOSE * row["score"]]
    return row | {"label": UNKNOWN if row["label"] is None else row["label"], "candidates": close}


@main.command()
@gallery_argument
@cli.inputs_argument("FOLDER")
@click.option("--report", type=cli.PATH, help="Also write a page (.html) with the confusion matrix and the mistakes.")
@cli.name_option
@threshold_option
@cli.format_option
@cli.shared_options
def evaluate(
    gallery_file: Path,
    inputs: tuple[Path, ...],
    report: Path | None,
    name: str | None,
    threshold: float | None,
    format: str,
    batch: "Batch",
) -> None:
    """Accuracy and confusions, on images whose objects are named as for `enroll`."""
    from dylinkgm.recognizer import evaluation
    from dylinkgm.recognizer.gallery import Gallery

    if report:
        from common.drawing import pages

        pages.check_target(report)
    gallery = Gallery.load(gallery_file, pictures=bool(report))
    tally = evaluation.evaluate(gallery, inputs, name, threshold, batch)
    console.print_rows(tally.rows(), format)
    if report:
        from dylinkgm.recognizer.report import write_report

        write_report(gallery, tally, cli.command_line(), report)


@main.command()
@gallery_argument
@click.argument("image", type=cli.PATH)
@cli.output_option("The picture to write: .png, or .gif to see the links bind.")
@threshold_option
@cli.format_option
@cli.shared_options
def explain(gallery_file: Path, image: Path, out: Path, threshold: float | None, format: str, batch: "Batch") -> None:
    """Draw why an image gets its answer."""
    from dylinkgm.recognizer.gallery import Gallery

    gallery = Gallery.load(gallery_file)
    _print(gallery, [{"image": str(image), **gallery.explain(image, out, threshold).row()}], format)


main.commands = {name: main.commands[name] for name in ("enroll", "recognize", "explain", "evaluate", "remove")} | dict(
    main.commands
)
