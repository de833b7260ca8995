"""Timing on a machine whose speed drifts: rivals take turns, and the median turn counts."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Row = dict[str, Any]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def in_turn(*rivals: Callable[[], object], rounds: int = 7) -> list[float]:
    """Each one's median milliseconds, after a round that does not count."""
    times = [[1000 * seconds(rival) for rival in rivals] for _ in range(rounds + 1)]
    return [statistics.median(column) for column in zip(*times[1:], strict=True)]


def race(work: str, ours: Callable[[], object], peer: str, theirs: Callable[[], object], rounds: int = 7) -> Row:
    mine, other = in_turn(ours, theirs, rounds=rounds)
    return {
        "work": work,
        "ms": round(mine, 1),
        "peer": peer,
        "peer ms": round(other, 1),
        "ratio": round(other / mine, 1),
    }


def command(program: str, *arguments: object, **environment: str) -> tuple[float, float]:
    """The seconds and the peak megabytes of one call from the shell."""
    start = time.perf_counter()
    # A child's peak starts from its parent's size, so a small process in between does the measuring.
    probe = "import resource,subprocess,sys;subprocess.run(sys.argv[1:],stdout=subprocess.DEVNULL,check=True);"
    probe += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    words = [sys.executable, "-S", "-c", probe, str(Path(sys.executable).with_name(program)), *map(str, arguments)]
    done = subprocess.run(words, capture_output=True, text=True, env=os.environ | environment)
    if done.returncode:
        raise RuntimeError(f"{program} failed: {done.stderr}")
    return time.perf_counter() - start, int(done.stdout) / (2**20 if sys.platform == "darwin" else 2**10)
