"""The ranking experiment of Baramykov's paper, by `ici` and by cayleyR, for equal rounds.

Both get the same walks of 100 moves. cayleyR steers each side toward the other's bridge, and the
paper toward the other's end, so `ici` runs both ways.
"""

import argparse
import subprocess
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from cayley import Client, Row
from cayley.puzzles import labels_of
from harness import cold_client, print_table
from ici_paper import PLAIN, REPORTED, STEERINGS, walks
from ici_trials import Trial, lengths, solved, trial

WAYS = {
    "`ici`, to bridges": {"distance": "manhattan", "steering": "bridges", "closest": 1},
    "`ici`, to ends": STEERINGS["the paper's"],
}


def cayleyr(library: Path, rows: list[Row], ranking: str, rounds: int) -> list[Trial]:
    script = Path(__file__).with_name("ici_cayleyr.R")
    states = "".join(" ".join(labels_of(row.state)) + "\n" for row in rows)
    command = ["Rscript", str(script), str(library), ranking, str(rounds)]
    lines = subprocess.check_output(command, input=states, text=True).splitlines()
    return [
        Trial(moves if found == "TRUE" else None, int(taken), 0)
        for taken, found, *moves in map(str.split, lines)
    ]


def compared(client: Client, asked: argparse.Namespace) -> Iterator[list[object]]:
    rows = [row for size in asked.sizes for row in walks(client, size, 100, asked.count)]
    for ranking in REPORTED:
        runs = {"cayleyR": cayleyr(asked.library, rows, ranking, asked.rounds)}
        for name, way in WAYS.items():
            options = PLAIN | way | {"ranking": ranking, "rounds": asked.rounds}
            runs[name] = [trial(client, row, "ici", options, 3600) for row in rows]
        for name, trials in runs.items():
            sizes = (trials[at : at + asked.count] for at in range(0, len(trials), asked.count))
            by_size = " ".join(str(len(lengths(it))) for it in sizes)
            yield [ranking, name, solved(trials), by_size, float(median(lengths(trials) or [0]))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="the R library that holds cayleyR")
    parser.add_argument("--sizes", type=int, nargs="+", default=[14, 16, 18, 20])
    parser.add_argument("--count", type=int, default=25, help="walks of each size")
    parser.add_argument("--rounds", type=int, default=50)
    asked = parser.parse_args()
    with cold_client() as client:
        header = ["Ranking", "Solver", "Solved", "By size", "Median length"]
        print_table(header, compared(client, asked))


if __name__ == "__main__":
    main()
