"""`python -m experiments.stickville REPORT.html`"""

from pathlib import Path

import click

from common.drawing import figures, pages
from experiments.outcomes import outcome_of
from experiments.stickville import jets, links, studies

STUDIES = (
    *(jets.gain, jets.tuning, jets.content, jets.elements, jets.feature_images),
    *(jets.saliency_of_drawings, jets.saliency_of_toys),
    *(studies.corners, studies.filters, studies.organisation, studies.rails, studies.matches),
    *(links.halo, links.arrangements),
)


@click.command()
@click.argument("report", type=click.Path(dir_okay=False, path_type=Path))
def main(report: Path) -> None:
    with figures.styled():
        results = {study.__name__: study() for study in STUDIES}
    pages.write(Path(__file__).parents[1] / "templates" / "stickville.html", report, outcome_of=outcome_of, **results)
    click.echo(f"Open {report}", err=True)


if __name__ == "__main__":
    main()
