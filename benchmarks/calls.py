"""Every public Python call."""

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
from benchmarks.timing import Row, in_turn
from common.blocks import Block
from common.files import images
from common.files.reading import read_image
from dylinkgm import Gallery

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
        for name, call in _calls(read_image(path), classic, pose, examples, scratch).items():
            table.setdefault(name, {"call": name})[f"{size} ms"] = round(in_turn(call, rounds=5)[0], 1)
    yield from table.values()
