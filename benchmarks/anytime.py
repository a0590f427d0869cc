"""What more work buys: the mean length on fixed random states, which is the same on any machine."""

import argparse
import math
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean

from harness import cold_client, plot, print_table

PUZZLES = "cube_5,cube_13,globe_6/10,wreath_60/60"
WORK = "1,4,16,64"


def mean_lengths(puzzle: str, count: int, works: list[float]) -> list[float]:
    with cold_client() as client:
        states = client.scramble(puzzle, count=count, seed=1)
        return [
            mean(client.solve(puzzle, state, work=work).length or math.nan for state in states)
            for work in works
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--puzzles", default=PUZZLES)
    parser.add_argument("--work", default=WORK, help="units for each state")
    parser.add_argument("--count", type=int, default=8, help="states of each puzzle")
    parser.add_argument("--at-once", type=int, default=1, help="puzzles that share the machine")
    parser.add_argument("--plot", type=Path, help="also draw the table in this picture")
    arguments = parser.parse_args()
    works = [float(work) for work in arguments.work.split(",")]
    puzzles = arguments.puzzles.split(",")
    with ThreadPoolExecutor(arguments.at_once) as pool:
        means = pool.map(lambda puzzle: mean_lengths(puzzle, arguments.count, works), puzzles)
        lengths = dict(zip(puzzles, means, strict=True))
    header = ["Puzzle", *(f"Work {work:g}" for work in works)]
    print_table(header, ([puzzle, *row] for puzzle, row in lengths.items()))
    if arguments.plot:
        shares = {name: [100 * it / row[-1] for it in row] for name, row in lengths.items()}
        plot(works, shares, "units of work", "length, % of that at the most work", arguments.plot)


if __name__ == "__main__":
    main()
