"""The methods, by name."""

from dylinkgm.recognizer.classic import ClassicMethod
from dylinkgm.recognizer.method import AnyMethod
from dylinkgm.recognizer.pose import PoseMethod

METHODS: dict[str, type[AnyMethod]] = {method.name: method for method in (PoseMethod, ClassicMethod)}
