"""What the programs print: results on stdout, progress and messages on stderr."""

import csv
import io
import itertools
import json
import math
import os
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

T = TypeVar("T")
Row = Mapping[str, Any]

FORMATS = ("table", "jsonl", "csv")
MEASURING_SECONDS = 1

verbose = False  # commands turn this on unless they get --quiet; calls from Python stay silent


def _say(message: str) -> None:
    """Work goes on when nobody listens any more."""
    try:
        print(printable(message), file=sys.stderr, flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


def note(message: str) -> None:
    if verbose:
        _say(message)


def warn(message: str) -> None:
    """Also under --quiet."""
    _say(f"Warning: {message}")


def some(names: Sequence[str]) -> str:
    """The first few, for a message."""
    return ", ".join(names[:8]) + ", ..." * (len(names) > 8)


def complain(message: str) -> None:
    _say(f"Error: {message}")


def progress(items: Iterable[T], noun: str, total: int | None = None) -> Iterable[T]:
    """`items`, with a progress bar once they have taken two seconds."""
    if not verbose:
        return items
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # no helper thread
    return tqdm(items, total=total, unit=f" {noun}", delay=2, mininterval=0.2 if sys.stderr.isatty() else 5)


def printable(text: str) -> str:
    """`text` with its control characters spelled out, so that a file name cannot drive the terminal."""
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)


def _plain(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, Mapping):
        return " ".join(map(_plain, value.values()))
    if isinstance(value, tuple):  # of coordinates
        return json.dumps(value)
    if isinstance(value, list):
        return "; ".join(map(_plain, value))
    return "" if value is None else str(value)


def csv_cells(values: Iterable[Any]) -> list[str]:
    """Cells as text. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    cells = []
    for value in values:
        text = _plain(value)
        is_formula = text.startswith(("\t", "\r")) or text.lstrip().startswith(("=", "+", "-", "@"))
        cells.append("'" + text if is_formula and not isinstance(value, int | float) else text)
    return cells


def _csv_line(values: Iterable[Any]) -> str:
    """The writer quotes a carriage return only if its own lines end in one."""
    csv.writer(line := io.StringIO(), lineterminator="\r\n").writerow(csv_cells(values))
    return line.getvalue().removesuffix("\r\n")


def print_rows(rows: Iterable[Row], format: str, hidden: tuple[str, ...] = (), at_once: bool = False) -> None:
    """Print each row as soon as it is ready. A table, being for reading, leaves out the `hidden` keys.

    A table holds its first rows back for a moment to measure them, unless they are wanted `at_once`. Later its
    columns widen as they must, and its head is repeated where the keys change.
    """
    widths: dict[str, int] = {}

    def measured(row: Row) -> dict[str, str]:
        cells = {key: printable(_plain(value)) or "-" for key, value in row.items() if key not in hidden}
        widths.update({key: max(widths.get(key, len(key)), len(cell)) for key, cell in cells.items()})
        return cells

    rows, deadline = iter(rows), math.inf
    first: list[Row] = []
    head: dict[str, str] = {}
    for row in rows if format == "table" and not at_once else ():
        measured(row)
        first.append(row)
        deadline = min(deadline, time.monotonic() + MEASURING_SECONDS)
        if time.monotonic() > deadline:
            break
    for number, row in enumerate(itertools.chain(first, rows)):
        if format == "jsonl":
            print(json.dumps(row))
        elif format == "csv":
            print(*[_csv_line(row)] * (number == 0), _csv_line(row.values()), sep="\n")
        else:
            cells = measured(row)
            is_new, head = cells.keys() != head.keys(), {key: key for key in cells}
            for line in [head] * is_new + [cells]:
                print("  ".join(cell.ljust(widths[key]) for key, cell in line.items()).rstrip())
        sys.stdout.flush()
