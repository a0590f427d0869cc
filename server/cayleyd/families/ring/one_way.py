"""LX: a ring whose head only goes forward.

For one lift, nothing is quicker than to swap each pair that is out of order as the head passes it.
A token goes back only one cell in a lap, so the one that has furthest to go back sets the time. At
each offset, the lift with the fewest swaps is also the one that asks least of that token.
"""

from collections.abc import Iterator

import numpy as np

from cayleyd import limits
from cayleyd.arrays import Indices, Word
from cayleyd.events import Bound, Solution
from cayleyd.families.guessing import MOST_TRIED, Generators, Guess
from cayleyd.families.ring.lifts import Lifts, placings
from cayleyd.families.ring.moves import LX
from cayleyd.families.runs import Unaligned
from cayleyd.native.budget import Budget
from cayleyd.native.swaps import bubble_sort
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.task import Search, Steps
from cayleyd.search.exact import proof, provers
from cayleyd.search.stabiliser.alphabet import TooLong
from cayleyd.tables.cache import Tables

SHIFT, SWAP = range(2)


def guesses(generators: Generators) -> Iterator[Guess]:
    size, rows = generators.cells, generators.rows
    for ring in (dial for dial in generators.dials() if len(dial.cells) == size):
        for swap in np.flatnonzero(generators.supports == 2)[:MOST_TRIED]:
            for cells in ring.arcs(rows[swap]):
                if rows[swap, cells[0]] == cells[1]:
                    yield generators.as_member(LX.member(size), cells, Unaligned)


def _lifts(places: Indices) -> tuple[Lifts, Indices]:
    """With the fewest steps that each can take."""
    n = len(places)
    lifts = Lifts(places, first_passed := (np.arange(n) - 1) % n)
    # The last token to have turned owes one more than it did then, less a lap.
    back = n - 1 - np.roll(lifts.greatest, 1)
    steps = np.where(back > 0, first_passed[np.roll(lifts.order, 1)] + (back - 1) * (n - 1), 0)
    return lifts, steps + (lifts.homes - steps) % n


def by_rule(problem: Problem, _: Tables, budget: Budget) -> Word:
    n, best, most = problem.puzzle.cells, None, limits.PATH_MOVES.value
    for places in placings(problem.start, problem.goal):
        lifts, steps = _lifts(places)
        if steps.min() > most:
            continue
        for lift in (bounds := lifts.swaps + steps).argsort().tolist():
            budget.check()
            if bounds[lift] > most:
                break
            if (edges := bubble_sort(lifts.ends(lift), most)) is not None:
                last = int(edges.max(initial=0))
                word = np.full(last + (lifts.homes[lift] - last) % n + len(edges), SHIFT, np.int32)
                word[edges + np.arange(len(edges))] = SWAP
                if len(word) <= most:
                    best, most = word, len(word) - 1
    if best is None:
        raise TooLong
    return best


def prove(search: Search) -> Steps:
    problem = search.problem
    if problem.distinct and not problem.wildcards:
        yield Solution(by_rule(problem, search.tables, search.budget), provers.NAME)
        lifts, steps = _lifts(problem.goal.argsort()[problem.start])
        yield Bound(int((lifts.swaps + steps).min()))
    yield from proof.prove(search)
