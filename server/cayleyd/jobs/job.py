"""An unfinished job. One thread searches, another stores, and watchers read what is stored.

No watcher is ever waited for, and none has a buffer: the store is the only copy.
"""

import math
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from cayley.v1 import errors_pb2, jobs_pb2
from cayleyd.engine import Growth, RowResult
from cayleyd.events import Progress, Result, Solution
from cayleyd.jobs.feed import Bundle, Feed, topic
from cayleyd.jobs.incumbents import Incumbents
from cayleyd.jobs.shares import Turn
from cayleyd.jobs.store import Entry, JobStore, Stored
from cayleyd.jobs.workloads import Workload
from cayleyd.native.budget import Budget
from cayleyd.wire import replies
from cayleyd.wire.refusals import Refusal, Stopping, StorageError, refusal
from cayleyd.wire.replies import Report

SHORTEST_PAUSE, LONGEST_PAUSE = 0.01, 1.0
STORING_SHARE = 0.02
"""The part of a core that storing may take. Less makes news of long paths come later."""
HEARTBEAT_SECONDS = 0.25
"""How often the time spent is stored when nothing else is. A crash gives that much back."""
COMMIT_BYTES = 2 << 20
"""A larger bundle is stored in several commits, between which other jobs get their turn."""
RETRY_SECONDS = 0.5
GRACE_SECONDS = 0.08
"""How long a search has to give its own result, once its budget is seen to have ended."""
BRIEF_KEEP_SECONDS = 3600
"""For a job whose client got all of it in the first answer. Scripts make these by the million."""


class View(NamedTuple):
    """What watchers may know of a job."""

    entry: Entry
    """As it is stored."""
    progress: Progress | None = None
    trouble: Refusal | None = None
    """Why there will be no more news for now, though the job has not ended."""


class Job:
    def __init__(self, entry: Entry, store: JobStore, keep_seconds: float) -> None:
        self.view = View(entry)
        self.turn = Turn(entry.user)
        self.tied = False
        self._store, self._keep_seconds = store, keep_seconds
        self._changed = threading.Condition()
        self._feed, self._incumbents = Feed(), Incumbents()
        self._lengths: dict[int, int] = {}
        self._budget: Budget | None = None
        self._spent_before = entry.spent
        self._cancelled = self._suspended = False
        self._failure: Refusal | None = None
        self._progress_due = self._heartbeat_due = 0.0
        self._reporting, self._overdue_at, self._cut_off = threading.Lock(), math.inf, False

    def prepare(self, workload: Workload, entry: Entry) -> None:
        """Gives it its workload, and recalls what it had found before a restart."""
        self._workload, self._spent_before, self.view = workload, entry.spent, View(entry)
        self.turn.seconds = entry.seconds - entry.spent
        for page in self._store.pages(entry, 1):
            for report in filter(
                None, (replies.recalled(it.data, workload.puzzles) for it in page)
            ):
                self._incumbents.news(report)
        for index, result in self._incumbents.results.items():
            if result.path is not None:
                self._lengths[index] = len(result.path)

    def cancel(self) -> None:
        """Ends it with its best so far."""
        self._halt(suspended=False)

    def suspend(self) -> None:
        """Stops it, and leaves it unfinished in the store."""
        self._halt(suspended=True)

    def _halt(self, suspended: bool) -> None:
        with self._changed:
            self._cancelled |= not (suspended or self._suspended)
            self._suspended |= suspended
            if self._budget:
                self._budget.cancel()
        self.turn.ready.set()

    @property
    def _shelved(self) -> bool:
        return self._suspended and not self._cancelled

    @property
    def _spent(self) -> float:
        return self._spent_before + (self._budget.elapsed if self._budget else 0.0)

    def search(self, budget_for: Callable[[Turn, float], Budget]) -> None:
        """The work of one thread."""
        try:
            self.turn.ready.wait()
            with self._changed:
                if self._shelved:
                    return
                self._budget = budget = budget_for(self.turn, max(1e-6, self.turn.seconds))
                if self._cancelled:
                    budget.cancel()
            for report in self._workload.run(budget, self._incumbents):
                with self._reporting:
                    if self._cut_off:
                        return
                    self._pass_on(report)
                    if isinstance(report, RowResult):  # rows that are only being told are not late
                        self._overdue_at = math.inf
                self._feed.wait_for_room()
        except Exception as failure:
            failed = refusal(failure)
            halted = self._cancelled and failed.reason == errors_pb2.REASON_OUT_OF_TIME
            if not (halted or self._cut_off):
                self._failure = Refusal(failed.reason, str(failed))  # without the search's frames
        finally:
            with self._reporting:
                self._feed.close()

    def _pass_on(self, report: Report) -> None:
        if not (self._shelved and _final(report)) and (news := self._incumbents.news(report)):
            self._feed.put(news, self._spent)

    def _end_if_overdue(self) -> None:
        """Ends it with its best so far, if its search is in a step that cannot be interrupted."""
        budget, now = self._budget, time.monotonic()
        if not (budget and budget.expired and self._workload.final_reports) or self._shelved:
            return
        with self._reporting:
            self._overdue_at = min(self._overdue_at, now + GRACE_SECONDS)
            if now >= self._overdue_at and not (self._feed.closed or self._feed.waiting):
                self._cut_off = True
                reason = "cancelled" if self._cancelled else "the time budget ran out"
                for report in self._workload.final_reports(self._incumbents, reason):
                    self._pass_on(report)
                self._feed.close()

    def accept(self, request: bytes, note: bytes, detached: bool) -> bool:
        """Stores the new job, in one cheap transaction if it ends at once. Says whether it did."""
        bundle = self._feed.take(SHORTEST_PAUSE)
        if bundle.last and self._failure and not self._shelved:
            raise self._failure
        entry = replace(self.view.entry)
        events = list(self._encoded(bundle, entry))
        self._update(entry, bundle.last)
        ended = entry.expires is not None
        if brief := ended and not detached:
            entry.expires = time.time() + min(self._keep_seconds, BRIEF_KEEP_SECONDS)
        entry.number = self._store.save(
            entry, events, synced=not brief, request=None if ended else request, note=note
        )
        self._publish(View(entry))
        return ended

    def record(self, on_end: Callable[[], None]) -> None:
        """The work of the other thread. Calls `on_end` before watchers hear of the end."""
        pause = SHORTEST_PAUSE
        while True:
            self._end_if_overdue()
            bundle = self._feed.take(
                pause, replies.PROGRESS_SECONDS if self._budget else LONGEST_PAUSE
            )
            began = time.thread_time()
            if bundle.last:
                on_end()
            self._store_bundle(bundle)
            if bundle.last:
                break
            cost = time.thread_time() - began
            pause = min(max(SHORTEST_PAUSE, cost / STORING_SHARE), LONGEST_PAUSE)
            if self._budget:
                pause = min(pause, self._budget.remaining + SHORTEST_PAUSE)
        if self.view.entry.expires is None:
            name = self.view.entry.id
            self.abandon(
                Stopping(f"the daemon is stopping, and job {name} goes on when it is back")
            )

    def fail(self, failure: Refusal) -> None:
        """Ends it without a search. What it has stored stays."""
        self._failure = failure
        self._feed.close()

    def abandon(self, trouble: Refusal) -> None:
        """Gives up this run of it, and tells its watchers why."""
        self.suspend()
        self._feed.close()
        self._publish(self.view._replace(trouble=trouble))

    def _store_bundle(self, bundle: Bundle) -> None:
        entry, events, size = replace(self.view.entry), list[Stored](), 0
        synced = bundle.last or any(
            isinstance(it, Solution | RowResult) for it, _ in bundle.reports
        )
        for event in self._encoded(bundle, entry):
            if size >= COMMIT_BYTES:
                self._commit(replace(entry, sequence=events[-1].sequence), events, synced)
                events, size = [], 0
            events.append(event)
            size += len(event.data)
        self._update(entry, bundle.last)
        now = time.monotonic()
        if events or bundle.last or (self._budget and now >= self._heartbeat_due):
            self._commit(entry, events, synced)
            self._heartbeat_due = now + HEARTBEAT_SECONDS
        if bundle.progress is not self.view.progress and now >= self._progress_due:
            self._publish(self.view._replace(progress=bundle.progress))
            self._progress_due = now + replies.PROGRESS_SECONDS

    def _commit(self, entry: Entry, events: list[Stored], synced: bool) -> None:
        """Outlasts a full disk: the search goes on, and its paths wait in the feed."""
        while True:
            try:
                self._store.save(entry, events, synced=synced)
            except StorageError as trouble:
                if self._suspended:
                    raise
                waits = StorageError(f"{trouble}; job {entry.id} keeps its paths until it can")
                self._publish(self.view._replace(trouble=waits))
                time.sleep(RETRY_SECONDS)
            else:
                return self._publish(View(entry, self.view.progress))

    def _encoded(self, bundle: Bundle, entry: Entry) -> Iterator[Stored]:
        """Also counts the reports into the entry."""
        for report, seconds in bundle.reports:
            index, found = (0, report) if not isinstance(report, RowResult) else _row(report)
            if isinstance(found, (Result, Solution)) and found.path is not None:
                entry.length += len(found.path) - self._lengths.get(index, 0)
                self._lengths[index] = len(found.path)
                entry.solved = len(self._lengths)
            entry.sequence += 1
            data = replies.encoded(report, entry.sequence, seconds, self._workload.puzzles)
            yield Stored(entry.sequence, topic(report), data)

    def _update(self, entry: Entry, last: bool) -> None:
        entry.spent = self._spent
        if not last or self._shelved:
            running = self.turn.ready.is_set() and not self._suspended
            entry.state = jobs_pb2.JOB_STATE_RUNNING if running else jobs_pb2.JOB_STATE_QUEUED
            return
        entry.expires = time.time() + self._keep_seconds
        entry.state = jobs_pb2.JOB_STATE_CANCELLED if self._cancelled else jobs_pb2.JOB_STATE_DONE
        if self._failure:
            entry.state = jobs_pb2.JOB_STATE_FAILED
            entry.reason, entry.error = self._failure.reason, str(self._failure)

    def _publish(self, view: View) -> None:
        with self._changed:
            self.view = view
            self._changed.notify_all()

    def next_view(self, seen: View | None, timeout: float) -> View:
        with self._changed:
            self._changed.wait_for(lambda: self.view is not seen, timeout)
            return self.view


def _row(report: RowResult) -> tuple[int, Report]:
    return report.index, report.result


def _final(report: Report) -> bool:
    """Whether it would say that the time is up, which for a suspended job it is not."""
    if isinstance(report, RowResult):
        return report.result.path is None
    return isinstance(report, Result | Growth)
