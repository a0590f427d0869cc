"""Each operation of the library, described apart from how it is sent.

`Client` and `AsyncClient` take their methods from the functions here.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from google.protobuf.message import Message

from cayley import decoding, encoding
from cayley.decoding import EventReader
from cayley.errors import ServerError
from cayley.events import Event, Growth, Result, RowResult
from cayley.puzzles import Labels, Moves, Puzzle, Row
from cayley.reports import Distance, DistanceKind, Distances, Info, Method, Status
from cayley.v1 import daemon_pb2, requests_pb2

Item = TypeVar("Item")
Value = TypeVar("Value")


@dataclass(frozen=True)
class Call(Generic[Item, Value]):
    rpc: str
    requests: Sequence[Message]
    read: Callable[[bytes], Iterable[Item]]
    """Gives the items of one response, which the streaming form of an operation yields."""
    gather: Callable[[Iterable[Item]], Value]
    """Makes what the plain form returns."""

    @property
    def route(self) -> str:
        return f"/cayley.v1.Cayley/{self.rpc}"


def solve(
    puzzle: Puzzle,
    state: Labels,
    *,
    goal: Labels | None = None,
    wildcards: int = 0,
    method: str = "auto",
    time: float | None = None,
    seed: int = 0,
    device: str = "auto",
    options: Mapping[str, object] | None = None,
) -> Call[Event, Result]:
    """Finds the shortest path that it can within `time` seconds, 10 by default."""
    request = requests_pb2.SolveRequest(
        problem=encoding.problem(puzzle, state, goal, wildcards),
        settings=encoding.settings(method, time, seed, device, options),
    )
    return Call("Solve", [request], EventReader(), _last(Result))


def shorten(
    puzzle: Puzzle,
    state: Labels,
    moves: Moves,
    *,
    goal: Labels | None = None,
    wildcards: int = 0,
    method: str = "auto",
    time: float | None = None,
    seed: int = 0,
    device: str = "auto",
    options: Mapping[str, object] | None = None,
) -> Call[Event, Result]:
    """Shortens a valid path within `time` seconds, 10 by default."""
    request = requests_pb2.ShortenRequest(
        problem=encoding.problem(puzzle, state, goal, wildcards),
        path=encoding.path(moves),
        settings=encoding.settings(method, time, seed, device, options),
    )
    return Call("Shorten", [request], EventReader(), _last(Result))


def batch(
    rows: Iterable[Row],
    *,
    method: str = "auto",
    time: float | None = None,
    seed: int = 0,
    device: str = "auto",
    options: Mapping[str, object] | None = None,
) -> Call[Event, list[Result]]:
    """Solves all rows within `time` seconds in all: by default one a row, but at least 60."""
    settings = encoding.settings(method, time, seed, device, options)
    requests = [requests_pb2.BatchRequest(rows=part) for part in encoding.rows(rows)]
    requests[0].settings.CopyFrom(settings)
    return Call("Batch", requests, EventReader(), _row_results)


def verify(rows: Iterable[Row]) -> Call[str | None, list[str | None]]:
    """Replays each row's moves, and gives why they are wrong, or None where they are right."""
    requests = [requests_pb2.VerifyRequest(rows=part) for part in encoding.rows(rows)]
    return Call("Verify", requests, decoding.faults, list)


def scramble(
    puzzle: Puzzle,
    *,
    length: int | None = None,
    count: int = 1,
    seed: int | None = None,
    goal: Labels | None = None,
    time: float | None = None,
) -> Call[list[str], list[list[str]]]:
    """Draws states that can be solved: by walks of `length` moves, or else uniformly."""
    request = requests_pb2.ScrambleRequest(
        puzzle=encoding.puzzle(puzzle),
        goal=encoding.state(goal),
        length=None if length is None else encoding.whole("length", length),
        count=encoding.whole("count", count),
        seed=None if seed is None else encoding.whole("seed", seed, 64),
        seconds=time,
    )
    return Call("Scramble", [request], decoding.states, list)


def distance(
    puzzle: Puzzle,
    a: Iterable[Labels],
    b: Iterable[Labels],
    *,
    metric: str,
    paired: bool = False,
    nearest: int = 0,
    device: str = "auto",
    time: float | None = None,
) -> Call[Distances, list[list[Distance]]]:
    """For each state of `a`, its distances to all of `b`, to the same row, or to the nearest."""
    first = requests_pb2.MeasureRequest(
        puzzle=encoding.puzzle(puzzle),
        metric=metric,
        paired=paired,
        nearest=encoding.whole("nearest", nearest),
        device=device,
        seconds=time,
    )
    requests = [first]
    requests += [requests_pb2.MeasureRequest(a=[part]) for part in encoding.states(a)]
    requests += [requests_pb2.MeasureRequest(b=[part]) for part in encoding.states(b)]
    return Call("Measure", requests, decoding.distances, _by_row)


def growth(
    puzzle: Puzzle, *, goal: Labels | None = None, time: float | None = None
) -> Call[Event, Growth]:
    """Counts the states at each distance from the goal."""
    request = requests_pb2.GrowRequest(
        puzzle=encoding.puzzle(puzzle), goal=encoding.state(goal), seconds=time
    )
    return Call("Grow", [request], EventReader(), _last(Growth))


def warm(
    puzzle: Puzzle, *, goal: Labels | None = None, time: float | None = None
) -> Call[Event, None]:
    """Builds the tables that later solves of this puzzle and goal will use."""
    request = requests_pb2.WarmRequest(
        puzzle=encoding.puzzle(puzzle), goal=encoding.state(goal), seconds=time
    )
    return Call("Warm", [request], EventReader(), _drain)


def info(puzzle: Puzzle, *, time: float | None = None) -> Call[Info, Info]:
    """The puzzle's cells, moves, orbits and group order."""
    request = requests_pb2.InfoRequest(puzzle=encoding.puzzle(puzzle), seconds=time)
    return Call("Info", [request], decoding.info, _last(Info))


def methods() -> Call[Method, list[Method]]:
    """The solving methods and their options."""
    return Call("ListMethods", [daemon_pb2.ListMethodsRequest()], decoding.methods, list)


def status() -> Call[Status, Status]:
    """What the daemon is doing and what it holds."""
    return Call("Status", [daemon_pb2.StatusRequest()], decoding.status, _last(Status))


def stop(*, if_idle: bool = False) -> Call[bool, bool]:
    request = daemon_pb2.StopRequest(if_idle=if_idle)
    return Call("Stop", [request], decoding.stopping, _last(bool))


def _last(kind: type[Value]) -> Callable[[Iterable[object]], Value]:
    def gather(items: Iterable[object]) -> Value:
        last = None
        for item in items:
            last = item if isinstance(item, kind) else last
        if last is None:
            raise ServerError("the daemon ended the call without an answer")
        return last

    return gather


def _drain(items: Iterable[object]) -> None:
    for _ in items:
        pass


def _row_results(events: Iterable[Event]) -> list[Result]:
    results = {event.index: event.result for event in events if isinstance(event, RowResult)}
    return [results[index] for index in range(len(results))]


def _by_row(parts: Iterable[Distances]) -> list[list[Distance]]:
    kinds = list(DistanceKind)
    rows: dict[int, list[Distance]] = {}
    for part in parts:
        for row, column, value, kind in zip(*part, strict=True):
            rows.setdefault(row, []).append(Distance(column, value, kinds[kind]))
    return list(rows.values())
