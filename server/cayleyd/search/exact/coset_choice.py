"""One task's choice of a coset table, and its part of the cost."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

import numpy as np

from cayleyd.errors import OutOfMemory
from cayleyd.events import Progress
from cayleyd.puzzles import pieces
from cayleyd.puzzles.group import group_of, order
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.task import Search
from cayleyd.search.exact import pacing
from cayleyd.tables import patterns
from cayleyd.tables.cosets import catalogue as cosets
from cayleyd.tables.cosets.table import CosetTable

WARMING_PART, WARMED_STATES = 0.4, 1e30
"""Of the time to warm a puzzle, the most for a coset table, if it has no more states than that."""


class CosetChoice:
    def __init__(self, search: Search, problem: Problem, refined: bool) -> None:
        self._search, self._problem, self._refined = search, problem, refined
        self._designed, self._room = False, float(search.budget.memory.limit)
        self.held: CosetTable | None = None

    @property
    def depth(self) -> float:
        return self.held.design.depth if self.held else -1.0

    @cached_property
    def applies(self) -> bool:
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

    def suit(self, forecast: float, allowed: float) -> Iterator[Progress]:
        search, tables, budget = self._search, self._search.tables, self._search.budget
        if not self._designed:
            at_hand = not search.repeatable and cosets.at_hand(self._problem, tables)
            if not (at_hand or allowed >= 2 * cosets.DESIGN_WORK) or not self.applies:
                return
            search.work.spend(search.repeatable * cosets.DESIGN_WORK / search.work.sharers)
        self._designed, catalogue = True, cosets.catalogue(self._problem, tables, budget)
        warm = None if search.repeatable else catalogue.warmest(tables)
        if warm and warm.design.depth > self.depth:
            self.held = warm
        built = catalogue.work(self.held.design) if self.held else 0
        if self.held and not search.repeatable and search.work.sharers > 1:
            forecast = search.work.typical(self.held.design, forecast) / pacing.DOUBT
        new = catalogue.within(min(allowed, pacing.table_work(forecast, built)), self._room)
        if new and catalogue.work(new) < pacing.LEAST_TABLE_STEP * built:
            new = None
        disk = None if search.repeatable else tables.disk
        stored = catalogue.within(allowed, self._room, disk, only_stored=True)
        design = max(filter(None, [new, stored]), key=lambda it: it.depth, default=None)
        if design and design.depth > self.depth:
            begun = None if search.repeatable else catalogue.under_way(tables)
            design = begun if begun and begun.depth > self.depth else design
            yield Progress("coset table")
            work = catalogue.work(design, disk)
            try:
                self.held = catalogue.get(design, tables, budget)
            except OutOfMemory:
                self._room = design.nbytes
                return
            search.work.spend(work / search.work.sharers)
            search.work.restart_clock()


def warm(search: Search) -> Iterator[Progress]:
    """Builds the largest coset table that its part of the slice has room for."""
    problem, budget, work = patterns.refined(search.problem), search.budget, search.work
    allowed = WARMING_PART * min(work.slice.left, budget.remaining * budget.threads)
    if problem is None or allowed < 4 * cosets.DESIGN_WORK or not cosets.serves(problem):
        return
    if min(problem.arrangements, order(problem.puzzle, budget) or math.inf) > WARMED_STATES:
        return
    yield Progress("coset table")
    catalogue, disk = cosets.catalogue(problem, search.tables, budget), search.tables.disk
    if design := catalogue.within(allowed, budget.memory.limit, disk):
        work.spend(catalogue.work(design, disk))
        with suppress(OutOfMemory):
            catalogue.get(design, search.tables, budget)
