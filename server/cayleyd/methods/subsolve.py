"""Solving a small problem that a method has posed for itself."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace

from cayleyd.arrays import Word
from cayleyd.errors import Exhausted
from cayleyd.events import Event
from cayleyd.methods import beam, chain, exact
from cayleyd.methods.method import Record, Search
from cayleyd.methods.portfolio import by_default, recorded
from cayleyd.puzzles.problem import Problem

TRIES = 3
"""A beam that stalls is run again, wider."""


def subsolve(search: Search, problem: Problem, width: int) -> Word:
    """A path by exact search, by a beam of that width, or else by the stabiliser chain."""
    search = replace(search, problem=problem, record=Record())
    _drain(_attempts(search, width), search)
    if search.record.path is None:
        raise Exhausted(f"a part of the puzzle cannot be solved: {search.record.unreachable}")
    return search.record.path


def outdo(search: Search, problem: Problem, known: Word, width: int) -> Word:
    """A shorter path by exact search or by a beam of that width, or else the known one."""
    search = replace(search, problem=problem, record=Record(known))
    _drain(exact.glance(search), search)
    if not search.record.settled:
        _drain(beam.once(search, width), search)
    return known if search.record.path is None else search.record.path


def _attempts(search: Search, width: int) -> Iterator[Event]:
    yield from exact.glance(search)
    for tries in range(TRIES):
        if search.record.path is None:
            yield from beam.once(search, width * 4**tries)
    if search.record.path is None:
        yield from by_default(chain.METHOD)(search)


def _drain(events: Iterable[Event], search: Search) -> None:
    deque(recorded(events, search), maxlen=0)
