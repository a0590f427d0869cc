"""Proofs of deep states, warm: the 3x3x3, TopSpin, and twsearch's samples beside twsearch."""

import argparse
import os
import random
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from statistics import geometric_mean, median
from typing import NamedTuple

import numpy as np

import twsearch
from cayley import Client, Result
from cayleyd.puzzles.automata import shortlex
from harness import cold_client, gigabytes, peak_memory, print_table

MEMORY_MIB = 8192


class Sample(NamedTuple):
    name: str
    """Within twsearch's samples. Those in `symm` have rotations, by which it reduces its table."""
    walk: int
    table_depth: int
    """That twsearch fills first: the last with up to a billion entries."""


DEEP = (
    Sample("symm/3x3x3", 15, 9),
    Sample("symm/Christophers_jewel", 40, 9),
    Sample("symm/kilominx", 12, 7),
    Sample("main/FTO", 15, 8),
    Sample("main/helicopter", 20, 11),
)
LISTED = Sample("symm/3x3x3", 9, 6), Sample("symm/2x2x2", 30, 6), Sample("main/helicopter", 14, 8)
"""With the helicopter's rotations, twsearch 0.7.3 misses shortest paths."""


@contextmanager
def warmed(puzzle: str, seconds: float) -> Iterator[Client]:
    os.environ["CAYLEY_MEMORY"] = f"{MEMORY_MIB}M"
    with cold_client() as client:
        client.warm(puzzle, time=seconds)
        yield client


def walks(client: Client, puzzle: str, length: int, seed: int = 1) -> Iterator[list[str]]:
    """Canonical ones, so that few moves cancel."""
    moves, draws = client.definition(puzzle).generators, random.Random(seed)
    names, automaton = list(moves), shortlex(np.array(list(moves.values()), np.uint16), 0)
    while True:
        walk, context = [], 0
        for _ in range(length):
            move = draws.choice(np.flatnonzero(automaton[context] >= 0).tolist())
            walk.append(names[move])
            context = automaton[context, move]
        yield walk


def proved(client: Client, puzzle: str, state: Sequence[str], most: float) -> tuple[Result, float]:
    began = time.monotonic()
    result = client.solve(puzzle, state, method="optimal", time=most)
    return result, time.monotonic() - began


def summary(client: Client, work: str, proofs: list[tuple[Result, float]]) -> list[object]:
    seconds = [it for _, it in proofs]
    lengths = sorted(it.lower_bound for it, _ in proofs if it.outcome == "optimal")
    return [work, lengths, median(seconds), max(seconds), gigabytes(peak_memory(client))]


def cube(asked: argparse.Namespace) -> Iterator[list[object]]:
    """Walks that turn out to have a shorter equal are left out."""
    with warmed(puzzle := "cube_3:htm", asked.warm) as client:
        for distance in 16, 17:
            proofs, drawn = list[tuple[Result, float]](), walks(client, puzzle, distance)
            while len(proofs) < asked.count:
                proof = proved(client, puzzle, client.play(puzzle, next(drawn)), asked.seconds)
                proofs += [proof] * ((proof[0].length or distance) >= distance)
            yield summary(client, f"{puzzle}, {distance} moves out", proofs)


def topspin(asked: argparse.Namespace) -> Iterator[list[object]]:
    with warmed(puzzle := f"topspin_{asked.tokens}/4", asked.warm) as client:
        states = client.scramble(puzzle, count=asked.count, seed=1)
        yield summary(client, puzzle, [proved(client, puzzle, it, asked.seconds) for it in states])


def deep(asked: argparse.Namespace) -> Iterator[list[object]]:
    ratios = []
    for sample in (it for it in DEEP if it.name in (asked.only or [it.name])):
        with warmed(
            puzzle := str(file := asked.samples / f"{sample.name}.tws"), asked.warm
        ) as client:
            scrambles = list(islice(walks(client, puzzle, sample.walk), asked.count))
            states = [client.play(puzzle, it) for it in scrambles]
            ours = [proved(client, puzzle, it, asked.seconds) for it in states]
        theirs = twsearch.solve(asked.twsearch, file, scrambles, sample.table_depth, MEMORY_MIB)
        lengths = [it.length for it, _ in ours if it.outcome == "optimal"]
        same = lengths == [len(it.paths[0]) for it in theirs]
        mine, other = sum(it for _, it in ours), sum(it.seconds for it in theirs)
        least = min(it.seconds / own for it, (_, own) in zip(theirs, ours, strict=True))
        ratios.append(other / mine)
        yield [sample.name, lengths if same else "DIFFERENT", mine, other, ratios[-1], least]
    yield ["Geometric mean", "", "", "", geometric_mean(ratios), ""]


def listed(asked: argparse.Namespace) -> Iterator[list[object]]:
    for sample in LISTED:
        with cold_client() as client:
            puzzle = str(file := asked.samples / f"{sample.name}.tws")
            moves = {name: [*it] for name, it in client.definition(puzzle).generators.items()}
            scrambles = list(islice(walks(client, puzzle, sample.walk), asked.count))
            ours = [client.all_paths(puzzle, client.play(puzzle, it), time=60) for it in scrambles]
        theirs = twsearch.solve(
            asked.twsearch, file, scrambles, sample.table_depth, 1024, "--alloptimal"
        )
        same = sum(
            mine.complete
            and sorted(earliest(moves, it) for it in mine.paths)
            == sorted({earliest(moves, it) for it in other.paths})
            for mine, other in zip(ours, theirs, strict=True)
        )
        yield [sample.name, len(scrambles), sum(it.count for it in ours), same]


def earliest(moves: Mapping[str, Sequence[int]], path: Sequence[str]) -> tuple[str, ...]:
    """Of the orders in which its commuting moves can be taken."""

    def commute(a: str, b: str) -> bool:
        return [moves[a][it] for it in moves[b]] == [moves[b][it] for it in moves[a]]

    left, taken = list(path), []
    while left:
        free = (it for at, it in enumerate(left) if all(commute(it, a) for a in left[:at]))
        taken.append(first := min(free))
        left.remove(first)
    return tuple(taken)


PROOFS = "Work", "Proved", "Median, s", "Slowest, s", "Peak memory"
TRIALS = {
    "cube": (cube, PROOFS),
    "topspin": (topspin, PROOFS),
    "samples": (deep, ("Puzzle", "Lengths", "Seconds", "twsearch", "Ratio", "Least ratio")),
    "all": (listed, ("Puzzle", "Cases", "Paths", "Cases with twsearch's paths")),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trial", choices=TRIALS)
    parser.add_argument("--count", type=int, default=10, help="states of each kind")
    parser.add_argument("--warm", type=float, default=600, help="the most seconds for a puzzle")
    parser.add_argument("--seconds", type=float, default=1200, help="the most for a state")
    parser.add_argument("--tokens", type=int, default=18, help="of TopSpin")
    parser.add_argument("--twsearch", type=Path, help="the program")
    parser.add_argument("--samples", type=Path, help="its folder of them")
    parser.add_argument("--only", nargs="+", metavar="SAMPLE")
    arguments = parser.parse_args()
    trial, header = TRIALS[arguments.trial]
    print_table(header, trial(arguments))
