"""What `dylinkgm recognize` does: from paths to answers, for each image or frame."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from common.batch import Batch
from common.errors import EXPECTED, DylinkError, explain
from common.files.discovery import VIDEOS, Found, absolute, discover
from common.files.reading import Source, frames_of
from dylinkgm.recognizer.gallery import Gallery
from dylinkgm.recognizer.outputs import Outputs
from dylinkgm.results import Recognition


@dataclass(frozen=True)
class Item:
    """A file, or one frame of a video."""

    found: Found
    frame: Source | None = None

    def __str__(self) -> str:
        return str(self.found)


@dataclass(frozen=True)
class Answered:
    """One picture."""

    image: str
    shape: tuple[int, int]
    answers: list[Recognition]

    def rows(self) -> list[dict[str, Any]]:
        return [{"image": self.image, **answer.row()} for answer in self.answers]


@dataclass(frozen=True)
class Answering:
    gallery: Gallery
    threshold: float | None
    every: bool
    outputs: Outputs

    def __call__(self, item: Item) -> list[Answered]:
        return list(self._each_frame(item))

    def _each_frame(self, item: Item) -> Iterator[Answered]:
        for source in frames_of(item.frame or item.found.path):
            answers = self.gallery.answers(source, self.threshold, self.every)
            self.outputs.write(item.found, source, answers)
            yield Answered(str(item), source.shape, answers)

    def of_paths(self, paths: Iterable[Path], batch: Batch) -> Iterator[Answered]:
        found = (each for each in discover(list(paths)) if not self.outputs.holds(each))
        for answered in batch.map(self, _items(found, batch), "images"):
            yield from answered

    def of_lines(self, lines: Iterable[bytes], batch: Batch) -> Iterator[dict[str, Any]]:
        """The rows for each line's path, before the next is read. One that fails gets a row with its `error`."""
        for line in lines:
            if name := os.fsdecode(line.removeprefix(b"\xef\xbb\xbf").rstrip(b"\r\n")):
                rows = self._of_line(name, batch)
                held = next(rows)
                for row in rows:
                    yield held | {"last": False}
                    held = row
                yield held | {"last": True}

    def _of_line(self, name: str, batch: Batch) -> Iterator[dict[str, Any]]:
        try:
            if "\0" in name:
                raise DylinkError("a path on stdin has a NUL; give one to a line, in UTF-8")
            for found in discover([Path(name)]):
                for answered in self._each_frame(Item(replace(found, relative=_unique(found.path)))):
                    yield from (row | {"error": None} for row in answered.rows())
        except EXPECTED as error:
            batch.fail(message := explain(error))
            yield {"image": name, **Recognition().row(), "error": message}


def _unique(path: Path) -> Path:
    """Below the working folder, or else below the root."""
    full = absolute(path)
    return full.relative_to(Path.cwd() if full.is_relative_to(Path.cwd()) else full.anchor)


def _items(found: Iterable[Found], batch: Batch) -> Iterator[Item]:
    """A video is read here, so that its frames are shared out and its answers appear as it plays."""
    for each in found:
        if each.path.suffix.lower() not in VIDEOS:
            yield Item(each)
            continue
        try:
            yield from (Item(each, frame) for frame in frames_of(each.path))
        except DylinkError as error:
            batch.fail(str(error))
