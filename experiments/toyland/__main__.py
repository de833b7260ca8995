"""`python -m experiments.toyland FOLDER` writes the report on what the Makefile has left there."""

from pathlib import Path

import click

from common.drawing import figures, pages
from dylinkgm.recognizer.registry import METHODS
from experiments import outcomes
from experiments.toyland import controls, dissertation, fusion, maps, overlap, plates, rotation, tables
from experiments.toyland.build import Build, tally
from experiments.toys import scenes


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    build = Build(folder)
    with figures.styled():
        studies = {
            "tables": tables.study(build),
            "plates": plates.study(build),
            "controls": controls.study(build),
            "maps": maps.study(build),
            "rotation": rotation.study(build),
            "overlap": overlap.study(build),
            "fusion": fusion.study(),
        }
    pages.write(
        Path(__file__).parents[1] / "templates" / "toyland.html",
        folder / "report.html",
        build=build,
        dissertation=dissertation,
        pictures=folder / "pictures",
        thresholds={name: entry.threshold for name, entry in METHODS.items()},
        training_images=len(scenes.models()) + len(scenes.training()),
        options={path.name: path.read_text().strip() for path in sorted((folder / "options").iterdir())},
        tally=tally,
        outcome_of=outcomes.outcome_of,
        **studies,
    )
    click.echo(f"Open {folder / 'report.html'}", err=True)


if __name__ == "__main__":
    main()
