"""What the Makefile has left in its folder, and the same stages again with other maps."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import avq
import gtvq
from common import store
from common.blocks import Block, MiniBlock
from common.graphs import Graph, ModelGraph
from common.maps import VectorMap
from common.numerics.arrays import Array
from common.parameters import P, recorded
from dylinkgm import ClassicMatcher, Matching, Recognition
from dylinkgm.recognizer.shifted import Stages
from dylinkgm.traces import Trace
from experiments import outcomes
from experiments.toyland.dissertation import FAILED, truth_of
from experiments.toys import scenes

SEEDS = 10
Study = dict[str, Any]  # what a part of the report shows


@dataclass(frozen=True)
class Case:
    """One input of section 5.2."""

    shot: scenes.Shot
    folder: Path
    rows: dict[str, dict[str, Any]]  # what each run printed for it

    @property
    def truth(self) -> str | None:
        return truth_of(self.shot)

    @property
    def picture(self) -> Path:
        return self.folder / "images" / self.shot.path

    def _file(self, stage: str) -> Path:
        return self.folder / stage / f"{self.shot.path}.h5"

    @cached_property
    def block(self) -> Block:
        return store.read(self._file("blocks"), Block)

    @cached_property
    def graph(self) -> Graph:
        return store.read(self._file("graphs"), Graph)

    @cached_property
    def trace(self) -> Trace:
        return store.read(self._file("traces"), Trace)

    def answer(self, run: str) -> Recognition:
        return outcomes.answer_in(self.rows[run])


def tally(cases: list[Case], run: str) -> dict[str, int]:
    """Of those cases that have a right answer."""
    return outcomes.tally((case.answer(run), case.truth) for case in cases if case.truth)


@dataclass(frozen=True)
class Replica:
    """The classic method with the map of one seed."""

    stages: Stages
    matcher: ClassicMatcher

    def graph(self, block: Block) -> Graph:
        return self.stages.graph(block, block.view)


@dataclass(frozen=True)
class Build:
    folder: Path

    def rows(self, run: str) -> list[dict[str, Any]]:
        return [json.loads(line) for line in (self.folder / "results" / f"{run}.jsonl").read_text().splitlines()]

    @cached_property
    def cases(self) -> list[Case]:
        runs = {path.stem: self.rows(path.stem) for path in (self.folder / "results").glob("*.jsonl")}
        cases = []
        for shot in (*scenes.models().values(), *scenes.aspect(), *scenes.distortions()):
            files = str(self.folder / "graphs" / f"{shot.path}.h5"), str(self.folder / "images" / shot.path)
            own = {
                run: row for run, rows in runs.items() for row in rows if row.get("graph", row.get("image")) in files
            }
            cases.append(Case(shot, self.folder, own))
        return cases

    def cases_in(self, folder: str) -> list[Case]:
        return [case for case in self.cases if case.shot.folder == folder]

    def case(self, name: str) -> Case:
        return next(case for case in self.cases if case.shot.name == name)

    @property
    def recognised(self) -> list[Case]:
        """The inputs that the dissertation answered rightly."""
        return [case for case in self.cases if case.truth and case.shot.name not in FAILED]

    @cached_property
    def _settings(self) -> dict[str, Any]:
        """A trace records the parameters of every stage before it."""
        return store.header(self.folder / "traces" / f"{self.cases[0].shot.path}.h5")[1].parameters

    def parameters(self, kind: type[P]) -> P:
        return recorded(kind, self._settings)

    @cached_property
    def jets(self) -> MiniBlock:
        return store.read(self.folder / "jets.h5", MiniBlock)

    @cached_property
    def own(self) -> Replica:
        """With the map and the model that the commands wrote."""
        model = store.read(self.folder / "model.h5", ModelGraph)
        return Replica(Stages.recorded(model.map, self._settings), ClassicMatcher(model, self.parameters(Matching)))

    @cached_property
    def replicas(self) -> list[Replica]:
        learning, growth = self.parameters(avq.Learning), self.parameters(avq.Growth)
        return [self.replica(avq.grow(self.jets, growth, replace(learning, seed=seed))) for seed in range(SEEDS)]

    def replica(self, map: VectorMap) -> Replica:
        stages = Stages.recorded(map, self._settings)
        graphs = [stages.graph(case.block, case.block.view) for case in self.cases_in("models")]
        model = ModelGraph.joined([ModelGraph.of(graph, map) for graph in graphs])
        return Replica(stages, ClassicMatcher(model, self.parameters(Matching)))

    def block_of(self, picture: Array) -> Block:
        return gtvq.decompose(picture, **vars(self.parameters(gtvq.Filters)))
