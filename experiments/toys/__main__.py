"""`python -m experiments.toys OUT` writes every Toyland shot as a PNG file."""

from pathlib import Path

import click
from PIL import Image

from experiments.toys.scenes import all_shots


@click.command()
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--size", type=click.IntRange(min=1), default=128, show_default=True, help="Side in pixels.")
def main(out: Path, size: int) -> None:
    """Render the toys into OUT/models, OUT/training, OUT/aspect and OUT/distortions."""
    shots = all_shots()
    for shot in shots:
        path = out / shot.path
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(shot.picture(size)).save(path)
        except OSError as error:
            raise click.ClickException(f"cannot write {path}: {error.strerror}") from error
    click.echo(f"Wrote {len(shots)} pictures to {out}", err=True)


if __name__ == "__main__":
    main()
