"""Searching a photograph by looks, each of which is one pose graph.

The first look takes in the whole scene, small. Most photographs show one large object, and are answered by it. A find
that is not sure gets a closer look at its own spot. Only if nothing stands out is the whole scene looked at in detail.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from common.files.reading import Source
from common.pose.constellations import PoseGraph
from common.pose.pyramid import CORNER
from common.views import View
from dylinkgm.pose.matcher import Match, PoseMatcher
from dylinkgm.pose.parameters import Looks
from dylinkgm.pose.search import Search, Spot
from gtvq.pose import framing, regions
from gtvq.pose.parameters import Framing
from gtvq.pose.regions import Region


@dataclass(frozen=True)
class Seeker:
    """Of one photograph."""

    source: Source
    matcher: PoseMatcher
    graph_of: Callable[[View], PoseGraph]
    framing: Framing
    looks: Looks
    threshold: float

    def finds(self) -> Iterator[Match]:
        """The most prominent object, and then the others. Each is sought when it is asked for."""
        if first := self._most_prominent():
            yield first
            yield from self.matcher.others(self._wide, first, self._closer)

    def _most_prominent(self) -> Match | None:
        match = self.matcher.best(self._first, self.threshold)
        if match and self._stands_out(match):
            return self._closer(match)
        if self._wide is not self._first:
            match = self.matcher.best(self._wide, self.threshold) or match
        return match and self._closer(match)

    def _stands_out(self, match: Match) -> bool:
        winner = match.verdict.winner
        return winner.activity > self.matcher.rules.naming.floor(winner.has_colour) + self.looks.standing_out

    @cached_property
    def _scene(self) -> Region:
        return regions.scene_in(self.source, self.framing)

    @cached_property
    def _first(self) -> Search:
        return self._search(self._scene, self._zoom(self.looks.first))

    @cached_property
    def _wide(self) -> Search:
        zoom = min(max(self._zoom(self.looks.wide), self.looks.wide_zoom), self._zoom(self.looks.widest))
        return self._search(self._scene, zoom) if zoom > self.looks.gain * self._zoom(self.looks.first) else self._first

    def _zoom(self, size: int) -> float:
        return framing.zoom_of_scene(self._scene, size, self.framing)

    def _closer(self, match: Match) -> Match:
        """The match at the same spot, seen as large as its view is; or the same, if that would show no more."""
        winner, seen, looks = match.verdict.winner, match.search.graph.view, self.looks
        if match.verdict.score >= looks.sure and len(match.verdict.shares) == 1:  # twins differ in small things
            return match
        pixel = float(seen.box[2] / seen.picture.shape[1])
        size = winner.spot.size * pixel
        spare = looks.margin * size
        region = self._scene.around(match.footprint.bounds + np.array([[-spare], [spare]]))
        if min(region.shape) < 2:
            return match
        as_its_view = math.sqrt(math.prod(winner.extent)) / size
        as_photographed = max(self.framing.enlargement, looks.smallest / size) if size < looks.smallest else 1
        affordable = looks.closer / math.sqrt(math.prod(region.shape))
        zoom = min(as_its_view, as_photographed, affordable)
        least_gain = looks.large_gain if match.verdict.confidence < looks.doubtful else looks.gain
        if zoom * pixel < least_gain:
            return match
        search = self._search(region, zoom)
        centre = seen.in_photograph(np.array([winner.spot.x, winner.spot.y]) + CORNER)
        x, y = search.graph.view.in_picture(centre) - CORNER
        return self.matcher.best(search, self.threshold, Spot(x, y, size * zoom)) or match

    def _search(self, region: Region, zoom: float) -> Search:
        return self.matcher.search(self.graph_of(framing.scene_of(self.source, region, zoom)))
