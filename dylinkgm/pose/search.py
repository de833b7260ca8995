"""From an input graph to the views that it may show, each with its pose and its activity."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from common.numerics.arrays import Array, Ints, Mask
from common.pose.colours import OBJECT_PLANE, SWATCH
from common.pose.constellations import PoseGraph, PoseModel, positions
from common.pose.poses import LocalMap, Pose
from common.pose.pyramid import CORNER
from dylinkgm.pose import colouring
from dylinkgm.pose.binding import Bindings, bind
from dylinkgm.pose.links import InvertedIndex, link
from dylinkgm.pose.parameters import Rules, Weighing
from dylinkgm.pose.scene import scene_of
from dylinkgm.pose.verification import Hypotheses, Partners, verify
from dylinkgm.results import RUNNERS_UP

QUICK_CELLS, QUICK_COLOURS = 4, 2  # the strides of the quick round
REFITTING_CELLS = 2  # and of the rounds that only improve a finalist's pose
RIVALS = 2  # objects besides the leader that always get a full round
NO_EVIDENCE = 0.1  # added to the evidence, so that it has a logarithm
COVERING = 30  # percent of a swatch's point that must be object to hide what is behind it


class Cues(NamedTuple):
    """What speaks for a view at its pose, in the order of `Weighing`, which says what each is."""

    evidence: float
    cells: float
    bound: float
    evenness: float
    colour_pattern: float
    colour_agreement: float


assert Cues._fields == tuple(vars(Weighing()))


@dataclass(frozen=True)
class Candidate:
    """A view at a pose: a g-cell."""

    name: str  # of the object
    view: int
    binding: int
    pose: Pose
    extent: tuple[float, float]  # the view's width and height
    cues: Cues
    activity: float  # the weighted sum of the cues, and the object's expectation
    coverage: float
    has_colour: bool  # in both the view and the input
    is_finalist: bool  # it had the full round

    @cached_property
    def centre(self) -> LocalMap:
        return self.pose.at(self.extent[0] / 2, self.extent[1] / 2)


class Search:
    """One input's links to a model. Each find can be taken out of them, to search the rest again."""

    def __init__(self, model: PoseModel, index: InvertedIndex, graph: PoseGraph, rules: Rules, expected: Array) -> None:
        """`expected` is added to each view's activity."""
        self.graphs, self.graph, self.rules, self.expected = model.graphs, graph, rules, expected
        labels = model.map.labels_of(graph.constellations)
        self.links = link(model, index, graph.nodes, labels, graph.coloured, rules.linking)
        self.scene = scene_of(graph, labels, self.links)

    def bind(self) -> Bindings:
        return bind(self.links, self.graph.nodes, self.graphs, self.rules.binding)

    def candidates(self, bound: Bindings) -> list[Candidate]:
        """The finalists, most active first, and after them those that lost the quick round."""
        hopeful = self._hopeful(bound)
        quick = self._read(bound, hopeful, bound.poses[hopeful], is_final=False)
        chosen, beaten = self._shortlist(quick)
        bindings, poses = np.array([each.binding for each in chosen]), np.array([each.pose for each in chosen])
        finalists = self._read(bound, bindings, self.refitted(bound.views[bindings], poses), is_final=True)
        return finalists + [replace(each, activity=min(each.activity, finalists[-1].activity)) for each in beaten]

    def _hopeful(self, bound: Bindings) -> Array:
        """The bindings that have a chance, and those that are needed to have runners-up."""
        has_chance = bound.weights >= self.rules.shortlist.hopeless * bound.weights.max()
        has_chance[: self.rules.shortlist.fewest] = True
        _, first_of_each = np.unique(self.graphs.views.objects[bound.views], return_index=True)
        has_chance[np.sort(first_of_each)[: RUNNERS_UP + 1]] = True
        return np.flatnonzero(has_chance)

    def _shortlist(self, quick: list[Candidate]) -> tuple[list[Candidate], list[Candidate]]:
        """The finalists, and the rest. A strong one that trails may be another object elsewhere in the image."""
        rules, leader = self.rules.shortlist, quick[0].activity
        least = min(leader - rules.beaten, self.rules.naming.elsewhere)
        chosen: list[Candidate] = []
        beaten: list[Candidate] = []
        views: Counter[str] = Counter()
        for each in quick:
            is_new = each.name not in views
            is_needed = is_new and (len(views) <= RIVALS or each.activity > leader - rules.close)
            has_room = len(chosen) < rules.finalists and views[each.name] < rules.views
            if is_needed or (has_room and each.activity > least):
                chosen.append(each)
                views[each.name] += 1
            else:
                beaten.append(each)
        return chosen, beaten

    def _read(self, bound: Bindings, bindings: Array, poses: Array, is_final: bool) -> list[Candidate]:
        """These bindings at these poses, which are refitted; the most active first."""
        rules, graphs, views = self.rules, self.graphs, bound.views[bindings]
        cell_stride, colour_stride = (1, 1) if is_final else (QUICK_CELLS, QUICK_COLOURS)
        colours = colouring.compare(self.graph, graphs, views, poses, rules.colouring, colour_stride)
        hypotheses = Hypotheses(views, poses, colours.casts)
        readings, _ = verify(self.scene, graphs, hypotheses, rules.verification, cell_stride)
        cues = np.column_stack(
            [
                np.log(readings.evidence + NO_EVIDENCE),
                np.log(readings.cells + rules.verification.few_cells),
                np.log(bound.weights[bindings] + NO_EVIDENCE),
                readings.evenness,
                colours.pattern,
                np.log(colours.agreement),
            ]
        )
        activities = cues @ list(vars(rules.weighing).values()) + self.expected[views]
        return [
            Candidate(
                name=graphs.views.names[views[index]],
                view=int(views[index]),
                binding=int(bindings[index]),
                pose=Pose(*poses[index].tolist()),
                extent=tuple(graphs.extents[views[index]].tolist()),
                cues=Cues(*cues[index].tolist()),
                activity=float(activities[index]),
                coverage=float(readings.coverage[index]),
                has_colour=bool(colours.casts.saturation[index]),
                is_finalist=is_final,
            )
            for index in np.argsort(-activities, kind="stable").tolist()
        ]

    def refitted(self, views: Ints, poses: Array) -> Array:
        """The (views, 8) poses after the rounds that only improve them."""
        unlit = Hypotheses(views, poses.copy(), colouring.Casts.grey(len(views)))
        for _ in range(self.rules.verification.refits):
            verify(self.scene, self.graphs, unlit, self.rules.verification, REFITTING_CELLS)
        return unlit.poses

    def partners(self, view: int, pose: Pose) -> Partners:
        """The second round's links."""
        views, poses = np.array([view], np.int32), np.array([pose])
        casts = colouring.compare(self.graph, self.graphs, views, poses, self.rules.colouring).casts
        return verify(self.scene, self.graphs, Hypotheses(views, poses, casts), self.rules.verification)[1]

    def take_out(self, candidate: Candidate) -> bool:
        """Leave the nodes that this find explains out of all further rounds. Returns whether any led links."""
        explained = self._covered(candidate)
        self.scene.hide(explained)
        leading = explained[self.links.leaders]
        self.links = self.links.of(~leading)
        return bool(leading.any())

    def _covered(self, candidate: Candidate) -> Mask:
        """Which input nodes lie on the find, or so near that they see its outline."""
        from scipy.ndimage import binary_dilation

        points = positions(self.graph.nodes) - CORNER
        u, v, depth = np.linalg.inv(candidate.pose.matrix) @ np.vstack([points.T, np.ones(len(points))])
        on_swatch = np.array([u, v]) / np.maximum(depth, 1e-9) / np.array(candidate.extent)[:, None] * SWATCH
        mask = binary_dilation(np.pad(self.graphs.swatches[candidate.view, OBJECT_PLANE] > COVERING, 2))
        col, row = np.floor(on_swatch + 2).clip(0, SWATCH + 3).astype(int)
        return np.asarray(mask[row, col])
