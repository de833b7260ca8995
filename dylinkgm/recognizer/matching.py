"""What `dylinkgm match` does with one graph file."""

from dataclasses import dataclass
from typing import Any

from common import store
from common.files.discovery import Found
from common.shell import stage
from dylinkgm.matchers import Match, Matcher
from dylinkgm.recognizer.method import AnyMethod
from dylinkgm.results import Recognition


@dataclass(frozen=True)
class MatchJob:
    method: AnyMethod
    matcher: Matcher[Any, Match]
    threshold: float
    recipe: stage.Recipe
    traces: stage.Destination | None

    def __call__(self, found: Found) -> dict[str, Any]:
        with store.opened(found.path) as file:
            graph: Any = file.read(self.method.graph_type)
        source = stage.of_file(file)
        match = next(self.method.finds_in_graph(self.matcher, graph, source, self.threshold), None)
        if match and self.traces:
            provenance = self.recipe.provenance([source])
            store.write(self.traces.of(found, self.recipe.also_reads), match.trace, provenance)
        answer = match.recognition if match else Recognition()
        course = self.method.course(match)
        return {"graph": str(found), "object": graph.view.name, **answer.row(), **course}
