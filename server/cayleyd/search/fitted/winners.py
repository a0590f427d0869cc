"""The winner of each level of a contest, as a table that stays warm."""

import itertools
from dataclasses import dataclass
from functools import partial

from cayleyd.compute import Compute
from cayleyd.descriptions import Description
from cayleyd.errors import Exhausted
from cayleyd.native.budget import Budget
from cayleyd.puzzles.problem import Problem
from cayleyd.search.fitted.contest import contest_of
from cayleyd.search.fitted.guide import FittedGuide
from cayleyd.search.fitted.levels import LEVELS
from cayleyd.tables.cache import Key, Tables
from cayleyd.tables.patterns.catalogue import CPU


@dataclass(frozen=True)
class Winner:
    puzzle_name: str
    guide: FittedGuide | None
    """None if the pattern tables won."""

    @property
    def nbytes(self) -> int:
        return self.guide.nbytes if self.guide else 0

    @property
    def description(self) -> Description:
        if self.guide:
            return self.guide.description
        return Description("trial of the guides of {}: pattern tables won", self.puzzle_name)


class Winners:
    """Those of a refined problem's goal."""

    def __init__(
        self, problem: Problem, tables: Tables, budget: Budget, compute: Compute = CPU
    ) -> None:
        self.contest, self._tables = contest_of(problem, tables, budget), tables
        self._compute = compute

    @property
    def warmest(self) -> Winner | None:
        held = (self._tables.peek(self._key(level)) for level in reversed(range(len(LEVELS))))
        return next(filter(None, held), None)

    @property
    def latest(self) -> int:
        """The last level that is decided, or else the first."""
        return max(0, len(self.contest.rankings) - 1)

    def reached_by(self, work: float) -> int:
        """The last level that is decided once so much more work is done, or -1."""
        decided = len(self.contest.rankings)
        costs = [] if self.contest.over else [it.cost for it in LEVELS[decided:]]
        return decided - 1 + sum(it <= work for it in itertools.accumulate(costs))

    def get(self, level: int, budget: Budget) -> Winner:
        """Raises `Exhausted` if fitted tables do not suit the puzzle."""
        return self._tables.get(self._key(level), partial(self._decide, level), budget)

    def finish_later(self, level: int, threads: int) -> None:
        """At idle priority. The levels before it are put to use as they are decided."""

        def finish(budget: Budget) -> Winner:
            for earlier in range(self.latest, level):
                self.get(earlier, budget)
            return self._decide(level, budget)

        self._tables.finish_later(self._key(level), finish, threads)

    def _decide(self, level: int, budget: Budget) -> Winner:
        contest = self.contest
        if not contest.suits(budget):
            raise Exhausted("fitted tables do not suit this puzzle")
        winner = Winner(
            contest.lattice.puzzle.name, contest.winner(level, self._tables, self._compute, budget)
        )
        for earlier in range(level):
            self._tables.drop(self._key(earlier))
        return winner

    def _key(self, level: int) -> Key[Winner]:
        return Key(Winner, (self.contest.name, level))
