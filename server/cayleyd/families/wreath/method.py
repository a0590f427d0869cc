"""The method `wreath`: commutators annealed into a word, and 3-cycles for what they leave."""

from collections.abc import Iterator
from functools import cached_property

from cayleyd.arrays import Word
from cayleyd.events import Event, Progress, Solution
from cayleyd.families.wreath import fallback
from cayleyd.families.wreath.annealing import bits, chain_work, population, staircase
from cayleyd.families.wreath.fallback import LEAST_RING, rings_of, word_of
from cayleyd.families.wreath.three_cycles import layout_of
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.task import Search
from cayleyd.schedule.work import Allowance
from cayleyd.search.insertion.finisher import Finisher
from cayleyd.search.insertion.finishing import finisher

NAME = "wreath"
MOST_CELLS = 2048
"""Beyond it, one sweep of the annealing would hold up a deadline."""
ANNEALING_SHARE = 0.7
"""Of a round, while annealing leaves cells to 3-cycles."""
FIRST_ROUND = 3
"""Times the work in which one word settles, that of the first path."""
PLAIN_MOVES_A_BIT = 0.5
"""The length of a staircase that is not annealed, and only gives 3-cycles places to cancel."""


class Rings:
    """Keeps its best words from one round to the next. Calling it plays a round."""

    def __init__(self, search: Search) -> None:
        self.search, self.problem = search, search.problem
        sizes = [len(ring) for ring in rings_of(self.problem.puzzle)]
        anneals = min(sizes) >= LEAST_RING and sum(sizes) == self.problem.puzzle.cells + 2
        self.price = 8 + 0.4 * min(sizes) if anneals else 2.0
        """About how many moves 3-cycles take for each wrong cell."""
        self.population = population(search, self.price) if anneals else None
        self.solved = False
        """Whether annealing alone has found a path."""

    def __call__(self, allowance: Allowance) -> Iterator[Event]:
        problem, search, quick = self.problem, self.search, not allowance.size
        if self.population is None:
            word = word_of(staircase(problem, PLAIN_MOVES_A_BIT * bits(problem), search.random))
        else:
            yield Progress("annealing")
            part = allowance.part(1 if self.solved else ANNEALING_SHARE)
            first = Allowance(search.work, FIRST_ROUND * chain_work(problem))
            for chains in self.population.round(first if quick else part):
                solved = sorted((it for it in chains if it.least >= 0), key=lambda it: it.least)
                if solved and (path := solved[0].shortest) is not None:
                    self.solved = True
                    yield Solution(path, NAME)
            word = self.population.best[0].word
        if not self.solved:
            yield Progress("3-cycles")
            # The first path does not wait for a word table.
            found = [] if quick else list(self.insert(word, allowance))
            yield from found or fallback.first_path(search, NAME, word)

    def insert(self, word: Word, allowance: Allowance) -> Iterator[Solution]:
        """Paths with 3-cycles inserted into the word, or none if the rings have no word table."""
        inserter, price = self.inserter, 2 * self.price
        if inserter is None:
            return
        paths = list(inserter.paths([inserter.axes.tidy(word)], allowance.part(1 / 2), price))
        if paths:
            path = min(paths, key=inserter.axes.cost)
            yield Solution(path, NAME)
            for shorter in inserter.reinserted(path, allowance, price):
                yield Solution(shorter, NAME)

    @cached_property
    def inserter(self) -> Finisher | None:
        layout = layout_of(self.problem.puzzle)
        return None if layout is None else finisher(self.search, layout)


def objection(problem: Problem) -> str | None:
    if problem.puzzle.family not in ("wreath", "rings"):
        return f"it solves wreaths and Hungarian rings, and {problem.puzzle.name} is neither"
    if problem.puzzle.cells > MOST_CELLS:
        return f"{problem.puzzle.cells:,} cells are past its limit of {MOST_CELLS:,}"
    return None
