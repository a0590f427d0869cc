"""What runs on a Dask worker. Each worker process has one engine, whose tables stay warm.

Dask can neither interrupt a task nor stream from it, so the daemon calls `collect` beside the
tasks. That takes their news, says which to cancel, and shows that the daemon is alive.
"""

import functools
import logging
import math
import threading
import time
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import distributed

from cayley.home import Home
from cayley.v1 import puzzle_pb2
from cayleyd import machine
from cayleyd.arrays import Word
from cayleyd.engine import Engine, Request, Row, RowResult
from cayleyd.events import Result
from cayleyd.jobs.shares import Quota, Shares, Turn
from cayleyd.native.budget import Budget
from cayleyd.wire import requests

MEMORY_SHARE = 0.5
"""Of the worker's memory limit. Dask starts to spill at 0.6, and pauses at 0.8."""
ORPHAN_SECONDS = 15.0
"""A parcel that no daemon has asked about for this long is given up."""
MEASURE_SECONDS = 0.25
"""Between looks at the cores that each user leaves unused."""


class Parcel(NamedTuple):
    """Rows of one puzzle, and the time that they have."""

    name: str
    user: str
    rows: bytes
    known: list[Word | None]
    request: Request
    seconds: float


class Receipt(NamedTuple):
    results: dict[int, Result]
    timed_out: bool


@dataclass
class _Run:
    budget: Budget
    asked: float = field(default_factory=time.monotonic)
    news: dict[int, Result] = field(default_factory=dict)


_runs: dict[str, _Run] = {}
_lock = threading.Lock()
# Dask would log each call of `collect`.
logging.getLogger("distributed.worker").addFilter(lambda record: record.args != ("collect",))


@functools.cache
def _machine(memory: int | None, threads: int) -> tuple[Engine, Shares]:
    """Dask's own figures leave out SLURM's allocation, and the limits of nested cgroups."""
    usable = min(memory or math.inf, machine.usable_memory())
    engine = Engine(Home().tables, int(MEMORY_SHARE * usable), min(threads, machine.usable_cores()))
    return engine, Shares(engine, Quota(0, 0, math.inf), shared=lambda: False)


def solve(parcel: Parcel) -> Receipt:
    """Parcels never queue. They run side by side, and their users get equal parts of the cores."""
    worker = distributed.get_worker()
    distributed.secede()
    with _lock:
        engine, shares = _machine(worker.memory_manager.memory_limit, worker.state.nthreads)
    shares.join(turn := Turn(parcel.user, queues=False))
    run = _runs[parcel.name] = _Run(shares.budget(turn, parcel.seconds))
    try:
        with ThreadPoolExecutor(1, "parcel") as pool:
            work = pool.submit(_search, engine, parcel, run)
            while wait([work], MEASURE_SECONDS).not_done:
                shares.measure(after=MEASURE_SECONDS)
                if time.monotonic() - run.asked > ORPHAN_SECONDS:
                    run.budget.cancel()
        return Receipt(work.result(), run.budget.remaining < 0.1 * parcel.seconds)
    finally:
        shares.leave(turn)
        _runs.pop(parcel.name, None)


def _search(engine: Engine, parcel: Parcel, run: _Run) -> dict[int, Result]:
    posed = requests.rows(puzzle_pb2.Rows.FromString(parcel.rows))
    rows = [Row(problem, known) for (problem, _), known in zip(posed, parcel.known, strict=True)]
    results = {}
    for report in engine.batch(rows, parcel.request, run.budget):
        if isinstance(report, RowResult):
            results[report.index] = run.news[report.index] = report.result
    return results


def collect(names: Collection[str], cancel: bool) -> dict[str, dict[int, Result]]:
    """What those of the parcels that run here have found since they were last asked."""
    found = {}
    for name in names:
        with suppress(KeyError):
            run = _runs[name]
            run.asked = time.monotonic()
            if cancel:
                run.budget.cancel()
            found[name] = {index: run.news.pop(index) for index in list(run.news)}
    return found
