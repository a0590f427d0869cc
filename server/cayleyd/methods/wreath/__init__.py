"""The method `wreath`: commutators annealed into a word, and 3-cycles for what they leave."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property

import numpy as np

from cayleyd.arrays import Word
from cayleyd.events import Event, Progress, Solution
from cayleyd.methods import constructive
from cayleyd.methods.constructive.crossing import LEAST_RING, rings_of, word_of
from cayleyd.methods.method import Method, Options, Record, Search
from cayleyd.methods.orbitwise.mending import mended, reinserted
from cayleyd.methods.orbitwise.rounds import Effort, efforts
from cayleyd.methods.orbitwise.workshop import Workshop
from cayleyd.methods.portfolio import by_default
from cayleyd.methods.wreath.annealing import FIRST_PRICES, Trial, bits, staircase
from cayleyd.methods.wreath.triples import layout_of
from cayleyd.puzzles.group import is_odd, matching
from cayleyd.puzzles.problem import Problem
from cayleyd.shorten.reduce import reduce

NAME = "wreath"
MOST_CELLS = 2048
"""Beyond it, one sweep of the annealing would hold up a deadline."""
ANNEALING_SHARE, MENDING_SHARE, POLISH_SHARE = 0.8, 0.1, 0.1
TRIAL_EFFORT = 0.007
"""For each cell. Past this, more trials gain more than longer ones."""
SPREAD = 0.25
"""Of the logarithm of a trial's first length, around the best so far."""


class WreathOptions(Options, frozen=True):
    effort: Effort = 0.0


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

    def open(self, effort: float) -> Iterator[Solution]:
        problem, budget = self.problem, self.search.budget
        count = max(1, int(effort / (TRIAL_EFFORT * problem.puzzle.cells)))
        trials = [self._trial() for _ in range(count if self.anneals else 1)]

        def word_from(trial: Trial) -> Word:
            if not self.anneals:
                return word_of(trial.turns)
            return trial.run(problem, effort / count, self.price, budget)

        with ThreadPoolExecutor(budget.threads) as pool:
            for trial, word in zip(trials, pool.map(word_from, trials), strict=True):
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

    def insert(self, word: Word, effort: float) -> Iterator[Solution]:
        """Paths with 3-cycles inserted into the word, or none if the rings have no word table."""
        shop, price = self.shop, 2 * self.price
        if shop is None:
            return
        effort /= self.price  # long seeds match a path in many ways, which slows each scan
        paths = list(mended(shop, [shop.axes.tidy(word)], MENDING_SHARE * effort, price))
        if paths:
            path = min(paths, key=len)
            yield Solution(path, NAME)
            for shorter in reinserted(shop, path, POLISH_SHARE * effort, price):
                yield Solution(shorter, NAME)

    def append(self, word: Word) -> Iterator[Event]:
        """The word, and then a path by rule from where it ends."""
        puzzle = self.problem.puzzle
        rest = replace(self.problem, start=puzzle.play(self.problem.start, word))
        search = replace(self.search, problem=rest, record=Record())
        for event in by_default(constructive.METHOD)(search):
            if isinstance(event, Solution):
                event = Solution(reduce(puzzle, np.concatenate([word, event.path])), NAME)
            yield event

    @cached_property
    def shop(self) -> Workshop | None:
        layout = layout_of(self.problem.puzzle)
        return None if layout is None else Workshop(self.search, layout)


def run(search: Search, options: WreathOptions) -> Iterator[Event]:
    rings = Rings(search)
    for effort in efforts(search, options.effort):
        yield Progress("annealing")
        yield from rings.open(ANNEALING_SHARE * effort)
        if rings.best is not None and not search.problem.solved_by(rings.best):
            yield Progress("3-cycles")
            # The first path does not wait for a word table.
            inserted = list(rings.insert(rings.best, effort)) if effort else []
            yield from inserted or rings.append(rings.best)


def _objection(problem: Problem) -> str | None:
    if problem.puzzle.family not in ("wreath", "rings"):
        return f"it solves wreaths and Hungarian rings, and {problem.puzzle.name} is neither"
    if problem.puzzle.cells > MOST_CELLS:
        return f"{problem.puzzle.cells:,} cells are past its limit of {MOST_CELLS:,}"
    return None


METHOD = Method(
    NAME,
    "Wreaths and Hungarian rings: commutators annealed into a path.",
    run,
    WreathOptions,
    _objection,
    anytime=True,
)
