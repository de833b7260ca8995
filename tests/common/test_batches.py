import itertools
import json
import os
import subprocess
import time

import pytest

from common import batch
from common.errors import DylinkError
from dylinkgm import Gallery
from tests.support import rows, words


def _slow_square(number):
    time.sleep(0.002 * (number % 3))
    if number == 250:
        raise DylinkError("unlucky")
    return number**2, os.getpid()


def test_results_stream_in_order_from_an_endless_input(capsys):
    taken = itertools.count()
    runner = batch.Batch(jobs=2, keep_going=True)
    results = list(itertools.islice(runner.map(_slow_square, taken), 599))
    assert [square for square, _ in results] == [number**2 for number in range(600) if number != 250]
    assert len({process for _, process in results}) > 1
    assert next(taken) < 2000
    assert (runner.failures, capsys.readouterr().err) == (1, "Error: 250: unlucky\n")


def test_a_gallery_does_not_depend_on_jobs(gallery, photos, tmp_path, monkeypatch):
    monkeypatch.setattr(batch, "SOLO_SECONDS", 0)
    parallel = Gallery.enroll(photos, batch=batch.Batch(jobs=2))
    assert (parallel.model.graphs.labels == gallery.model.graphs.labels).all()
    assert (parallel.model.graphs.units == gallery.model.graphs.units).all()


@pytest.fixture
def many(probes, tmp_path):
    (folder := tmp_path / "many").mkdir()
    for number, path in zip(range(900), itertools.cycle(sorted(probes.glob("*/*")))):
        (folder / f"{number:03}.png").symlink_to(path)
    return folder


def test_jobs_and_a_cluster_that_loses_a_worker_give_the_same_rows(gallery_file, many, tmp_path):
    expected = rows("dylinkgm", "recognize", gallery_file, many, "--jobs", 1)
    assert rows("dylinkgm", "recognize", gallery_file, many, "--jobs", 2) == expected
    file, options = tmp_path / "scheduler.json", {"stderr": subprocess.DEVNULL, "cwd": tmp_path}
    local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", file)
    cluster = [subprocess.Popen(words("dask", "scheduler", "--port", 0, *local), **options)]
    try:
        cluster += [
            subprocess.Popen(words("dask", "worker", "--nthreads", 1, "--no-nanny", *local), **options)
            for _ in range(2)
        ]
        deadline = time.monotonic() + 60
        while not (file.exists() and file.read_text().endswith("}")):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        address = json.loads(file.read_text())["address"]
        from distributed import Client

        with Client(address) as client:
            client.wait_for_workers(2, timeout=60)
        call = words("dylinkgm", "recognize", gallery_file, many, "--scheduler", address, "--format", "jsonl", "-q")
        cluster.append(process := subprocess.Popen(call, stdout=subprocess.PIPE, text=True))
        lines = [process.stdout.readline() for _ in range(200)]
        cluster[1].kill()
        assert [json.loads(line) for line in [*lines, *process.stdout]] == expected
        assert process.wait() == 0
    finally:
        for each in cluster:
            each.kill()
            each.wait()
