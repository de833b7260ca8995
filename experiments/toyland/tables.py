"""The numbers of section 5.2 and table 6.1, from what the commands printed."""

import statistics

from experiments import outcomes
from experiments.toyland import dissertation
from experiments.toyland.build import Build, Case, Study
from experiments.toyland.controls import Spread


def convergence(cases: list[Case], run: str) -> Spread:
    """The iteration from which the strongest g-cell held still; the last one if it never did."""
    rows = [case.rows[run] for case in cases]
    times = [row["iterations"] if row["settled"] is None else row["settled"] for row in rows]
    return Spread.of(times)


def iterations(cases: list[Case], run: str) -> float:
    return float(statistics.mean(case.rows[run]["iterations"] for case in cases))


def study(build: Build) -> Study:
    models, distortions = build.cases_in("models"), build.cases_in("distortions")
    groups = (models, "classic"), (distortions, "classic"), (models + distortions, "shared")
    shares = {case.shot.name: outcomes.label_shares(build.own.matcher, case.graph) for case in build.cases}
    return {
        "label_shares": shares,
        "mixing": build.rows("mixing"),
        "shared_top_three": sum(case.truth in case.answer("shared").ranking[:3] for case in distortions),
        "convergence": [
            (name, reported, convergence(*group), iterations(*group))
            for (name, reported), group in zip(dissertation.CONVERGENCE.items(), groups, strict=True)
        ],
        "feedback": [
            (name, convergence(cases, "classic"), convergence(cases, "feedback"), cases)
            for name, cases in (("Models", models), ("Distortions", distortions), ("Aspects", build.cases_in("aspect")))
        ],
    }
