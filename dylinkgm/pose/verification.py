"""The second round of links: with a pose in hand, every cell of a view looks for its partner where it should be."""

from typing import NamedTuple

import numpy as np

from common.numerics.arrays import Array, Floats, Ints, Shorts
from common.numerics.compiled import inlined, kernel, single, unsigned
from common.parameters import for_kernels
from common.pose.constellations import BLUENESS, LEVEL, OUTLINE, REDNESS, ROLE, position
from common.pose.poses import pose_in, put_pose
from common.pose.pyramid import SIZES
from dylinkgm.pose.colouring import Cast, Casts
from dylinkgm.pose.geometry import UNKNOWNS, Pairs, fit_homography
from dylinkgm.pose.parameters import Verification
from dylinkgm.pose.partners import NO_PARTNER, ModelNodes, Pairing, pair
from dylinkgm.pose.scene import Scene

PATCHES = 5  # a view is cut into this many across and down, to see how evenly it is found


class Hypotheses(NamedTuple):
    """Views at poses, each in its own light."""

    views: Ints
    poses: Array  # (hypotheses, 8)
    casts: Casts


class Readings(NamedTuple):
    """One number of each kind for each hypothesis."""

    evidence: Array  # Σ max(similarity − reference + allowance, 0): how much speaks for the view against the gallery
    cells: Array  # of the view, at the levels that the input has
    coverage: Array  # Σ worth · found / (Σ worth − what is hidden + few_cells), whatever else is enrolled
    evenness: Array  # 1 if all its patches are found equally well, and 1/n if only one in n is
    linked: Array  # the number of links

    @classmethod
    def empty(cls, count: int) -> "Readings":
        return cls(*np.empty((len(cls._fields), count)))


class Partners(NamedTuple):
    """The links of one hypothesis."""

    pairs: Pairs  # their weights are those of the fit
    nodes: Ints  # of the input
    similarities: Floats  # less what a difference in colour costs


class _Work(NamedTuple):
    """Scratch for one hypothesis."""

    links: Partners
    cells: Floats  # (PATCHES, PATCHES): the view's cells in each patch
    found: Floats  # (PATCHES, PATCHES): the sum of their links' quality
    pairing: Pairing
    system: Array  # for `fit_homography`

    @classmethod
    def empty(cls, nodes: int) -> "_Work":
        """For views of up to so many nodes."""
        return cls(
            Partners(Pairs.empty(nodes), np.empty(nodes, np.int32), np.empty(nodes, np.float32)),
            cells=np.empty((PATCHES, PATCHES), np.float32),
            found=np.empty((PATCHES, PATCHES), np.float32),
            pairing=Pairing.empty(nodes),
            system=np.empty((UNKNOWNS, UNKNOWNS + 1)),
        )


class _Seen(NamedTuple):
    """How one hypothesis is read."""

    extent: tuple[float, float]  # the view's width and height
    cast: Cast
    stride: int


class _Sums(NamedTuple):
    """Over the cells that were paired."""

    evidence: float
    found: float  # each cell by its worth
    worth: float  # of them all
    hidden: float  # the worth of those behind an earlier find
    linked: int


def verify(
    scene: Scene, model: ModelNodes, hypotheses: Hypotheses, rules: Verification, stride: int = 1
) -> tuple[Readings, Partners]:
    """Link every `stride`th cell of each view at its pose, and refit the poses in place.

    Returns the readings, scaled up to all cells, and the last hypothesis's links.
    """
    work, readings = _Work.empty(model.most), Readings.empty(len(hypotheses.views))
    _verify_each(scene, model, hypotheses, stride, for_kernels(rules), work, readings)
    last, used = work.links, slice(int(readings.linked[-1]))
    return readings, Partners(last.pairs.part(used), last.nodes[used], last.similarities[used])


def refit(scene: Scene, model: ModelNodes, hypotheses: Hypotheses, rules: Verification, stride: int) -> None:
    """The rounds that only improve the poses, in place."""
    work, readings = _Work.empty(model.most), Readings.empty(len(hypotheses.views))
    for _ in range(rules.refits):
        _verify_each(scene, model, hypotheses, stride, for_kernels(rules), work, readings)


@kernel
def _verify_each(
    scene: Scene,
    model: ModelNodes,
    hypotheses: Hypotheses,
    stride: int,
    rules: Verification,
    work: _Work,
    out: Readings,
) -> None:
    """Fill `out`, and refit each of the hypotheses' poses to its links."""
    for index, view in enumerate(hypotheses.views):
        pose = pose_in(hypotheses.poses, index)
        extent = model.extents[view, 0], model.extents[view, 1]
        casts = hypotheses.casts
        cast = Cast(casts.saturation[index], casts.red[index], casts.blue[index])
        cells = pair(scene, model, view, pose, stride, rules, work.pairing)
        sums = _summed(scene, model, cells, _Seen(extent, cast, stride), rules, work)
        expected = sums.worth - min(sums.hidden, rules.most_hidden * sums.worth)
        out.evidence[index] = stride * sums.evidence
        out.cells[index], out.evenness[index] = _cells_and_evenness(work, stride)
        out.coverage[index] = stride * sums.found / (stride * expected + rules.few_cells)
        out.linked[index] = sums.linked
        if sums.linked >= rules.fewest_links:
            put_pose(
                hypotheses.poses, index, fit_homography(work.links.pairs, sums.linked, pose, extent, rules, work.system)
            )


@inlined
def _summed(scene: Scene, model: ModelNodes, count: int, seen: _Seen, rules: Verification, work: _Work) -> _Sums:
    """Over the first `count` cells of `work.pairing`. Their links go into `work.links`, and the patches are filled.

    A link's quality q runs from 0 at the least similarity to 1. Its cell is found by q (1 + q) / 2, and less if its
    colour differs.
    """
    cells, pairs = work.pairing.cells, work.links.pairs
    evidence = found = all_worth = hidden = single(0)
    linked = 0
    work.cells[:] = 0
    work.found[:] = 0
    for cell in range(count):
        first = unsigned(cells.firsts[cell])
        u, v = position(model.nodes, first)
        patch = _patch(v, seen.extent[1]), _patch(u, seen.extent[0])
        worth = rules.outline_worth if model.nodes[first, ROLE] & OUTLINE else single(1)
        all_worth += worth
        hidden += worth * single(cells.is_hidden[cell])
        work.cells[patch] += not cells.is_hidden[cell]
        if cells.partners[cell] == NO_PARTNER or cells.is_hidden[cell]:
            continue
        node, partner = unsigned(cells.nodes[cell]), unsigned(cells.partners[cell])
        difference = _colour_difference(scene.nodes[partner], model.nodes[node], seen.cast)
        similarity = cells.similarities[cell] - rules.colour_weight * difference
        evidence += max(similarity - scene.references[partner] + rules.allowance, single(0))
        quality = (cells.similarities[cell] - rules.least_similarity) / (single(1) - rules.least_similarity)
        in_colour = single(1) / (single(1) + difference / rules.other_colour**2)
        found += worth * in_colour * quality * (single(1) + quality) / single(2)
        work.found[patch] += max(similarity - rules.least_similarity, single(0))
        pairs.x[linked], pairs.y[linked] = position(scene.nodes, partner)
        pairs.u[linked], pairs.v[linked] = position(model.nodes, node)
        pairs.weights[linked] = single(seen.stride) * quality**2 / SIZES[model.nodes[first, LEVEL]]
        work.links.nodes[linked] = partner
        work.links.similarities[linked] = similarity
        linked += 1
    return _Sums(evidence, found, all_worth, hidden, linked)


@inlined
def _patch(place: float, extent: float) -> int:
    return min(max(int(single(PATCHES) * place / extent), 0), PATCHES - 1)


@inlined
def _cells_and_evenness(work: _Work, stride: int) -> tuple[float, float]:
    """evenness = (Σ √(cells · found))² / (Σ cells · Σ found) over the patches, damped if either sum is small."""
    overlap = cells = found = 0.0
    for row in range(PATCHES):
        for col in range(PATCHES):
            overlap += stride * np.sqrt(work.cells[row, col] * work.found[row, col])
            cells += stride * work.cells[row, col]
            found += stride * work.found[row, col]
    return cells, overlap * overlap / (cells + 1) / (found + 1)


@inlined
def _colour_difference(partner: Shorts, node: Shorts, cast: Cast) -> float:
    """Squared, with the cast taken out; 0 if the input or the view is grey."""
    red = single(partner[REDNESS]) - cast.saturation * single(node[REDNESS]) - cast.red
    blue = single(partner[BLUENESS]) - cast.saturation * single(node[BLUENESS]) - cast.blue
    return red * red + blue * blue if cast.saturation else single(0)
