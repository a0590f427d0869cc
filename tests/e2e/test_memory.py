"""The budget counts all that the process holds, and drops what is cold to keep to it."""

import subprocess
import sys
import textwrap

import psutil
import pytest

from cayley import Client, Exhausted, Row
from daemons import eventually

MIB = 1 << 20
PRELUDE = """
import numpy as np
import pytest
from cayleyd import memo
from cayleyd.engine import Engine
from cayleyd.errors import OutOfMemory
from cayleyd.memory import RUNNING_COSTS

MIB = 1 << 20
engine = Engine(memory=100 * MIB, threads=1, whole_process=True)
memory = engine.budget(1).memory
"""


def in_a_process(script):
    subprocess.run([sys.executable, "-c", PRELUDE + textwrap.dedent(script)], check=True)


def test_what_has_no_lease_is_counted_and_leaves_less_room():
    in_a_process("""
        memory.lease(90 * MIB)
        ballast = np.ones(RUNNING_COSTS + 50 * MIB, np.uint8)
        assert ballast.nbytes - MIB < memory.held < ballast.nbytes + 16 * MIB
        with pytest.raises(OutOfMemory):
            memory.lease(60 * MIB)
        del ballast
        memory.lease(90 * MIB)
    """)


def test_the_coldest_memoised_values_make_way():
    in_a_process("""
        made = []

        @memo.memoised
        def block(name):
            made.append(name)
            return np.ones(60 * MIB, np.uint8)

        for name in "abcad":
            block(name)
        engine.tidy()
        assert memory.held < memory.limit + RUNNING_COSTS
        for name in "cadb":
            block(name)
        assert made == list("abcdb")
    """)


def test_large_puzzles_one_after_another_leave_the_daemon_level(serve):
    served = serve("--memory=64M")
    with Client(served.address) as client:
        daemon = psutil.Process(client.status().pid)
        idle = daemon.memory_info().rss
        for size in range(4000, 4010):  # 32 MB each
            client.scramble(f"pancake_{size}", length=1)
        eventually(lambda: daemon.memory_info().rss - idle < (64 + 96) * MIB)
        told, held = client.status().memory_used, daemon.memory_info().rss - idle
        assert told == pytest.approx(held, rel=0.15)


def test_rows_that_do_not_fit_are_refused_and_give_back_their_room(serve):
    rows = [Row("pancake_2", "1 0")] * 30_000
    with Client(serve("--memory=48M").address) as client:
        with pytest.raises(Exhausted, match=r"30,000 rows need .* raise --memory"):
            client.batch(rows, time=60)
        assert {result.length for result in client.batch(rows[:1000], time=60)} == {1}
