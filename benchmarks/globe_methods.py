"""One Santa row of each globe by `staged` or `commutator`, each on a cold daemon for 10 s."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from cayley import Result, Row, Solution
from cayley.formats.problems import read_problems
from harness import cold_client, print_table

SECONDS = 10
ROWS = {"staged": "338,354,361,374,378", "commutator": "348,384,389,396"}
"""The first coloured row without wildcards of each globe."""
DISTINCT_ROWS = {"staged": "343,368", "commutator": "391"}


def line(row: Row, method: str) -> tuple[object, ...]:
    with cold_client() as client:
        client.status()  # starts the daemon
        stream = client.solve_stream(
            row.puzzle,
            row.state,
            goal=row.goal,
            wildcards=row.wildcards,
            method=method,
            time=SECONDS,
        )
        *events, result = stream
    assert isinstance(result, Result)
    first = next((event for event in events if isinstance(event, Solution)), None)
    found = (first.length, first.seconds, result.length) if first else ("", "", result.reason)
    return row.id, row.puzzle, method, *found, result.seconds


def lines(data: Path, ids: dict[str, str]) -> Iterator[tuple[object, ...]]:
    problems = read_problems(data / "santa" / "puzzles.csv")
    for method in ids:
        for row in problems.select(ids[method]):
            yield line(row, method)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds santa/puzzles.csv")
    parser.add_argument("--distinct", action="store_true", help="take all-distinct rows instead")
    arguments = parser.parse_args()
    header = ["Id", "Puzzle", "Method", "First length", "First path, s", "Length", "End, s"]
    print_table(header, lines(arguments.data, DISTINCT_ROWS if arguments.distinct else ROWS))


if __name__ == "__main__":
    main()
