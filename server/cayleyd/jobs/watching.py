"""Reads a job's events for one client, at that client's pace."""

import time
from collections.abc import Callable, Iterator

from cayleyd.jobs.job import Job, View
from cayleyd.jobs.store import Entry, JobStore
from cayleyd.wire import replies
from cayleyd.wire.refusals import Refusal, Stopping

LOOK_SECONDS = 0.25
"""How long a watcher of a quiet job may stay after it has hung up or lost its token."""


def watch(
    store: JobStore, job: Job | Entry, after: int, wanted: Callable[[], bool]
) -> Iterator[bytes]:
    """Encoded `Events`, to the job's end or for as long as they are `wanted`."""
    view, progress = None, None
    while wanted():
        view = View(job) if isinstance(job, Entry) else job.next_view(view, LOOK_SECONDS)
        entry, records = view.entry, []
        if entry.number is not None:
            if not after:
                records, after = [replies.first_event(entry.id)], 1
            if view.progress and view.progress is not progress and entry.expires is None:
                records.append(replies.encoded(progress := view.progress, 0, 0.0, ()))
            for page in store.pages(entry, after):
                yield from replies.messages([*records, *(event.data for event in page)])
                records, after = [], page[-1].sequence
            yield from replies.messages(records)
        if view.trouble:
            raise Refusal(view.trouble.reason, str(view.trouble))
        if entry.error:
            raise Refusal(entry.reason, entry.error)
        if entry.expires is not None:
            return
        if isinstance(job, Entry):
            raise Stopping(f"job {entry.id} goes on when the daemon next starts")


def entry_of(job: Job | Entry) -> Entry:
    return job.view.entry if isinstance(job, Job) else job


def ending(job: Job, seconds: float) -> Entry:
    """Its entry once it has ended, or after so long."""
    deadline, view = time.monotonic() + seconds, job.view
    while view.entry.expires is None and (left := deadline - time.monotonic()) > 0:
        if view.trouble:
            raise Refusal(view.trouble.reason, str(view.trouble))
        view = job.next_view(view, left)
    return view.entry
