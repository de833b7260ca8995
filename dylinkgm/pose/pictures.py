"""How the pose method came to a find, drawn step by step."""

from collections.abc import Iterator

import numpy as np
from contourpy import contour_generator

from common.drawing import figures
from common.files import images
from common.numerics.arrays import Array
from common.pose.pyramid import CORNER
from common.views import View
from dylinkgm.pose.geometry import Pairs
from dylinkgm.pose.matcher import Match
from dylinkgm.sheet import EDGE, LINK, WEAK, Sheet

MOST_LINKS = 40


def steps(sheet: Sheet, match: Match) -> Iterator[str]:
    view, graph = sheet.view, match.search.graph
    assert view

    def ends(links: Pairs) -> tuple[Array, Array]:
        inputs, targets = np.c_[links.x, links.y] + CORNER, np.c_[links.u, links.v] + CORNER
        return sheet.on_image(graph.view.in_photograph(inputs)), sheet.on_view(view.in_photograph(targets))

    first_links, course = match.bound.of(match.ranking[0].binding)
    for step, shares in enumerate(course):
        sheet.clear()
        sheet.lines(*ends(first_links), np.where(shares >= 0.5, LINK, WEAK), shares**2 * 0.8, dots=True)
        yield f"Binding, step {step}: links that agree on a pose grow, and the others fade"
    sheet.clear()
    links = match.links
    strongest = np.sort(np.argsort(-links.weights, kind="stable")[: 3 * MOST_LINKS])[::3]
    sheet.lines(*ends(links.part(strongest)), LINK, 0.7, dots=True)
    for outline in _outlines(view):
        points = sheet.on_image(graph.view.in_photograph(match.verdict.winner.pose.carried(outline)))
        sheet.lines(points[:-1], points[1:], EDGE, 1, 1.8)
    source = figures.short(view.source, 40)
    yield f"{len(strongest)} of {len(links.weights)} links to {source}, and its outline at the pose"


def _outlines(view: View) -> list[Array]:
    if images.has_alpha(view.picture):
        return list(contour_generator(z=view.picture[..., -1], line_type="Separate").lines(127))  # type: ignore[arg-type]
    left = top = CORNER
    bottom, right = np.array(view.picture.shape[:2]) - 1 - CORNER
    return [np.array([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)])]
