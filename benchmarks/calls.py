"""Every public Python call, and the share of each stage's time that its files take."""

import statistics
from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PIL import Image

import avq
import gtvq
import relational
import sgmaker
from benchmarks import suite
from benchmarks.stages import photograph
from benchmarks.timing import Row, in_turn, seconds
from common import store
from common.blocks import Block
from common.files import images
from common.files.discovery import Found
from dylinkgm import Gallery
from gtvq import jobs as gtvq_jobs
from sgmaker import jobs as sgmaker_jobs

ROUNDS = 9


def _images(folder: Path, scratch: Path) -> dict[str, Path]:
    Image.fromarray(images.as_bytes(photograph(600, 800))).save(large := scratch / "800x600.png")
    return {"128x128": suite.images_of(folder, "gallery")[0], "800x600": large}


def _afresh(stage: Callable[..., object], block: Block, *arguments: object) -> None:
    stage(replace(block), *arguments)  # a copy has no saliency yet


def _add_and_remove(gallery: Gallery, image: Any) -> None:
    gallery.add({"one more": image})
    gallery.remove("one more")


def _calls(image: Any, classic: Any, pose: Any, examples: relational.Examples, out: Path) -> dict[str, Any]:
    block, view, pattern = gtvq.decompose(image), gtvq.frame(image, False), relational.prepare(image).values
    features, pyramid = gtvq.quantize(block, classic.model.map), gtvq.pyramid_of(view, False)
    graph, pose_graph = sgmaker.graph_of(features), sgmaker.pose_graph(pyramid)
    return {
        "gtvq.decompose": partial(gtvq.decompose, image),
        "gtvq.select": partial(_afresh, gtvq.select, block),
        "avq.train": partial(avq.train, gtvq.select(block)),
        "gtvq.quantize": partial(_afresh, gtvq.quantize, block, features.map),
        "sgmaker.graph_of": partial(sgmaker.graph_of, features),
        "ClassicMatcher.match": partial(classic.matcher.match, graph),
        "gtvq.frame": partial(gtvq.frame, image, False),
        "gtvq.pyramid_of": partial(gtvq.pyramid_of, view, False),
        "sgmaker.pose_graph": partial(sgmaker.pose_graph, pyramid),
        "avq.train_index": partial(avq.train_index, [pose_graph.constellations], 1),
        "PoseMatcher.match": partial(pose.matcher.match, pose_graph),
        "Gallery.enroll": partial(Gallery.enroll, {"one": image}),
        "Gallery.add and remove": partial(_add_and_remove, copy(pose), image),
        "Gallery.recognize": partial(pose.recognize, image),
        "Gallery.recognize, classic": partial(classic.recognize, image),
        "Gallery.recognize_all": partial(pose.recognize_all, image),
        "Gallery.explain": partial(pose.explain, image, out / "why.png"),
        "Gallery.save": partial(pose.save, out / "calls.h5", force=True),
        "Gallery.load": partial(Gallery.load, out / "calls.h5"),
        "relational.prepare": partial(relational.prepare, image),
        "relational.features": partial(relational.features, pattern),
        "relational.compare": partial(relational.compare, image, image),
        "Examples.classify": partial(examples.classify, image),
    }


def every_call(folder: Path, scratch: Path) -> Iterator[Row]:
    """Milliseconds, with the set's gallery as the gallery and as the examples."""
    classic, pose = Gallery.enroll(folder / "gallery", "classic"), Gallery.enroll(folder / "gallery")
    examples = relational.Examples(folder / "gallery")
    table: dict[str, Row] = {}
    for size, path in _images(folder, scratch).items():
        for name, call in _calls(images.read_image(path), classic, pose, examples, scratch).items():
            table.setdefault(name, {"call": name})[f"{size} ms"] = round(in_turn(call, rounds=5)[0], 1)
    yield from table.values()


def _from_image(job: Callable[[Found], store.Record], source: Path, target: Path) -> None:
    store.write(target, job(Found(source, source, source.stem)))


def _from_file(job: Callable[[store.File], store.Record], source: Path, target: Path) -> None:
    with store.opened(source) as file:
        store.write(target, job(file))


def _shares(in_memory: Callable[[], object], with_files: Callable[[Path], None], target: Path) -> Row:
    """HDF5 is charged with all that the stage takes longer than in memory."""
    rounds, plain = [], target.with_suffix(".bytes")
    for _ in range(ROUNDS):
        target.unlink(missing_ok=True)
        whole, work = seconds(partial(with_files, target)), seconds(in_memory)
        rounds.append((whole, work, seconds(partial(plain.write_bytes, target.read_bytes()))))
        plain.unlink()
    whole, work, writing = (1000 * statistics.median(column) for column in zip(*rounds, strict=True))
    return {
        "ms": round(whole, 1),
        "% HDF5": round(100 * (1 - work / whole)),
        "% for a plain write of as many bytes": round(100 * writing / whole),
    }


def file_shares(folder: Path, scratch: Path) -> Iterator[Row]:
    """Each stage that takes one file at a time, as in a long batch."""
    map: Any = Gallery.enroll(folder / "gallery", "classic").model.map
    block, features, pyramid, out = (scratch / f"share-{name}.h5" for name in ("block", "features", "pyramid", "out"))
    for size, image in _images(folder, scratch).items():
        decomposed, levels = gtvq.decompose(image), partial(gtvq_jobs.pyramid, False, Found(image, image, ""))
        stages: dict[str, tuple[Callable[[], object], Callable[[Path], None], Path]] = {
            "gtvq decompose": (
                partial(gtvq.decompose, image),
                partial(_from_image, partial(gtvq_jobs.decompose, gtvq.Filters()), image),
                block,
            ),
            "gtvq select": (
                partial(_afresh, gtvq.select, decomposed),
                partial(_from_file, partial(gtvq_jobs.select, gtvq.Selection()), block),
                out,
            ),
            "gtvq quantize": (
                partial(_afresh, gtvq.quantize, decomposed, map),
                partial(_from_file, partial(gtvq_jobs.quantize, map, gtvq.Quantisation()), block),
                features,
            ),
            "sgmaker input": (
                partial(sgmaker.graph_of, gtvq.quantize(decomposed, map)),
                partial(_from_file, partial(sgmaker_jobs.classic_input, sgmaker.Sampling()), features),
                out,
            ),
            "gtvq pyramid": (levels, partial(_from_image, partial(gtvq_jobs.pyramid, False), image), pyramid),
            "sgmaker input, pose": (
                partial(sgmaker.pose_graph, levels()),
                partial(_from_file, sgmaker_jobs.pose_input, pyramid),
                out,
            ),
        }
        for name, stage in stages.items():
            yield {"stage": name, "image": size, **_shares(*stage)}
