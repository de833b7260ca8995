"""`python -m experiments.stickville REPORT.html`"""

from pathlib import Path

import click

from common.drawing import figures, pages
from experiments.stickville import studies


@click.command()
@click.argument("report", type=click.Path(dir_okay=False, path_type=Path))
def main(report: Path) -> None:
    with figures.styled():
        results = {
            study.__name__: study()
            for study in (studies.corners, studies.filters, studies.organisation, studies.rails, studies.matches)
        }
    pages.write(Path(__file__).parents[1] / "templates" / "stickville.html", report, **results)
    click.echo(f"Open {report}", err=True)


if __name__ == "__main__":
    main()
