"""Carries a job's reports from the thread that searches to the thread that stores them.

Reports are taken in bundles, since a commit costs far more than a report. One that still waits
gives way to a later one on the same topic.
"""

import threading
from collections.abc import Hashable
from typing import NamedTuple, TypeAlias

from cayleyd.engine import RowResult
from cayleyd.events import Progress, Solution
from cayleyd.wire.replies import Report

MOST_WAITING = 4096
"""The search pauses when the disk is this many reports behind."""
LONG_PATH = 1000
"""Longer solutions are kept only until a shorter one comes, or they could fill the disk."""


Stamped: TypeAlias = tuple[Report, float]
"""With the seconds that its job had spent."""


class Bundle(NamedTuple):
    reports: list[Stamped]
    progress: Progress | None
    last: bool


def topic(report: Report) -> int | None:
    """Reports with one topic replace each other."""
    if isinstance(report, RowResult):
        return report.index
    return -1 if isinstance(report, Solution) and len(report.path) > LONG_PATH else None


class Feed:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._changed = threading.Condition(self._lock)
        self._waiting: dict[Hashable, Stamped] = {}
        self._progress: Progress | None = None
        self.closed = False

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    def put(self, report: Report, seconds: float) -> None:
        with self._lock:
            if isinstance(report, Progress):
                self._progress = report
                return
            key = object() if (about := topic(report)) is None else about
            self._waiting.pop(key, None)  # so that it takes its place at the end
            self._waiting[key] = report, seconds
            if len(self._waiting) in (1, MOST_WAITING):
                self._changed.notify_all()

    def wait_for_room(self) -> None:
        if len(self._waiting) >= MOST_WAITING:
            with self._changed:
                self._changed.wait_for(lambda: self.closed or len(self._waiting) < MOST_WAITING)

    def close(self) -> None:
        with self._changed:
            self.closed = True
            self._changed.notify_all()

    def take(self, pause: float, patience: float = 0.0) -> Bundle:
        """Lets reports gather for `pause`, and then waits up to `patience` if there are none."""
        with self._changed:
            self._changed.wait_for(self._pressing, pause)
            self._changed.wait_for(lambda: self._waiting or self.closed, patience)
            bundle = Bundle(list(self._waiting.values()), self._progress, self.closed)
            self._waiting.clear()
            self._changed.notify_all()
            return bundle

    def _pressing(self) -> bool:
        return self.closed or len(self._waiting) >= MOST_WAITING
