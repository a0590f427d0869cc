"""Sizes that Santa lacks, from random states, and the first path on a warm 33x33x33 cube."""

import argparse
from collections.abc import Iterator

from cayley import Client, Solution
from harness import cold_client, print_table

Goal = list[int] | None


def cube_goals(size: int) -> dict[str, Goal]:
    cells, face = range(6 * size * size), size * size
    return {
        "coloured": [cell // face for cell in cells],
        "striped": [(cell // face + cell % face % 2) % 6 for cell in cells],
        "all distinct": list(cells),
    }


GOALS: dict[str, dict[str, Goal]] = {
    "cube_13": cube_goals(13),
    "cube_40": cube_goals(40),
    "globe_5/9": {
        "coloured": [2 * (cell % 18) + (cell >= 54) for cell in range(108)],
        "all distinct": list(range(108)),
    },
    "wreath_60/60": {"coloured": None, "all distinct": list(range(118))},
}


def lines(client: Client, seconds: float) -> Iterator[list[object]]:
    for puzzle, goals in GOALS.items():
        for name, goal in goals.items():
            yield [puzzle, name, *solve(client, puzzle, goal, seconds)]
    client.warm("cube_33")
    yield ["cube_33, warm", "coloured", *solve(client, "cube_33", None, seconds)]


def solve(client: Client, puzzle: str, goal: Goal, seconds: float) -> list[object]:
    state = client.scramble(puzzle, goal=goal, seed=1)[0]
    events = client.solve_stream(puzzle, state, goal=goal, time=seconds)
    paths = [event for event in events if isinstance(event, Solution)]
    return [paths[0].seconds, paths[-1].length] if paths else ["none", ""]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="for each")
    seconds = parser.parse_args().seconds
    with cold_client() as client:
        print_table(["Puzzle", "Goal", "First path, s", "Moves"], lines(client, seconds))


if __name__ == "__main__":
    main()
