"""What more time buys: the mean length on fixed random scrambles, against the time allowed."""

import argparse
from pathlib import Path
from statistics import mean

from cayley import Client
from harness import cold_client, print_table

PUZZLES = "cube_4,cube_7,cube_19,globe_3/8,globe_8/25,wreath_60/60"
SECONDS = "1,4,15,60,600"


def mean_lengths(client: Client, puzzle: str, count: int, times: list[float]) -> list[float]:
    states = client.scramble(puzzle, count=count, seed=1)
    client.solve(puzzle, states[0], time=5)  # warms the tables
    return [
        mean(
            len(client.solve(puzzle, state, time=time).moves or ()) or float("nan")
            for state in states
        )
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
    parser.add_argument("--plot", type=Path, help="also draw the table in this picture")
    arguments = parser.parse_args()
    times = [float(seconds) for seconds in arguments.seconds.split(",")]
    with cold_client() as client:
        lengths = {
            puzzle: mean_lengths(client, puzzle, arguments.count, times)
            for puzzle in arguments.puzzles.split(",")
        }
    header = ["Puzzle", *(f"{time:g} s" for time in times)]
    print_table(header, ([puzzle, *means] for puzzle, means in lengths.items()))
    if arguments.plot:
        plot(times, lengths, arguments.plot)


if __name__ == "__main__":
    main()
