"""A stage's parameters: one frozen dataclass that gives its defaults, options and file attributes."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields
from functools import cache
from numbers import Integral, Real
from typing import Any, TypeVar, cast

from common.errors import ParameterError

T = TypeVar("T")


def option(default: T, help: str, low: float = -math.inf, high: float = math.inf, choices: tuple[str, ...] = ()) -> T:
    """A field of `Parameters`, with its help text and its closed range or its choices."""
    metadata = {"help": help, "low": low, "high": high, "choices": choices}
    return field(default=default, metadata=metadata)


def unless(is_used: object, need: str, *names: str) -> dict[str, str]:
    """For `Parameters.idle`."""
    return {} if is_used else dict.fromkeys(names, need)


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

    def idle(self) -> dict[str, str]:
        """The fields that have no effect, given the others; each with what it would need."""
        return {}


P = TypeVar("P", bound=Parameters)


def settings_of(groups: Iterable[Parameters]) -> dict[str, Any]:
    """As a file records them: each group's fields, under the name of its class."""
    return {type(group).__name__: asdict(group) for group in groups}


def recorded(kind: type[P], settings: Mapping[str, Any]) -> P:
    """The group of this `kind` among a file's settings. What the file does not record has its default."""
    stored = settings.get(kind.__name__, {})
    return kind(**{each.name: stored[each.name] for each in fields(kind) if each.name in stored})


def for_kernels(parameters: P) -> P:
    """The same fields as a numpy record of float32 and int64, which a kernel reads by the same names."""
    return cast(P, _record(parameters))


@cache
def _record(parameters: Parameters) -> object:
    import numpy as np

    values = vars(parameters)
    layout = [(name, np.float32 if isinstance(value, float) else np.int64) for name, value in values.items()]
    return np.array([tuple(values.values())], np.dtype(layout, align=True))[0]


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
