"""The pattern tables that a goal can have, from small to large, and the choice among them."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from cayleyd.compute import Compute, Cpu
from cayleyd.descriptions import Description
from cayleyd.native.budget import Budget
from cayleyd.native.scorer import MOST_TOKENS
from cayleyd.puzzles import pieces
from cayleyd.puzzles.problem import Problem
from cayleyd.tables.cache import Key, Tables
from cayleyd.tables.patterns.choice import choose
from cayleyd.tables.patterns.design import Design, PatternTables
from cayleyd.tables.patterns.tokens import Tokens

MOST_CELLS, MOST_ORBIT_CELLS, MOST_MOVES = 1024, 256, 256
MEMORY_SHARE = 0.25
"""Of the budget, the most for the tables of one goal."""
AT_ONCE = 0.02
"""Tables that take no more work than this are built even for a first path."""
CPU = Cpu()


def refined(problem: Problem) -> Problem | None:
    """The problem without wildcards, in labels that tell pieces and orbits apart.

    None if pattern tables do not serve the puzzle, or if only wildcards can solve the problem.
    """
    puzzle = problem.puzzle
    if puzzle.cells > MOST_CELLS or puzzle.moves > MOST_MOVES:
        return None
    if max(map(len, pieces.orbits(puzzle))) > MOST_ORBIT_CELLS:
        return None
    start, goal = pieces.views(problem)
    if not np.array_equal(np.sort(start), np.sort(goal)):
        return None
    return Problem(puzzle, start.astype(np.uint16), goal.astype(np.uint16)).canonical


@dataclass(frozen=True, eq=False)
class Catalogue:
    tokens: Tokens
    designs: list[Design]
    """Each has one token more in a set than the last. There are none if no token can move."""

    @property
    def nbytes(self) -> int:
        return 0

    @property
    def description(self) -> Description:
        return Description("token sets of {}", self.tokens.puzzle.name)

    def get(
        self, design: Design, tables: Tables, budget: Budget, compute: Compute = CPU
    ) -> PatternTables:
        return tables.get(self._key(design), partial(design.build, tables.disk, compute), budget)

    def within(self, work: float) -> Design:
        """The largest that so much work builds."""
        fitting = (it for it in reversed(self.designs) if it.work <= max(work, AT_ONCE))
        return next(fitting, self.designs[0])

    def warmest(self, tables: Tables) -> PatternTables | None:
        held = (tables.peek(self._key(design)) for design in reversed(self.designs))
        return next(filter(None, held), None)

    def finish_later(self, work: float, tables: Tables, threads: int) -> None:
        """Has the largest tables within that work built at idle priority."""
        design = self.within(work)
        tables.finish_later(self._key(design), partial(design.build, tables.disk, CPU), threads)

    def _key(self, design: Design) -> Key[PatternTables]:
        tokens = self.tokens
        return Key(PatternTables, (tokens.puzzle.digest, tokens.goal.tobytes(), design.size))


def catalogue(problem: Problem, tables: Tables, budget: Budget) -> Catalogue:
    """That of a refined problem's goal."""
    key = Key(Catalogue, (problem.puzzle.digest, problem.goal.tobytes()))
    return tables.get(key, partial(_draw_up, problem), budget)


def _draw_up(problem: Problem, budget: Budget) -> Catalogue:
    tokens = Tokens(problem.puzzle, problem.goal)
    room = MEMORY_SHARE * budget.memory.limit
    designs: list[Design] = []
    for size in range(1, min(MOST_TOKENS, len(tokens.tracked)) + 1):
        design = Design(tokens, size, choose(tokens, size, budget))
        if designs and design.nbytes > room:
            break
        designs.append(design)
    return Catalogue(tokens, designs)
