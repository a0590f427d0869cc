"""How one large problem uses many cores, at fixed work. The estimate for 16 of them needs Linux.

That estimate is from a daemon with 16 threads, on however few cores: each moment of its CPU time
counts as shared between the threads that were then runnable. It misses limits of memory bandwidth.
"""

import argparse
import math
import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import numpy as np
import psutil

from cayley import Client, Result
from cayleyd.compute import Cpu
from cayleyd.families.recognise import named
from cayleyd.memory import Memory
from cayleyd.native.budget import Budget
from cayleyd.puzzles.labels import ranked, solved_labels
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.incumbent import Incumbent
from cayleyd.schedule.task import Pause, Search
from cayleyd.search.exact.proof import prove
from cayleyd.tables.cache import Tables
from cayleyd.tables.disk import Disk
from harness import cold_client, print_table

PUZZLES = "cube_19", "globe_8/25", "wreath_100/100", "topspin_24/4"
MANY = 16
SAMPLE_SECONDS = 0.003
PAUSES = 50

Solve = Callable[[], Result]


@contextmanager
def daemon(threads: int, case: str, work: float) -> Iterator[tuple[Client, Solve]]:
    """A cold one, and a call that solves `PUZZLE` or `PUZZLE@METHOD` on it."""
    os.environ["CAYLEY_THREADS"] = str(threads)
    puzzle, _, method = case.partition("@")
    with cold_client() as client:
        (state,) = client.scramble(puzzle, seed=1)
        solve = partial(client.solve, puzzle, state, method=method or "auto", device="cpu")
        yield client, partial(solve, work=work)


def runnable(pid: int) -> int:
    count = 0
    for task in Path(f"/proc/{pid}/task").iterdir():
        with suppress(OSError):  # the thread has ended
            count += (task / "stat").read_bytes().rpartition(b")")[2].startswith(b" R")
    return count


def estimated_speed_up(solve: Solve, pid: int) -> float:
    # A sampler that had to wait for a core would look mostly when the daemon's threads sleep.
    try:
        os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), -19)
    except PermissionError:
        for task in psutil.Process(pid).threads():
            os.setpriority(os.PRIO_PROCESS, task.id, 19)
    process = psutil.Process(pid)
    used, on_many = [sum(process.cpu_times()[:2])], 0.0
    with ThreadPoolExecutor(1) as thread:
        solving = thread.submit(solve)
        while wait([solving], SAMPLE_SECONDS).not_done:
            used.append(sum(process.cpu_times()[:2]))
            on_many += (used[-1] - used[-2]) / min(MANY, max(1, runnable(pid)))
        solving.result()
    return (used[-1] - used[0]) / on_many


def estimates(case: str, work: float) -> list[object]:
    with daemon(MANY, case, work) as (client, solve), ThreadPoolExecutor(1) as thread:
        sample = partial(estimated_speed_up, solve, client.status().pid)
        return [thread.submit(sample).result() for _ in ("cold", "warm")]


def timings(most: int, case: str, work: float) -> list[object]:
    runs = {}
    for threads in 1, most, 7:
        with daemon(threads, case, work) as (_, solve):
            runs[threads] = solve(), solve()
    same = len({tuple(run.moves or ()) for pair in runs.values() for run in pair}) == 1
    speed_ups = [one.seconds / two.seconds for one, two in zip(runs[1], runs[most], strict=True)]
    return [runs[1][0].length, "yes" if same else "NO", runs[1][1].seconds, *speed_ups]


def proof(problem: Problem, a_slice: float) -> tuple[int, int, float, float]:
    """From nothing, on one thread: the length, the pauses, the work and the CPU seconds."""
    memory, incumbent, pauses = Memory(4 << 30), Incumbent(), 0
    budget, tables = Budget(math.inf, 1, memory), Tables(memory, Disk(None))
    random, began = np.random.default_rng(0), time.process_time()
    search = Search(problem, budget, random, tables, Cpu(), incumbent, repeatable=True)
    search.work.outlook = 1e6
    search.work.open(a_slice, 0, None)
    for event in prove(search):
        if isinstance(event, Pause):
            pauses += 1
            search.work.open(a_slice, 0, None)
        else:
            incumbent.absorb(event, problem)
    return incumbent.length, pauses, search.work.spent, time.process_time() - began


def paused(name: str, moves: int) -> Iterator[tuple[object, ...]]:
    puzzle = named(name)
    goal = ranked(solved_labels(puzzle))[1]
    walk = np.random.default_rng(1).integers(puzzle.moves, size=moves, dtype=np.int32)
    problem = Problem(puzzle, puzzle.play(goal, walk), goal)
    yield (whole := proof(problem, 1e6))
    yield proof(problem, whole[2] / (2 * PAUSES))  # a table takes one slice, however short


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trial", choices=["speed", "estimate", "pause"])
    parser.add_argument("cases", nargs="*", metavar="PUZZLE[@METHOD]")
    parser.add_argument("--threads", type=int, default=2, help="that are timed against one")
    parser.add_argument("--work", type=float, default=16)
    parser.add_argument(
        "--moves", type=int, default=80, help="that scramble a paused proof's state"
    )
    given = parser.parse_args()
    if given.trial == "pause":
        for name in given.cases or ["wreath_21/21"]:
            print_table([name, "Pauses", "Work", "CPU seconds"], paused(name, given.moves))
    else:
        if given.trial == "speed":
            trial: Callable[[str, float], list[object]] = partial(timings, given.threads)
            header = ["Moves", "One path", "Warm, s", f"{given.threads} threads, cold", "Warm"]
        else:
            trial, header = estimates, [f"{MANY} threads, cold", "Warm"]
        rows = ([case, *trial(case, given.work)] for case in given.cases or PUZZLES)
        print_table(["Puzzle", *header], rows)
