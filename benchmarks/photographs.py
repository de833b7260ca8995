"""Real photographs: how often the best match is right, how often it is named, and how long that takes."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.photo_peers import DETECTORS, Answer, Keypoints, Recognizer
from benchmarks.photo_sets import Objects, PhotoSet
from benchmarks.timing import Row
from common.numerics.arrays import Array
from dylinkgm import Gallery, PoseMethod

Enrol = Callable[[Objects], Recognizer]

TURN = 20  # probes that each method answers before the next one's turn
FALSE_ALARMS = 0.05


def ours(objects: Objects, method: PoseMethod = PoseMethod()) -> Recognizer:
    gallery = Gallery.enroll(objects, method)

    def recognize(path: Path) -> Answer:
        answer = gallery.recognize(path)
        return Answer(answer.best, answer.label is not None, (answer.score,))

    return recognize


def against_peers(photos: PhotoSet) -> Iterator[Row]:
    rivals: dict[str, Enrol] = {"dylink": ours} | {name: partial(Keypoints, each) for name, each in DETECTORS.items()}
    return measured(photos, rivals)


def measured(photos: PhotoSet, rivals: dict[str, Enrol]) -> Iterator[Row]:
    """`best` and the times are with every object enrolled, and the rest with every second one."""
    truth, paths = zip(*photos.labelled(), strict=True)
    half = photos.half()
    recognizers, of_half, enrolling = {}, {}, {}
    for name, enrol in rivals.items():
        of_half[name] = list(map(enrol(half.gallery), paths))  # first, so that all code is loaded before it is timed
        start = time.perf_counter()
        recognizers[name] = enrol(photos.gallery)
        enrolling[name] = time.perf_counter() - start
    answers: dict[str, list[Answer]] = {name: [] for name in rivals}
    spent = dict.fromkeys(rivals, 0.0)
    for first in range(0, len(paths), TURN):
        for name, recognize in recognizers.items():
            start = time.perf_counter()
            answers[name] += map(recognize, paths[first : first + TURN])
            spent[name] += time.perf_counter() - start
    for name in rivals:
        yield {
            "set": photos.name,
            "method": name,
            "best": _percent(np.array([each.best for each in answers[name]]) == truth),
            **_naming(of_half[name], np.array(truth), np.isin(truth, list(half.gallery))),
            "ms": round(1000 * spent[name] / len(paths), 1),
            "enrol s": round(enrolling[name], 2),
        }


def _naming(answers: list[Answer], truth: Array, is_known: Array) -> Row:
    is_right = np.array([each.best for each in answers]) == truth
    is_named = np.array([bool(each.is_named) for each in answers])
    confidences = np.array([each.confidences for each in answers])
    stands_out = confidences > np.quantile(confidences[~is_known], 1 - FALSE_ALARMS, axis=0)
    by_default = {
        "named": _percent((is_named & is_right)[is_known]),
        "misnamed": _percent((is_named & ~is_right)[is_known]),
        "strangers": _percent(is_named[~is_known]),
    }
    has_threshold = answers[0].is_named is not None
    at_rate = max(_percent((each & is_right)[is_known]) for each in stands_out.T)
    return (by_default if has_threshold else dict.fromkeys(by_default)) | {"at 5%": at_rate}


def _percent(outcomes: Array) -> float:
    return round(100 * float(np.mean(outcomes)), 1)
