"""The three experiments of Baramykov's paper (arXiv:2607.13219), with ours beside its figures.

The paper's times are from a Ryzen 5 5600. Its instances are not published, so walks of the same
lengths stand in for them, and two each of six sizes for its twelve of sizes 14 to 30.
"""

import argparse
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import fmean, median

from cayley import Client, Row
from harness import cold_client, print_table
from ici_trials import CAYLEYR_HUB, lengths, mean_length, solved, topspin_rows, trial

PLAIN = {
    "word_length": 20,
    "samples": 200,
    "top": 10,
    "cycle_limit": 1_000_000,
    "opd": True,
    "shorten": False,
}
STEERINGS: dict[str, dict[str, object]] = {
    "the paper's": {"distance": "manhattan", "steering": "ends", "closest": 10},
    "our default": {},
}
REPORTED = {
    "most_unique": "83%, long paths",
    "most_repeated": "75%, short paths, median under 1 s",
}
UNSHORTENED = CAYLEYR_HUB | {"shorten": False}


def walks(client: Client, size: int, length: int, count: int) -> list[Row]:
    puzzle = f"topspin_{size}/4"
    states = client.scramble(puzzle, length=length, count=count, seed=size)
    return [Row(puzzle, state) for state in states]


def rankings(client: Client, names: list[str], seconds: float) -> Iterator[tuple[object, ...]]:
    """A search takes one core, so two run at a time."""
    rows = [row for size in (14, 16, 18, 20, 25, 30) for row in walks(client, size, 100, 2)]
    with ThreadPoolExecutor(2) as pool:
        searches = {
            (name, steering): [
                pool.submit(trial, client, row, "ici", PLAIN | options | {"ranking": name}, seconds)
                for row in rows
            ]
            for steering, options in STEERINGS.items()
            for name in names
        }
        for (name, steering), pending in searches.items():
            trials = [search.result() for search in pending]
            times = [one.seconds for one in trials if one.moves is not None]
            medians = (median(times), float(median(lengths(trials)))) if times else ("", "")
            share = f"{solved(trials)}, {len(times) / len(trials):.0%}"
            yield f"`{name}`", steering, share, *medians, REPORTED.get(name, "")


def walk_lengths(client: Client, rows: list[Row]) -> Iterator[tuple[object, ...]]:
    for name, options, reported in [
        ("first path", UNSHORTENED, "14 of 14, 1.12 s"),
        ("shortened", CAYLEYR_HUB, "2.3 s"),
    ]:
        trials = [trial(client, row, "hub", options) for row in rows]
        seconds = fmean(one.seconds for one in trials)
        yield name, solved(trials), seconds, mean_length(trials), reported


def sizes(client: Client) -> Iterator[tuple[object, ...]]:
    for size in range(10, 17):
        (row,) = walks(client, size, 20, 1)
        first = trial(client, row, "hub", UNSHORTENED)
        yield size, first.seconds, first.length, "under 0.5 s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds topspin/puzzles.csv")
    parser.add_argument("--rankings", nargs="+", default=list(REPORTED))
    parser.add_argument("--time", type=float, default=30, help="seconds for a ranking's search")
    arguments = parser.parse_args()
    with cold_client() as client:
        header = ["Ranking", "Bridge choice", "Solved", "Median, s", "Median length", "Reported"]
        print_table(header, rankings(client, arguments.rankings, arguments.time))
        header = ["Walks of 20 to 150 moves", "Solved", "Mean, s", "Mean length", "Reported"]
        print_table(header, walk_lengths(client, topspin_rows(arguments.data, "0-13")))
        print_table(["Size", "Seconds", "Length", "Reported"], sizes(client))


if __name__ == "__main__":
    main()
