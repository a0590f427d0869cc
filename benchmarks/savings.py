"""The moves that each part of `orbits` saves, and what `insertion` saves beyond them."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from cayley import Client, Row
from cayley.formats.problems import read_problems
from harness import cold_client, print_table

SAMPLE = "150,210,245,257,264,267,276,277,388"
WITHOUT = {
    "prefix": {"prefix": "false"},
    "knapsack": {"knapsack": "greedy"},
    "tour": {"tour": "false"},
}


def length(client: Client, row: Row, method: str, options: dict[str, str]) -> int:
    result = client.solve(
        row.puzzle,
        row.state,
        goal=row.goal,
        wildcards=row.wildcards,
        method=method,
        time=600,
        options=options,
    )
    assert result.moves is not None, result
    return len(result.moves)


def lines(client: Client, rows: list[Row], effort: float) -> Iterator[list[object]]:
    """Each run makes one round of the same work from the same seed."""
    work = {"effort": str(effort)}
    measured = []
    for row in rows:
        length(client, row, "orbits", {"effort": "0.01"})  # so that all runs find the same tables
        whole = length(client, row, "orbits", work)
        saved = [length(client, row, "orbits", work | off) - whole for off in WITHOUT.values()]
        measured.append([whole, *saved, whole - length(client, row, "insertion", work)])
        yield [row.id, row.puzzle, row.wildcards, *measured[-1]]
    yield ["all", "", "", *map(sum, zip(*measured, strict=True))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds santa/")
    parser.add_argument("--ids", default=SAMPLE)
    parser.add_argument("--effort", type=float, default=0.5)
    arguments = parser.parse_args()
    rows = list(read_problems(arguments.data / "santa" / "puzzles.csv").select(arguments.ids))
    savings = [f"Saved by the {part}" for part in WITHOUT]
    header = ["Id", "Puzzle", "Wildcards", "`orbits`", *savings, "Saved by `insertion`"]
    with cold_client() as client:
        print_table(header, lines(client, rows, arguments.effort))


if __name__ == "__main__":
    main()
