"""The tables by which one task's IDA* prunes. They grow with the work that is forecast for it."""

import math
from collections.abc import Generator, Iterator
from contextlib import suppress
from functools import cached_property

import numpy as np

from cayleyd.arrays import Word
from cayleyd.errors import OutOfMemory
from cayleyd.events import Progress
from cayleyd.native.ida_star import IdaStar
from cayleyd.native.layers import Layers
from cayleyd.native.moves import MoveSet
from cayleyd.puzzles import pieces
from cayleyd.puzzles.automata import Automaton
from cayleyd.puzzles.group import group_of, order
from cayleyd.puzzles.parts import different_moves
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.task import Search
from cayleyd.search.exact.goal_ball import GoalBall
from cayleyd.search.exact.table_choice import TableChoice
from cayleyd.tables import filters, patterns
from cayleyd.tables.cosets import catalogue as cosets
from cayleyd.tables.cosets.table import CosetTable

TABLE_PART, FORECAST_PART = 0.3, 0.5
"""Of the work that the task can expect, and of its forecast, the most for each kind of table."""
FAR_BEHIND = 50
"""No larger pattern tables are built while IDA* is forecast at so many times its rival's work."""
FIRST_WORK, LEAST_STEP = 1.0, 2
"""Of the first coset table or goal filter, and by what factor the next must be larger."""
DOUBT = 3
"""Forecasts are too low by about this, since the growth of early layers understates a distance."""
LEAST_FILTER, BALL_PART = 0.2, 0.05
"""The least work for a goal filter, and the part of it that goes into its ball besides."""
IN_SIGHT = 10
"""A proof that is forecast at less than so many times its reach may spend of that on tables."""
HOPELESS = 1e4
"""No coset table is built for a search that is forecast at so many times the work to be had."""
MOST_PAIR_CELLS = 1 << 24
"""Pairs of moves, times the cells. IDA* compares all their products."""
STATE_WORK, VIEW_WORK = 30, 4
"""To score a state's children by pattern tables, in nanoseconds."""
WARMING_PART, WARMED_STATES = 0.4, 1e21
"""Of the time to warm a puzzle, the most for a coset table, if it has no more states than that."""


class Pruning:
    """A repeatable search takes, and pays for, the same tables whether or not they are warm."""

    def __init__(self, search: Search, problem: Problem, refined: bool) -> None:
        self._search, self._problem, self._refined = search, problem, refined
        self.patterns: patterns.PatternTables | None = None
        self.cosets: CosetTable | None = None
        self._filter: filters.GoalFilter | None = None
        self._filter_work = 0.0
        self._choice: TableChoice | None = None
        self._chosen_in: object = None
        self._designed, self._room = False, float(search.budget.memory.limit)

    @cached_property
    def moves(self) -> Word:
        """Those that its trees search by."""
        return different_moves(self._problem.puzzle.generators)

    @property
    def applies(self) -> bool:
        puzzle = self._problem.puzzle
        return puzzle.moves**2 * puzzle.cells <= MOST_PAIR_CELLS and len(self.moves) > 0

    def tree(self, automaton: Automaton) -> IdaStar:
        """Pattern tables serve where the coset table no longer tells distances apart."""
        problem, held, large = self._problem, self.patterns, self.cosets
        moves = MoveSet(problem.puzzle.generators[self.moves], problem.labels)
        tree = IdaStar(moves, automaton, large.bounds if large else None)
        if self._filter:
            tree.filter_by(self._filter.bloom, self._filter.depth)
        if held and not self._outranked:
            within = large.depths[2] - 1 if large else 2**30
            tree.score_by(
                held.scorer, held.values, within, STATE_WORK + VIEW_WORK * len(held.views)
            )
        return tree

    def ball(self, own: Layers) -> Layers:
        """The task's own, or that of the filter if it is deeper."""
        return self._filter.ball if self._filter and self._filter.ball.depth > own.depth else own

    def suit(self, least: float, own: float, occasion: object) -> Generator[Progress, None, bool]:
        """Says whether there are new tables, or a first choice of none. `least` is the best
        forecast, and `own` that of IDA*. Pattern tables are chosen once an occasion."""
        search, work = self._search, self._search.work
        if least < patterns.AT_ONCE / 10 or not self.applies:
            return False
        before = self._chosen_in is None, self.patterns, self.cosets, self._filter
        allowed = TABLE_PART * work.sharers * min(work.outlook, 4 * (work.spent + work.slice.left))
        useful = self._refined and own <= FAR_BEHIND * least and not self._outranked
        if useful and self._chosen_in != occasion:
            catalogue = patterns.catalogue(self._problem, search.tables, search.budget)
            if catalogue.designs:
                self._choice = self._choice or TableChoice(search, catalogue)
                held = self._choice.tables(min(4 * least * work.sharers, allowed))
                if not self.patterns or held.design.size > self.patterns.design.size:
                    self.patterns = held
        self._chosen_in = occasion
        if least < IN_SIGHT * work.reach.left:
            allowed = max(allowed, TABLE_PART * work.sharers * work.reach.left)
        hopeful = least < HOPELESS * work.outlook and not before[0]
        forecast = least * min(work.sharers, work.crowd())
        yield from self._choose_cosets(forecast, allowed * hopeful)
        yield from self._choose_filter(forecast, allowed * hopeful)
        return before != (False, self.patterns, self.cosets, self._filter)

    def _choose_filter(self, forecast: float, allowed: float) -> Iterator[Progress]:
        """For puzzles whose patterns tell less than nearness to the goal does."""
        search, problem = self._search, self._problem
        warm = None if search.repeatable else filters.warmest(problem, search.tables)
        if warm and warm.depth > self._reach:
            self._filter, self._filter_work = warm, warm.work
        last = self._filter_work
        wanted = min(allowed, FORECAST_PART * forecast, _next_work(forecast, last))
        if wanted < max(LEAST_FILTER, LEAST_STEP * last):
            return
        self._filter_work = wanted
        if filters.likely_depth(GoalBall(problem, search).filled(0), wanted) <= self._reach:
            return
        ball = GoalBall(problem, search).filled(BALL_PART * wanted)
        if (
            steps := filters.further(ball, wanted, search.budget)
        ) and ball.depth + steps > self._reach:
            yield Progress("goal filter")
            with suppress(OutOfMemory):
                self._filter = filters.goal_filter(
                    problem, ball, steps, search.tables, search.budget
                )
                self._filter_work = self._filter.work
                search.work.spend(self._filter.work / search.work.sharers)
                search.work.restart_clock()

    def _choose_cosets(self, forecast: float, allowed: float) -> Iterator[Progress]:
        search, tables, budget = self._search, self._search.tables, self._search.budget
        affordable = min(allowed, FORECAST_PART * forecast)
        if not self._designed:
            at_hand = not search.repeatable and cosets.at_hand(self._problem, tables)
            if not (at_hand or affordable >= 2 * cosets.DESIGN_WORK) or not self._served:
                return
            search.work.spend(search.repeatable * cosets.DESIGN_WORK / search.work.sharers)
        self._designed, catalogue = True, cosets.catalogue(self._problem, tables, budget)
        warm = None if search.repeatable else catalogue.warmest(tables)
        if warm and warm.design.depth > self._depth:
            self.cosets = warm
        built = catalogue.work(self.cosets.design) if self.cosets else 0
        new = catalogue.within(min(affordable, _next_work(forecast, built)), self._room)
        if new and catalogue.work(new) < LEAST_STEP * built:
            new = None
        disk = None if search.repeatable else tables.disk
        stored = catalogue.within(affordable, self._room, disk, only_stored=True)
        design = max(filter(None, [new, stored]), key=lambda it: it.depth, default=None)
        if design and design.depth > self._depth:
            yield Progress("coset table")
            try:
                self.cosets = catalogue.get(design, tables, budget)
            except OutOfMemory:
                self._room = design.nbytes
                return
            sharers = search.work.sharers if search.repeatable else 1
            search.work.spend(catalogue.work(design, disk if design is stored else None) / sharers)
            search.work.restart_clock()

    @property
    def _outranked(self) -> bool:
        """Whether the pattern tables put the start no farther out than the filter reaches."""
        if not (self._filter and (held := self.patterns)):
            return False
        start = held.scorer.moves.pack(self._problem.start[None])
        entry = held.scorer.children(start, True, self._search.budget).max()
        return bool(entry <= held.values[min(255, self._filter.depth)])

    @property
    def large(self) -> bool:
        return bool(self.cosets or self._filter)

    @property
    def _reach(self) -> float:
        return max(self._depth, self._filter.depth if self._filter else 0)

    @property
    def _depth(self) -> float:
        return self.cosets.design.depth if self.cosets else -1.0

    @cached_property
    def _served(self) -> bool:
        """With wildcards, the start must be in the goal's own coset space."""
        problem, budget = self._problem, self._search.budget
        if not cosets.serves(problem):
            return False
        if problem.wildcards <= 1:
            return self._refined
        orbits = pieces.orbit_numbers(problem.puzzle)
        if len(np.unique(orbits * problem.labels + problem.goal)) > problem.labels:
            return False
        return group_of(problem.puzzle, budget).carry(problem, budget) is not None


def _next_work(forecast: float, last: float) -> float:
    """A search's work falls about as its table's rises, so the two are evened out."""
    return math.sqrt(DOUBT * forecast * last) if last else FIRST_WORK


def warm(search: Search) -> Iterator[Progress]:
    """Builds the largest coset table that its part of the slice has room for."""
    problem, budget, work = patterns.refined(search.problem), search.budget, search.work
    allowed = WARMING_PART * min(work.slice.left, budget.remaining * budget.threads)
    if problem is None or allowed < 4 * cosets.DESIGN_WORK or not cosets.serves(problem):
        return
    if _states(problem, search) > WARMED_STATES:
        return
    yield Progress("coset table")
    catalogue, disk = cosets.catalogue(problem, search.tables, budget), search.tables.disk
    if design := catalogue.within(allowed, budget.memory.limit, disk):
        work.spend(catalogue.work(design, disk))
        with suppress(OutOfMemory):
            catalogue.get(design, search.tables, budget)


def _states(problem: Problem, search: Search) -> float:
    return min(problem.arrangements, order(problem.puzzle, search.budget) or math.inf)
