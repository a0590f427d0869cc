"""The jobs that are running now."""

import secrets
import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor, wait
from contextlib import contextmanager

from cayleyd.jobs.feed import Feed, Report
from cayleyd.native.budget import Budget

MOST_JOBS = 128
"""More are refused. Each has two threads, and all share the cores and the memory budget."""


class Busy(Exception):
    """No more jobs are admitted until one ends."""


class Stopping(Exception):
    """No more jobs are admitted."""


class Job:
    def __init__(self, budget: Budget, workers: Executor) -> None:
        self.id = secrets.token_hex(8)
        self.budget = budget
        self._workers = workers

    def run(self, reports: Iterable[Report]) -> Iterator[list[Report]]:
        """Draws the reports on another thread. Closing the result stops that, and waits for it."""
        feed = Feed()
        work = self._workers.submit(feed.fill, reports)
        try:
            yield from feed.bundles()
        except GeneratorExit:
            self.budget.cancel()
            feed.close()
            wait([work])
            raise


class Roster:
    def __init__(self) -> None:
        self.stopping = threading.Event()
        self._jobs: set[Job] = set()
        self._lock = threading.Lock()
        self._workers = ThreadPoolExecutor(MOST_JOBS, "job")
        self._last_active = time.monotonic()

    def __len__(self) -> int:
        return len(self._jobs)

    @property
    def idle_seconds(self) -> float:
        return 0.0 if self._jobs else time.monotonic() - self._last_active

    @contextmanager
    def admit(self, budget: Budget) -> Iterator[Job]:
        job = Job(budget, self._workers)
        with self._lock:
            if self.stopping.is_set():
                raise Stopping("the daemon is stopping")
            if len(self._jobs) >= MOST_JOBS:
                raise Busy(f"the daemon is at its limit of {MOST_JOBS} jobs: try again later")
            self._jobs.add(job)
        try:
            yield job
        finally:
            with self._lock:
                self._last_active = time.monotonic()
                self._jobs.remove(job)

    def stop(self, *, if_idle: bool = False) -> bool:
        """Admits no more jobs, and has the running ones end with their best so far."""
        with self._lock:
            if not (if_idle and self._jobs):
                self.stopping.set()
                for job in self._jobs:
                    job.budget.cancel()
        return self.stopping.is_set()
