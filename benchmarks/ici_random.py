"""The uniformly random TopSpin ids 14-23 by `ici` at its defaults, 20 s each, on each device."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from cayley import Client, Row
from harness import cold_client, print_table
from ici_trials import mean_length, solved, topspin_rows, trial

SECONDS = 20


def lines(client: Client, rows: list[Row]) -> Iterator[tuple[object, ...]]:
    for device in "cpu", "vulkan":
        first = [trial(client, r, "ici", {"shorten": False}, SECONDS, device=device) for r in rows]
        whole = [trial(client, r, "ici", {}, SECONDS, device=device) for r in rows]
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
    rows = topspin_rows(parser.parse_args().data, "14-23")
    header = ["Device", "Solved", "Mean rounds", "Mean to first path, s", "Slowest, shortened, s"]
    with cold_client() as client:
        client.status()  # starts the daemon
        print_table([*header, "Mean first length", "Mean shortened"], lines(client, rows))


if __name__ == "__main__":
    main()
