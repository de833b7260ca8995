"""Workers on a Dask cluster, for the batch runner."""

import logging
import os
import pickle
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from common.errors import DylinkError
from common.shell import console
from common.shell.interrupts import cleaning_up

CHUNK = 16
CONNECT_SECONDS = 10
WAIT_SECONDS = 120


def _run_chunk(name: str, folder: Path, items: list[Any]) -> list[Any]:
    import distributed

    os.chdir(folder)  # so that relative paths mean what they mean to the client
    return list(distributed.get_worker().plugins[name].work(items))


@contextmanager
def workers(address: str, work: Callable[[list[Any]], list[Any]]) -> Iterator[tuple[Callable[[list[Any]], Any], int]]:
    """A way to submit a chunk of items, and the number of threads.

    `work`, with the gallery or map in it, is sent once to every worker, also to those that join later.
    """
    try:
        import distributed
    except ImportError as error:
        raise DylinkError("--scheduler needs Dask: install dylink with its 'dask' extra") from error

    class Holder(distributed.WorkerPlugin):  # type: ignore[misc]
        """Only workers unpack the work, so that the scheduler need not hold more than its bytes."""

        def __init__(self, packed: bytes) -> None:
            self.packed = packed

        def setup(self, worker: Any) -> None:
            self.work = pickle.loads(self.packed)
            del self.packed

    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    name, folder = f"dylink-{secrets.token_hex(8)}", Path.cwd()
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise DylinkError(f"no Dask scheduler answers at {address}") from error
    with client, cleaning_up(lambda: _forget(client, name)):
        try:
            if not client.nthreads():
                console.note(f"{address}: waiting up to {WAIT_SECONDS} seconds for a worker")
            client.wait_for_workers(1, timeout=WAIT_SECONDS)
            client.register_plugin(Holder(pickle.dumps(work)), name=name)
            threads = sum(client.nthreads().values())
            yield (lambda chunk: client.submit(_run_chunk, name, folder, chunk, pure=False)), threads
        except DylinkError:
            raise
        except Exception as error:  # whatever went wrong on another machine arrives as its own type
            raise DylinkError(f"the Dask cluster at {address} failed: {error!r}") from error


def _forget(client: Any, name: str) -> None:
    if client.status == "running":
        with suppress(ValueError):  # it was never sent
            client.unregister_worker_plugin(name)
