"""`python -m benchmarks` prints every table of the manual's page on benchmarks."""

import itertools
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

from common.shell import cli, console

PARTS = (
    "photographs",
    "weights",
    "recognition",
    "ingredients",
    "composites",
    "stages",
    "calls",
    "commands",
    "relational",
    "galleries",
    "batches",
)
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--cartons", type=FOLDER, help="The Grocery Store Dataset.")
@click.option("--covers", type=FOLDER, help="The folder dvd_covers of Stanford Mobile Visual Search.")
@click.option("--things", type=FOLDER, help="The DreamBooth dataset.")
@click.option("--faces", type=FOLDER, help="The ORL Database of Faces.")
@click.option("--photos", type=FOLDER, multiple=True, help="Any folder with gallery/ and probes/; repeatable.")
@click.option("--coil20", type=FOLDER, help="COIL-20, processed. Without it and --eth80, rendered toys are used.")
@click.option("--eth80", type=FOLDER, help="ETH-80, cropped-close, with its maps.")
@click.option("--shapes", type=FOLDER, help="MPEG-7 CE-Shape-1, part B.")
@click.option("--methods", default="pose,sift,classic", show_default=True, help="Of pose, classic, sift and dinov2.")
@click.option(
    "--every", default=1, type=click.IntRange(1), help="Take only every Nth real photograph, for a quick look."
)
@click.option("--seed", default=0, show_default=True, help="Of the probes.")
@click.option("--views", default=10_000, show_default=True, help="In the largest gallery.")
@click.option("--images", default=100_000, show_default=True, help="In the longest batch.")
@click.option("--out", default="build/benchmark", type=cli.PATH, show_default=True)
def main(
    parts: tuple[str, ...],
    cartons: Path | None,
    covers: Path | None,
    things: Path | None,
    faces: Path | None,
    photos: tuple[Path, ...],
    coil20: Path | None,
    eth80: Path | None,
    shapes: Path | None,
    methods: str,
    every: int,
    seed: int,
    views: int,
    images: int,
    out: Path,
) -> None:
    """Measure the PARTS, by default all, on one thread."""
    os.environ.update(dict.fromkeys(cli.THREAD_VARIABLES, "1"))  # before numpy is imported
    from benchmarks import (
        calls,
        commands,
        datasets,
        fitting,
        outlines,
        photo_sets,
        photographs,
        recognition,
        scaling,
        stages,
        suite,
    )

    real = [
        *(photo_sets.cartons(cartons) if cartons else ()),
        *(photo_sets.covers(covers, out) if covers else ()),
        *(photo_sets.things(things, out) if things else ()),
        *(photo_sets.faces(faces) if faces else ()),
        *(each for folder in photos for each in photo_sets.laid_out(folder)),
    ]
    real = [each.thinned(every) for each in real]
    if not real and {"photographs", "weights"} & set(parts):
        raise click.UsageError("that part needs --cartons, --covers, --things, --faces or --photos")
    sets = [read(path) for read, path in ((datasets.coil20, coil20), (datasets.eth80, eth80)) if path] or [
        datasets.toys()
    ]
    folders, wanted = [suite.write(each, out, seed) for each in sets], tuple(methods.split(","))
    (scratch := out / "scratch").mkdir(exist_ok=True)

    def of_each(measure: Callable[..., Iterable[Any]], *arguments: Any) -> Iterable[Any]:
        return itertools.chain.from_iterable(measure(folder, *arguments) for folder in folders)

    tables: dict[str, Callable[[], list[Iterable[Any]]]] = {
        "recognition": lambda: [
            of_each(recognition.closed_set, wanted),
            of_each(recognition.open_set, wanted),
            of_each(recognition.naming),
        ],
        "ingredients": lambda: [recognition.ingredients(folders[-1])],
        "photographs": lambda: [itertools.chain.from_iterable(map(photographs.against_peers, real))] * bool(real),
        "weights": lambda: [fitting.held_out([*real, *map(photo_sets.studio, folders)])] * bool(real),
        "composites": lambda: [itertools.chain.from_iterable(map(recognition.composites, sets, folders))],
        "stages": lambda: [
            itertools.chain(stages.against_peers(folders[0]), of_each(recognition.enrolment)),
            stages.classic_match(folders[0]),
            scaling.larger_images(folders[-1], scratch),
        ],
        "calls": lambda: [calls.every_call(folders[0], scratch)],
        "commands": lambda: [commands.every_command(folders[0], scratch), commands.first_runs(folders[-1], scratch)],
        "relational": lambda: [
            outlines.speed(masks := datasets.silhouettes(shapes)),
            outlines.accuracy(masks, scratch),
        ],
        "galleries": lambda: [
            itertools.chain(
                scaling.more_views(sets[-1], folders[-1], scratch), scaling.more_objects(out / "many", scratch, views)
            )
        ],
        "batches": lambda: [scaling.batches(folders[0], scratch, images)],
    }
    for part in parts or PARTS:
        for rows in tables[part]():
            click.echo(f"\n== {part}")
            console.print_rows(list(rows), "table")


if __name__ == "__main__":
    main()
