"""The coset tables that a goal can have, from small to large, and the choice among them."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from cayleyd.arrays import State
from cayleyd.descriptions import Description
from cayleyd.native.budget import Budget
from cayleyd.puzzles import pieces
from cayleyd.puzzles.problem import Problem
from cayleyd.tables import balls
from cayleyd.tables.cache import Key, Tables
from cayleyd.tables.cosets import table
from cayleyd.tables.cosets.design import Design, designs
from cayleyd.tables.cosets.labellings import MOST_CELLS, MOST_MOVES, Labellings
from cayleyd.tables.cosets.split import Split
from cayleyd.tables.cosets.table import CosetTable
from cayleyd.tables.disk import Arrays, Disk

FORMAT = "coset designs 1"
"""Four arrays for each design: its pattern, its base, its symmetries' numbers, and its sizes."""
MEMORY_SHARE = 0.55
"""Of the budget, the most for one table."""
MOST_PIECES = 64
"""In an orbit. Past them a table prunes little."""
DESIGN_WORK = 1.0
LIST_WORK, LOAD_WORK = 6e-9, 1.5e-9
"""For a byte of the overhead, and of a table that is read and checked."""
ENTRY_WORK = {2: 0.5e-9, 4: 4.5e-9}
"""By the bits, for an entry and a move."""


def serves(problem: Problem) -> bool:
    puzzle = problem.puzzle
    if puzzle.cells > MOST_CELLS or puzzle.moves > MOST_MOVES:
        return False
    small = max(map(len, pieces.pieces(puzzle))) <= MOST_PIECES
    return small and problem.labels > 1 and balls.goal_work(problem) <= balls.MOST_GOAL_WORDS


@dataclass(frozen=True, eq=False)
class Catalogue:
    labellings: Labellings
    designs: list[Design]
    sources: State

    @property
    def nbytes(self) -> int:
        return self.sources.nbytes

    @property
    def description(self) -> Description:
        return Description("patterns of {}", self.labellings.puzzle.name)

    def work(self, design: Design, disk: Disk | None = None) -> float:
        """To build it or, if it is on that disk, to load it."""
        split, moves = design.split, len(self.labellings.moves)
        if disk and disk.holds(self._identity(design)):
            return split.overhead * LIST_WORK + design.nbytes * LOAD_WORK
        return split.overhead * LIST_WORK + split.entries * moves * ENTRY_WORK[design.bits]

    def within(
        self, work: float, room: float, disk: Disk | None = None, only_stored: bool = False
    ) -> Design | None:
        """The deepest that so much work gives, under a memory budget of that size."""
        for design in reversed([it for it in self.designs if it.nbytes <= MEMORY_SHARE * room]):
            cost = self.work(design, disk)
            if cost <= work and not (only_stored and cost == self.work(design)):
                return design
        return None

    def warmest(self, tables: Tables) -> CosetTable | None:
        held = (tables.peek(self._key(design)) for design in reversed(self.designs))
        return next(filter(None, held), None)

    def under_way(self, tables: Tables) -> Design | None:
        """One that is being built. To help with it is better than to build another beside it."""
        return next((it for it in self.designs if tables.is_building(self._key(it))), None)

    def get(self, design: Design, tables: Tables, budget: Budget) -> CosetTable:
        """Smaller ones are then dropped."""
        build = partial(table.build, self.labellings, design, self.sources, tables.disk)
        held = tables.get(self._key(design), build, budget)
        for smaller in self.designs[: self.designs.index(design)]:
            tables.drop(self._key(smaller))
        return held

    def _identity(self, design: Design) -> str:
        return table.identity(self.labellings, design, self.sources)

    def _key(self, design: Design) -> Key[CosetTable]:
        return Key(CosetTable, self._identity(design))


def catalogue(problem: Problem, tables: Tables, budget: Budget) -> Catalogue:
    """That of a refined problem's goal. With wildcards, its labels need only tell their orbits."""
    return tables.get(_key(problem), partial(_draw_up, problem, tables.disk), budget)


def at_hand(problem: Problem, tables: Tables) -> bool:
    """Whether `catalogue` has nothing to design."""
    return bool(tables.peek(_key(problem))) or tables.disk.holds(_identity(problem))


def _identity(problem: Problem) -> str:
    goal, wildcards = problem.goal.tobytes().hex(), problem.wildcards * (problem.wildcards > 1)
    return f"{FORMAT} {problem.puzzle.digest} {goal} {wildcards}"


def _key(problem: Problem) -> Key[Catalogue]:
    return Key(Catalogue, _identity(problem))


def _draw_up(problem: Problem, disk: Disk, budget: Budget) -> Catalogue:
    labellings = Labellings(problem.puzzle, problem.goal, problem.wildcards <= 1, budget)
    arrays = disk.arrays(_identity(problem), lambda: _written(designs(labellings, budget)), budget)
    return Catalogue(labellings, _read(arrays), _sources(problem, budget))


def _sources(problem: Problem, budget: Budget) -> State:
    """The solved states in which each label is in its own orbit."""
    goals = problem.puzzle.compiled(problem.labels).unpack(balls.goals(problem, budget))
    orbits, orbit_of = pieces.orbit_numbers(problem.puzzle), np.empty(problem.labels, np.int64)
    orbit_of[problem.goal] = orbits
    return goals.compress((orbit_of[goals] == orbits).all(axis=1), axis=0)


def _written(found: list[Design]) -> Arrays:
    return [
        array
        for it in found
        for split in [it.split]
        for facts in [(split.base_states, split.entries, split.overhead, it.bits, it.depth)]
        for array in (split.pattern, split.base, split.group, np.array(facts))
    ]


def _read(arrays: Arrays) -> list[Design]:
    return [
        Design(Split(pattern, base, group, *facts[:3].tolist()), int(facts[3]), float(facts[4]))
        for pattern, base, group, facts in zip(*[iter(arrays)] * 4, strict=True)
    ]
