"""Growth: topspin_11/4 beside twsearch, and every published row of a built-in family."""

import argparse
import csv
import json
import math
import os
import re
import time
from collections.abc import Iterator
from pathlib import Path

import twsearch
from cayley import Client
from harness import cold_client, peak_memory, print_table

FILES = {
    "top_spin_cayley_growth.csv": "topspin_{}/4",
    "lrx_cayley_growth.csv": "lrx_{}",
    "pancake_cayley_growth.csv": "pancake_{}",
    "burnt_pancake_cayley_growth.csv": "burnt_pancake_{}",
    "hungarian_rings_growth.csv": "rings_{}",
}
MOST_STATES = 20_000_000
RACED = "topspin_11/4"
LARGE = ("topspin_13/4", "8G"), ("topspin_12/4", "64M")


def published(file: Path, most: float = MOST_STATES) -> dict[str, list[int]]:
    with file.open(newline="") as lines:
        rows = {size.replace(",", "/"): json.loads(layers) for size, layers in csv.reader(lines)}
    return {FILES[file.name].format(size): it for size, it in rows.items() if sum(it) <= most}


def race(client: Client, program: Path, layers: list[int]) -> Iterator[list[object]]:
    client.status()  # starts the daemon, which keeps nothing from one count to the next
    for _ in range(3):
        began = time.monotonic()
        counted = client.growth(RACED).layers
        ours = time.monotonic() - began
        printed, theirs = twsearch.run(program, 11, ["-g"])
        their_layers = [int(it) for it in re.findall(r"^Dist \d+ cnt (\d+)", printed, re.MULTILINE)]
        equal = list(counted) == layers == [size for size in their_layers if size]
        yield [ours, theirs, theirs / ours, "equal" if equal else "DIFFERENT"]


def check(client: Client, file: Path) -> list[object]:
    began, rows = time.monotonic(), published(file)
    wrong = [name for name, layers in rows.items() if list(client.growth(name).layers) != layers]
    return [file.name, len(rows), ", ".join(wrong) or "none", time.monotonic() - began]


def large(layers: dict[str, list[int]]) -> Iterator[list[object]]:
    for name, memory in LARGE:
        os.environ["CAYLEY_MEMORY"] = memory
        with cold_client() as client:
            began, counted = time.monotonic(), client.growth(name).layers
            verdict = "equal" if counted == layers[name] else "DIFFERENT"
            yield [name, memory, time.monotonic() - began, peak_memory(client) >> 20, verdict]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("twsearch", type=Path, help="the program")
    asked = parser.parse_args()
    files = [asked.data / "growth" / name for name in FILES]
    with cold_client() as client:
        header = [f"{RACED}, s", "twsearch, s", "Ratio", "Layers"]
        print_table(header, race(client, asked.twsearch, published(files[0])[RACED]))
        print_table(["File", "Rows", "Different", "Seconds"], (check(client, it) for it in files))
    header = ["Puzzle", "Memory", "Seconds", "Peak, MiB", "Layers"]
    print_table(header, large(published(files[0], math.inf)))


if __name__ == "__main__":
    main()
