"""Carries a job's reports from the thread that searches to the thread that sends them.

Reports are taken in bundles, since a message costs far more than a report. One that still waits
gives way to a later one on the same subject: progress, or a row of a batch.
"""

import threading
import time
from collections.abc import Hashable, Iterable, Iterator
from typing import TypeAlias

from cayleyd.engine import Growth, RowResult
from cayleyd.events import Event, Progress, Result

Report: TypeAlias = Event | Result | RowResult | Growth

MOST_WAITING = 4096
"""The search pauses when its reader is this many reports behind."""
SHORTEST_PAUSE, LONGEST_PAUSE = 0.01, 1.0
SENDING_SHARE = 0.02
"""The part of a core that sending may take. Less makes news of long paths come later."""
PROGRESS_INTERVAL = 0.1


class Feed:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._waiting: dict[Hashable, Report] = {}
        self._progress: Progress | None = None
        self._progress_due = 0.0
        self._ended = False
        self._failure: Exception | None = None

    def fill(self, reports: Iterable[Report]) -> None:
        """Runs the work, until it ends or the feed is closed."""
        try:
            for report in reports:
                if not self._put(report):
                    break
        except Exception as failure:
            self._failure = failure
        finally:
            self.close()

    def close(self) -> None:
        with self._changed:
            self._ended = True
            self._changed.notify_all()

    def bundles(self) -> Iterator[list[Report]]:
        """Raises what the work raised. The first bundle comes at once, even if it is empty."""
        pause, first = SHORTEST_PAUSE, True
        while True:
            with self._changed:
                self._changed.wait_for(self._pressing, pause)
                bundle, ended = self._take(), self._ended
            began = time.thread_time()
            if bundle or (first and not self._failure):
                yield bundle
            if ended:
                break
            spent, first = time.thread_time() - began, False
            pause = min(max(SHORTEST_PAUSE, spent / SENDING_SHARE), LONGEST_PAUSE)
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._ended, PROGRESS_INTERVAL)
        if self._failure:
            try:
                raise self._failure
            finally:
                self._failure = None  # its frames may hold large stores

    def _pressing(self) -> bool:
        return self._ended or len(self._waiting) >= MOST_WAITING

    def _put(self, report: Report) -> bool:
        with self._changed:
            if isinstance(report, Progress):
                self._progress = report
            else:
                self._waiting[report.index if isinstance(report, RowResult) else object()] = report
                if len(self._waiting) in (1, MOST_WAITING):
                    self._changed.notify_all()
                self._changed.wait_for(lambda: self._ended or not self._pressing())
            return not self._ended

    def _take(self) -> list[Report]:
        bundle = list(self._waiting.values())
        self._waiting.clear()
        self._changed.notify_all()
        if self._progress and (now := time.monotonic()) >= self._progress_due:
            bundle.insert(0, self._progress)
            self._progress, self._progress_due = None, now + PROGRESS_INTERVAL
        return bundle
