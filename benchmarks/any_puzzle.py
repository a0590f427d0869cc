"""Random states of twisty puzzles from files, each on a daemon that has never seen the puzzle.

A yardstick is log(order) / log(moves), about the least that such a state can need.
"""

import argparse
import math
from pathlib import Path
from statistics import fmean, geometric_mean

from harness import cold_client, print_table


def measure(file: Path, count: int, seconds: float) -> tuple[float, float]:
    """The yardstick, and the mean length."""
    with cold_client() as client:
        info, states = client.info(file, time=600), client.scramble(file, count=count, seed=1)
    lengths = []
    for state in states:
        with cold_client() as client:
            lengths.append(client.solve(file, state, time=seconds).length or math.inf)
    return math.log(info.order or math.nan) / math.log(len(info.moves)), fmean(lengths)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--count", type=int, default=3, help="states of each puzzle")
    parser.add_argument("--seconds", type=float, default=15, help="for each state")
    asked = parser.parse_args()
    found = {file.stem: measure(file, asked.count, asked.seconds) for file in asked.files}
    rows = sorted((stick, name, length) for name, (stick, length) in found.items())
    print_table(
        ["Puzzle", "Yardstick", "Mean moves", "Yardsticks"],
        [[name, stick, length, length / stick] for stick, name, length in rows],
    )
    ratios = [length / stick for stick, length in found.values()]
    print(f"Geometric mean {geometric_mean(ratios):.2f}, worst {max(ratios):.2f}")


if __name__ == "__main__":
    main()
