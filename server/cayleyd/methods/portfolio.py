"""What methods that run other methods are made of."""

from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import replace
from typing import Any, TypeAlias, TypeVar

from cayleyd import limits
from cayleyd.errors import Exhausted
from cayleyd.events import Bound, Event, Solution, Unreachable
from cayleyd.methods.method import Method, Search

Step: TypeAlias = Callable[[Search], Iterable[Event]]
ResultT = TypeVar("ResultT")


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


def for_share(share: float, search: Search, step: Step) -> Iterator[Event]:
    """Runs a step for that share of the time left. A limit that it meets ends that step alone."""
    budget = search.budget
    budget.check()
    try:
        yield from step(replace(search, budget=budget.share(share * budget.remaining)))
    except Exhausted as limit:
        search.record.limit = str(limit)


def unheard(steps: Generator[object, None, ResultT]) -> ResultT:
    """What a search returns, with all that it reports dropped."""
    try:
        while True:
            next(steps)
    except StopIteration as end:
        result: ResultT = end.value
        return result


def by_default(method: Method[Any]) -> Step:
    """The method with its default options, and nothing where it does not apply."""
    return lambda search: (
        () if method.objection(search.problem) else method.run(search, method.options())
    )
