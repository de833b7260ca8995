"""A method is a chain of stages. This says which steps a chain has, and builds models with them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Protocol, Self, TypeVar

from common.batch import Batch, Failure
from common.errors import DylinkError, ParameterError
from common.files.reading import Source
from common.numerics.arrays import Array, evenly
from common.parameters import Parameters
from common.store import Provenance, Record
from common.views import View, Views
from dylinkgm.classic.parameters import Matching, Shifts
from dylinkgm.matchers import Account, Match, Matcher
from dylinkgm.recognizer.photographs import Opened, Photograph

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from dylinkgm.sheet import Sheet


class Enrolled(Protocol):
    """What every method's model offers."""

    @property
    def views(self) -> Views: ...

    def taken(self, indices: Array) -> Self: ...

    def summary(self) -> dict[str, Any]: ...


Studied = TypeVar("Studied")  # what a map learns from one view
Map = TypeVar("Map")
Part = TypeVar("Part")  # of a model: one view, labelled with the map
Model = TypeVar("Model", bound=Enrolled)
Finder = TypeVar("Finder", bound=Matcher[Any, Match])
Find = TypeVar("Find", bound=Match)

NOTHING = "there is no image to enrol"


class Method(ABC, Generic[Studied, Map, Part, Model, Finder, Find]):
    """Subclasses are frozen dataclasses of their stages' parameters."""

    name: ClassVar[str]
    graph_type: ClassVar[type[Record]]
    locates: ClassVar[bool]  # it says where an object is, so it can take boxes and find several objects
    masks_views: ClassVar[bool]  # a view's alpha marks the object, and hides nothing

    @classmethod
    def recorded(cls, settings: Mapping[str, Any]) -> Self:
        """The method that goes on with a gallery whose file records these settings."""
        return cls()

    @property
    def parameters(self) -> tuple[Parameters, ...]:
        """Those that shape a gallery's file."""
        return ()

    @property
    def blank_keys(self) -> tuple[str, ...]:
        """Those of an answer that the method does not fill, and that a table leaves out."""
        return ("tied",)

    @property
    def siblings(self) -> int:
        """The most photographs that `views` takes at once."""
        return 1

    @property
    def most_studied(self) -> int:
        """The most views that a map is learned from."""
        return 320

    @abstractmethod
    def views(self, photographs: Sequence[Opened], foil: Photograph | None) -> list[View | Failure]:
        """The object in each photograph, at working resolution. The `foil` shows another object, for comparison."""

    @abstractmethod
    def study(self, view: View) -> Studied:
        """What a map can learn from this view, before there is any map."""

    @abstractmethod
    def learn(self, studied: Sequence[Studied], views: int, seed: int) -> Map:
        """The map for a gallery of so many `views`, from a sample of them."""

    @abstractmethod
    def map_of(self, model: Model) -> Map:
        """The one that it was labelled with, for further views."""

    @abstractmethod
    def part(self, map: Map, view: Views, studied: Studied | None) -> Part:
        """One view's graph, labelled with the map. `studied` is given if `study` has seen the view already."""

    @abstractmethod
    def join(self, map: Map, old: Model | None, parts: Iterable[Part]) -> Model:
        """The `old` model's views, and then these. They come one by one, and may not all fit in memory."""

    @abstractmethod
    def finds(self, matcher: Finder, source: Source, threshold: float) -> Iterator[Find]:
        """The objects in an image, named or not, the most prominent first. Each is sought when it is asked for."""

    @abstractmethod
    def matcher(self, model: Model, priors: Mapping[str, float]) -> Finder:
        """Made once for a model. `priors` says how much each object is expected, from 0 to 1."""

    @abstractmethod
    def with_options(self, matching: Matching) -> tuple[Self, tuple[Parameters, ...]]:
        """The method under the options of `dylinkgm match`, and the parameters that its traces record."""

    def for_storing(self, model: Model) -> Model:
        """The model, with whatever spares a matcher work after it is loaded."""
        return model

    def with_shifts(self, shifts: Shifts) -> Self:
        """The method under --turns, --sizes and --enough."""
        raise ParameterError("--turns, --sizes and --enough apply to the classic method only")

    def finds_in_graph(self, matcher: Finder, graph: Any, provenance: Provenance, threshold: float) -> Iterator[Any]:
        """As `finds`, for a graph's file."""
        return matcher.finds(graph, threshold)

    def course(self, find: Find | None) -> dict[str, Any]:
        """What `dylinkgm match` adds to an answer."""
        return {}

    @abstractmethod
    def accounts(self, find: Find, rival: str | None) -> list[Account]:
        """What the score is made of, and why the `rival` object did not win."""

    @abstractmethod
    def figure(self, model: Model) -> "Figure":
        """The views with their nodes."""

    @abstractmethod
    def steps(self, sheet: "Sheet", find: Find) -> Iterator[str]:
        """Draw how the find came about, step by step, and yield each step's caption."""

    def learned(self, views: list[Views], seed: int, batch: Batch) -> Model:
        """A model of these views, with a map of their own."""
        sample = evenly(len(views), self.most_studied)
        studied = list(batch.map(self._study, [views[index] for index in sample], "views"))
        known = dict(zip(sample, studied, strict=True))
        pending = [_Pending(view, known.get(index)) for index, view in enumerate(views)]
        return self._labelled(self.learn(studied, len(views), seed), None, pending, batch)

    def extended(self, model: Model, views: list[Views], batch: Batch) -> Model:
        """`model` and these views, labelled with its map."""
        return self._labelled(self.map_of(model), model, [_Pending(view, None) for view in views], batch)

    def _study(self, view: Views) -> Studied:
        return self.study(view[0])

    def _part(self, map: Map, pending: "_Pending[Studied]") -> Part:
        return self.part(map, pending.view, pending.studied)

    def _labelled(self, map: Map, old: Model | None, pending: list["_Pending[Studied]"], batch: Batch) -> Model:
        parts = batch.map(partial(self._part, map), pending, "views")
        first = list(islice(parts, 1))
        if not (first or old):
            raise DylinkError(NOTHING)
        return self.join(map, old, chain(first, parts))


AnyMethod = Method[Any, Any, Any, Any, Any, Any]


@dataclass(frozen=True)
class _Pending(Generic[Studied]):
    view: Views
    studied: Studied | None

    def __str__(self) -> str:
        return self.view.sources[0]
