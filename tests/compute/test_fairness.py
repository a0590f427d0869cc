"""Turns on a device, by a clock that only the turns advance."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from cayleyd.compute.fairness import FairQueue
from cayleyd.errors import OutOfTime
from daemons import eventually
from helpers import budget


def order_of(jobs):
    """Each job is a user's name and the length of its turn. All wait before the first begins."""
    served, users = [], {name: budget() for name, _ in jobs}
    queue = FairQueue(lambda: sum(seconds for _, seconds in served))

    def work(job):
        with queue.turn(users[job[0]].share(60)):
            served.append(job)

    threads = [threading.Thread(target=work, args=[job]) for job in jobs]
    with queue.turn(budget()):
        for waiting, thread in enumerate(threads, 2):
            thread.start()
            eventually(lambda waiting=waiting: len(queue) == waiting)
    for thread in threads:
        thread.join()
    return "".join(name for name, _ in served)


def test_many_jobs_get_a_user_no_more_turns():
    assert order_of([("a", 1)] * 6 + [("b", 1)] * 2) == "ababaaaa"


def test_long_turns_get_a_user_no_more_time():
    assert order_of([("a", 3)] * 3 + [("b", 1)] * 6) == "abbbabbba"


def test_a_job_that_is_cancelled_in_line_leaves_it():
    queue, cancelled = FairQueue(), budget()
    with ThreadPoolExecutor(1) as pool, queue.turn(budget()):
        waiting = pool.submit(queue.turn(cancelled).__enter__)
        eventually(lambda: len(queue) == 2)
        cancelled.cancel()
        with pytest.raises(OutOfTime):
            waiting.result()
    with queue.turn(budget()):
        assert len(queue) == 1
