"""Inserts 3-cycles into a path until it is solved, and then takes some out to insert them anew."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cayleyd.arrays import Word
from cayleyd.schedule.work import Allowance
from cayleyd.search.insertion import knapsack
from cayleyd.search.insertion.inserter import Inserter

NARROWEST, WIDEST = 3, 10_000
"""Of the beam. The work of a narrower one saves more in reinsertion."""
QUICK_WORK = 0.2
"""About the most that a quick path should take."""
AMPLE = 16
"""Where there is a path already, a beam that is likely to be this wide needs no quick one."""
MOST_PARTS = 100
FEWEST_ATTEMPTS, MOST_ATTEMPTS = 32, 128
"""Of reinsertion, side by side. More keep more threads busy, and see less of what the others do."""
REPORTS, LONGEST_SILENCE = 12, 1.0
"""Reinsertion reports its path about so often, and at least after so much work."""


class ReinsertionParameters(NamedTuple):
    """More of each escapes deeper local minima, in fewer attempts."""

    orbits: int = 2
    removals: int = 6
    """The most orbits of an attempt, and the most 3-cycles that are taken out of each."""
    width: int = 6
    """Of the beam that puts them back."""


PARAMETERS = ReinsertionParameters()


def greedy_work(inserter: Inserter, length: float, price: float) -> float:
    """About what it takes to make a path of that length by inserting 3-cycles greedily."""
    pieces = int(inserter.pieces.sizes.max(initial=0))
    return length / price * (10e-6 + 15e-9 * length + 3e-9 * pieces**2)


def inserted(
    inserter: Inserter, skeletons: Sequence[Word], allowance: Allowance, price: float
) -> Iterator[Word]:
    """A quick path, and then a better one if the allowance pays for a beam.

    The skeletons are tidy, and the first is the most promising.
    """
    skeleton, work = skeletons[0], inserter.search.work
    steps, spare = int(inserter.pieces.needs(skeleton).sum()), inserter.spare(skeleton)
    greedy = greedy_work(inserter, 1 + len(skeleton) + price * steps, price)
    parts = min(math.ceil(greedy / max(allowance.left, QUICK_WORK)), MOST_PARTS, inserter.count)
    path = None
    ample = inserter.search.incumbent.length and allowance.left > AMPLE * greedy * inserter.count
    if not ample and (shares := _shares(inserter, skeleton, spare, price)) is not None:
        before = work.spent
        path = inserter.greedily(skeleton, shares, max(1, parts), price)
        greedy = work.spent - before
    if path is not None:
        yield path
    width = int(np.clip(allowance.left / greedy / max(1, inserter.count), 1, WIDEST))
    if width >= NARROWEST or path is None:
        alike = [word for word in skeletons[: 4 * width] if inserter.spare(word) == spare]
        if (path := inserter.by_beam(alike, spare, width, allowance, price)) is not None:
            yield path


def _shares(inserter: Inserter, skeleton: Word, spare: int, price: float) -> list[int] | None:
    """The wildcards of each orbit, by what they would save if its 3-cycles came at the end."""
    if spare == 0:
        return [0] * inserter.count
    stops = knapsack.exact(inserter.stops(skeleton, 1, price), spare, inserter.search.budget)
    return None if stops is None else [stop.wrong for stop in stops]


def reinserted(
    inserter: Inserter, path: Word, allowance: Allowance, price: float
) -> Iterator[Word]:
    """Ever shorter paths, from any that solves the problem."""
    search, reinserter = inserter.search, None
    if not inserter.count or (inserter.guided and not search.problem.solved_by(path)):
        return
    path, exact = inserter.axes.tidy(path), not (inserter.guided or search.problem.wildcards)
    while left := allowance.left:
        search.budget.check()
        reinserter = reinserter or inserter.reinserter(path, PARAMETERS, price)
        most = int(np.clip(2 * inserter.count, FEWEST_ATTEMPTS, MOST_ATTEMPTS))
        attempts = most if search.repeatable else 8 * search.budget.width - 7
        work = min(left, allowance.size / REPORTS, LONGEST_SILENCE)
        search.work.spend(reinserter.run(work, attempts))
        if len(shorter := reinserter.shortest_word()) < len(path):
            if exact or search.problem.solved_by(shorter):
                yield (path := shorter)
            else:  # it does not see every sticker of a piece
                reinserter = None
