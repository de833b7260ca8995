"""The kernels' cache, with a small package of its own and real processes."""

import os
import subprocess
import sys

import pytest

KERNEL = """
from common.numerics.compiled import kernel
from shop.prices import PRICE

@kernel
def cost(count):
    return count * PRICE
"""
CALL = "from shop.till import cost; print(cost(2), sum(cost.stats.cache_hits.values()))"


@pytest.fixture
def shop(tmp_path):
    (package := tmp_path / "shop").mkdir()
    (package / "till.py").write_text(KERNEL)
    (package / "prices.py").write_text("PRICE = 3")
    return package


def cost_and_hits(package):
    environment = {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"}
    words = [sys.executable, "-B", "-c", CALL]
    done = subprocess.run(words, cwd=package.parent, env=environment, capture_output=True, text=True)
    assert not done.stderr
    return tuple(map(int, done.stdout.split()))


def test_a_constant_in_another_file_renews_the_code_though_its_size_and_time_are_kept(shop):
    assert [cost_and_hits(shop), cost_and_hits(shop)] == [(6, 0), (6, 1)]
    before = (prices := shop / "prices.py").stat()
    prices.write_text("PRICE = 4")
    os.utime(prices, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert cost_and_hits(shop) == (8, 0)


def test_a_damaged_cache_is_mended_and_a_blocked_one_is_done_without(shop):
    cost_and_hits(shop)
    (stored,) = shop.glob("__pycache__/*.nbc")
    damaged = bytearray(stored.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    stored.write_bytes(damaged)
    assert [cost_and_hits(shop), cost_and_hits(shop)] == [(6, 0), (6, 1)]
    stored.unlink()
    stored.mkdir()
    assert cost_and_hits(shop) == (6, 0)
    assert list(shop.glob("__pycache__/*")) == [stored]
