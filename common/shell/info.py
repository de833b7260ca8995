"""What `info` prints."""

import json
from collections.abc import Iterable
from typing import Any

from common import store
from common.files.discovery import Found
from common.shell import console


def facts(types: list[type[store.Record]], found: Found) -> dict[str, Any]:
    with store.opened(found.path) as file:
        summary, provenance = file.read(*types, streaming=True).summary(), file.provenance
    return {
        "file": str(found.path),
        "kind": file.kind,
        **summary,
        "parameters": provenance.parameters,
        "fingerprint": provenance.fingerprint,
        "history": list(provenance.history),
    }


def print_facts(files: Iterable[dict[str, Any]], format: str) -> None:
    """One JSON object for each file, or one row for each fact."""
    if format == "jsonl":
        console.print_rows(files, format)
        return
    rows = []
    for file in files:
        for key, value in file.items():
            if isinstance(value, dict):
                value = [f"{name}: {json.dumps(item)}" for name, item in value.items()]
            rows += [{"fact": key, "value": item} for item in (value if isinstance(value, list) else [value])]
    console.print_rows(rows, format)
