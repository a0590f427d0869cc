"""The last rows of a Kaggle twisty puzzle, which are the longest scrambles, one solve each."""

import argparse
from pathlib import Path
from statistics import fmean

from cayley.formats.problems import read_problems
from harness import cold_client, gigabytes, peak_memory, print_table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds test.csv and puzzle_info.json")
    parser.add_argument("--rows", type=int, default=10)
    parser.add_argument("--seconds", type=float, default=30, help="for each row")
    asked = parser.parse_args()
    rows = read_problems(asked.folder / "test.csv").rows[-asked.rows :]
    with cold_client() as client:
        results = [
            client.solve(it.puzzle, it.state, goal=it.goal, time=asked.seconds) for it in rows
        ]
        memory = gigabytes(peak_memory(client))
    lengths = [result.length for result in results if result.length is not None]
    solved = f"{len(lengths)} of {len(rows)}"
    print_table(
        ["Puzzle", "Seconds each", "Solved", "Mean", "Longest", "Peak memory"],
        [[asked.folder.name, asked.seconds, solved, fmean(lengths), max(lengths), memory]],
    )


if __name__ == "__main__":
    main()
