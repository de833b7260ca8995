"""What every method's matcher offers."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol, TypeVar

from dylinkgm.results import Recognition
from dylinkgm.traces import Trace

Graph_contra = TypeVar("Graph_contra", contravariant=True)


class Account(NamedTuple):
    """A number, and what it is made of."""

    title: str
    parts: dict[str, float]


class Match(Protocol):
    """An answer, and how it came about."""

    @property
    def recognition(self) -> Recognition: ...

    @property
    def views(self) -> Sequence[int]:
        """The best view of the winner and of each runner-up."""

    @property
    def trace(self) -> Trace: ...


Match_co = TypeVar("Match_co", bound=Match, covariant=True)


class Matcher(Protocol[Graph_contra, Match_co]):
    def finds(self, graph: Graph_contra, threshold: float) -> Iterator[Match_co]:
        """The objects in a graph, named or not, the most prominent first. Each is sought when it is asked for."""
