"""What the commands do with one image."""

import csv
import itertools
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from common.files.atomic import replacing_document
from common.files.discovery import Found
from common.shell import console
from relational.classification import Examples
from relational.invariants import Features, features_of, symmetry_in_words, symmetry_of
from relational.parameters import Comparison
from relational.preparation import Pattern, prepare
from relational.relations import Description, Match, descriptions

COLUMNS = ["image", "object"]


def pattern(kind: str, comparison: Comparison, found: Found) -> Pattern:
    """The likeliest pattern in an image."""
    return prepare(found.path, kind, comparison.plane)


def features(kind: str, comparison: Comparison, found: Found) -> Features:
    """The record that `features` writes."""
    return features_of(pattern(kind, comparison, found).values, comparison, found.name)


def cells(kind: str, comparison: Comparison, found: Found) -> list[Any]:
    """An image's row in a table of Γ."""
    made = features(kind, comparison, found)
    return [str(found), found.name, *made.gamma.tolist()]


def write_table(rows: Iterable[list[Any]], comparison: Comparison, path: Path) -> None:
    """An existing table stays as it is if there is not one row."""
    names = [
        f"gamma_{angle:g}" + f"_x{scale:.3g}" * (comparison.scales > 1) for angle, scale in comparison.transformations
    ]
    replacement = replacing_document(path, ",".join([*COLUMNS, "gamma_"]).encode())
    rows = iter(rows)
    if first := next(rows, None):
        with (
            replacement as temporary,
            temporary.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
        ):
            csv.writer(file).writerows(map(console.csv_cells, itertools.chain([[*COLUMNS, *names], first], rows)))
        console.note(f"{path}: written")


def symmetry(kind: str, comparison: Comparison, found: Found) -> dict[str, Any]:
    """The row that `symmetry` prints."""
    order = symmetry_of(pattern(kind, comparison, found).values, comparison)
    return {"image": str(found), "symmetry": symmetry_in_words(order), "order": order}


def described(kind: str, comparison: Comparison, found: Found) -> list[Description]:
    """Each way to read one of the two images of `compare`."""
    return descriptions(found.path, kind, comparison)


def match_row(match: Match) -> dict[str, Any]:
    """What `compare` prints."""
    return {**vars(match.relation), "distance": match.distance}


def classification(examples: Examples, found: Found) -> dict[str, Any]:
    """The row that `classify` prints."""
    answer = examples.classify(found.path)
    return {
        "image": str(found),
        "best": answer.best,
        **vars(answer.relation),
        "distance": answer.distance,
        "example": answer.example,
        "nearest": answer.nearest,
    }
