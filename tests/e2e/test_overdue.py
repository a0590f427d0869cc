"""A job ends with its best so far, even while its search is in a step that it cannot leave."""

import math
import threading
from contextlib import closing

import numpy as np
import pytest

from cayley import decoding
from cayley.v1 import puzzle_pb2, requests_pb2
from cayleyd.engine import Engine, RowResult
from cayleyd.events import Outcome, Result, Solution
from cayleyd.jobs import JobManager, JobStore, Quota, Shares
from cayleyd.jobs.watching import watch
from cayleyd.jobs.workloads import Workloads

PUZZLE, START = puzzle_pb2.Puzzle(name="lrx_4"), puzzle_pb2.State(labels="1023")
PATH = np.array([2, 2, 2], np.int32)


class Stuck(Engine):
    """Reports one path, and then waits for the end of the test."""

    def _after(self, report):
        yield report
        self.reported.set()
        self.released.wait()

    def solve(self, *_):
        return self._after(Solution(PATH, "stuck"))

    def batch(self, *_):
        return self._after(RowResult(1, Result(Outcome.SOLVED, PATH, 0, "stuck", "cpu", 0)))


@pytest.fixture
def cancelled(tmp_path):
    """The events of a job that is cancelled once it is stuck."""
    engine = Stuck(threads=1)
    engine.reported, engine.released = threading.Event(), threading.Event()

    def events(kind, request):
        job = manager.submit("ada", kind, request, 600, lambda: True, 0)
        engine.reported.wait()
        job.cancel()
        read = decoding.EventReader()
        return [event for data in watch(store, job, 0, lambda: True) for event in read(data)]

    with closing(JobStore(tmp_path / "jobs.db")) as store:
        shares = Shares(engine, Quota(1, 1, math.inf), lambda: False)
        manager = JobManager(Workloads(engine), store, shares, 60)
        yield events
        engine.released.set()
        manager.drain(0)


def test_a_stuck_solve_ends_with_its_path(cancelled):
    request = requests_pb2.SolveRequest(problem={"puzzle": PUZZLE, "start": START})
    result = cancelled("solve", request)[-1]
    assert (result.outcome, result.moves, result.method) == ("solved", ["X"] * 3, "stuck")


def test_a_stuck_batch_gives_every_row_an_outcome(cancelled):
    request = requests_pb2.BatchRequest(rows={"puzzles": [PUZZLE], "rows": [{"start": START}] * 3})
    results = {it.index: it.result for it in cancelled("batch", request) if hasattr(it, "index")}
    assert [results[row].length for row in range(3)] == [None, 3, None]
    assert results[0].reason == "cancelled"
