"""The page that `evaluate --report` writes."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from common.drawing import figures, pages
from common.files import images
from common.files.discovery import Found
from common.files.reading import read_image
from common.shell import console
from dylinkgm.recognizer.evaluation import Tally
from dylinkgm.recognizer.gallery import Gallery
from dylinkgm.results import UNKNOWN, Recognition

MOST_ROWS = 60  # of the matrix
THUMBNAIL = 128


def write_report(gallery: Gallery, tally: Tally, command: str, path: Path) -> None:
    if not tally.answers:
        return
    *rows, total = tally.rows()
    worst = sorted(rows, key=lambda row: row["correct"] - row["images"])[:MOST_ROWS]
    with figures.styled():
        matrix = figures.rendered(_matrix(tally, sorted(row["object"] for row in worst)))
    pages.write(
        Path(__file__).with_name("templates") / "evaluation.html",
        path,
        command=command,
        method=gallery.method,
        objects=len(tally.enrolled),
        rows=rows,
        total=total,
        matrix=matrix,
        is_cut=len(worst) < len(rows),
        mistakes=[_mistake(gallery, *each) for each in tally.mistakes],
    )
    console.note(f"{path}: written")


def _matrix(tally: Tally, truths: list[str]) -> Figure:
    others = {answer for truth in truths for answer in tally.answers[truth]} - set(truths)
    answers = [
        *(truth for truth in truths if truth in tally.enrolled),
        *sorted(others, key=lambda name: (name is None, name))[-MOST_ROWS:],
    ]
    counts = np.array([[tally.answers[truth][answer] for answer in answers] for truth in truths])
    figure, (axes,) = figures.panels(1, 1, 3 + 0.2 * len(answers), 2.6 + 0.2 * len(truths))
    shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
    axes.imshow(np.sqrt(shares), cmap="Blues", vmin=0, vmax=1, interpolation="nearest")
    axes.set_xticks(
        range(len(answers)), [figures.short(name or UNKNOWN, 20) for name in answers], rotation=90, fontsize=8
    )
    axes.set_yticks(range(len(truths)), [figures.short(name, 20) for name in truths], fontsize=8)
    axes.set(xlabel="answer", ylabel="true object")
    for row, col in np.argwhere(counts):
        colour = "white" if shares[row, col] > 0.35 else "black"
        axes.text(col, row, str(counts[row, col]), ha="center", va="center", fontsize=7, color=colour)
    return figure


def _mistake(gallery: Gallery, found: Found, recognition: Recognition) -> dict[str, Any]:
    views, view = gallery.model.views, None
    if recognition.best is not None:
        index = list(zip(views.names, views.sources, strict=True)).index((recognition.best, recognition.view or ""))
        view = images.fitted(figures.seen(views[index], gallery.chain.masks_views), THUMBNAIL)
    return {
        "image": images.flattened(images.brightened(images.fitted(read_image(found.path), THUMBNAIL))),
        "view": view,
        "source": found.source,
        "truth": found.name,
        "answer": recognition.best or UNKNOWN,
        "score": recognition.score,
    }
