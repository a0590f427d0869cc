"""What methods that run other methods are made of."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from cayleyd import limits
from cayleyd.errors import Exhausted
from cayleyd.events import Bound, Event, Solution, Unreachable
from cayleyd.methods.method import Method, Search


class WrongPath(RuntimeError):
    """A method offered a path that does not solve its problem. This is a fault in the method."""


def recorded(events: Iterable[Event], search: Search) -> Iterator[Event]:
    """Keeps `search.record` up to date, passes on only news, and ends once the record is settled.

    Every path is replayed here before anyone hears of it.
    """
    record = search.record
    for event in events:
        match event:
            case Solution(path, method):
                if record.path is not None and len(path) >= len(record.path):
                    continue
                if len(path) > limits.PATH_MOVES.value:
                    record.limit = f"the path passed the limit of {limits.PATH_MOVES.value:,} moves"
                    continue
                if not search.problem.solved_by(path):
                    raise WrongPath(f"{method} offered a path that does not solve the problem")
                record.path, record.method = path, method
            case Bound(length):
                if length <= record.lower_bound:
                    continue
                record.lower_bound = length
            case Unreachable(reason):
                record.unreachable = reason
        yield event
        if record.settled:
            return


def within(
    seconds: float, search: Search, run: Callable[[Search], Iterable[Event]]
) -> Iterator[Event]:
    """Runs one step of a portfolio. A limit that it meets ends that step alone."""
    search.budget.check()
    try:
        yield from run(replace(search, budget=search.budget.share(seconds)))
    except Exhausted as limit:
        search.record.limit = str(limit)


def by_default(method: Method[Any]) -> Callable[[Search], Iterable[Event]]:
    """The method with its default options, and nothing where it does not apply."""
    return lambda search: (
        () if method.objection(search.problem) else method.run(search, method.options())
    )
