"""Deep states of one twisty puzzle, a solve each: a Kaggle set's last rows, or uniform states."""

import argparse
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import twophase
from cayley import Client
from cayley.formats.problems import read_problems
from harness import cold_client, gigabytes, peak_memory, plot, print_table

PEER = "rob-twophase"


def measure(client: Client, asked: argparse.Namespace) -> Iterator[list[object]]:
    folder, name = Path(asked.puzzle), Path(asked.puzzle).name
    puzzle = str(folder / "puzzle_info.json") if folder.is_dir() else asked.puzzle
    states: Sequence[Any]
    goal = list(range(client.info(puzzle).cells)) if asked.distinct else None
    if (folder / "test.csv").exists():
        states = [row.state for row in read_problems(folder / "test.csv").rows[-asked.rows :]]
    else:
        states = client.scramble(puzzle, goal=goal, count=asked.rows, seed=1)
    began = time.monotonic()
    if asked.warm:
        client.warm(puzzle, goal=goal, time=asked.warm)
    warmed = round(time.monotonic() - began)
    means: dict[str, list[float]] = {name: []}
    for seconds in asked.seconds:
        results = [client.solve(puzzle, state, goal=goal, time=seconds) for state in states]
        lengths = [result.length for result in results if result.length is not None]
        solved, memory = f"{len(lengths)} of {len(states)}", gigabytes(peak_memory(client))
        means[name].append(fmean(lengths))
        yield [name, warmed, seconds, solved, f"{fmean(lengths):.2f}", max(lengths), memory]
    if asked.twophase:
        client.stop()
        for seconds in asked.seconds:
            lengths = twophase.lengths(asked.twophase, states, seconds)
            means.setdefault(PEER, []).append(fmean(lengths))
            yield [PEER, "", seconds, len(lengths), f"{fmean(lengths):.2f}", max(lengths), ""]
    if asked.plot:
        plot(asked.seconds, means, "seconds for each state", "mean moves", asked.plot)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("puzzle", help="a name, or a folder with puzzle_info.json")
    parser.add_argument("--rows", type=int, default=10)
    parser.add_argument("--seconds", type=float, nargs="+", default=[10], help="for each row")
    parser.add_argument("--warm", type=float, default=0, help="the most seconds of warming")
    parser.add_argument("--distinct", action="store_true", help="tell all stickers apart")
    parser.add_argument("--twophase", type=Path, help="an installed rob-twophase, for cube_3:htm")
    parser.add_argument("--plot", type=Path, help="also draw the means in this picture")
    arguments = parser.parse_args()
    header = ["Puzzle", "Warmed, s", "Seconds each", "Solved", "Mean", "Longest", "Peak memory"]
    with cold_client() as daemon:
        print_table(header, measure(daemon, arguments))
