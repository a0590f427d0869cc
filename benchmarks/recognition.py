"""Built-in puzzles as users bring them: from files, and in other metrics."""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import numpy as np

from cayley import Client, Definition
from cayleyd.families.recognise import member_name, named
from cayleyd.puzzles.definition import define
from harness import cold_client, print_table

MEMBERS = "cube_7", "globe_6/10", "wreath_60/60", "topspin_30/4", "pancake_100"
THOUSAND_CELLS = "cube_13", "globe_9/50", "wreath_501", "topspin_1000/4", "pancake_1000"
GAP_CUBES = {"5x5x5": "cube_5:qtm:U,D,L,R,F,B,2U,2D,2L,2R,2F,2B"}
GAP_CUBES["7x7x7"] = GAP_CUBES["5x5x5"].replace("cube_5", "cube_7") + ",3U,3D,3L,3R,3F,3B"
HTM_SIZES = 4, 5, 6, 7, 10, 17

Rows = Iterator[list[object]]


def shuffled(name: str) -> tuple[dict[str, list[int]], list[int]]:
    """The generators under other names and in another order, and the old number of each cell."""
    member, random = named(name), np.random.default_rng(0)
    old = random.permutation(member.cells)
    rows = old.argsort()[random.permutation(member.generators)[:, old]]
    return {f"m{move}": row.tolist() for move, row in enumerate(rows)}, old.tolist()


def files(client: Client, asked: argparse.Namespace) -> Rows:
    for name in MEMBERS:
        generators, old = shuffled(name)
        goal, lengths = client.scramble(name, length=0)[0], []
        for state in client.scramble(name, count=asked.count, seed=1):
            file = Definition(generators, [goal[cell] for cell in old])
            own = client.solve(name, state, goal=goal, work=asked.work)
            other = client.solve(file, [state[cell] for cell in old], work=asked.work)
            lengths.append((own.length, other.length))
        yield _compared(name, *np.mean(np.array(lengths), axis=0))


def gap(client: Client, asked: argparse.Namespace) -> Rows:
    """The files tell all cells apart, so the built-in cube does too."""

    def mean(puzzle: str | Path) -> float:
        goal = range(client.info(puzzle).cells)
        states = client.scramble(puzzle, goal=goal, count=asked.count, seed=1)
        results = (client.solve(puzzle, it, goal=goal, work=asked.work) for it in states)
        return fmean(result.length or np.nan for result in results)

    for file, name in GAP_CUBES.items():
        yield _compared(f"{file}.gap", mean(name), mean(asked.data / "twisty" / f"{file}.gap"))


def _compared(name: str, own: float, other: float) -> list[object]:
    return [name, float(own), float(other), f"{other / own - 1:+.1%}"]


def seconds(client: Client, asked: argparse.Namespace) -> Rows:
    """A near miss has two entries of each move swapped."""
    for name in THOUSAND_CELLS:
        generators, _old = shuffled(name)
        near = {move: [row[1], row[0], *row[2:]] for move, row in generators.items()}
        for puzzle in define(name, generators), define(f"{name}, near miss", near):
            began = time.perf_counter()
            yield [puzzle.name, member_name(puzzle) or "none", time.perf_counter() - began]


def htm(client: Client, asked: argparse.Namespace) -> Rows:
    for name in (f"cube_{size}:htm" for size in HTM_SIZES):
        client.warm(name)
        states = client.scramble(name, count=asked.count, seed=1)
        yield [
            name,
            fmean(client.solve(name, it, time=asked.seconds).length or np.nan for it in states),
        ]


COMPARISON = ["Puzzle", "Built in", "From the file", "Difference"]
TRIALS = {
    "files": (files, COMPARISON),
    "gap": (gap, COMPARISON),
    "seconds": (seconds, ["Puzzle", "Family", "Seconds"]),
    "htm": (htm, ["Puzzle", "Mean moves"]),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds twisty/")
    parser.add_argument("trials", nargs="+", choices=TRIALS)
    parser.add_argument("--count", type=int, default=8, help="states of each puzzle")
    parser.add_argument("--work", type=float, default=4, help="for each of them")
    parser.add_argument("--seconds", type=float, default=10, help="for each state of `htm`")
    arguments = parser.parse_args()
    with cold_client() as daemon:
        for trial, header in map(TRIALS.__getitem__, arguments.trials):
            print_table(header, trial(daemon, arguments))
