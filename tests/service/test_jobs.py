"""Admission, and the feed between a search and its reader."""

from contextlib import ExitStack
from itertools import count

import pytest

from cayleyd.events import Bound, Progress
from cayleyd.jobs import MOST_JOBS, Busy, Roster, Stopping
from cayleyd.jobs.feed import MOST_WAITING
from cayleyd.memory import Memory
from cayleyd.native.budget import Budget


def budget():
    return Budget(60, 1, Memory(1 << 20))


def test_only_progress_is_dropped():
    reports = [kind for n in range(20_000) for kind in (Bound(n), Progress("work", n))]
    with Roster().admit(budget()) as job:
        bundles = list(job.run(reports))
    sent = [report for bundle in bundles for report in bundle]
    assert [report for report in sent if isinstance(report, Bound)] == reports[::2]
    assert len(sent) < 21_000
    assert len(bundles) < 1000


def test_a_failure_comes_after_the_reports_before_it():
    def failing():
        yield Bound(1)
        raise KeyError

    sent = []
    with Roster().admit(budget()) as job, pytest.raises(KeyError):
        for bundle in job.run(failing()):
            sent += bundle
    assert sent == [Bound(1)]


def test_a_stalled_reader_grows_no_buffer_and_its_end_stops_the_work():
    made = count()
    with Roster().admit(budget()) as job:
        bundles = job.run(map(Bound, made))
        next(bundles)
        bundles.close()
    assert job.budget.cancelled
    assert next(made) <= 2 * MOST_WAITING + 1


def test_admission_ends_when_full_or_stopping():
    roster = Roster()
    with ExitStack() as running:
        jobs = [running.enter_context(roster.admit(budget())) for _ in range(MOST_JOBS)]
        assert len({job.id for job in jobs}) == MOST_JOBS
        with pytest.raises(Busy):
            running.enter_context(roster.admit(budget()))
        assert not roster.stop(if_idle=True)
        assert roster.stop()
        assert all(job.budget.cancelled for job in jobs)
        with pytest.raises(Stopping):
            running.enter_context(roster.admit(budget()))
