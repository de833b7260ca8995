"""The objects' boxes and polygons, from a file in the COCO format."""

import json
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from common.errors import DylinkError
from common.files.discovery import absolute
from common.numerics.arrays import Array
from common.shell import console
from dylinkgm.recognizer.photographs import Marking, Photograph

Parts = tuple[str, ...]  # of a path


@dataclass(frozen=True)
class _Annotation:
    category: str | None
    marking: Marking


@dataclass(frozen=True)
class _Entry:
    """One of the file's images."""

    parts: Parts
    annotations: list[_Annotation]


def marked(photographs: list[Photograph], path: Path, keep_names: bool) -> list[Photograph]:
    """One photograph for each annotation, named by its category. Those that the file does not list stay as they are.

    A file with one category says only where objects are, if the photographs' subfolders say which.
    """
    entries = _entries(path)
    pairs = _paired(photographs, entries, path)
    annotated = [(photograph, entry) for photograph, entry in pairs if entry and entry.annotations]
    if not annotated:
        raise DylinkError(f"{path}: has a box for none of the photographs")
    categories = {each.category for entry in entries for each in entry.annotations}
    subfolders = {photograph.name for photograph, _ in annotated if "/" in photograph.source}
    keep_names |= len(categories) == 1 and len(subfolders) > 1
    if unlisted := [photograph.source for photograph, entry in pairs if not entry]:
        console.note(f"{path}: does not list {console.some(unlisted)}")
    if empty := [photograph.source for photograph, entry in pairs if entry and not entry.annotations]:
        console.note(f"{path}: marks no object in {console.some(empty)}; passed over")
    return [
        each
        for photograph, entry in pairs
        for each in (_one_for_each(photograph, entry.annotations, keep_names) if entry else [photograph])
    ]


def _one_for_each(photograph: Photograph, annotations: list[_Annotation], keep_name: bool) -> list[Photograph]:
    return [
        replace(
            photograph,
            name=photograph.name if keep_name else each.category or photograph.name,
            source=photograph.source + f"#{number}" * (len(annotations) > 1),
            marking=each.marking,
            is_named_by_file=False,
        )
        for number, each in enumerate(annotations, 1)
    ]


def _paired(photographs: list[Photograph], entries: list[_Entry], path: Path) -> list[tuple[Photograph, _Entry | None]]:
    """Each photograph with the entry whose path ends as its own does. The longest endings are paired first."""
    paths = [_parts(str(absolute(Path(str(each))))) for each in photographs]
    paired: dict[int, _Entry] = {}
    for length in range(max(map(len, paths), default=0), 0, -1):
        taken = {id(entry) for entry in paired.values()}
        by_ending = defaultdict(list)
        for entry in entries:
            if id(entry) not in taken and len(entry.parts) >= length:
                by_ending[entry.parts[-length:]].append(entry)
        waiting = {index: parts[-length:] for index, parts in enumerate(paths) if index not in paired}
        claims = Counter(waiting.values())
        for index, ending in waiting.items():
            if fitting := by_ending.get(ending):
                if len(fitting) > 1 or claims[ending] > 1:
                    name = "/".join(ending)
                    raise DylinkError(f"{path}: several images are called {name}; give their folders in file_name")
                paired[index] = fitting[0]
    return [(photograph, paired.get(index)) for index, photograph in enumerate(photographs)]


def _parts(path: str) -> Parts:
    """Whichever system wrote the path."""
    return PureWindowsPath(unicodedata.normalize("NFC", path)).parts


def _entries(path: Path) -> list[_Entry]:
    try:
        document = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise DylinkError(f"{path}: is not JSON in UTF-8 or UTF-16 ({error})") from error
    try:
        return _parsed(document)
    except KeyError as error:
        raise DylinkError(f"{path}: is not a whole COCO file: {error} is missing") from error
    except (TypeError, ValueError, AttributeError, IndexError, OverflowError) as error:
        raise DylinkError(f"{path}: is not a COCO file with images and annotations ({error})") from error


def _parsed(document: Any) -> list[_Entry]:
    categories = {str(each["id"]): _name(each["name"]) for each in document.get("categories", ())}
    images = {str(each["id"]): each for each in document["images"]}
    if len(images) < len(document["images"]):
        raise ValueError("two images have one id")
    entries = {key: _Entry(_parts(image["file_name"]) or ("",), []) for key, image in images.items()}
    for annotation in document["annotations"]:
        if annotation.get("iscrowd") in (1, "1"):
            continue
        key = str(annotation["image_id"])
        width, height = (float(images[key].get(side) or 0) for side in ("width", "height"))
        marking = Marking(_polygons(annotation), (width, height) if width > 0 and height > 0 else None)
        category = categories[str(annotation["category_id"])] if categories else None
        entries[key].annotations.append(_Annotation(category, marking))
    return list(entries.values())


def _name(value: Any) -> str | None:
    """With any run of spaces, of whatever kind, as one space. None if it is empty."""
    return None if value is None else " ".join(str(value).split()) or None


def _polygons(annotation: Any) -> tuple[Array, ...]:
    """Its polygons; or its box, if it has none or has a run-length mask."""
    outlines = annotation.get("segmentation")
    outlines = [each for each in outlines if len(each) >= 6] if isinstance(outlines, list) else []
    if not outlines:
        left, top, width, height = map(float, annotation["bbox"])
        outlines = [[left, top, left + width, top, left + width, top + height, left, top + height]]
    polygons = tuple(np.array(each, float).reshape(-1, 2) for each in outlines)
    if not all(np.isfinite(each).all() for each in polygons):
        raise ValueError("a coordinate is not a number")
    return polygons
