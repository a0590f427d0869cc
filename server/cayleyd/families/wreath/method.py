"""The method `wreath`: commutators annealed into a word, and 3-cycles for what they leave."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from cayleyd.arrays import Word
from cayleyd.events import Event, Progress, Solution
from cayleyd.families.wreath import fallback
from cayleyd.families.wreath.annealing import FIRST_PRICES, Trial, bits, staircase
from cayleyd.families.wreath.fallback import LEAST_RING, rings_of, word_of
from cayleyd.families.wreath.three_cycles import layout_of
from cayleyd.puzzles.group import is_odd, matching
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.pool import parallel_map
from cayleyd.schedule.task import Search
from cayleyd.schedule.work import Allowance
from cayleyd.search.insertion.inserter import Inserter
from cayleyd.search.insertion.inserting import mended, reinserted

NAME = "wreath"
MOST_CELLS = 2048
"""Beyond it, one sweep of the annealing would hold up a deadline."""
ANNEALING_SHARE = 0.8
TRIAL_EFFORT = 0.007
"""For each cell. Past this, more trials gain more than longer ones."""
SPREAD = 0.25
"""Of the logarithm of a trial's first length, around the best so far."""


class Rings:
    """Keeps the best word from one round to the next, and the length that it began with."""

    def __init__(self, search: Search) -> None:
        self.search, self.problem = search, search.problem
        sizes = [len(ring) for ring in rings_of(self.problem.puzzle)]
        self.anneals = min(sizes) >= LEAST_RING and sum(sizes) == self.problem.puzzle.cells + 2
        self.price = 8 + 0.4 * min(sizes) if self.anneals else 2.0
        """About how many moves 3-cycles take for each wrong cell."""
        self.turns_oddly = [size % 2 == 0 for size in sizes]
        self.first_length = bits(self.problem) * (0.9 if self.anneals else 0.5)
        self.best: Word | None = None

    def __call__(self, allowance: Allowance) -> Iterator[Event]:
        """One round."""
        yield Progress("annealing")
        yield from self.anneal(ANNEALING_SHARE * allowance.left)
        if self.best is not None and not self.problem.solved_by(self.best):
            yield Progress("3-cycles")
            # The first path does not wait for a word table.
            inserted = list(self.insert(self.best, allowance)) if allowance.size else []
            yield from inserted or fallback.first_path(self.search, NAME, self.best)

    def anneal(self, effort: float) -> Iterator[Solution]:
        problem, budget = self.problem, self.search.budget
        count = max(1, int(effort / (TRIAL_EFFORT * problem.puzzle.cells)))
        count += 0 if self.search.repeatable or not effort else -count % budget.width
        trials = [self._trial() for _ in range(count if self.anneals else 1)]

        def word_from(trial: Trial) -> Word:
            if not self.anneals:
                return word_of(trial.turns)
            return trial.run(problem, effort / count, self.price, budget)

        words = parallel_map(word_from, trials, budget)
        self.search.work.spend(effort)
        for trial, word in zip(trials, words, strict=True):
            if self.best is None or self.outlook(word) < self.outlook(self.best):
                self.best, self.first_length = word, len(trial.turns)
                if problem.solved_by(word):
                    yield Solution(word, NAME)

    def _trial(self) -> Trial:
        random = self.search.random
        turns = staircase(self.first_length * random.lognormal(0, SPREAD), random)
        if self._is_odd(word_of(turns)):
            turns.append((int(np.argmax(self.turns_oddly)), 1))
        return Trial(turns, random.uniform(*FIRST_PRICES), int(random.integers(2**63)))

    def _is_odd(self, word: Word) -> bool:
        problem = self.problem
        state = problem.puzzle.play(problem.start, word)
        return problem.distinct and is_odd(matching(state, problem.goal))

    def outlook(self, word: Word) -> float:
        """About how long a path this word will make."""
        excess = max(0, self.problem.wrong_cells(word) - self.problem.wildcards)
        stuck = excess and self.problem.wildcards < 2 and self._is_odd(word)
        return len(word) + self.price * (self.problem.puzzle.cells if stuck else excess)

    def insert(self, word: Word, allowance: Allowance) -> Iterator[Solution]:
        """Paths with 3-cycles inserted into the word, or none if the rings have no word table."""
        inserter, price = self.inserter, 2 * self.price
        if inserter is None:
            return
        effort = (
            allowance.left / 2 / self.price
        )  # long seeds match a path in many ways, which slows each scan
        paths = list(mended(inserter, [inserter.axes.tidy(word)], effort, price))
        if paths:
            path = min(paths, key=len)
            yield Solution(path, NAME)
            for shorter in reinserted(inserter, path, allowance.part(1 / self.price), price):
                yield Solution(shorter, NAME)

    @cached_property
    def inserter(self) -> Inserter | None:
        layout = layout_of(self.problem.puzzle)
        return None if layout is None else Inserter(self.search, layout)


def objection(problem: Problem) -> str | None:
    if problem.puzzle.family not in ("wreath", "rings"):
        return f"it solves wreaths and Hungarian rings, and {problem.puzzle.name} is neither"
    if problem.puzzle.cells > MOST_CELLS:
        return f"{problem.puzzle.cells:,} cells are past its limit of {MOST_CELLS:,}"
    return None
