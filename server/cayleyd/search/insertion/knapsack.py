"""Shares the wildcards among orbits. Each may be solved, left alone, or stopped part of the way."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cayleyd.arrays import Word
from cayleyd.native.budget import Budget


class Stop(NamedTuple):
    """A word for one orbit, and the cells that it leaves wrong."""

    wrong: int
    word: Word


def exact(orbits: Sequence[Sequence[Stop]], wildcards: int, budget: Budget) -> list[Stop] | None:
    """One stop an orbit, with the fewest moves in all. None if the wildcards cover no choice."""
    wildcards = min(wildcards, sum(max(stop.wrong for stop in stops) for stops in orbits))
    if wildcards < 0:
        return None
    with budget.memory.lease(2 * len(orbits) * (wildcards + 1)):
        least = np.zeros(wildcards + 1)
        choices = []
        for stops in orbits:
            budget.check()
            lengths = np.full((len(stops), wildcards + 1), np.inf)
            for row, (wrong, word) in zip(lengths, stops, strict=True):
                row[wrong:] = least[: len(row[wrong:])] + len(word)
            least = lengths.min(axis=0)
            choices.append(lengths.argmin(axis=0).astype(np.uint16))
        if np.isinf(least[wildcards]):
            return None
        chosen: list[Stop] = []
        for stops, choice in zip(orbits[::-1], choices[::-1], strict=True):
            chosen.append(stops[choice[wildcards]])
            wildcards -= chosen[-1].wrong
    return chosen[::-1]


def greedy(orbits: Sequence[Sequence[Stop]], wildcards: int, budget: Budget) -> list[Stop] | None:
    """Leaves whole orbits alone, those first that save most moves a cell."""
    chosen = [min(stops, key=lambda stop: stop.wrong) for stops in orbits]
    alone = [min(stops, key=lambda stop: len(stop.word)) for stops in orbits]
    wildcards -= sum(stop.wrong for stop in chosen)
    if wildcards < 0:
        return None
    weights = [left.wrong - solved.wrong for left, solved in zip(alone, chosen, strict=True)]
    for i in sorted(range(len(orbits)), key=lambda i: -len(chosen[i].word) / max(weights[i], 1)):
        if weights[i] <= wildcards:
            chosen[i] = alone[i]
            wildcards -= weights[i]
    return chosen
