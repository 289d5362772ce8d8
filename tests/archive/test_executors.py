import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import distributed
import pytest

from evenblur.archive.dispatch import CHUNK_ITEMS, dispatch
from evenblur.archive.executors import DaskExecutor
from evenblur.archive.item import Item
from evenblur.errors import ArchiveError
from tests.archive.deaths import die, echo
from tests.archive.scans import copies, eventually, rows, stored
from tests.pictures import saved, scene
from tests.service import free_port

DASK = Path(sys.executable).with_name("dask")


def test_work_in_flight_is_bounded(executor):
    items = (Item(str(number)) for number in range(10_000))
    results = dispatch(executor, echo, items)
    done = sum(len(next(results)) for _ in range(80))
    assert int(next(items).name) - done <= executor.capacity() * CHUNK_ITEMS


def test_an_item_that_kills_its_worker_costs_only_itself(executor):
    names = [*"abcd", "poison", *"efgh"]
    chunks = dispatch(executor, echo, map(Item, names))
    results = sorted((item.name, result) for chunk in chunks for item, result in chunk)
    assert results == sorted((name, None if name == "poison" else name) for name in names)


def test_workers_that_always_die_stop_the_scan(executor):
    with pytest.raises(ArchiveError, match="Workers die"):
        list(dispatch(executor, die, [Item("innocent")]))


def test_a_cluster_that_loses_a_worker_gives_a_local_runs_rows(scan, folder, db, tmp_path):
    copies(saved(scene(), folder / "many/one.jpg"), 400)
    (folder / "cut.png").write_bytes((folder / "sharp.png").read_bytes()[:99])
    address = f"tcp://127.0.0.1:{free_port()}"
    quiet = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:

        def start(*arguments):
            process = subprocess.Popen([DASK, *arguments, *quiet], stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--host", address)
        options = ["--host", "127.0.0.1", "--no-nanny", "--nthreads", "1"]
        victim, _ = (start("worker", address, *options) for _ in range(2))
        scan(folder, path=tmp_path / "local.db")
        with distributed.Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        cluster = stack.enter_context(closing(DaskExecutor(address, None)))

        with ThreadPoolExecutor() as background:
            counts = background.submit(scan, folder, on=cluster)
            eventually(lambda: stored(db) >= 10 or counts.done())
            victim.kill()
            assert stored(db) < 403
            assert counts.result() == {"scored": 402, "error": 1}
        assert rows(db) == rows(tmp_path / "local.db")

        scheduler.kill()
        with pytest.raises(ArchiveError, match="has gone"):
            scan(folder, on=cluster, area="full")
