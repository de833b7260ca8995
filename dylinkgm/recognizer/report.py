"""The page that `evaluate --report` writes."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from common.drawing import figures, pages
from common.files import images
from common.files.reading import open_image
from common.shell import console
from dylinkgm.recognizer.evaluation import Tally, Trial
from dylinkgm.recognizer.gallery import Gallery
from dylinkgm.results import UNKNOWN

MOST_ROWS = 60  # of the matrix
MOST_SHOWN = 200  # pictures of each kind
THUMBNAIL = 128


def write_report(gallery: Gallery, tally: Tally, command: str, path: Path) -> None:
    if not tally.trials:
        return
    *rows, total = tally.rows()
    worst = sorted(rows, key=lambda row: row["correct"] - row["images"])[:MOST_ROWS]
    with figures.styled():
        matrix = figures.rendered(_matrix(tally, sorted(row["object"] for row in worst)))
        scores = figures.rendered(_scores(tally))
    mistakes = [each for each in tally.trials if not each.is_correct(tally.threshold)]
    unnamed = [each for each in tally.trials if each.is_best and each.label(tally.threshold) is None]
    pages.write(
        Path(__file__).with_name("templates") / "evaluation.html",
        path,
        command=command,
        method=gallery.method,
        objects=len(gallery.objects),
        headline=tally.headline(),
        rows=rows,
        total=total,
        matrix=matrix,
        scores=scores,
        is_cut=len(worst) < len(rows),
        mistakes=[_pair(gallery, each) for each in mistakes[:MOST_SHOWN]],
        mistake_count=len(mistakes),
        unnamed=[_pair(gallery, each) for each in unnamed[:MOST_SHOWN]],
        unnamed_count=len(unnamed),
    )
    console.note(f"{path}: written")


def _scores(tally: Tally) -> Figure:
    """The scores of right best matches, wrong ones and strangers; and what each threshold would name."""
    known = [each for each in tally.trials if each.is_enrolled]
    right, wrong = (np.array([each.score for each in known if each.is_best == way]) for way in (True, False))
    strangers = np.array([each.score for each in tally.trials if not each.is_enrolled])
    figure, (spread, curve) = figures.panels(1, 2, 4.6, 3.4)
    kinds = {
        "best is right": (right, figures.BLUE),
        "best is wrong": (wrong, figures.GREY),
        "stranger": (strangers, figures.ORANGE),
    }
    for label, (scores, colour) in kinds.items():
        spread.hist(scores, np.linspace(0, 1, 26), histtype="step", linewidth=1.6, color=colour, label=label)
    spread.axvline(tally.threshold, color="black", linestyle=":", label="threshold")
    spread.set(xlabel="score", ylabel="images")
    spread.legend(fontsize=8)
    false, name = (strangers, "strangers named") if len(strangers) else (wrong, "named wrongly")
    thresholds = np.append(np.unique(np.r_[0, right, false, 2]), tally.threshold)
    across, up = (
        100 * (len(scores) - np.sort(scores).searchsorted(thresholds)) / max(count, 1)
        for scores, count in ((false, len(strangers) or len(known)), (right, len(known)))
    )
    curve.plot(across[:-1], up[:-1], color=figures.BLUE)
    curve.plot(across[-1], up[-1], "o", color="black", label="threshold")
    curve.set(xlabel=f"{name}, %", ylabel="named rightly, %", ylim=(0, 102))
    curve.legend(fontsize=8, loc="lower right")
    return figure


def _matrix(tally: Tally, truths: list[str]) -> Figure:
    groups = tally.by_object()
    given = {truth: Counter(each.answer(tally.threshold) for each in groups[truth]) for truth in truths}
    others = {answer for counts in given.values() for answer in counts} - set(truths)
    answers = [
        *(truth for truth in truths if groups[truth][0].is_enrolled),
        *sorted(others, key=lambda name: (name is None, name))[-MOST_ROWS:],
    ]
    counts = np.array([[given[truth][answer] for answer in answers] for truth in truths])
    figure, (axes,) = figures.panels(1, 1, 3 + 0.2 * len(answers), 2.6 + 0.2 * len(truths))
    shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
    axes.imshow(np.sqrt(shares), cmap="Blues", vmin=0, vmax=1, interpolation="nearest")
    labels = [figures.short(name or UNKNOWN, 20) for name in answers]
    axes.set_xticks(range(len(answers)), labels, rotation=90, fontsize=8)
    axes.set_yticks(range(len(truths)), [figures.short(name, 20) for name in truths], fontsize=8)
    axes.set(xlabel="answer", ylabel="true object")
    for row, col in np.argwhere(counts):
        colour = "white" if shares[row, col] > 0.35 else "black"
        axes.text(col, row, str(counts[row, col]), ha="center", va="center", fontsize=7, color=colour)
    return figure


def _pair(gallery: Gallery, trial: Trial) -> dict[str, Any]:
    """An image, and the view that fitted it best."""
    views, view = gallery.model.views, None
    if trial.best is not None:
        index = list(zip(views.names, views.sources, strict=True)).index((trial.best, trial.view or ""))
        view = images.fitted(figures.seen(views[index], gallery.chain.masks_views), THUMBNAIL)
    source = open_image(trial.found.path)
    thumbnail = images.fitted(source.pixels(THUMBNAIL / max(source.shape)), THUMBNAIL)
    return {
        "image": images.flattened(images.brightened(thumbnail)),
        "view": view,
        "source": trial.found.source,
        "truth": trial.truth,
        "answer": trial.best or UNKNOWN,
        "score": trial.score,
    }
