"""Ending at once, and tidily, on Ctrl-C.

An exception will not do for that: one that a signal raises inside a finaliser or one of HDF5's
callbacks is dropped or turned into another, and a batch would go on.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

pending: list[Callable[[], object]] = []


@contextmanager
def cleaning_up(action: Callable[[], object]) -> Iterator[None]:
    """Call `action` when the block ends, or if the process must end first."""
    pending.append(action)
    try:
        yield
    finally:
        with suppress(OSError):
            action()
        pending.remove(action)


def end_now(status: int) -> None:
    for action in reversed(pending):
        with suppress(Exception):
            action()
    os._exit(status)
