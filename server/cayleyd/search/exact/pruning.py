"""The tables by which one task's IDA* prunes. They grow with the work that is forecast for it."""

from collections.abc import Generator
from functools import cached_property

from cayleyd.arrays import Word
from cayleyd.events import Progress
from cayleyd.native.ida_star import IdaStar
from cayleyd.native.layers import Layers
from cayleyd.native.moves import MoveSet
from cayleyd.native.scorer import Scorer
from cayleyd.puzzles.automata import Automaton
from cayleyd.puzzles.parts import different_moves
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.task import Search
from cayleyd.search.exact.coset_choice import CosetChoice
from cayleyd.search.exact.filter_choice import FilterChoice
from cayleyd.search.exact.table_choice import TableChoice
from cayleyd.tables import patterns
from cayleyd.tables.patterns.additive import AdditiveTables, additive
from cayleyd.tables.patterns.design import FAR

TABLE_PART, FORECAST_PART = 0.3, 0.5
"""Of the work that the task can expect, and of its forecast, the most for each kind of table."""
FAR_BEHIND = 50
"""No larger pattern tables are built while IDA* is forecast at so many times its rival's work."""
IN_SIGHT = 10
"""A proof that is forecast at less than so many times its reach may spend of that on tables."""
HOPELESS = 1e4
"""A search that is forecast at so many times the work to be had ends only if the state is nearer
than most. Its tables then suit its next step."""
MOST_PAIR_CELLS = 1 << 24
"""Pairs of moves, times the cells. IDA* compares all their products."""
STATE_WORK, VIEW_WORK = 30, 4
"""To score a state's children by pattern tables, in nanoseconds."""


class Pruning:
    """A repeatable search takes, and pays for, the same tables whether or not they are warm."""

    def __init__(self, search: Search, problem: Problem, refined: bool) -> None:
        self._search, self._problem, self._refined = search, problem, refined
        self.cosets = CosetChoice(search, problem, refined)
        self.filter = FilterChoice(search, problem)
        self.patterns: patterns.PatternTables | None = None
        self.additive: AdditiveTables | None = None
        self._choice: TableChoice | None = None
        self._chosen_in: object = None

    @cached_property
    def moves(self) -> Word:
        """Those that its trees search by."""
        return different_moves(self._problem.puzzle.generators)

    @property
    def applies(self) -> bool:
        puzzle = self._problem.puzzle
        return puzzle.moves**2 * puzzle.cells <= MOST_PAIR_CELLS and len(self.moves) > 0

    @property
    def large(self) -> bool:
        return bool(self.cosets.held or self.filter.held)

    def tree(self, automaton: Automaton) -> IdaStar:
        """Pattern tables serve where the coset table no longer tells distances apart."""
        problem, large = self._problem, self.cosets.held
        moves = MoveSet(problem.puzzle.generators[self.moves], problem.labels)
        tree = IdaStar(moves, automaton, large.bounds if large else None)
        if near := self.filter.held:
            tree.filter_by(near.bloom, near.depth)
        if summed := self.additive:
            sets = len(summed.design.patterns)
            cutoffs = list(range(0, FAR * sets, summed.shares))
            tree.score_by(summed.scorer, True, cutoffs, STATE_WORK + VIEW_WORK * sets)
        elif (held := self.patterns) and not self._outranked:
            cutoffs = held.values[: large.depths[2] if large else FAR].tolist()
            tree.score_by(held.scorer, False, cutoffs, STATE_WORK + VIEW_WORK * len(held.views))
        return tree

    def ball(self, own: Layers) -> Layers:
        """The task's own, or that of the filter if it is deeper."""
        near = self.filter.held
        return near.ball if near and near.ball.depth > own.depth else own

    def suit(
        self, least: float, own: float, step: float, occasion: object
    ) -> Generator[Progress, None, bool]:
        """Says whether there are new tables, or a first choice of none. `least` is the best
        forecast, `own` that of IDA*, and `step` that of the next bound.
        Pattern tables are chosen once an occasion."""
        work, first = self._search.work, self._chosen_in is None
        if least < patterns.AT_ONCE / 10 or not self.applies:
            return False
        before = self.patterns, self.cosets.held, self.filter.held
        allowed = TABLE_PART * work.sharers * min(work.outlook, 4 * (work.spent + work.slice.left))
        if self._chosen_in != occasion and self._refined and own <= FAR_BEHIND * least:
            self._choose_patterns(min(4 * least * work.sharers, allowed))
        self._chosen_in = occasion
        if least < IN_SIGHT * work.reach.left:
            allowed = max(allowed, TABLE_PART * work.sharers * work.reach.left)
        forecast = least * min(work.sharers, work.crowd())
        if least >= HOPELESS * work.outlook:
            forecast, allowed = step, allowed / work.sharers
        allowed = 0 if first else min(allowed, FORECAST_PART * forecast)
        yield from self.cosets.suit(forecast, allowed)
        yield from self.filter.suit(forecast, allowed, self.cosets.depth)
        return first or before != (self.patterns, self.cosets.held, self.filter.held)

    def _choose_patterns(self, work: float) -> None:
        """Additive ones serve in their place if they put the start farther out."""
        search, tables, budget = self._search, self._search.tables, self._search.budget
        if (
            self._outranked
            or not (catalogue := patterns.catalogue(self._problem, tables, budget)).designs
        ):
            return
        self._choice = self._choice or TableChoice(search, catalogue)
        held = self._choice.tables(work)
        if self.patterns and held.design.size <= self.patterns.design.size:
            return
        self.patterns, self.additive = held, None
        if summed := additive(catalogue.tokens, held.design.size, tables, budget):
            search.work.spend(summed.work / search.work.sharers)
            bound = min(FAR, self._farthest_child(summed.scorer, False) // summed.shares)
            if held.values[bound] > self._farthest_child(held.scorer, True):
                self.additive = summed

    @property
    def _outranked(self) -> bool:
        """Whether the pattern tables put the start no farther out than the filter reaches."""
        if not (self.filter.held and (held := self.patterns)):
            return False
        reach = int(held.values[min(FAR, self.filter.depth)])
        return self._farthest_child(held.scorer, True) <= reach

    def _farthest_child(self, scorer: Scorer, largest: bool) -> int:
        start = scorer.moves.pack(self._problem.start[None])
        return int(scorer.children(start, largest, self._search.budget).max())
