"""The uniformly random TopSpin ids 14-23 by `ici` at its defaults, 20 s each, on each device."""

import argparse
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from statistics import fmean

from cayley import Client, Row
from harness import cold_client, print_table
from ici_trials import mean_length, solved, topspin_rows, trial

SECONDS = 20
FIRST_PATH = {"shorten": False}


def lines(client: Client, rows: list[Row], seeds: int) -> Iterator[tuple[object, ...]]:
    runs = list(product(rows, range(seeds)))
    for device in "cpu", "vulkan":
        first = [trial(client, row, "ici", FIRST_PATH, SECONDS, seed, device) for row, seed in runs]
        whole = [trial(client, row, "ici", {}, SECONDS, seed, device) for row, seed in runs]
        yield (
            client.status().devices[-1],
            solved(whole),
            fmean(one.rounds for one in whole),
            fmean(one.seconds for one in first),
            max(one.seconds for one in whole),
            mean_length(first),
            mean_length(whole),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds topspin/puzzles.csv")
    parser.add_argument("--seeds", type=int, default=10, help="lengths vary twofold with the seed")
    arguments = parser.parse_args()
    rows = topspin_rows(arguments.data, "14-23")
    header = ["Device", "Solved", "Mean rounds", "Mean to first path, s", "Slowest, shortened, s"]
    header += ["Mean first length", "Mean shortened"]
    with cold_client() as client:
        client.status()  # starts the daemon
        print_table(header, lines(client, rows, arguments.seeds))


if __name__ == "__main__":
    main()
