"""`python -m experiments.gluender REPORT.html` reproduces figures 4 to 7 of Glünder et al., and reads poses."""

from pathlib import Path

import click

from common.drawing import figures, pages
from experiments.gluender import paper, poses
from experiments.gluender.drawings import ARM, BAR, RING


@click.command()
@click.argument("report", type=click.Path(dir_okay=False, path_type=Path))
def main(report: Path) -> None:
    with figures.styled():
        pages.write(
            Path(__file__).parents[1] / "templates" / "gluender.html",
            report,
            letter=paper.letter(),
            chevron=paper.positions([BAR, ARM], (0, (0, 0)), (40, (5, -6)), (205, (-4, 7))),
            ring=paper.positions(RING, (0, (0, 0)), (0, (-6.5, 7.3))),
            comparators=paper.comparators(),
            locality=paper.locality(),
            turned=poses.turned_letter(),
            naming=poses.naming(),
        )
    click.echo(f"Open {report}", err=True)


if __name__ == "__main__":
    main()
