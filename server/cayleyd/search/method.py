"""A method: what a request can name, and the tasks that it gives a problem."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Generic, TypeVar

import msgspec

from cayleyd.events import Event, Solution
from cayleyd.native.budget import Budget
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.task import Search, Task, pausing
from cayleyd.tables.cache import Tables


class Options(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A method's settings. Each field has a default and a `msgspec.Meta` description."""


class Modelled(Enum):
    """When a method runs on the family's member that a user's puzzle is recognised as."""

    NEVER = auto()
    IF_EXACT = auto()
    """If the two have the same moves. It can also work in the user's."""
    ALWAYS = auto()


OptionsT = TypeVar("OptionsT", bound=Options)


@dataclass(frozen=True)
class Method(Generic[OptionsT]):
    name: str
    summary: str
    tasks: Callable[[Problem, OptionsT], Sequence[Task]]
    options: type[OptionsT]
    objection: Callable[[Problem], str | None] = lambda _: None
    """Says why the method does not apply to a problem, if it does not."""
    vulkan: bool = False
    """Whether its work can run on a Vulkan device."""
    anytime: bool = False
    """Whether running it again, with more time, is likely to find a shorter path."""
    modelled: Modelled = Modelled.NEVER
    cheapest: Callable[[Problem, Tables, Budget, bool], Solution | None] = lambda *_: None
    """A path that costs next to nothing, if there is one. The flag says that time is very short."""


def one_task(
    run: Callable[[Search, OptionsT], Iterable[Event]],
) -> Callable[[Problem, OptionsT], list[Task]]:
    """The tasks of a method that is one search, which may pause after any event."""
    return lambda _, options: [Task("search", lambda it: pausing(it, run(it, options)))]
