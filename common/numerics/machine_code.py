"""Keeping the kernels' machine code between runs.

numba's own cache looks only at the file that a kernel stands in. But helpers and constants of other files are
compiled into it too, so this one looks at every source that a kernel can use: its own package, and `common`.
"""

import hashlib
import inspect
import pickle
import secrets
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, serialize
from numba.core.runtime import rtsys

COMMON = Path(__file__).parents[1]


@cache
def _digest_of(package: Path) -> str:
    """By the sources' contents, because an installer may keep their sizes and set their times."""
    hasher = hashlib.sha256()
    for path in sorted(package.rglob("[!.]*.py")):
        hasher.update(path.read_bytes())
    return hasher.hexdigest()


def _package_of(function: Callable[..., Any]) -> Path:
    depth = function.__module__.count(".")
    return Path(inspect.getfile(function)).parents[max(depth - 1, 0)]


@dataclass(frozen=True)
class _Files:
    """One file for each signature of a kernel. It holds its own stamp, and zlib's checksum shows any damage."""

    folder: Path
    name: str
    stamp: tuple[str, ...]

    def _path(self, key: object) -> Path:
        return self.folder / f"{self.name}.{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}.nbc"

    def load(self, key: object) -> Any:
        stamp, pickled = pickle.loads(zlib.decompress(self._path(key).read_bytes()))
        return pickle.loads(pickled) if stamp == self.stamp else None

    def save(self, key: object, code: Any) -> None:
        temporary = self.folder / f"{secrets.token_hex(8)}.part"
        try:
            temporary.write_bytes(zlib.compress(pickle.dumps((self.stamp, serialize.dumps(code))), 1))
            temporary.replace(self._path(key))
        finally:
            temporary.unlink(missing_ok=True)


class MachineCode(caching.FunctionCache):  # type: ignore[misc]
    """A kernel's cache. Whatever is wrong with it costs a compilation and no more."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = numba.__version__, _digest_of(COMMON), _digest_of(_package_of(function))
        self._cache_file = _Files(Path(self.cache_path), self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """numba's own first imports all that it could ever compile. Finished code needs only the runtime."""
        rtsys.initialize(context)
        with suppress(Exception):  # a damaged pickle can raise anything
            return self._load_overload(signature, context)
        return None

    def save_overload(self, signature: Any, code: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, code)
