"""Relational features on the outlines of silhouettes, beside Hu and Zernike moments."""

import math
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import cv2
import mahotas
import numpy as np
from PIL import Image
from scipy import fft, ndimage

import relational
from benchmarks.timing import Row, in_turn, race
from common.files import images
from common.numerics.arrays import Array
from experiments.gluender.drawings import broken
from relational.preparation import moments
from relational.transformations import details, turning

PLANE, FINE, RADIUS, SHIFT = 64, 4, 22, 6  # outlines are drawn FINE times as large, and reach RADIUS pixels
Rng = np.random.Generator
UNREFINED = {
    "activity": relational.Comparison(),
    "activity, squared": relational.Comparison(comparator="squared"),
    "activity, product": relational.Comparison(comparator="product"),
    "activity, two window sizes": relational.Comparison(window_sizes=2),
}


def outline(silhouette: Array, degrees: float, shift: Array) -> Array:
    """Two pixels wide."""
    points, side = np.argwhere(silhouette), PLANE * FINE
    centre = points.mean(axis=0)
    zoom = np.hypot(*(points - centre).T).max() / (RADIUS * FINE)
    back, smooth = turning(-degrees, zoom), ndimage.gaussian_filter(silhouette.astype(float), zoom / 2)
    inside = (
        ndimage.affine_transform(smooth, back, centre - back @ (side / 2 + FINE * shift), (side, side), order=1) > 0.5
    )
    distance = np.asarray(ndimage.distance_transform_edt(inside)) + np.asarray(ndimage.distance_transform_edt(~inside))
    return np.asarray((distance <= FINE).reshape(PLANE, FINE, PLANE, FINE).mean(axis=(1, 3)))


DAMAGE: dict[str, Callable[[Array, Rng], Array]] = {
    "whole": lambda pattern, rng: pattern,
    "a fifth missing": broken,
    "1% specks": lambda pattern, rng: np.maximum(pattern, rng.random(pattern.shape) < 0.01),
}


def _hu(pattern: Array) -> Array:
    """Each invariant's root of its degree, so that they are of one order."""
    values = cv2.HuMoments(cv2.moments(pattern.astype(np.float32))).ravel()
    return np.asarray(np.sign(values) * np.abs(values) ** (1 / np.array([1, 2, 2, 2, 4, 3, 4])))


def _zernike(pattern: Array) -> Array:
    return np.asarray(mahotas.features.zernike_moments(pattern, 1.2 * RADIUS, 12, tuple(moments(pattern)[0])))


def _gamma(pattern: Array) -> Array:
    return relational.features(pattern).normalised


def accuracy(silhouettes: dict[str, Array], scratch: Path) -> Iterator[Row]:
    """Percent named right, from one upright example of each: by default, by the paper's own method, and by vectors."""
    rng, names = np.random.default_rng(0), list(silhouettes)
    upright = [outline(each, 0, np.zeros(2)) for each in silhouettes.values()]
    turned = [outline(each, rng.uniform(0, 360), rng.uniform(-SHIFT, SHIFT, 2)) for each in silhouettes.values()]
    (folder := scratch / f"outlines-{len(names)}").mkdir(exist_ok=True)
    for name, pattern in zip(names, upright, strict=True):
        Image.fromarray(images.as_bytes(pattern)).save(folder / f"{name}.png")
    classifiers = {"classify": relational.Examples(folder)} | {
        name: relational.Examples(folder, comparison=comparison, refine=False) for name, comparison in UNREFINED.items()
    }
    describers = {"nearest Gamma": _gamma, "Hu": _hu, "Zernike": _zernike}
    known = {name: np.array([describe(each) for each in upright]) for name, describe in describers.items()}
    for damage, spoil in DAMAGE.items():
        probes = [spoil(each, rng) for each in turned]
        answers = {name: [examples.classify(each).best for each in probes] for name, examples in classifiers.items()}
        vectors = {name: np.array([describe(each) for each in probes]) for name, describe in describers.items()}
        for name in describers:
            nearest = np.linalg.norm(vectors[name][:, None] - known[name], axis=2).argmin(axis=1)
            answers[name] = [names[index] for index in nearest]
        change = np.median(np.abs(vectors["nearest Gamma"] - known["nearest Gamma"]).max(axis=1))
        yield {
            "outlines": damage,
            **{name: round(100 * float(np.mean(np.array(given) == names)), 1) for name, given in answers.items()},
            "median change in Gamma": round(float(change), 3),
        }


def by_fft(pattern: Array) -> Array:
    """Γ of a binary pattern, for which min(t, s) is t·s: every window against every rotation by batched FFT."""
    windows, corners = details(pattern.astype(np.float32), comparison := relational.Comparison())
    used, canvas = windows.any(axis=(1, 2)), math.ceil(PLANE * math.sqrt(2))
    windows, corners, shape = (
        windows[used],
        corners[used],
        (fft.next_fast_len(canvas + comparison.window - 1, real=True),) * 2,
    )
    spectra, padded = (
        fft.rfft2(windows[:, ::-1, ::-1], shape),
        np.pad(pattern.astype(np.float32), (canvas - PLANE) // 2),
    )
    gamma = []
    for degrees, _ in comparison.transformations:
        version = ndimage.rotate(padded, degrees, reshape=False, order=0)
        alphas = np.maximum(
            2 * fft.irfft2(fft.rfft2(version, shape) * spectra, shape) - windows.sum(axis=(1, 2), keepdims=True), 0
        )
        beta = np.zeros(np.add(shape, PLANE), np.float32)
        for alpha, (row, col) in zip(alphas, PLANE - corners, strict=True):
            beta[row : row + shape[0], col : col + shape[1]] += alpha
        gamma.append(beta.max())
    return np.array(gamma)


def speed(silhouettes: dict[str, Array]) -> Iterator[Row]:
    patterns = [outline(each, 0, np.zeros(2)) > 0.5 for each in list(silhouettes.values())[::7]]
    row = race(
        "relational features",
        lambda: list(map(relational.features, patterns)),
        "scipy.fft",
        lambda: list(map(by_fft, patterns)),
        3,
    )
    tracemalloc.start()
    relational.features(patterns[0], "optical")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    optical = in_turn(partial(relational.features, patterns[0], "optical"), rounds=3)[0]
    yield (
        row
        | {key: round(row[key] / len(patterns), 1) for key in ("ms", "peer ms")}
        | {"optical ms": round(optical), "optical MB": round(peak / 2**20, 1)}
    )
