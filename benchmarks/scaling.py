"""How time and memory grow with the gallery, the image and the batch."""

import os
import shutil
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

import gtvq
from benchmarks import peers, suite
from benchmarks.datasets import ObjectSet
from benchmarks.timing import Row, command, in_turn
from common.batch import Batch
from common.files import images
from dylinkgm import Gallery
from experiments import packs

PROBES = 100


def _draw(folder: Path, seed: int) -> None:
    """With grain, so that it packs no better than a photograph."""
    if not (path := folder / f"pack{seed:05}.jpg").exists():
        grain = np.random.default_rng(seed).normal(0, 4, (260, 200, 3))
        Image.fromarray((np.asarray(packs.pack(seed)) + grain).clip(0, 255).astype(np.uint8)).save(path, quality=90)


def _time_all(gallery: Gallery, probes: list[Path]) -> None:
    for path in probes:
        gallery.recognize(path)


def _growth(name: str, galleries: Sequence[Sequence[object]], probes: list[Path], scratch: Path) -> Iterator[Row]:
    rows, loaded = [], []
    for folders in galleries:
        (file := scratch / "growth.h5").unlink(missing_ok=True)
        enrolling, enrolling_peak = command("dylinkgm", "enroll", *folders, "-o", file, "-j", "1")
        cold, peak = command("dylinkgm", "recognize", file, probes[0], "-j", "1")
        loaded.append(gallery := Gallery.load(file, pictures=False))
        adding, adding_peak = command("dylinkgm", "enroll", probes[0], "-o", file, "--add", "--name", "new", "-j", "1")
        right = np.mean([gallery.recognize(path).best == path.parent.name for path in probes])
        rows.append(
            {
                "set": name,
                "views": len(gallery.model.views),
                "enrol s": round(enrolling, 1),
                "add one s": round(adding, 1),
                "cold s": round(cold, 2),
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
    """Drawn packs in colour, one view of each. The probes show the first hundred, turned and in clutter."""
    counts, rng = (160, views // 8, views), np.random.default_rng(0)
    (drawn := folder / f"gallery-{views}").mkdir(parents=True, exist_ok=True)
    list(Batch(os.cpu_count() or 1).map(partial(_draw, drawn), list(range(views))))
    for seed in range(PROBES):
        turned = packs.pack(seed).convert("RGBA").rotate(rng.uniform(0, 360), Image.Resampling.BICUBIC, expand=True)
        scene = packs.shapes(10**6 + seed, (480, 400), 120, 90)
        scene.paste(turned, (70, 30), turned)
        (path := folder / f"probes/pack{seed:05}/0.jpg").parent.mkdir(parents=True, exist_ok=True)
        scene.save(path, quality=90)
    galleries = [[*sorted(drawn.iterdir())[:count], "--whole"] for count in counts]
    yield from _growth("packs", galleries, sorted(folder.glob("probes/*/*")), scratch)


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
