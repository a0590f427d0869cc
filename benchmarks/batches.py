"""Whole test sets, each by one `cayley batch` from cold, checked by an independent replay.

python benchmarks/batches.py DATA SET... [--referee REFEREE.py] [--keep FOLDER]
    [--time SECONDS] [--work UNITS] [--interrupt SECONDS]
"""

import argparse
import csv
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from harness import BatchRun, cold_batch, gigabytes, print_table


@dataclass(frozen=True)
class Batch:
    file: str
    seconds: int
    ids: str = ""
    family: str | None = None


BATCHES = {
    "santa-exact": Batch("santa/puzzles.csv", 300, "0-29,284-333"),
    "santa-cube3": Batch("santa/puzzles.csv", 600, "30-149"),
    "santa": Batch("santa/puzzles.csv", 3600),
    "jewel": Batch("kaggle/jewel/test.csv", 1800),
    "pancake": Batch("kaggle/pancake/test.csv", 600, family="pancake"),
    "lrx": Batch("kaggle/lrx/test.csv", 300, family="lrx"),
    "reversals": Batch("kaggle/reversals/test.csv", 300, family="reversals"),
    "glushkov": Batch("kaggle/glushkov/test.csv", 300),
    "rapaport_m2": Batch("kaggle/rapaport_m2/test.csv", 300),
    "transposons": Batch("kaggle/transposons/test.csv", 300),
    "lrx_oeis": Batch("kaggle/lrx_oeis/test.csv", 60),
}

SANTA_GROUPS = [  # the name, the first and last id, and the totals of Always Day Zero and KMCoders
    ("cube 2", 0, 29, 315, 315),
    ("cube 3", 30, 149, 2821, 2665),
    ("cube 4", 150, 209, 4953, 3920),
    ("cube 5", 210, 244, 5336, 3370),
    ("cubes 6-10", 245, 276, 17579, 8133),
    ("cube 19", 277, 280, 14637, 6155),
    ("cube 33", 281, 283, 41078, 16208),
    ("wreaths 6-21", 284, 333, 627, 641),
    ("wreaths 33, 100", 334, 337, 1025, 592),
    ("globes up to 6/10", 338, 387, 8645, 3496),
    ("globes 3/33, 8/25", 388, 397, 15891, 8275),
]


def run(name: str, asked: argparse.Namespace) -> BatchRun:
    batch = BATCHES[name]
    ids = ("--ids", batch.ids) if batch.ids else ()
    work = ("--work", str(asked.work)) if asked.work else ()
    time = ("--time", str(asked.time or batch.seconds)) if asked.time or not work else ()
    return cold_batch(
        asked.data / batch.file,
        *ids,
        *time,
        *work,
        interrupt=asked.interrupt,
        referee=asked.referee if name.startswith("santa") else None,
        puzzle=batch.family,
        output=asked.keep and asked.keep / f"{name}.csv",
    )


def summary(name: str, done: BatchRun) -> list[object]:
    solved = f"{len(done.lengths)} of {done.rows}"
    verdict = "accepted" if done.accepted else "REJECTED"
    memory = gigabytes(done.peak_memory)
    return [name, solved, done.optimal, done.total, done.seconds, memory, verdict]


def groups(done: BatchRun) -> Iterator[list[object]]:
    for name, first, last, *peers in SANTA_GROUPS:
        yield [name, sum(done.lengths.get(str(row), 0) for row in range(first, last + 1)), *peers]


def sizes(file: Path, done: BatchRun) -> Iterator[list[object]]:
    """For each size, the mean length, that over n squared, and the longest."""
    lengths = defaultdict(list)
    for place, row in enumerate(csv.DictReader(file.read_text().splitlines())):
        id = row.get("id") or row.get("initial_state_id") or str(place)
        lengths[int(row.get("n") or row["state_size"])].append(done.lengths[id])
    for n, some in lengths.items():
        yield [n, len(some), fmean(some), fmean(some) / n**2, max(some)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="+", choices=BATCHES)
    parser.add_argument("--referee", type=Path, help="for Santa; otherwise `cayley verify` checks")
    parser.add_argument("--time", type=float, help="seconds for each set, in place of its own")
    parser.add_argument("--work", type=float, help="units for each set, in place of its time")
    parser.add_argument("--interrupt", type=float, help="seconds after which to press Ctrl-C")
    parser.add_argument("--keep", type=Path, help="a folder for the submissions")
    asked = parser.parse_args()
    for name in asked.sets:
        done = run(name, asked)
        header = ["Set", "Solved", "Optimal", "Moves", "Seconds", "Peak memory", "Check"]
        print_table(header, [summary(name, done)])
        if name == "santa":
            print_table(["Group", "Moves", "Always Day Zero", "Winner"], groups(done))
        elif name in ("glushkov", "rapaport_m2", "transposons") and len(done.lengths) == done.rows:
            by_size = sizes(asked.data / BATCHES[name].file, done)
            print_table(["n", "Rows", "Mean", "Over n²", "Longest"], by_size)


if __name__ == "__main__":
    main()
