"""The pool of threads, through `parallel_map`. Barriers show that parts really run together."""

import math
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from cayleyd.memory import Memory
from cayleyd.native.meter import Meter, Metered
from cayleyd.schedule.pool import parallel_map
from cayleyd.tables.cache import IDLE_NICENESS, Key, Tables
from cayleyd.tables.disk import Disk
from helpers import budget

PATIENCE = 60


def together(count, allowance, then=threading.get_native_id):
    """Fails unless so many threads take part at once."""
    barrier = threading.Barrier(count, timeout=PATIENCE)
    return parallel_map(lambda _: (barrier.wait(), then())[1], range(count), allowance)


def most_at_once(allowance, width):
    """Of nested loops in which `width` parts meet, again and again."""
    barrier, inside, seen = threading.Barrier(width, timeout=PATIENCE), [], []

    def part(_):
        inside.append(None)
        seen.append(len(inside))
        barrier.wait()
        inside.pop()

    parallel_map(lambda _: parallel_map(part, range(20 * width), allowance), [0], allowance)
    return max(seen)


@pytest.mark.parametrize("threads", [1, 2, 7])
def test_nested_loops_give_their_results_in_order(threads):
    allowance = budget(threads)

    def row(size):
        return parallel_map(lambda column: (size, column), range(size), allowance)

    expected = [[(size, column) for column in range(size)] for size in range(30)]
    with ThreadPoolExecutor(5) as callers:
        results = callers.map(lambda _: parallel_map(row, range(30), allowance), range(20))
        assert all(result == expected for result in results)


@pytest.mark.parametrize("threads", [1, 7])
def test_the_earliest_failure_is_raised(threads):
    def fail_late(item):
        if item >= 10:
            raise ValueError(item)

    with pytest.raises(ValueError, match=r"^10$"):
        parallel_map(fail_late, range(1000), budget(threads))


def test_threads_are_made_once():
    together(6, budget(6))
    known = {int(task.name) for task in Path("/proc/self/task").iterdir()}
    for count in 2, 6, 3, 5, 6:
        assert set(together(count, budget(count))) <= known


def test_a_loop_keeps_to_the_narrowest_budget_above_it():
    whole = budget(7)
    whole.width = 3
    assert most_at_once(whole.share(math.inf), 3) == 3


def test_a_loop_keeps_to_its_users_team():
    meter = Meter()
    meter.cores, meter.team = 100, 2
    assert most_at_once(Metered(math.inf, 7, Memory(1 << 20), meter).share(math.inf), 2) == 2


def test_a_caller_that_waits_leaves_its_place_to_a_nested_loop():
    allowance, caller = budget(2), threading.get_native_id()
    together(2, allowance, lambda: threading.get_native_id() == caller or together(2, allowance))


def test_a_loop_that_is_widened_gets_helpers():
    allowance, barrier = budget(2), threading.Barrier(2, timeout=PATIENCE)
    allowance.width = 1
    parts = lambda: setattr(allowance, "width", 2), barrier.wait, barrier.wait
    assert sorted(parallel_map(lambda part: part(), parts, allowance)[1:]) == [0, 1]


def test_a_request_that_waits_for_a_table_lends_its_thread_to_the_builder():
    whole, tables, key = budget(2), Tables(Memory(1 << 20), Disk(None)), Key(list, 0)

    def build(allowance):
        while len(set(parallel_map(lambda _: threading.get_ident(), range(999), allowance))) < 2:
            allowance.check()
        return [True]

    def ask(_):
        lane = whole.share(PATIENCE)
        lane.width = 1
        return tables.get(key, build, lane)

    with ThreadPoolExecutor(2) as lanes:
        assert all(lanes.map(ask, range(2)))


def test_only_a_background_build_has_helpers_at_idle_priority():
    tables, done, seen = Tables(Memory(1 << 20), Disk(None)), threading.Event(), []

    def niceness():
        return os.getpriority(os.PRIO_PROCESS, threading.get_native_id())

    def build(allowance):
        seen.extend(together(9, allowance, niceness))
        done.set()

    tables.finish_later(Key(list, 0), build, 9)
    assert done.wait(PATIENCE) and seen == [IDLE_NICENESS] * 9
    assert together(9, budget(9), niceness) == [niceness()] * 9


def test_a_forked_child_has_a_pool_and_a_busy_one_lets_the_process_end():
    script = """if True:
        import os, threading
        from cayleyd.native.budget import Budget

        def meet():
            barrier = threading.Barrier(4)
            Budget(1e9, 4, None).call_each(lambda _: barrier.wait(), 4)

        meet()
        if (child := os.fork()) == 0:
            meet()
            os._exit(7)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
        busy = threading.Event()
        endless = Budget(1e9, 4, None).call_each, (lambda _: busy.set(), 2**30)
        threading.Thread(None, endless[0], args=endless[1], daemon=True).start()
        busy.wait()
    """
    subprocess.run([sys.executable, "-c", script], check=True, timeout=PATIENCE)
