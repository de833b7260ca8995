"""What a user would pick instead, each set up to do well.

SIFT is RootSIFT with a low contrast threshold and a RANSAC check. DINOv2 gets a crop round the
object, and twelve rotations of every enrolled view.
"""

from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from common.numerics.arrays import Array, unit

cv2.setNumThreads(1)
Image = Array  # RGB, 8 bits
Scorer = Callable[[Image], Array]  # one score for each enrolled view
Recognizer = Callable[[Path], tuple[str | None, float]]
TURNS = 12


def sift(gallery: list[Image]) -> Scorer:
    detector = cv2.SIFT_create(contrastThreshold=0.01, edgeThreshold=20)

    def describe(image: Image) -> tuple[Array, Array]:
        points, vectors = detector.detectAndCompute(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), None)
        if vectors is None:
            return np.zeros((0, 2), np.float32), np.zeros((0, 128), np.float32)
        return np.array([point.pt for point in points], np.float32), unit(np.sqrt(vectors))

    described = [describe(cv2.copyMakeBorder(view, *[16] * 4, cv2.BORDER_CONSTANT)) for view in gallery]
    points, vectors = (np.concatenate(part) for part in zip(*described, strict=True))
    owner = np.repeat(np.arange(len(gallery)), [len(part) for part, _ in described])

    def score(image: Image) -> Array:
        probe_points, probe_vectors = describe(image)
        similarity = probe_vectors @ vectors.T
        nearest = np.argpartition(-similarity, 8, axis=1)[:, :9]
        values = np.take_along_axis(similarity, nearest, axis=1)
        weight = values - values.min(axis=1, keepdims=True)
        votes = np.bincount(owner[nearest].ravel(), weight.ravel(), len(gallery))
        scores = votes * 0.1
        for view in np.argsort(-votes)[:10]:
            rows, cols = np.nonzero((owner[nearest] == view) & (weight > 0))
            if len(rows) < 3:
                continue
            matched = nearest[rows, cols]
            pose, inliers = cv2.estimateAffinePartial2D(
                points[matched], probe_points[rows], ransacReprojThreshold=6, maxIters=300
            )
            if pose is not None and 0.3 < np.hypot(*pose[:, 0]) < 3:
                scores[view] += (weight[rows, cols] + 0.02) @ inliers.ravel()
        return scores

    return score


def crop(image: Image, side: int) -> Image:
    """A square around whatever is not black, resized."""
    foreground = cv2.medianBlur(image.max(axis=2), 5) > 12
    left, top, width, height = cv2.boundingRect(foreground.astype(np.uint8))
    reach = max(width, height, 8) * 1.1
    zoom = side / reach
    shift = [side / 2 - zoom * (left + width / 2), side / 2 - zoom * (top + height / 2)]
    matrix = np.array([[zoom, 0, shift[0]], [0, zoom, shift[1]]], np.float32)
    return np.asarray(cv2.warpAffine(image, matrix, (side, side), flags=cv2.INTER_CUBIC))


def turned(view: Image) -> list[Image]:
    padded = cv2.copyMakeBorder(view, *[32] * 4, cv2.BORDER_CONSTANT)
    size = padded.shape[1::-1]
    centre = (size[0] / 2, size[1] / 2)
    matrices = (cv2.getRotationMatrix2D(centre, 360 * turn / TURNS, 1) for turn in range(TURNS))
    return [cv2.warpAffine(padded, matrix, size, flags=cv2.INTER_CUBIC) for matrix in matrices]


def nearest_view(embed: Callable[[Image], Array], gallery: list[Image]) -> Scorer:
    vectors = unit(np.array([[embed(image) for image in turned(view)] for view in gallery]))
    return lambda image: np.asarray((vectors @ unit(embed(image))).max(axis=1))


def dinov2(gallery: list[Image]) -> Scorer:
    import torch
    from transformers import AutoModel

    torch.set_num_threads(1)
    model = AutoModel.from_pretrained("facebook/dinov2-small").eval()

    def embed(image: Image) -> Array:
        batch = (crop(image, 224) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
        with torch.inference_mode():
            output = model(torch.from_numpy(batch).float().permute(2, 0, 1)[None])
        return np.asarray(output.pooler_output.numpy().ravel().copy())

    return nearest_view(embed, gallery)


def read(path: Path) -> Image:
    return np.asarray(cv2.cvtColor(cv2.imread(str(path)), cv2.COLOR_BGR2RGB))


def enrol(peer: Callable[[list[Image]], Scorer], gallery: Path) -> Recognizer:
    views = sorted(gallery.glob("*/*.png"))
    score = peer([read(path) for path in views])

    def recognize(path: Path) -> tuple[str, float]:
        scores = score(read(path))
        return views[int(scores.argmax())].parent.name, float(scores.max())

    return recognize
