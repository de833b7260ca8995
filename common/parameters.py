"""A stage's parameters: one frozen dataclass that gives its defaults, options and file attributes."""

import math
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, TypeVar

from common.errors import ParameterError

T = TypeVar("T")


def option(default: T, help: str, low: float = -math.inf, high: float = math.inf, choices: tuple[str, ...] = ()) -> T:
    """A field of `Parameters`, with its help text and its closed range or its choices."""
    metadata = {"help": help, "low": low, "high": high, "choices": choices}
    return field(default=default, metadata=metadata)


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


@dataclass(frozen=True)
class Parameters:
    """Checks every field against its `option` on creation."""

    def __post_init__(self) -> None:
        for each in fields(self):
            value = getattr(self, each.name)
            if wanted := _unmet(value, each.default, each.metadata):
                raise ParameterError(f"{flag(each.name)} must be {wanted}, not {value}")
            kind: type = type(each.default)
            object.__setattr__(self, each.name, kind(value))


def _unmet(value: Any, default: object, limits: Any) -> str | None:
    low, high, choices = limits["low"], limits["high"], limits["choices"]
    if choices:
        return None if value in choices else "one of " + ", ".join(choices)
    if isinstance(default, bool):
        return None if value in (True, False) else "true or false"
    kind, noun = (Integral, "a whole number") if isinstance(default, int) else (Real, "a number")
    if isinstance(value, kind) and math.isfinite(value) and low <= value <= high:
        return None
    return f"{noun} from {low:,} to {high:,}"
