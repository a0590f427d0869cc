"""Rapaport's M2, as a ring: its cells lie on a belt in the order ..., 4, 2, 0, 1, 3, 5, ...

S swaps the two cells at the head. I mirrors the belt about the head, and K about the cell beside
it, which takes the head one cell on. So the head takes K I for each cell, and only K to go back the
way that it came. The goal may lie on the belt either way round.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import count, permutations

import numpy as np

from cayleyd.arrays import Indices, State, Word
from cayleyd.compute import Beam
from cayleyd.families.guessing import MOST_TRIED, Generators, Guess, cycle
from cayleyd.families.ring import guide
from cayleyd.families.ring.debts import Debts, choose_debts
from cayleyd.families.ring.lifts import least_swaps, placings
from cayleyd.families.ring.moves import RAPAPORT
from cayleyd.families.ring.shaker import Tour, ended, shaken
from cayleyd.families.runs import Unaligned
from cayleyd.native.budget import Budget
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.task import Search
from cayleyd.search.beam.config import BeamConfig
from cayleyd.search.beam.runs import ENDLESS
from cayleyd.search.stabiliser.alphabet import TooLong
from cayleyd.tables.cache import Tables

SWAP, MIRROR, STEP = range(3)
LEAST_CELLS = 14
"""On shorter belts, pattern tables find shorter paths."""


def guesses(generators: Generators) -> Iterator[Guess]:
    size, rows = generators.cells, generators.rows
    wide = np.flatnonzero((generators.orders == 2) & (generators.supports >= size - 2))
    for mirror, step in permutations(wide[:MOST_TRIED], 2):
        for swap in np.flatnonzero(generators.supports == 2)[:MOST_TRIED]:
            for first in np.flatnonzero(generators.moved(swap) & ~generators.moved(step)).tolist():
                if len(belt := cycle(rows[mirror][rows[step]], first)) == size:
                    cells = belt[_belt(size).argsort()]
                    yield generators.as_member(RAPAPORT.member(size), cells, Unaligned)


def _belt(n: int) -> Indices:
    """The cells in their order round it."""
    return np.concatenate([[0], np.arange(1, n, 2), np.arange(2, n, 2)[::-1]])


def _rings(problem: Problem) -> tuple[State, list[State]]:
    """The start, and the goal as it is and mirrored."""
    belt, goal = _belt(problem.puzzle.cells), problem.goal
    return problem.start[belt], [goal[belt], goal[problem.puzzle.generators[MIRROR]][belt]]


def _spelled(tour: Tour, mirrored: bool) -> Word:
    """The head begins, and unless `mirrored` ends, as if it had come forward."""
    steps = tour.steps
    headings = np.sign(np.append(1, steps))
    headings = headings[np.maximum.accumulate(np.arange(len(headings)) * (headings != 0))]
    counts = 2 * np.abs(steps) - (headings[1:] != headings[:-1])
    ends = np.cumsum(counts + 1) - 1
    left = np.repeat(ends, counts + 1) - np.arange(ends[-1] + 1)
    word = np.where(left == 0, SWAP, MIRROR + left % 2).astype(np.int32)
    word[-1] = MIRROR
    return word if (headings[-1] < 0) != mirrored else word[:-1]


def by_rule(problem: Problem, _: Tables, budget: Budget) -> Word:
    start, goals = _rings(problem)
    tours = (shaken(placings(start, goal), budget) for goal in goals)
    words = [_spelled(tour, bool(mirrored)) for mirrored, tour in enumerate(tours) if tour]
    if not words:
        raise TooLong
    return min(words, key=len)


def configs(search: Search) -> Iterator[BeamConfig]:
    if LEAST_CELLS <= search.problem.puzzle.cells <= guide.MOST_CELLS:
        yield from belt_configs(search)


def belt_configs(search: Search) -> Iterator[BeamConfig]:
    """Each has an offset of its own, and every other one runs from the goal to the start."""
    problem, bound = search.problem, 0
    ways = _rings(problem), _rings(replace(problem, start=problem.goal, goal=problem.start))
    if problem.distinct and not problem.wildcards:
        bound = max(0, 2 * min(least_swaps(ways[0][0], goal) for goal in ways[0][1]) - 1)
    work = guide.STATE_WORK + guide.CELL_WORK * problem.puzzle.cells
    for turn in count():
        start, goals = ways[turn % 2]
        choices = (choose_debts(start, goal, 2, search.random) for goal in goals)
        mirrored, debts = _likelier(list(filter(None, choices)), search.random)
        window = guide.window(2, debts, guide.SWAPS, belt=True)
        spell = partial(_spell, debts, mirrored, turn % 2 == 1)
        yield BeamConfig(window, window.row(debts.owed), spell, ENDLESS, work, bound)


def _likelier(choices: list[Debts], random: np.random.Generator) -> tuple[bool, Debts]:
    luck = 1 + random.exponential(size=2) / len(choices[0].owed)
    costs = luck * [it.owed @ it.owed for it in choices]
    return bool(costs.argmin()), choices[costs.argmin()]


def _spell(debts: Debts, mirrored: bool, inverted: bool, beam: Beam) -> Word | None:
    if beam.remaining < 0:
        return None
    travels, swaps = np.divmod(beam.actions() // 2, 2)
    edges = np.cumsum(travels - guide.SWAPS.span)[swaps > 0]
    word = _spelled(ended(edges, debts.home, len(debts.owed)), mirrored)
    return word[::-1].copy() if inverted else word
