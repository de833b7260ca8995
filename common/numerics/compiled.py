"""Compilation of the inner loops with numba."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event

from common.numerics.machine_code import MachineCode
from common.numerics.pipelines import HelperPipeline, KernelPipeline

F = TypeVar("F", bound=Callable[..., Any])

# In kernels these keep arithmetic in float32 and an index from being compiled as a constant.
single = cast(Callable[[float], float], np.float32)
integer = cast(Callable[[Any], int], np.int64)
unsigned = cast(Callable[[Any], int], np.uint32)  # as an index it spares numba the check for a negative one

_OPTIONS = {
    "nogil": True,
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "_nrt": False,  # kernels allocate nothing, so they need not count references to the arrays in their records
}
HELPER_OPTIONS = _OPTIONS | {"forceinline": True, "no_cpython_wrapper": True, "pipeline_class": HelperPipeline}


def kernel(function: F) -> F:
    """Compile on first use and keep the machine code, beside the source or in the user's cache folder."""
    compiled = numba.njit(pipeline_class=KernelPipeline, **_OPTIONS)(function)
    with suppress(RuntimeError):  # neither folder is writable
        compiled._cache = MachineCode(function)
    return cast(F, compiled)


def inlined(function: F) -> F:
    """A helper that only kernels call."""
    return cast(F, numba.njit(**HELPER_OPTIONS)(function))


class _Notice(event.Listener):  # type: ignore[misc]
    """Tells the user of a command, once, why a first run is slow."""

    def on_start(self, _: object) -> None:
        from common.shell import console

        if not getattr(self, "given", False):
            self.given = True
            console.note("Compiling for this machine; this happens once.")

    def on_end(self, _: object) -> None:
        pass


event.register("numba:compile", _Notice())
