"""The interface of a solving method."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

import msgspec
import numpy as np

from cayleyd.arrays import Word
from cayleyd.compute import Compute
from cayleyd.events import Event, Progress, Solution
from cayleyd.native.budget import Budget
from cayleyd.puzzles.problem import Problem
from cayleyd.tables.cache import Tables

GIVEN = "given"
"""The method of a path that a user brought."""


class Options(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A method's settings. Each field has a default and a `msgspec.Meta` description."""


@dataclass
class Record:
    """The best that is known of one problem. The engine keeps it, and methods read it."""

    path: Word | None = None
    method: str = ""
    lower_bound: int = 0
    unreachable: str = ""
    limit: str = ""
    """The last limit that cut a search short."""

    @property
    def settled(self) -> bool:
        """Whether nothing is left to find or to prove."""
        if self.path is None:
            return bool(self.unreachable)
        return len(self.path) <= self.lower_bound


@dataclass(frozen=True)
class Search:
    """All that a method is handed."""

    problem: Problem
    budget: Budget
    random: np.random.Generator
    tables: Tables
    compute: Compute
    record: Record
    hurry: bool = False
    """Whether any valid path will do for now, as in a batch's first round."""
    repeatable: bool = False
    """Whether a seed must give one path, whatever the threads, the clock and the warm tables."""


OptionsT = TypeVar("OptionsT", bound=Options)


@dataclass(frozen=True)
class Method(Generic[OptionsT]):
    name: str
    summary: str
    run: Callable[[Search, OptionsT], Iterator[Event]]
    """Yields events until it has nothing to add, or raises `Exhausted` at a limit."""
    options: type[OptionsT]
    objection: Callable[[Problem], str | None] = lambda _: None
    """Says why the method does not apply to a problem, if it does not."""
    vulkan: bool = False
    """Whether its work can run on a Vulkan device."""
    glances: bool = False
    """Whether a millisecond of exact search comes first, ahead even of the group theory."""
    anytime: bool = False
    """Whether running it again, with more time, is likely to find a shorter path."""
    cheapest: Callable[[Problem, Tables, Budget, bool], Solution | None] = lambda *_: None
    """A path that costs next to nothing, if there is one. The flag says that time is very short."""
    warm: Callable[[Search], Iterable[Progress]] = lambda _: ()
    """Builds what tables the time allows, for many problems with this one's puzzle and goal."""
