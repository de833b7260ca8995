"""What every `show` command does round its drawing."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from common import store
from common.drawing import figures
from common.errors import ParameterError
from common.files.atomic import protect_inputs

Drawings = Mapping[type[store.Record], Mapping[str, Callable[[Any], Figure]]]


def show(file: Path, what: str | None, drawings: Drawings, out: Path) -> tuple[str, str]:
    """Draw a subject of a file; by default the first that its kind has. Returns the kind and the subject."""
    figures.check_suffix(out, ".png")
    protect_inputs(out, [file])
    with store.opened(file) as opened, figures.styled():
        record = opened.read(*drawings, streaming=True)
        subjects = drawings[type(record)]
        if what and what not in subjects:
            raise ParameterError(f"--what must be one of {', '.join(subjects)} for a {record.kind}, not {what}")
        subject = what or next(iter(subjects))
        figures.save(subjects[subject](record), out)
    return record.kind, subject
