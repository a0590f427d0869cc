"""Solving a small problem that a method has posed for itself."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from cayleyd.arrays import Word
from cayleyd.errors import Exhausted
from cayleyd.events import Event
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.incumbent import Incumbent
from cayleyd.schedule.task import Search
from cayleyd.search import beam
from cayleyd.search import stabiliser as chain
from cayleyd.search.beam.config import Configs
from cayleyd.search.exact import bidirectional as exact

TRIES = 3
"""A beam that stalls is run again, wider."""


def subsolve(search: Search, problem: Problem, width: int) -> Word:
    """A path by exact search, by a beam of that width, or else by the stabiliser chain."""
    search = replace(search, problem=problem, incumbent=Incumbent())
    _drain(_attempts(search, width), search)
    if search.incumbent.path is None:
        raise Exhausted(f"a part of the puzzle cannot be solved: {search.incumbent.unreachable}")
    return search.incumbent.path


def by_beam(
    search: Search, problem: Problem, width: int, guide: Configs, known: Word | None = None
) -> Word | None:
    """A path by exact search or by one beam of that width, unless the known one is as short."""
    search = replace(search, problem=problem, incumbent=Incumbent(known))
    _drain(exact.glance(search), search)
    if not search.incumbent.settled:
        _drain(beam.once(search, width, guide), search)
    return search.incumbent.path


def _attempts(search: Search, width: int) -> Iterator[Event]:
    yield from exact.glance(search)
    for tries in range(TRIES):
        if search.incumbent.path is None:
            yield from beam.once(search, width * 4**tries)
    if search.incumbent.path is None:
        yield from chain.solve(search, chain.ChainOptions())


def _drain(events: Iterable[Event], search: Search) -> None:
    for event in events:
        if search.incumbent.absorb(event, search.problem) and search.incumbent.settled:
            return
