"""The methods, by name. This imports nothing heavy, so that `--help` is instant."""

from pkgutil import resolve_name
from typing import Any, NamedTuple

from common.errors import ParameterError
from dylinkgm.classic import parameters as classic
from dylinkgm.pose import parameters as pose
from dylinkgm.results import check_threshold


class Entry(NamedTuple):
    chain: str  # its `Method`, as module:Class
    model: str  # its model's record, likewise
    threshold: float


METHODS = {
    "pose": Entry("dylinkgm.recognizer.pose:PoseMethod", "common.pose.constellations:PoseModel", pose.THRESHOLD),
    "classic": Entry("dylinkgm.recognizer.classic:ClassicMethod", "common.graphs:ModelGraph", classic.THRESHOLD),
}
DEFAULT = "pose"


def method_named(name: str) -> Any:
    """The class of its chain."""
    if name not in METHODS:
        raise ParameterError(f"the method must be one of {', '.join(METHODS)}, not {name}")
    return resolve_name(METHODS[name].chain)


def threshold_for(method: str, threshold: float | None) -> float:
    """The user's, or else the method's own."""
    return METHODS[method].threshold if threshold is None else check_threshold(threshold)
