"""What more time buys: the mean length on fixed random scrambles, against the time allowed."""

import argparse
import math
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean

from harness import cold_client, print_table

PUZZLES = "cube_5,cube_13,globe_6/10,wreath_60/60"
SECONDS = "1,4,15,60,600"


def mean_lengths(puzzle: str, count: int, times: list[float]) -> list[float]:
    with cold_client() as client:
        states = client.scramble(puzzle, count=count, seed=1)
        client.warm(puzzle)
        return [
            mean(client.solve(puzzle, state, time=time).length or math.nan for state in states)
            for time in times
        ]


def plot(times: list[float], lengths: dict[str, list[float]], picture: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(layout="constrained")
    axes = figure.subplots()
    for puzzle, means in lengths.items():
        axes.semilogx(times, [100 * length / means[-1] for length in means], "o-", label=puzzle)
    axes.set(xlabel="seconds", ylabel="length, % of that at the longest time")
    axes.legend()
    figure.savefig(picture)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--puzzles", default=PUZZLES)
    parser.add_argument("--seconds", default=SECONDS)
    parser.add_argument("--count", type=int, default=1, help="scrambles of each puzzle")
    parser.add_argument("--at-once", type=int, default=1, help="puzzles that share the machine")
    parser.add_argument("--plot", type=Path, help="also draw the table in this picture")
    arguments = parser.parse_args()
    times = [float(seconds) for seconds in arguments.seconds.split(",")]
    puzzles = arguments.puzzles.split(",")
    with ThreadPoolExecutor(arguments.at_once) as pool:
        means = pool.map(lambda puzzle: mean_lengths(puzzle, arguments.count, times), puzzles)
        lengths = dict(zip(puzzles, means, strict=True))
    header = ["Puzzle", *(f"{time:g} s" for time in times)]
    print_table(header, ([puzzle, *row] for puzzle, row in lengths.items()))
    if arguments.plot:
        plot(times, lengths, arguments.plot)


if __name__ == "__main__":
    main()
