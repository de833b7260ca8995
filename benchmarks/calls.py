"""Every public Python call, and the share of each stage's time that its files take."""

import statistics
from collections.abc import Callable, Iterator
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
from common import images, store
from common.blocks import Block, FeatureImage
from common.pyramid import Pyramid
from dylinkgm import Gallery
from dylinkgm.parameters import THRESHOLD

ROUNDS = 9


def _images(folder: Path, scratch: Path) -> dict[str, Path]:
    Image.fromarray(images.as_bytes(photograph(600, 800))).save(large := scratch / "800x600.png")
    return {"128x128": suite.images_of(folder, "gallery")[0], "800x600": large}


def _select(block: Block) -> store.Record:
    return gtvq.select(replace(block))  # a copy has no saliency yet


def _add_and_remove(gallery: Gallery, image: Any) -> None:
    gallery.add({"one more": image})
    gallery.remove("one more")


def _calls(image: Any, classic: Any, pose: Any, examples: relational.Examples, out: Path) -> dict[str, Any]:
    block, view, pattern = gtvq.decompose(image), gtvq.frame(image, False), relational.prepare(image).values
    features, pyramid = gtvq.quantize(block, classic.model.map), gtvq.pyramid_of(view, False)
    graph, pose_graph = sgmaker.graph_of(features), sgmaker.pose_graph(pyramid)
    return {
        "gtvq.decompose": partial(gtvq.decompose, image),
        "gtvq.select": partial(_select, block),
        "avq.train": partial(avq.train, gtvq.select(block)),
        "gtvq.quantize": partial(gtvq.quantize, block, features.map),
        "sgmaker.graph_of": partial(sgmaker.graph_of, features),
        "ClassicMatcher.match": partial(classic.matcher.match, graph, THRESHOLD),
        "gtvq.frame": partial(gtvq.frame, image, False),
        "gtvq.pyramid_of": partial(gtvq.pyramid_of, view, False),
        "sgmaker.pose_graph": partial(sgmaker.pose_graph, pyramid),
        "avq.train_index": partial(avq.train_index, [pose_graph.constellations], 1),
        "PoseMatcher.match": partial(pose.matcher.match, pose_graph, THRESHOLD),
        "Gallery.enroll": partial(Gallery.enroll, {"one": image}),
        "Gallery.add and remove": partial(_add_and_remove, Gallery(pose.model, pose.seed, pose.trained_on), image),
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


def _pyramid(path: Path) -> Pyramid:
    return gtvq.pyramid_of(gtvq.frame(images.read_image(path), False), False)


def _copy(source: Path | None, size: int, target: Path) -> Callable[[], object]:
    """Reading and writing as many bytes with no format."""
    data = bytes(size)
    return lambda: (source and source.read_bytes(), target.write_bytes(data))


def _share(work: Callable[[Any], store.Record], source: Path, kind: Any, target: Path) -> tuple[float, float, float]:
    """Median milliseconds of the work, of HDF5, and of its bytes alone. Without a `kind` the source is an image."""
    rounds = []
    for _ in range(ROUNDS):
        values: list[Any] = [source]
        reading = seconds(lambda: values.append(store.read(source, kind))) if kind else 0  # noqa: B023
        working = seconds(lambda: values.append(work(values[-1])))  # noqa: B023
        target.unlink(missing_ok=True)
        writing = seconds(partial(store.write, target, values[-1]))
        del values[:]
        copying = seconds(_copy(kind and source, target.stat().st_size, plain := target.with_suffix(".bytes")))
        plain.unlink()
        rounds.append((working, reading + writing, copying))
    work_ms, hdf5_ms, bytes_ms = (1000 * statistics.median(column) for column in zip(*rounds, strict=True))
    return work_ms, hdf5_ms, bytes_ms


def file_shares(folder: Path, scratch: Path) -> Iterator[Row]:
    """Each stage that takes one file at a time, as in a long batch."""
    map: Any = Gallery.enroll(folder / "gallery", "classic").model.map
    block, features, pyramid, other = (scratch / f"share-{name}.h5" for name in ("block", "features", "pyramid", "out"))
    for size, image in _images(folder, scratch).items():
        stages: dict[str, tuple[Callable[[Any], store.Record], Path, Any, Path]] = {
            "gtvq decompose": (gtvq.decompose, image, None, block),
            "gtvq select": (gtvq.select, block, Block, other),
            "gtvq quantize": (partial(gtvq.quantize, map=map), block, Block, features),
            "sgmaker input": (sgmaker.graph_of, features, FeatureImage, other),
            "gtvq pyramid": (_pyramid, image, None, pyramid),
            "sgmaker input, pose": (sgmaker.pose_graph, pyramid, Pyramid, other),
        }
        for name, stage in stages.items():
            work, hdf5, plain = _share(*stage)
            yield {
                "stage": name,
                "image": size,
                "work ms": round(work, 1),
                "HDF5 ms": round(hdf5, 1),
                "% HDF5": round(100 * hdf5 / (work + hdf5)),
                "bytes alone ms": round(plain, 1),
            }
