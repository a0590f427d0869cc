"""Measures `cayley batch` on large and shared files: nothing lost, on time, and quick refusals."""

import argparse
import csv
import json
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from cayley import Client
from cayley.encoding import MOST_MOVES, MOST_ROWS
from harness import CAYLEY, print_table

SOLVED = "solved", "optimal"
BATCHES, ROWS_EACH, SHARED_ROWS = 8, 3, 4
"""Each batch has rows of its own, and all of them compete for the shared ones."""


@contextmanager
def warm_folder() -> Iterator[Path]:
    """An empty folder. Commands that are started meanwhile find a daemon running."""
    with tempfile.TemporaryDirectory(prefix="cayley-") as home, Client(home=home) as client:
        os.environ.update(CAYLEY_HOME=home, CAYLEY_SERVER="")
        try:
            client.status()
            (folder := Path(home, "files")).mkdir()
            yield folder
        finally:
            client.stop()


def start(*arguments: object) -> "subprocess.Popen[str]":
    command = [*CAYLEY, *map(str, arguments), "--puzzle", "pancake"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def timed(*arguments: object) -> tuple[float, str]:
    """How long a command takes, and what it prints."""
    began = time.monotonic()
    printed, _ = start(*arguments).communicate()
    return time.monotonic() - began, printed.strip()


def write_stacks(path: Path, count: int, sizes: Sequence[int], seed: int = 0) -> Path:
    draw = random.Random(seed)
    with path.open("w") as file:
        file.write("id,n,permutation\n")
        for id, n in enumerate(draw.choices(sizes, k=count)):
            file.write(f'{id},{n},"{",".join(map(str, draw.sample(range(n), n)))}"\n')
    return path


def lengths(submission: Path) -> dict[str, int]:
    if not submission.exists():
        return {}
    with submission.open(newline="") as file:
        paths = {row["id"]: row["solution"] for row in csv.DictReader(file)}
    return {id: path.count(".") + bool(path) for id, path in paths.items() if path != "UNSOLVED"}


def race(folder: Path, seed: int) -> tuple[int, int, int, int]:
    """Counts the rows lost, the rows made longer, the failed commands and the stray files.

    A row is longer if it ends above any path that a batch reported, or that the file once held.
    """
    rows = SHARED_ROWS + BATCHES * ROWS_EACH
    problems = write_stacks(folder / "stacks.csv", rows, range(20, 60), seed)
    (output := folder / "shared.csv").unlink(missing_ok=True)
    batches = []
    for number, first in enumerate(range(SHARED_ROWS, rows, ROWS_EACH)):
        ids = f"0-{SHARED_ROWS - 1},{first}-{first + ROWS_EACH - 1}"
        method = "constructive" if number % 2 else "auto"  # whose paths differ in length
        options = "--ids", ids, "--method", method, "--seed", number, "--time", 3, "--json"
        batches.append(start("batch", problems, "-o", output, *options))
    seen: set[tuple[str, int]] = set()
    while any(batch.poll() is None for batch in batches):
        seen.update(lengths(output).items())
        time.sleep(0.02)
    for batch in batches:
        lines = batch.communicate()[0].splitlines()
        events = [json.loads(line) for line in lines if line.startswith("{")]
        seen.update((it["id"], it["length"]) for it in events if it.get("outcome") in SOLVED)
    final = lengths(output)
    longer = {id for id, length in seen if final.get(id, 0) > length}
    (check := start("verify", problems, output)).communicate()
    failed = sum(bool(it.returncode) for it in (*batches, check))
    return rows - len(final), len(longer), failed, len(list(folder.iterdir())) - 2


def shared(repeats: int) -> None:
    with warm_folder() as folder:
        counts = [race(folder, seed) for seed in range(repeats)]
    header = "Batches at once", "Times", "Rows lost", "Made longer", "Failures", "Stray files"
    print_table(header, [(BATCHES, repeats, *map(sum, zip(*counts, strict=True)))])


def large(count: int, seconds: float) -> None:
    with warm_folder() as folder:
        problems = write_stacks(folder / "stacks.csv", count, range(5, 14))
        taken, _ = timed("batch", problems, "-o", output := folder / "out.csv", "--time", seconds)
        _, verdict = timed("verify", problems, output)
    header = "Stacks of 5 to 13", "--time", "Seconds", "cayley verify"
    print_table(header, [(count, seconds, taken, verdict.splitlines()[-1])])


def limits() -> None:
    with warm_folder() as folder:
        many = write_stacks(folder / "many.csv", MOST_ROWS + 1, range(5, 14))
        one, long = write_stacks(folder / "one.csv", 1, [5]), folder / "long.csv"
        long.write_text(f"id,solution\n0,{'R2.' * MOST_MOVES}R2\n")
        trials = {
            f"A batch of {MOST_ROWS + 1:,} rows": timed("batch", many, "-o", folder / "out.csv"),
            f"A path of {MOST_MOVES + 1:,} moves": timed("verify", one, long),
        }
    rows = [(name, "past the limit" in said, taken) for name, (taken, said) in trials.items()]
    print_table(("Input", "Refused", "Seconds"), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("shared", "large", "limits"))
    parser.add_argument("--repeats", type=int, default=20, help="of the batches at once")
    parser.add_argument("--rows", type=int, default=100_000, help="of the large batch")
    parser.add_argument("--seconds", type=float, default=10, help="for the large batch")
    asked = parser.parse_args()
    if asked.only in (None, "shared"):
        shared(asked.repeats)
    if asked.only in (None, "large"):
        large(asked.rows, asked.seconds)
    if asked.only in (None, "limits"):
        limits()


if __name__ == "__main__":
    main()
