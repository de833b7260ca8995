"""How time and memory grow with the gallery, the image and the batch."""

import os
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

import gtvq
from benchmarks import datasets, peers, suite
from benchmarks.datasets import ObjectSet
from benchmarks.timing import Row, command, in_turn, seconds
from common.batch import Batch
from common.files import images
from dylinkgm import Gallery

TOY_VIEWS = 4


def _render(folder: Path, seed: int) -> None:
    for turn in range(0, 360, 360 // TOY_VIEWS):
        if not (path := folder / "gallery" / f"toy{seed:04}" / f"{turn:03}.png").exists():
            suite.save(datasets.toy(seed, turn + 40), "L", path)


def _time_all(gallery: Gallery, probes: list[Path]) -> None:
    for path in probes:
        gallery.recognize(path)


def _growth(name: str, galleries: list[list[Path]], probes: list[Path], scratch: Path) -> Iterator[Row]:
    rows, loaded = [], []
    for folders in galleries:
        (file := scratch / "growth.h5").unlink(missing_ok=True)
        enrolling, enrolling_peak = command("dylinkgm", "enroll", *folders, "-o", file, "-j", "1")
        _, peak = command("dylinkgm", "recognize", file, probes[0], "-j", "1")
        opening = min(seconds(lambda file=file: Gallery.load(file, pictures=False).matcher) for _ in range(2))  # type: ignore[misc]
        loaded.append(gallery := Gallery.load(file, pictures=False))
        adding, adding_peak = command("dylinkgm", "enroll", probes[0], "-o", file, "--add", "-j", "1")
        right = np.mean([gallery.recognize(path).best == path.parent.name for path in probes])
        rows.append(
            {
                "set": name,
                "views": len(gallery.model.views),
                "enrol s": round(enrolling, 1),
                "add one s": round(adding, 1),
                "open s": round(opening, 2),
                "MB to recognise": round(peak),
                "to enrol": round(enrolling_peak),
                "to add": round(adding_peak),
                "right": round(100 * float(right), 1),
            }
        )
    times = in_turn(*(partial(_time_all, gallery, probes) for gallery in loaded), rounds=3)
    for row, spent in zip(rows, times, strict=True):
        yield row | {"ms": round(spent / len(probes), 1), "ratio": round(spent / times[0], 2)}


def more_views(objects: ObjectSet, folder: Path, scratch: Path) -> Iterator[Row]:
    """The suite's gallery against one of all the set's views, which include those that the probes are made from."""
    every = folder.with_name(f"{folder.name}-all")
    for name, views in objects.objects.items():
        for view, read in views.items():
            if not (path := every / name / f"{view}.png").exists():
                suite.save(read(), objects.mode, path)
    yield from _growth(objects.name, [[folder / "gallery"], [every]], suite.images_of(folder)[::7], scratch)


def more_objects(folder: Path, scratch: Path, views: int) -> Iterator[Row]:
    """Rendered toys, four views of each. The probes show the first forty, 10° off and turned in the plane."""
    rng = np.random.default_rng(0)
    list(Batch(os.cpu_count() or 1).map(partial(_render, folder), list(range(views // TOY_VIEWS))))
    for seed in range(40):
        for turn in (50, 120, 230):
            probe = suite.CONDITIONS["rotation"](datasets.toy(seed, turn), rng)
            suite.save(probe, "L", folder / "rotation" / f"toy{seed:04}" / f"{turn:03}.png")
    objects = sorted((folder / "gallery").iterdir())
    galleries = [objects[: count // TOY_VIEWS] for count in (160, views // 8, views)]
    yield from _growth("toys", galleries, suite.images_of(folder, "rotation"), scratch)


def larger_images(folder: Path, scratch: Path) -> Iterator[Row]:
    """From a JPEG of clutter to the answer, and from pixels to jets."""
    gallery, sift = Gallery.enroll(folder / "gallery"), peers.enrol(peers.sift, folder / "gallery")
    for side in (192, 607, 1920):
        image, path = images.resized(suite.backgrounds()[2], side, side), scratch / "clutter.jpg"
        Image.fromarray(images.as_bytes(image)).save(path, quality=90)
        rivals = partial(gallery.recognize, path), partial(sift, path), partial(gtvq.decompose, images.grey(image))
        times = (round(each, 1) for each in in_turn(*rivals, rounds=3))
        yield {"pixels": side**2, **dict(zip(("recognize ms", "SIFT ms", "decompose ms"), times, strict=True))}


def batches(folder: Path, scratch: Path, most: int) -> Iterator[Row]:
    """The suite's probes, linked to as often as it takes."""
    (file := scratch / "batch.h5").unlink(missing_ok=True)
    Gallery.enroll(folder / "gallery").save(file)
    probes = suite.images_of(folder)
    for count, jobs in ((1000, 2), (most // 10, 1), (most // 10, 2), (most, 2)):
        shutil.rmtree(links := scratch / "links", ignore_errors=True)
        links.mkdir()
        for index in range(count):
            (links / f"{index:06}.png").symlink_to(probes[index % len(probes)].resolve())
        spent, peak = command("dylinkgm", "recognize", file, links, "-j", jobs)
        yield {"images": count, "jobs": jobs, "images a second": round(count / spent), "MB a process": round(peak)}
