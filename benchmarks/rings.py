"""Uniformly random TopSpin rings of 30 to 1,000 tokens by `auto`, against cayleyR's lengths."""

import argparse
import csv
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from cayley import Client
from cayley.formats.problems import read_problems
from harness import cold_client, gigabytes, peak_memory, print_table

GROUPS = {"34-38": 1, "39-41": 1, "42-44": 1, "55": 2}
"""The ids of each size, and what multiple of the time each of their rows gets."""


def lines(client: Client, folder: Path, seconds: float) -> Iterator[tuple[object, ...]]:
    problems = read_problems(folder / "puzzles.csv")
    with (folder / "reference.csv").open(newline="") as file:
        peer = {row["id"]: row["cayleyR"] for row in csv.DictReader(file)}
    for ids, multiple in GROUPS.items():
        rows, lengths, times = problems.select(ids), [], []
        for row in rows:
            began = time.monotonic()
            result = client.solve(row.puzzle, row.state, goal=row.goal, time=multiple * seconds)
            times.append(time.monotonic() - began)
            if result.length is not None:
                lengths.append(result.length)
        theirs = [int(peer[row.id]) for row in rows if peer[row.id]]
        yield (
            ids,
            rows[0].puzzle,
            max(times),
            f"{len(lengths)} of {len(rows)}",
            fmean(lengths) if lengths else "",
            fmean(theirs) if theirs else "",
            gigabytes(peak_memory(client)),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds topspin/puzzles.csv")
    parser.add_argument(
        "--seconds", type=float, default=30, help="for each row, and twice that for n = 1000"
    )
    arguments = parser.parse_args()
    header = ["Ids", "Puzzle", "Slowest, s", "Solved", "Mean length", "cayleyR", "Peak memory"]
    with cold_client() as client:
        client.status()  # starts the daemon
        print_table(header, lines(client, arguments.data / "topspin", arguments.seconds))


if __name__ == "__main__":
    main()
