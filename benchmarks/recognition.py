"""How often each method names the right object, and how long it takes."""

import math
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from benchmarks import peers, photo_sets, photographs, suite
from benchmarks.datasets import SIDE, ObjectSet
from benchmarks.peers import Recognizer
from benchmarks.timing import Row, race
from common.files import images
from common.files.reading import read_image
from common.numerics.arrays import Array
from dylinkgm import Gallery, PoseMethod
from dylinkgm.pose.parameters import THRESHOLD, Binding, Looks, Rules, Verification, Weighing
from dylinkgm.results import Recognition
from gtvq import Levels

ABLATIONS = {
    "without the colour pattern": PoseMethod(rules=Rules(weighing=Weighing(colour_pattern=0, colour_agreement=0))),
    "without other backdrops": PoseMethod(levels=Levels(other_backdrop=1)),
    "without the bound weight": PoseMethod(rules=Rules(weighing=Weighing(bound=0))),
    "without refitting": PoseMethod(rules=Rules(verification=Verification(refits=0))),
    "without closer looks": PoseMethod(looks=Looks(sure=0)),
    "without rail capture": PoseMethod(rules=Rules(binding=Binding(peak=0))),
}


def ours(gallery: Gallery) -> Recognizer:
    return lambda path: ((answer := gallery.recognize(path)).best, answer.score)


def _rivals(gallery: Path, wanted: tuple[str, ...]) -> dict[str, Recognizer]:
    return {
        name: ours(Gallery.enroll(gallery, name))
        if name in ("pose", "classic")
        else peers.enrol(getattr(peers, name), gallery)
        for name in wanted
    }


def _by_condition(paths: list[Path], answers: list[str | None]) -> Row:
    right = np.array([answer == path.parent.name for path, answer in zip(paths, answers, strict=True)])
    conditions = np.array([path.parents[1].name for path in paths])
    shares = {name: 100 * float(right[conditions == name].mean()) for name in suite.CONDITIONS}
    return shares | {"mean": round(float(np.mean(list(shares.values()))), 1)}


def closed_set(folder: Path, wanted: tuple[str, ...]) -> Iterator[Row]:
    """Percent right, and milliseconds from file to answer. The methods take turns, twenty probes at a time."""
    paths, rivals = suite.images_of(folder), _rivals(folder / "gallery", wanted)
    answers: dict[str, list[tuple[str | None, float]]] = {name: [] for name in rivals}
    spent = dict.fromkeys(rivals, 0.0)
    for recognize in rivals.values():
        recognize(paths[0])
    for first in range(0, len(paths), 20):
        for name, recognize in rivals.items():
            start = time.perf_counter()
            answers[name] += [recognize(path) for path in paths[first : first + 20]]
            spent[name] += time.perf_counter() - start
    for name in rivals:
        labels = [best if score >= THRESHOLD else None for best, score in answers[name]]
        yield {
            "set": folder.name,
            "method": name,
            **_by_condition(paths, [best for best, _ in answers[name]]),
            "also named": _by_condition(paths, labels)["mean"] if name == "pose" else None,
            "ms": round(1000 * spent[name] / len(paths), 1),
        }


def open_set(closed: Path, wanted: tuple[str, ...]) -> Iterator[Row]:
    folder = closed.with_name(f"{closed.name}-open")
    known, unknown = suite.images_of(folder, "known"), suite.images_of(folder, "unknown")
    for name, recognize in _rivals(folder / "gallery", tuple(each for each in wanted if each != "classic")).items():
        answers, strangers = ([recognize(path) for path in known], np.array([recognize(path)[1] for path in unknown]))
        lead = np.array([score for _, score in answers])[:, None] - strangers
        named = [
            best == path.parent.name and score >= THRESHOLD for path, (best, score) in zip(known, answers, strict=True)
        ]
        yield {
            "set": folder.name,
            "method": name,
            "AUROC": round(100 * float(np.mean((lead > 0) + (lead == 0) / 2)), 1),
            "known named": round(100 * float(np.mean(named)), 1) if name == "pose" else None,
            "unknown named": round(100 * float(np.mean(strangers >= THRESHOLD)), 1) if name == "pose" else None,
        }


def naming(folder: Path) -> Iterator[Row]:
    """The figures of a set of real photographs, for all the suite's conditions together."""
    return photographs.measured(photo_sets.studio(folder), {"dylink": photographs.ours})


def enrolment(folder: Path) -> Iterator[Row]:
    gallery = folder / "gallery"
    work = f"enrol {len(list(gallery.glob('*/*.png')))} views of {folder.name}"
    yield race(work, partial(Gallery.enroll, gallery), "SIFT", partial(peers.enrol, peers.sift, gallery), 3)


def ingredients(folder: Path) -> Iterator[Row]:
    """What is lost without each part of the pose method."""
    paths, gallery = suite.images_of(folder), Gallery.enroll(folder / "gallery")

    def row(name: str, answers: list[Recognition]) -> Row:
        best, named = (_by_condition(paths, [getattr(each, key) for each in answers]) for key in ("best", "label"))
        return {"set": folder.name, "pose method": name, **best, "also named": named["mean"]}

    yield row("whole", [gallery.recognize(path) for path in paths])
    yield row("without colour", [gallery.recognize(images.grey(read_image(path))) for path in paths])
    for name, method in ABLATIONS.items():
        changed = Gallery.enroll(folder / "gallery", method)
        yield row(name, [changed.recognize(path) for path in paths])


def _pasted(cutout: Array, backdrop: Array, side: int, corner: tuple[Any, Any]) -> Array:
    large, scene = images.resized(cutout[..., :3], side, side), backdrop.copy()
    window = scene[corner[0] : corner[0] + side, corner[1] : corner[1] + side]
    window[:] = large + window * (1 - images.resized(cutout[..., 3:], side, side))
    return images.as_bytes(scene)


def composites(objects: ObjectSet, folder: Path) -> Iterator[Row]:
    """Galleries and scenes as people take them, and poses that were planted."""
    rng, views = np.random.default_rng(0), {name: suite.enrolled(objects, name) for name in objects.objects}
    paper, large = (np.full((1200, 1600, 3), (0.93, 0.91, 0.88), np.float32), folder.with_name(f"{folder.name}-jpeg"))
    for name, cutouts in views.items():
        (large / name).mkdir(parents=True, exist_ok=True)
        for view, cutout in cutouts.items():
            Image.fromarray(_pasted(cutout, paper, 900, (150, 350))).save(large / name / f"{view}.jpg", quality=90)
    from_jpegs, gallery = Gallery.enroll(large), Gallery.enroll(folder / "gallery")
    turned = [from_jpegs.recognize(path).best == path.parent.name for path in suite.images_of(folder, "rotation")]
    errors, found = [], []
    for number, (name, cutouts) in enumerate(views.items()):
        cutout, angle, side = (
            next(iter(cutouts.values())),
            rng.uniform(-180, 180),
            round(SIDE * suite.log_uniform(rng, 0.6, 2)),
        )
        probe = Image.fromarray(images.as_bytes(images.resized(cutout[..., :3], side, side))).rotate(
            angle, Image.Resampling.BICUBIC, expand=True
        )
        answer, middle = gallery.recognize(np.asarray(probe)), np.array(probe.size) / 2 - 0.5
        rows, cols = np.nonzero(cutout[..., 3] > 0.05)
        offset = complex(cols.min() + cols.max() + 1 - SIDE, rows.min() + rows.max() + 1 - SIDE) / 2 * side / SIDE
        centre = complex(*middle) + offset * np.exp(-1j * math.radians(angle))
        turn, zoom, place = answer.angle or 0, answer.scale or 0, complex(answer.x or 0, answer.y or 0)
        errors.append((abs((turn - angle + 180) % 360 - 180), 100 * abs(zoom * SIDE / side - 1), abs(place - centre)))
        near = next(read for view, read in objects.objects[name].items() if objects.is_near(view))()
        scene = images.resized(suite.backgrounds()[number % len(suite.BACKGROUNDS)], 1224, 1632)
        found.append(gallery.recognize(_pasted(near, scene, 272, (rng.integers(950), rng.integers(1360)))).best == name)
    degrees, percent, pixels = np.median(errors, axis=0).round(2).tolist()
    yield {
        "set": folder.name,
        "rotation, from large JPEGs": round(100 * float(np.mean(turned)), 1),
        "in a 2-megapixel scene": round(100 * float(np.mean(found)), 1),
        "error: degrees": degrees,
        "% of scale": percent,
        "pixels": pixels,
    }
