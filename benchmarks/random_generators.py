"""Random generator sets of many kinds, scrambled by long walks: are all solved, and how soon?"""

import argparse
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from statistics import median

import numpy as np

from cayley import Client, Definition, Solution
from generator_sets import KINDS, draw
from harness import cold_client, print_table

WALK = 5_000


@dataclass(frozen=True)
class Case:
    kind: str
    generators: dict[str, list[int]]
    start: list[int]
    goal: list[int]

    def solved_by(self, moves: list[str]) -> bool:
        generators = {name: np.array(row) for name, row in self.generators.items()}
        state = np.array(self.start)
        for move in moves:
            state = state[generators[move]]
        return bool(state.tolist() == self.goal)


@dataclass(frozen=True)
class Trial:
    first_seconds: float
    length: int


def cases(count: int, seed: int, cells: tuple[int, int]) -> Iterator[Case]:
    """Two in five have no inverses, and a third have repeated labels."""
    for number in range(count):
        random = np.random.default_rng([seed, number])
        kind = list(KINDS)[number % len(KINDS)]
        size = int(random.integers(*cells, endpoint=True))
        generators = draw(kind, size, random.random() < 0.4, random)
        undoings = np.argsort(list(generators.values()), axis=1)
        goal = np.arange(undoings.shape[1])
        if random.random() < 1 / 3:
            goal = random.permutation(goal) % random.integers(2, len(goal))
        start = goal
        for move in random.integers(len(undoings), size=WALK + number % 2):
            start = start[undoings[move]]
        yield Case(kind, generators, start.tolist(), goal.tolist())


def run(client: Client, case: Case, method: str, seconds: float, whole: bool) -> Trial | None:
    """None unless a path came and passed an independent replay."""
    began, first, moves = time.monotonic(), 0.0, None
    puzzle = Definition(case.generators)
    events = client.solve_stream(puzzle, case.start, goal=case.goal, method=method, time=seconds)
    with closing(events):
        for event in events:
            if isinstance(event, Solution):
                first, moves = first or time.monotonic() - began, event.moves
                if not whole:
                    break
    return Trial(first, len(moves)) if moves is not None and case.solved_by(moves) else None


def summary(kind: str, trials: list[Trial | None]) -> list[object]:
    solved = [trial for trial in trials if trial]
    seconds = [trial.first_seconds for trial in solved] or [float("nan")]
    lengths = [trial.length for trial in solved] or [0]
    share = f"{len(solved)} of {len(trials)}"
    return [kind, share, median(seconds), max(seconds), int(median(lengths)), max(lengths)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cells", type=int, nargs=2, default=(8, 60), metavar=("LEAST", "MOST"))
    parser.add_argument("--method", default="auto")
    parser.add_argument("--time", type=float, default=10, help="seconds for each set")
    parser.add_argument("--whole", action="store_true", help="do not cancel at the first path")
    arguments = parser.parse_args()

    trials: dict[str, list[Trial | None]] = {}
    with cold_client() as client:
        client.status()
        for case in cases(arguments.sets, arguments.seed, arguments.cells):
            trial = run(client, case, arguments.method, arguments.time, arguments.whole)
            trials.setdefault(case.kind, []).append(trial)
    trials["all"] = [trial for found in trials.values() for trial in found]
    header = ["Kind", "Solved", "First path, median s", "Worst s", "Median length", "Longest"]
    print_table(header, (summary(kind, found) for kind, found in trials.items()))
    raise SystemExit(None in trials["all"])


if __name__ == "__main__":
    main()
