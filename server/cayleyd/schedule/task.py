"""A task is a search that can pause: a generator of events, and of pauses between them."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import TypeAlias, TypeVar

import numpy as np

from cayleyd.compute import Card, Compute
from cayleyd.compute.beams import Stride
from cayleyd.errors import OutOfTime
from cayleyd.events import Event
from cayleyd.native.budget import Budget
from cayleyd.puzzles.metric import Metric
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.incumbent import Incumbent
from cayleyd.schedule.work import Work
from cayleyd.tables.cache import Tables

Value = TypeVar("Value")


class Pause:
    """A task yields this when it has no use for the rest of its slice."""


PAUSE = Pause()


@dataclass(frozen=True)
class Waiting(Pause):
    """A task yields this to have a card take its strides along with those of other tasks."""

    strides: Sequence[Stride]


Steps: TypeAlias = Iterator[Event | Pause]


@dataclass(frozen=True)
class Search:
    """All that a task is handed."""

    problem: Problem
    budget: Budget
    """Ends with the job. A slice ends only where the task pauses."""
    random: np.random.Generator
    tables: Tables
    compute: Compute
    incumbent: Incumbent
    work: Work = field(default_factory=Work)
    repeatable: bool = False
    """Whether a seed must give one path, whatever the threads, the clock and the warm tables."""
    metric: Metric | None = None
    """What paths will cost, where they are to be written in other moves."""
    card: Card | None = None
    """That of the lane which runs it. Only then may it wait."""


class Role(Enum):
    ONCE = auto()
    """Is quick, and runs to its end at the problem's first slice."""
    FIRST = auto()
    """Looks for any path, and is dropped once there is one."""
    IMPROVE = auto()
    """Gets more of the problem's work while it is the one that finds shorter paths."""
    PROVE = auto()
    """Keeps its part of the problem's work, and borrows from later slices if it is in reach."""
    PREPARE = auto()
    """Keeps its part of the problem's work, for tables that other tasks will use."""


@dataclass(frozen=True)
class Task:
    name: str
    steps: Callable[[Search], Iterable[Event | Pause]]
    """Ends when it has nothing to add, or raises `Exhausted` at a limit."""
    role: Role = Role.IMPROVE
    odds: float = 1.0
    """Its claim on the problem's work, before anything is measured."""
    on_cards: bool = False
    """Whether each card runs a copy of it beside the cores, for as long as that gains."""


def pausing(search: Search, events: Iterable[Event]) -> Steps:
    """Lets a search that makes no plans pause after any event."""
    for event in events:
        yield event
        while not (search.work.slice.left or search.work.last):
            yield PAUSE


def retrying(step: Callable[[Search], Iterable[Event]]) -> Callable[[Search], Steps]:
    """Cuts the step off at the end of a timed slice, and begins it again in the next.

    It suits a step whose time goes into tables, which keep what is finished of them.
    """

    def steps(search: Search) -> Steps:
        while True:
            try:
                budget = search.budget.share(search.work.slice.seconds_left)
                yield from step(replace(search, budget=budget))
                return
            except OutOfTime:
                search.budget.check()
            yield PAUSE

    return steps


def unheard(steps: Generator[object, None, Value]) -> Value:
    """What a search returns, with all that it reports dropped."""
    try:
        while True:
            next(steps)
    except StopIteration as end:
        result: Value = end.value
        return result
