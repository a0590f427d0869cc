"""Solving a small problem that a method has posed for itself."""

from collections.abc import Iterator
from dataclasses import replace

from cayleyd.arrays import Word
from cayleyd.errors import Exhausted
from cayleyd.events import Event
from cayleyd.methods import chain, exact
from cayleyd.methods.beam import patterns as guide
from cayleyd.methods.beam.runs import run
from cayleyd.methods.method import Record, Search
from cayleyd.methods.portfolio import by_default, recorded
from cayleyd.puzzles.problem import Problem
from cayleyd.tables import patterns

TABLE_SECONDS, BALL_SECONDS = 0.3, 0.1
TRIES = 3


def subsolve(search: Search, problem: Problem, width: int) -> Word:
    """A path by exact search, by a pattern beam of that width, or else by the stabiliser chain."""
    search = replace(search, problem=problem, record=Record())
    for step in exact.glance, lambda it: _beams(it, width), by_default(chain.METHOD):
        for _ in recorded(step(search), search):
            pass
        if search.record.path is not None:
            return search.record.path
        if search.record.unreachable:
            break
    raise Exhausted(f"a part of the puzzle cannot be solved: {search.record.unreachable}")


def _beams(search: Search, width: int) -> Iterator[Event]:
    """A run that stalls is tried again, wider."""
    problem, tables, budget = patterns.refined(search.problem), search.tables, search.budget
    if problem is None or not (catalogue := patterns.catalogue(problem, tables, budget)).designs:
        return
    held = catalogue.best(TABLE_SECONDS / budget.threads, tables, budget)
    course = guide.course(search, problem, held, BALL_SECONDS / budget.threads)
    for tries in range(TRIES):
        if search.record.path is None:
            yield from run(search, course, width * 4**tries)
