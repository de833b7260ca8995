"""The methods that `avq train` serves. The kind of its inputs says which one is meant."""

from pathlib import Path
from typing import Protocol

from avq.classic import jobs as classic
from avq.classic.parameters import Growth
from avq.parameters import Learning
from avq.pose import jobs as pose
from common.shell import stage


class Method(stage.Reader, Protocol):
    """A method's `jobs` module."""

    def train(self, call: stage.Call, start: Path | None, learning: Learning, growth: Growth) -> None: ...


METHODS: tuple[Method, ...] = (classic, pose)
