"""Whether the daemon keeps to its budgets of memory and time, on large puzzles."""

import argparse
import os
import random
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from cayley import Client
from harness import CAYLEY, cold_client, peak_memory, print_table

MIB = 1 << 20
LARGE_PUZZLES = [
    *(f"pancake_{6000 + 100 * step}" for step in range(12)),
    *(f"burnt_pancake_{3000 + 200 * step}" for step in range(4)),
    *(f"cube_{size}" for size in (30, 45, 60, 80, 100)),
    *(f"topspin_{size}/4" for size in (5000, 9000, 20_000)),
    *("globe_40/64", "globe_30/100", "wreath_3000/3000", "wreath_9000/9000"),
    *("lrx_5000", "lrx_60000"),
]


def memory() -> None:
    """One solve each of 30 puzzles of 5,000 cells or more, with a budget of 1 GiB."""
    os.environ["CAYLEY_MEMORY"] = "1G"
    with cold_client() as client:
        daemon = psutil.Process(client.status().pid)
        idle = daemon.memory_info().rss

        def rows() -> Iterator[tuple[object, ...]]:
            for puzzle in LARGE_PUZZLES:
                (state,) = client.scramble(puzzle, length=1000, seed=1)
                outcome = client.solve(puzzle, state, time=1).outcome
                told, held = client.status().memory_used, daemon.memory_info().rss - idle
                yield puzzle, outcome, held // MIB, told // MIB, peak_memory(client) // MIB

        print_table(["Puzzle", "Outcome", "Held, MiB", "Status, MiB", "Peak resident, MiB"], rows())


def _commands(folder: Path) -> Iterator[tuple[float, list[str]]]:
    draw = random.Random(1)

    def states(name: str, cells: int, count: int = 1) -> str:
        lines = (" ".join(map(str, draw.sample(range(cells), cells))) for _ in range(count))
        (folder / name).write_text("\n".join(lines))
        return str(folder / name)

    ring = ",".join(map(str, range(1, 101)))
    yield 1, ["solve", "cube_60", "--scramble", "R U", "--any-orientation"]
    yield 1, ["solve", "cube_33", "--scramble", "(R U)100000"]
    yield 1, ["solve", "cube_100", "--scramble", "(R 7U 20F' 31Lw2)30"]
    yield 1, ["solve", "pancake_11000", "@" + states("pancakes", 11_000)]
    yield 2, ["solve", "reversals_600", "@" + states("reversals", 600)]
    yield 3, ["solve", f"L=({ring}); X=(1,2)", "@" + states("ring", 100)]
    yield 1, ["solve", "topspin_60000/4", "@" + states("topspin", 60_000)]
    yield 1, ["info", "pancake_11000"]
    yield 1, ["growth", "reversals_600"]
    yield 1, ["info", "reversals_600"]
    yield 1, ["warm", "pancake_11000"]
    yield 1, ["scramble", "cube_100"]
    yield 1, ["solve", "cube_60:htm", "--scramble", "R U"]
    (folder / "path").write_text("r1.f2.-f2.-r1." * 2_499_999 + "-r0")
    yield 5, ["shorten", "cube_33", "--scramble", "r0", f"@{folder / 'path'}"]
    lists = states("a", 12, 5000), states("b", 12, 5000)
    yield 3, ["distance", "lrx_12", *lists, "--metric", "exact"]


def on_time() -> None:
    """Whole commands, on a daemon that is running but has not seen their puzzles."""

    def rows(client: Client, home: Path) -> Iterator[tuple[object, ...]]:
        environment = {**os.environ, "CAYLEY_SERVER": client.address}
        for seconds, words in _commands(home):
            command, began = [*CAYLEY, *words, "--time", str(seconds)], time.monotonic()
            ended = subprocess.run(command, env=environment, capture_output=True, text=True)
            took, last = time.monotonic() - began, ended.stdout[-200:].strip().rpartition("\n")[2]
            yield f"{words[0]} {words[1][:14]}", seconds, took, (last or ended.stderr)[:70]

    with cold_client() as client:
        client.status()
        home = Path(client.address.removeprefix("unix:")).parent
        print_table(["Command", "--time", "Seconds", "Last line"], rows(client, home))


if __name__ == "__main__":
    TRIALS = {"memory": memory, "time": on_time}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trial", choices=TRIALS)
    TRIALS[parser.parse_args().trial]()
