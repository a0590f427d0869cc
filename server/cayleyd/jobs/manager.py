"""Admits jobs, brings them back after a restart, and sees them out."""

import hashlib
import logging
import re
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace

from cayley.v1 import errors_pb2, jobs_pb2
from cayleyd.errors import BadInput
from cayleyd.jobs.job import Job
from cayleyd.jobs.shares import MOST_JOBS, Shares, Turn
from cayleyd.jobs.store import Entry, JobStore
from cayleyd.jobs.watching import entry_of
from cayleyd.jobs.workloads import KINDS, Submission, Workloads
from cayleyd.native.budget import Budget
from cayleyd.wire.refusals import Refusal, Stopping, StorageError, refusal

MOST_CRASHES = 3
"""A job that was running in this many of the daemon's own crashes may be their cause."""
POLL_SECONDS = 0.01

log = logging.getLogger(__name__)


class JobManager:
    def __init__(
        self, workloads: Workloads, store: JobStore, shares: Shares, keep_seconds: float
    ) -> None:
        self.store, self.shares = store, shares
        self.stopping = threading.Event()
        self.on_end: Callable[[Entry], None] = lambda _: None
        self._workloads, self._keep_seconds = workloads, keep_seconds
        self._jobs: dict[str, Job] = {}
        self._transients: set[Budget] = set()
        self._lock = threading.Lock()
        self._threads = ThreadPoolExecutor(3 * MOST_JOBS, "job")
        self._last_active = time.monotonic()

    @property
    def idle_seconds(self) -> float:
        return 0.0 if self._jobs or self._transients else time.monotonic() - self._last_active

    def find(self, id: str) -> Job | Entry | None:
        """The job if it is queued or running, or else its entry."""
        if job := self._jobs.get(id):
            return job
        return self._jobs.get(id, entry) if (entry := self.store.find(id)) else None

    def submit(
        self,
        user: str,
        kind: str,
        message: Submission,
        seconds: float,
        wanted: Callable[[], bool],
        spent: float,
    ) -> Job | Entry:
        """The job that the message makes, or made when it was first sent.

        `spent` of its seconds went into receiving the message.
        """
        began, ticket = time.monotonic() - spent, jobs_pb2.Ticket()
        ticket.CopyFrom(message.ticket)
        message.ClearField("ticket")
        if not re.fullmatch(r"[A-Za-z0-9_-]{0,64}", ticket.id):
            raise BadInput("a job's id is up to 64 letters, digits, - and _")
        request = message.SerializeToString(deterministic=True)
        digest = hashlib.sha256(request).digest()[:16]
        entry = Entry(ticket.id or secrets.token_hex(8), user, kind, digest, time.time())
        job = Job(entry, self.store, self._keep_seconds)
        if earlier := self._enrol(job):
            return earlier
        try:
            workload = self._workloads.make(kind, message, user)
            if not wanted():  # its client could not cancel a job that it has not heard of
                raise Stopping("the call ended before its job was accepted")
            spent = time.monotonic() - began
            known = replace(entry, subject=workload.subject, rows=workload.rows, seconds=seconds)
            job.prepare(workload, replace(known, spent=spent))
            self._threads.submit(job.search, self.shares.budget)
            ended = job.accept(request, ticket.note, ticket.tie == jobs_pb2.TIE_DETACHED)
        except Exception as failure:
            job.abandon(refused := refusal(failure))
            self.shares.leave(job.turn)
            self._dismiss(job)
            raise refused from None
        if ended:
            self.shares.leave(job.turn)
            self._dismiss(job, logging.DEBUG)
        else:
            log.info("job accepted", extra=_described(job.view.entry))
            self._threads.submit(self._record, job)
        return job

    def _enrol(self, job: Job) -> Job | Entry | None:
        """Gives the earlier job with its id instead, if there is one."""
        new = job.view.entry
        with self._lock:
            if self.stopping.is_set():
                raise Stopping
            if earlier := self.find(new.id):
                old = entry_of(earlier)
                if (old.user, old.kind, old.digest) != (new.user, new.kind, new.digest):
                    raise BadInput(f"the id {new.id} was used for another request")
                return earlier
            self.shares.join(job.turn)
            self._jobs[new.id] = job
        return None

    def resume(self, crashed: bool) -> None:
        """Brings back the unfinished jobs. `crashed`: the last daemon died of its own fault."""
        for entry in self.store.unfinished():
            if crashed and entry.state == jobs_pb2.JOB_STATE_RUNNING:
                entry.crashes += 1
                self.store.save(entry, synced=False)
            self._jobs[entry.id] = job = Job(entry, self.store, self._keep_seconds)
            self.shares.join(job.turn, forced=True)
            self._threads.submit(self._revive, job)

    def _revive(self, job: Job) -> None:
        entry = job.view.entry
        log.info("job resumed", extra=_described(entry))
        try:
            if entry.crashes >= MOST_CRASHES:
                cause = f"the daemon crashed {entry.crashes} times in this job: see its log"
                raise Refusal(errors_pb2.REASON_INTERNAL, cause)
            message = KINDS[entry.kind].FromString(self.store.request(entry))
            job.prepare(self._workloads.make(entry.kind, message, entry.user), entry)
        except Exception as failure:
            job.fail(refusal(failure))
        else:
            self._threads.submit(job.search, self.shares.budget)
        self._record(job)

    def _record(self, job: Job) -> None:
        left = threading.Event()

        def leave() -> None:
            if not left.is_set():
                left.set()
                self.shares.leave(job.turn)

        try:
            job.record(leave)
        except Exception as failure:
            job.abandon(refusal(failure))
        finally:
            leave()
            self._dismiss(job)

    def _dismiss(self, job: Job, level: int = logging.INFO) -> None:
        entry = job.view.entry
        if entry.number is not None:
            ended = entry.expires is not None
            log.log(level, "job ended" if ended else "job suspended", extra=_described(entry))
            if ended:
                self.on_end(entry)
        with self._lock:
            self._last_active = time.monotonic()
            del self._jobs[entry.id]

    @contextmanager
    def transient(self, user: str, seconds: float) -> Iterator[Budget]:
        """Work that is not stored and never queues, within its user's share."""
        turn = Turn(user, seconds, queues=False)
        with self._lock:
            if self.stopping.is_set():
                raise Stopping
            self.shares.join(turn)
            self._transients.add(budget := self.shares.budget(turn, seconds))
        try:
            yield budget
        except Exception:
            if budget.cancelled and self.stopping.is_set():
                raise Stopping from None
            raise
        finally:
            self.shares.leave(turn)
            with self._lock:
                self._last_active = time.monotonic()
                self._transients.remove(budget)

    def stop(self, *, if_idle: bool = False) -> bool:
        """Admits no more work, and has the jobs that are tied to a call end with their best."""
        with self._lock:
            if not (if_idle and (self._jobs or self._transients)):
                self.stopping.set()
                for job in self._jobs.values():
                    if job.tied:
                        job.cancel()
                    else:
                        job.suspend()
                for budget in self._transients:
                    budget.cancel()
        return self.stopping.is_set()

    def drain(self, seconds: float) -> None:
        """Admits no more work, lets what is under way finish for a while, and suspends the rest."""
        with self._lock:
            self.stopping.set()
        deadline = time.monotonic() + seconds
        while (self._jobs or self._transients) and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
        with self._lock:
            for job in self._jobs.values():
                job.suspend()
            for budget in self._transients:
                budget.cancel()
        while self._jobs:
            time.sleep(POLL_SECONDS)

    def tidy(self) -> None:
        """Adjusts the shares, expires old jobs, and sees whether a failing store has recovered."""
        self.shares.measure()
        if self.store.failing:
            self.store.probe()
        with suppress(StorageError):
            self.store.expire()


def _described(entry: Entry) -> dict[str, object]:
    state = jobs_pb2.JobState.Name(entry.state).removeprefix("JOB_STATE_").lower()
    named = {"job": entry.id, "user": entry.user, "kind": entry.kind, "subject": entry.subject}
    return {**named, "state": state, "spent": round(entry.spent, 3), "solved": entry.solved}
