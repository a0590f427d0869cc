"""TopSpin rings of 14 to 20 tokens: proofs beside twsearch, and short paths in a second."""

import argparse
import csv
import re
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

import twsearch
from cayley import Client, Result, Row
from cayley.formats.problems import read_problems
from harness import cold_client, gigabytes, peak_memory, print_table


def timed(
    client: Client, rows: Sequence[Row], method: str, seconds: float
) -> list[tuple[Result, float]]:
    results = []
    for row in rows:
        began = time.monotonic()
        result = client.solve(row.puzzle, row.state, goal=row.goal, method=method, time=seconds)
        results.append((result, time.monotonic() - began))
    return results


def warm(client: Client, row: Row) -> float:
    began = time.monotonic()
    client.warm(row.puzzle, goal=row.goal)
    return time.monotonic() - began


def race(rows: Sequence[Row], reference: list[int], program: Path) -> Iterator[list[object]]:
    states = [[int(label) for label in str(row.state).split(";")] for row in rows]
    with cold_client() as client:
        for name in "cold, with the daemon's start", "warm", "warm", "warm":
            results = timed(client, rows, "optimal", 60)
            ours = sum(seconds for _, seconds in results)
            printed, theirs = twsearch.run(program, len(states[0]), ["-M", "16"], states)
            their_lengths = [len(it.split()) for it in re.findall(r"^ (.*)", printed, re.MULTILINE)]
            proved = [it.length for it, _ in results if it.outcome == "optimal"]
            verdict = "equal" if proved == reference == their_lengths else "DIFFERENT"
            yield [name, ours, theirs, theirs / ours, verdict]
            warm(client, rows[0])


def warmed(rows: Sequence[Row], method: str, seconds: float) -> list[object]:
    with cold_client() as client:
        warming = warm(client, rows[0])
        memory = gigabytes(peak_memory(client))
        results = timed(client, rows, method, seconds)
    lengths = [it.length for it, _ in results if it.length is not None]
    proved = sum(it.outcome == "optimal" for it, _ in results)
    slowest = max(taken for _, taken in results)
    return [
        rows[0].puzzle,
        method,
        warming,
        memory,
        len(lengths),
        proved,
        fmean(lengths),
        slowest,
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("twsearch", type=Path, help="the program")
    asked = parser.parse_args()
    problems = read_problems(asked.data / "topspin/puzzles.csv")
    with (asked.data / "topspin/reference.csv").open(newline="") as file:
        optimal = {row["id"]: row["optimal"] for row in csv.DictReader(file)}
    rows = problems.select("14-23")
    header = ["Ten proofs at n = 14", "Seconds", "twsearch, s", "Ratio", "Lengths"]
    print_table(header, race(rows, [int(optimal[row.id]) for row in rows], asked.twsearch))
    header = ["Puzzle", "Method", "Warming, s", "Memory", "Solved", "Proved", "Mean", "Slowest, s"]
    trials = [("45-54", "optimal", 60), ("24-33", "auto", 1)]
    print_table(header, (warmed(problems.select(ids), name, each) for ids, name, each in trials))


if __name__ == "__main__":
    main()
