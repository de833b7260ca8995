"""Files that appear whole or not at all."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

from common.errors import DylinkError
from common.shell import console
from common.shell.interrupts import cleaning_up


@contextmanager
def replacing(path: Path, durable: bool = False) -> Iterator[Path]:
    """A hidden file to write to, which takes `path`'s place, owner and permissions if the block completes.

    `durable` waits for the disk first, so that the file also survives a power cut.
    """
    target = path.resolve()
    temporary = target.with_name(f".dylink-{secrets.token_hex(6)}.part")
    with _writing(path):
        if target.exists() and not target.is_file():
            raise DylinkError(f"{path}: cannot be written: it is not an ordinary file")
        if target.exists() and not os.access(target, os.W_OK):
            raise OSError(errno.EACCES, "read-only")
        target.parent.mkdir(parents=True, exist_ok=True)
        with cleaning_up(temporary.unlink):
            temporary.touch()
            if target.exists():
                _copy_ownership(target, temporary)
            yield temporary
            if durable:
                with temporary.open("rb+") as file:
                    os.fsync(file.fileno())
            temporary.replace(target)


def _copy_ownership(source: Path, target: Path) -> None:
    """The group and the owner, as far as this user may set them, and the permissions."""
    status = source.stat()
    for owner in (-1, status.st_uid) if hasattr(os, "chown") else ():
        with suppress(OSError):
            os.chown(target, owner, status.st_gid)
    shutil.copymode(source, target)


def protect_inputs(output: Path, inputs: Iterable[Path]) -> None:
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise DylinkError(f"{output}: is an input too, and an input is never replaced")


def check_document(path: Path, signature: bytes) -> None:
    """An existing picture, page or table is replaced only if it has `signature` near its start."""
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            if signature not in file.read(4096):
                raise DylinkError(f"{path}: exists and was not written by this command; choose another name")


def replacing_document(path: Path, signature: bytes) -> AbstractContextManager[Path]:
    check_document(path, signature)
    return replacing(path)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Make other writers of `path` wait. Readers need no lock, and a process may take it twice."""
    import filelock

    target = path.resolve()
    lock = filelock.FileLock(target.with_name(f".{target.name[:200]}.lock"), is_singleton=True)
    with _writing(path):
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            console.note(f"{path}: waiting for another writer")
            lock.acquire()
    try:
        # A writer that waits on the removed file starts again with a new one.
        with cleaning_up(Path(lock.lock_file).unlink) if lock.lock_counter == 1 else nullcontext():
            yield
    finally:
        lock.release()


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        raise DylinkError(f"{path}: cannot be written: {cause}") from error
