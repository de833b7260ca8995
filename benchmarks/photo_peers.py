"""Keypoint matching as it is done on real photographs: an approximate index, votes, and a homography by MAGSAC."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from benchmarks.photo_sets import Objects
from common.numerics.arrays import Array, unit

cv2.setNumThreads(1)

NEIGHBOURS = 5
VERIFIED = 10  # views that get a homography
KD_FOREST = {"algorithm": 1, "trees": 4}
HASH_TABLES = {"algorithm": 6, "table_number": 8, "key_size": 18, "multi_probe_level": 1}
FAR_BITS = 80  # two ORB descriptors that differ in more are unrelated


class Answer(NamedTuple):
    best: str | None
    is_named: bool | None  # None from a peer, which has no threshold of its own
    confidences: tuple[float, ...]  # each of them a way to tell a stranger


Recognizer = Callable[[Path], Answer]


@dataclass(frozen=True)
class Detector:
    is_binary: bool  # ORB; otherwise RootSIFT
    longest: int  # side of the image that it is given

    def describe(self, path: Path) -> tuple[Array, Array]:
        """Each keypoint's (x, y) and descriptor."""
        is_large = path.stat().st_size > 1_000_000
        grey = cv2.imread(str(path), cv2.IMREAD_REDUCED_GRAYSCALE_4 if is_large else cv2.IMREAD_GRAYSCALE)
        if (zoom := self.longest / max(grey.shape)) < 1:
            grey = cv2.resize(grey, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        finder = cv2.ORB_create(1000) if self.is_binary else cv2.SIFT_create(2000, contrastThreshold=0.02)
        keypoints, descriptors = finder.detectAndCompute(grey, None)
        if descriptors is None:
            descriptors = np.empty((0, finder.descriptorSize()), np.uint8 if self.is_binary else np.float32)
        points = np.array([each.pt for each in keypoints], np.float32).reshape(-1, 2)
        return points, descriptors if self.is_binary else unit(np.sqrt(descriptors))


DETECTORS = {"sift": Detector(False, 800), "sift-small": Detector(False, 400), "orb": Detector(True, 500)}


class Keypoints:
    """A gallery's keypoints. Calling it recognises an image."""

    def __init__(self, detector: Detector, objects: Objects) -> None:
        self.detector = detector
        self.names = np.array([name for name, paths in objects.items() for _ in paths])
        points, descriptors = zip(
            *(detector.describe(path) for paths in objects.values() for path in paths), strict=True
        )
        self.views = np.repeat(np.arange(len(points)), [len(each) for each in points])
        self.points, self.descriptors = np.concatenate(points), np.concatenate(descriptors)
        cv2.setRNGSeed(0)
        self.index: Any = cv2.flann_Index(self.descriptors, HASH_TABLES if detector.is_binary else KD_FOREST)

    def __call__(self, path: Path) -> Answer:
        points, descriptors = self.detector.describe(path)
        if not len(points):
            return Answer(None, None, (0, 0))
        nearest, distances = self.index.knnSearch(descriptors, NEIGHBOURS, params={"checks": 64})
        distances = distances.clip(0, FAR_BITS) if self.detector.is_binary else np.sqrt(distances)
        leads = distances[:, -1:] - distances
        votes = np.bincount(self.views[nearest].ravel(), np.square(leads).ravel(), len(self.names))
        scores = votes / max(votes.max(), 1e-9)
        is_distinct = leads > 0.1 * distances[:, -1:]
        for view in np.argsort(-votes)[:VERIFIED]:
            own, rank = np.nonzero(is_distinct & (self.views[nearest] == view))
            scores[view] += _inliers(self.points[nearest[own, rank]], points[own])
        best = self.names[scores.argmax()]
        return Answer(str(best), None, (scores.max(), scores.max() - scores[self.names != best].max(initial=0)))


def _inliers(in_view: Array, in_image: Array) -> int:
    """The places that agree on a homography, beyond the five that nearly any points give."""
    if len(in_view) <= 5:
        return 0
    pose, agree = cv2.findHomography(in_view, in_image, cv2.USAC_MAGSAC, 5, maxIters=1000)
    if pose is None or np.linalg.det(pose[:2, :2]) <= 0:
        return 0
    places = [len(np.unique(np.rint(points[agree[:, 0] > 0] / 4), axis=0)) for points in (in_view, in_image)]
    return max(min(places) - 5, 0)
