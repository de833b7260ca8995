"""Files that appear whole or not at all."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from common.errors import DylinkError


@contextmanager
def replacing(path: Path, durable: bool = False) -> Iterator[Path]:
    """A hidden file to write to, which takes `path`'s place and permissions if the block completes.

    `durable` waits for the disk first, so that the file also survives a power cut.
    """
    target = path.resolve()
    temporary = target.with_name(f".dylink-{secrets.token_hex(6)}.part")
    try:
        if target.exists() and not target.is_file():
            raise DylinkError(f"{path}: cannot be written: it is not an ordinary file")
        if target.exists() and not os.access(target, os.W_OK):
            raise OSError(errno.EACCES, "read-only")
        target.parent.mkdir(parents=True, exist_ok=True)
        temporary.touch()
        if target.exists():
            shutil.copymode(target, temporary)
        yield temporary
        if durable:
            with temporary.open("rb+") as file:
                os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        raise DylinkError(f"{path}: cannot be written: {cause}") from error
    finally:
        with suppress(OSError):
            temporary.unlink()


def protect_inputs(output: Path, inputs: Iterable[Path]) -> None:
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise DylinkError(f"{output}: is an input too, and an input is never replaced")


@contextmanager
def replacing_document(path: Path, signature: bytes) -> Iterator[Path]:
    """`replacing` for pictures, pages and tables: an existing file must have `signature` near its start."""
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            if signature not in file.read(4096):
                raise DylinkError(f"{path}: exists and was not written by this command; choose another name")
    with replacing(path) as temporary:
        yield temporary
