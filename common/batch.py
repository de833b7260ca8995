"""The one batch runner: results stream out in order, from this process, a pool of them, or Dask."""

import itertools
import multiprocessing
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from common.errors import EXPECTED, DylinkError, explain
from common.shell import console, interrupts

Item = TypeVar("Item")
Result = TypeVar("Result")

SOLO_SECONDS = 0.3  # a batch that ends sooner is not worth starting workers for
MOST_ON_WINDOWS = 61  # workers
CHUNK_SECONDS = 0.1  # work sent to a worker at a time

Submit = Callable[[list[Any]], Any]  # a chunk of items -> a future of their outcomes


@dataclass(frozen=True)
class Failure:
    message: str


def attempt(work: Callable[[Item], Result], items: list[Item]) -> list[Result | Failure]:
    """Each item's result, or a message that names the item and what is wrong with it."""
    outcomes: list[Result | Failure] = []
    for item in items:
        try:
            outcomes.append(work(item))
        except EXPECTED as error:
            message = explain(error)
            outcomes.append(Failure(message if str(item) in message else f"{item}: {message}"))
    return outcomes


@dataclass
class Batch:
    """Where work runs, and how many items have failed so far."""

    jobs: int = 1
    scheduler: str | None = None
    keep_going: bool = False  # report a failed item and go on, instead of raising
    failures: int = 0

    def map(self, work: Callable[[Item], Result], items: Iterable[Item], noun: str = "files") -> Iterator[Result]:
        """`work` on every item, in order, with a bounded number in flight. `work` must pickle."""
        total = len(items) if isinstance(items, list) else None
        for outcome in console.progress(self._outcomes(work, iter(items)), noun, total):
            if isinstance(outcome, Failure):
                self.fail(outcome.message)
            else:
                yield outcome

    def fail(self, message: str) -> None:
        """Report an input that could not be used: count it and go on if `keep_going`, else raise `DylinkError`."""
        if not self.keep_going:
            raise DylinkError(message)
        self.failures += 1
        console.complain(message)

    def _outcomes(self, work: Callable[[Item], Result], items: Iterator[Item]) -> Iterator[Result | Failure]:
        if self.scheduler:
            from common.shell import cluster

            yield from _in_order(cluster.workers(self.scheduler, partial(attempt, work)), items, cluster.CHUNK)
            return
        # The first item pays for loading the compiled code, which forked workers then inherit.
        spent = 0.0
        for count, item in enumerate(items):
            start = time.perf_counter()
            outcomes = attempt(work, [item])
            spent += time.perf_counter() - start if count else 0
            yield from outcomes
            if self.jobs > 1 and spent > SOLO_SECONDS:
                yield from _in_order(_pool(self.jobs, work), items, 1 + int(CHUNK_SECONDS * count / spent))


def _in_order(
    workers: AbstractContextManager[tuple[Submit, int]], items: Iterator[Item], chunk_size: int
) -> Iterator[Any]:
    pending: deque[Any] = deque()
    with workers as (submit, count):
        while chunk := list(itertools.islice(items, chunk_size)):
            pending.append(submit(chunk))
            while pending and (len(pending) > 4 * count or pending[0].done()):
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()


@contextmanager
def _pool(jobs: int, work: Callable[[Any], Any]) -> Iterator[tuple[Submit, int]]:
    """Where forking is safe, workers are forked: they share the gallery, and a script needs no main guard."""
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    jobs = min(jobs, MOST_ON_WINDOWS) if sys.platform == "win32" else jobs
    pool = ProcessPoolExecutor(jobs, context, _start_worker, (work,))
    try:
        yield (lambda chunk: pool.submit(_run_chunk, chunk)), jobs
    except BrokenExecutor as error:
        raise DylinkError("a worker process was killed, perhaps for lack of memory; try fewer --jobs") from error
    finally:
        pool.shutdown(cancel_futures=True)


_work: Callable[[Any], Any]


def _start_worker(work: Callable[[Any], Any]) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""
    global _work
    _work = work
    interrupts.pending.clear()  # those are the parent's
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            interrupts.end_now(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


def _run_chunk(items: list[Any]) -> list[Any]:
    return attempt(_work, items)
