"""Each stage from Python beside its peer, and each command from the shell."""

import math
import shutil
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import minisom
import numpy as np
from PIL import Image

import avq
import gtvq
import sgmaker
from benchmarks import suite
from benchmarks.timing import Row, command, in_turn, race
from common import images, store
from common.arrays import Array
from common.blocks import Block, MiniBlock
from dylinkgm import Gallery
from dylinkgm.parameters import THRESHOLD


def photograph(rows: int, cols: int) -> Array:
    return images.grey(images.resized(suite.backgrounds()[2], rows, cols))


def _kernels() -> list[Array]:
    """The standard wavelets, cut off at three sigma."""
    filters, kernels = gtvq.Filters(), []
    for wavelength in filters.wavelengths:
        wave = 2 * math.pi / wavelength
        y, x = np.mgrid[(offsets := slice(-(reach := math.ceil(3 * filters.sigma / wave)), reach + 1)), offsets]
        for angle in np.arange(filters.orientations) * math.pi / filters.orientations:
            kernel = np.exp(
                -(x * x + y * y) * (wave / filters.sigma) ** 2 / 2
                - 1j * wave * (x * math.cos(angle) + y * math.sin(angle))
            )
            kernels += [kernel.real.astype(np.float32), kernel.imag.astype(np.float32)]
    return kernels


def _filter2d(image: Array, kernels: list[Array]) -> list[Array]:
    return [cv2.filter2D(image, -1, kernel, borderType=cv2.BORDER_CONSTANT) for kernel in kernels]


def against_peers(folder: Path) -> Iterator[Row]:
    for rows, cols in ((128, 128), (600, 800)):
        image = photograph(rows, cols)
        yield race(
            f"decompose {cols}x{rows}",
            partial(gtvq.decompose, image),
            "OpenCV",
            partial(_filter2d, image, _kernels()),
            11,
        )
    jets = MiniBlock.joined([gtvq.select(gtvq.decompose(path)) for path in suite.images_of(folder, "gallery")[:40]])
    som = minisom.MiniSom(15, 15, jets.bank.depth, sigma=1.0, learning_rate=0.3, random_seed=0)
    yield race(
        "train 40,000 steps", partial(avq.train, jets), "MiniSom", partial(som.train_random, jets.jets, 40_000), 3
    )


def _select(block: Block) -> MiniBlock:
    return gtvq.select(replace(block))  # a copy has no saliency yet


def python_calls(folder: Path, scratch: Path) -> Iterator[Row]:
    """Milliseconds on an object of 128 pixels and on a photograph, and to write and read the result as HDF5."""
    views = suite.images_of(folder, "gallery")
    classic, pose = Gallery.enroll(folder / "gallery", "classic"), Gallery.enroll(folder / "gallery")
    table: dict[str, Row] = {}
    for size, image in (("128x128", images.read_image(views[0])), ("800x600", images.read_image(photograph(600, 800)))):
        block = gtvq.decompose(image)
        features, pyramid = (gtvq.quantize(block, classic.model.map), gtvq.pyramid_of(gtvq.frame(image, False), False))  # type: ignore[arg-type]
        calls: dict[str, Callable[[], object]] = {
            "gtvq.decompose": partial(gtvq.decompose, image),
            "gtvq.select": partial(_select, block),
            "gtvq.quantize": partial(gtvq.quantize, block, features.map),
            "sgmaker.graph_of": partial(sgmaker.graph_of, features),
            "gtvq.pyramid_of": partial(gtvq.pyramid_of, pyramid.view, False),
            "sgmaker.pose_graph": partial(sgmaker.pose_graph, pyramid),
            "Gallery.recognize": partial(pose.recognize, image),
            "Gallery.recognize_all": partial(pose.recognize_all, image),
            "Gallery.recognize, classic": partial(classic.recognize, image),
        }
        for name, call in calls.items():
            row, record, path = table.setdefault(name, {"call": name}), call(), scratch / f"{name}.h5"
            row[f"{size} ms"], row[f"{size} file ms"] = round(in_turn(call, rounds=5)[0], 1), None
            if isinstance(record, store.Record):
                row[f"{size} file ms"] = round(
                    sum(in_turn(partial(store.write, path, record), partial(store.read, path, type(record)), rounds=5)),
                    1,
                )
    yield from table.values()


def classic_match(folder: Path) -> Iterator[Row]:
    gallery, views = Gallery.enroll(folder / "gallery", "classic"), suite.images_of(folder, "gallery")
    results = [gallery.matches(images.read_image(path), THRESHOLD) for path in views]
    times = [min(in_turn(partial(gallery.matcher.match, graph, THRESHOLD), rounds=3)) for graph, _ in results]
    right = sum(
        matches[0].recognition.best == path.parent.name for path, (_, matches) in zip(views, results, strict=True)
    )
    yield {
        "views": len(views),
        "that match themselves": right,
        "median ms": round(float(np.median(times)), 1),
        "mean ms": round(float(np.mean(times)), 1),
        "slowest ms": round(max(times), 1),
    }


def commands(folder: Path, scratch: Path) -> Iterator[Row]:
    """Seconds and peak megabytes on one thread, for an image of 128x128 and one of 12 megapixels."""
    large, small = scratch / "large.jpg", suite.images_of(folder, "gallery")[0]
    Image.fromarray(images.as_bytes(photograph(3000, 4000))).save(large)
    table: dict[str, Row] = {}
    for size, image in (("warm-up", small), ("128x128", small), ("12 MP", large)):
        shutil.rmtree(out := scratch / "commands", ignore_errors=True)
        block, jets, map, features, graph, model, gallery = (out / f"{name}.h5" for name in "bjmfgoy")
        calls: list[tuple[object, ...]] = [
            ("gtvq", "decompose", image, "-o", block),
            ("gtvq", "select", block, "-o", jets),
            ("avq", "train", jets, "-o", map),
            ("gtvq", "quantize", block, "--map", map, "-o", features),
            ("sgmaker", "input", features, "-o", graph),
            ("sgmaker", "model", features, "-o", model),
            ("dylinkgm", "match", model, graph),
            ("gtvq", "show", features, "-o", out / "show.png"),
            ("dylinkgm", "enroll", image, "-o", gallery),
            ("dylinkgm", "recognize", gallery, image),
            ("dylinkgm", "explain", gallery, image, "-o", out / "why.png"),
            ("dylinkgm", "info", gallery),
            ("dylinkgm", "--help"),
            ("relational", "features", image, "-o", out / "gamma.h5"),
            ("relational", "compare", image, image),
        ]
        for program, verb, *arguments in calls:
            spent, peak = command(str(program), verb, *arguments, *["-j", "1"] * bool(arguments))
            row = table.setdefault(f"{program} {verb}", {"command": f"{program} {verb}"})
            row |= {} if size == "warm-up" else {f"{size} s": round(spent, 2), f"{size} MB": round(peak)}
    shutil.rmtree(out)
    yield from table.values()
