"""The methods that `sgmaker` serves. The kind of its inputs says which one is meant."""

from pathlib import Path
from typing import Any, Protocol

from common import store
from common.files.discovery import Found
from common.shell import stage
from sgmaker.classic import jobs as classic
from sgmaker.classic.parameters import GraphOptions
from sgmaker.pose import jobs as pose


class Method(stage.Reader, Protocol):
    """A method's `jobs` module."""

    WRITES: tuple[type[store.Record], ...]

    def make_inputs(self, call: stage.Call, options: GraphOptions) -> None: ...

    def make_model(self, call: stage.Call, map_file: Path | None, options: GraphOptions) -> None: ...

    def describe(self, file: store.File) -> list[dict[str, Any]]:
        """One row for each node of a file that the method wrote."""


METHODS: tuple[Method, ...] = (classic, pose)


def describe(found: Found) -> list[dict[str, Any]]:
    writers = {kind: method for method in METHODS for kind in method.WRITES}
    with store.opened(found.path) as file:
        return writers[file.type_among(*writers)].describe(file)
