"""A real Dask scheduler and two workers, on loopback."""

import math
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from unittest.mock import MagicMock

import distributed
import pytest

from cayley import Client, Progress, RowResult
from cayleyd.engine import Engine, Request
from cayleyd.jobs import Quota, Shares
from cayleyd.jobs.cluster import worker
from cayleyd.jobs.cluster.parcels import Backlog
from daemons import eventually, rings

LOOPBACK = "--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"


@pytest.fixture
def dask(tmp_path):
    """The scheduler's address, and the processes: the scheduler's first."""

    def start(command, *arguments):
        return subprocess.Popen(
            [sys.executable, "-m", f"distributed.cli.dask_{command}", *LOOPBACK, *arguments],
            env={**os.environ, "CAYLEY_HOME": str(tmp_path)},
            cwd=tmp_path,
            stderr=subprocess.DEVNULL,
        )

    file = f"--scheduler-file={tmp_path}/scheduler.json"
    processes = [start("scheduler", "--port=0", file)]
    processes += [start("worker", file, "--nthreads=1", "--no-nanny") for _ in range(2)]
    try:
        eventually((tmp_path / "scheduler.json").exists)
        with distributed.Client(scheduler_file=tmp_path / "scheduler.json") as client:
            client.wait_for_workers(2, timeout=60)
            address = client.scheduler.address
        yield address, processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_work_is_spread_and_outlives_workers_and_the_scheduler(dask, serve, client):
    address, (scheduler, *workers) = dask
    served, rows = serve(f"--cluster={address}"), [*rings(20, 9), *rings(20, 10)]

    def valid(rows, results):
        solved = [replace(row, moves=it.moves) for row, it in zip(rows, results, strict=True)]
        return client.verify(solved) == [None] * len(rows)

    with Client(served.address) as spread:
        assert spread.status().workers == 2
        fixed = {"method": "constructive", "time": 100}
        assert [it.moves for it in spread.batch(rows, **fixed)] == [
            it.moves for it in client.batch(rows, **fixed)
        ]
        assert spread.status().tables == []

        counted = {"work": 0.1, "seed": 1}
        here = list(spread.batch_stream(rings(2), **counted))
        assert not any(isinstance(it, Progress) and "workers" in it.phase for it in here)
        assert (
            spread.batch(rings(2), **counted)[1].moves == client.batch(rings(2), **counted)[1].moves
        )

        (row,) = rings(1)
        events = spread.solve_stream(row.puzzle, row.state, time=600)
        id = next(events).id
        next(it for it in events if isinstance(it, Progress) and "2 workers" in it.phase)
        events.close()
        assert spread.job(id).state == "cancelled"
        assert valid([row], [spread.result(id)])

        rows = rings(2)
        workers[0].send_signal(signal.SIGSTOP)  # so that it takes a row, and finds no path for it
        id = spread.batch_detached(rows, time=600)
        eventually(lambda: spread.job(id).spent > 0.3)
        workers[0].kill()
        eventually(lambda: spread.job(id).solved == 2)
        spread.cancel(id)
        assert valid(rows, spread.result(id))
        assert spread.status().workers == 1
        assert "will run again" in "".join(served.log)

        rows, results = rings(12), {}
        for event in spread.batch_stream(rows, time=3):
            if isinstance(event, RowResult):
                results[event.index] = event.result
                scheduler.kill()
        assert valid(rows, [results[index] for index in range(12)])
        assert spread.status().workers == 0
    assert "a fault" not in "".join(served.log)


def test_a_suspended_worker_or_scheduler_holds_up_no_job(dask, serve):
    address, (scheduler, stopped, _) = dask
    served, rows = serve(f"--cluster={address}"), rings(6)
    with Client(served.address) as spread:

        def solved():
            return all(it.moves for it in spread.batch(rows, method="constructive", time=10))

        assert solved()
        stopped.send_signal(signal.SIGSTOP)
        assert solved()
        assert spread.status().workers == 1
        stopped.send_signal(signal.SIGCONT)
        eventually(lambda: spread.status().workers == 2)
        scheduler.send_signal(signal.SIGSTOP)
        assert solved()
    assert served.end(signal.SIGTERM) == 0
    assert '"level": "error"' not in "".join(served.log)


def test_a_worker_gets_the_puzzles_that_it_is_warm_for():
    digests = ["a", "b", "c"] * 40
    backlog, taken = Backlog(dict.fromkeys(range(120), 1.0), digests), []
    while backlog:
        taken += backlog.take({"b"}, {"a"}, 2)[0]
    assert [digests[index] for index in taken] == ["b"] * 40 + ["c"] * 40 + ["a"] * 40
    assert sorted(taken) == list(range(120))


def test_a_worker_shares_its_cores_by_user_and_not_by_parcel(monkeypatch):
    engine = Engine(threads=8)
    shares = Shares(engine, Quota(0, 0, math.inf), lambda: False)
    monkeypatch.setattr(worker, "_machine", lambda *_: (engine, shares))
    monkeypatch.setattr(worker, "distributed", MagicMock())
    monkeypatch.setattr(worker, "MEASURE_SECONDS", 600)
    ended = threading.Event()
    monkeypatch.setattr(worker, "_search", lambda *_: ended.wait() and {})
    with ThreadPoolExecutor(3) as pool:
        for name, user in enumerate(["ada", "bob", "bob"]):
            pool.submit(worker.solve, worker.Parcel(str(name), user, b"", [], Request(), 600))
        try:
            eventually(lambda: shares.counts() == (3, 0))
            cores = {user: account.meter.cores for user, account in shares._accounts.items()}
        finally:
            ended.set()
    assert cores == {"ada": 4, "bob": 4}
    assert shares.counts() == (0, 0)
