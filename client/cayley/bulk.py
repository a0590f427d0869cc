"""The operations that give many states or distances at once, most of them as NumPy arrays."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeAlias

from cayley import calls, decoding, encoding
from cayley.calls import Call
from cayley.deadline import Deadline
from cayley.events import Layer, Progress
from cayley.formats.definitions import resolve
from cayley.puzzles import Labels, Puzzle
from cayley.v1 import arrays_pb2, requests_pb2
from cayley.v1.arrays_pb2 import LayersRequest, LayersResponse
from cayley.v1.puzzle_pb2 import States

if TYPE_CHECKING:
    from cayley.arrays import Array

Edge: TypeAlias = tuple[tuple[str, ...], tuple[str, ...], dict[str, str]]
"""A state, its child, and `{"move": name}`."""


def walks(
    puzzle: Puzzle,
    *,
    count: int = 1,
    length: int,
    non_backtracking: bool = False,
    seed: int | None = None,
    goal: Labels | None = None,
    dtype: Any = "int64",
    time: float | None = None,
) -> "Call[States, tuple[Array, Array]]":
    """Random walks from the goal: states as (count, length + 1, cells), and their depths.

    A state's depth is its step, and so many moves lead from it back to the goal.
    """
    from cayley import arrays

    deadline, kind = Deadline(time), arrays.checked(dtype)
    request = arrays_pb2.WalksRequest(
        puzzle=encoding.puzzle(puzzle := resolve(puzzle)),
        goal=encoding.state_of(puzzle, goal),
        count=encoding.whole("count", count),
        length=encoding.whole("length", length),
        non_backtracking=non_backtracking,
        seed=None if seed is None else encoding.whole("seed", seed, 64),
        seconds=deadline.left(),
    )
    return Call(
        "Walks",
        [request],
        lambda data: [arrays_pb2.WalksResponse.FromString(data).states],
        lambda parts: arrays.with_depths(arrays.gathered(parts, (count, length + 1), kind)),
    )


def scramble_array(
    puzzle: Puzzle, *, count: int = 1, dtype: Any = "int64", **keywords: Any
) -> "Call[States, Array]":
    """Takes what `scramble` does, and gives an array with a state a row."""
    from cayley import arrays

    kind = arrays.checked(dtype)
    return Call(
        "Scramble",
        calls.scramble(puzzle, count=count, **keywords).requests,
        lambda data: [requests_pb2.ScrambleResponse.FromString(data).states],
        lambda parts: arrays.gathered(parts, [count], kind),
    )


def distance_array(
    puzzle: Puzzle,
    a: Iterable[Labels],
    b: Iterable[Labels],
    *,
    metric: str = "exact",
    paired: bool = False,
    device: str = "auto",
    time: float | None = None,
) -> "Call[bytes, Array]":
    """A row for each state of `a` or, if `paired`, a number. -1 is unreachable.

    Raises `Exhausted` unless all are proved in the time.
    """
    from cayley import arrays

    call = calls.distance(puzzle, a, b, metric=metric, paired=paired, device=device, time=time)
    call.requests[0].MergeFrom(requests_pb2.MeasureRequest(packed=True))
    parts = (part for it in call.requests for part in it.a)  # type: ignore[attr-defined]
    rows = sum((len(it.packed) // 2 or len(it.labels)) // max(1, it.cells) for it in parts)
    return Call(
        "Measure",
        call.requests,
        lambda data: [requests_pb2.MeasureResponse.FromString(data).packed],
        lambda parts: arrays.distances(parts, rows, paired),
    )


def layers(
    puzzle: Puzzle,
    *,
    goal: Labels | None = None,
    goals: Iterable[Labels] = (),
    toward_goal: bool = False,
    dtype: Any = "int64",
    time: float | None = None,
) -> "Call[tuple[int, States], tuple[Array, Array]]":
    """Every state of the graph, a row each and the nearest first, and their exact distances.

    With `toward_goal` they count the moves to the goal, which differs only where inverses lack.
    """
    from cayley import arrays

    graph, kind = encoding.graph(puzzle, [goal, *goals], Deadline(time)), arrays.checked(dtype)
    request = LayersRequest(graph=graph, toward_goal=toward_goal)
    return Call("ListLayers", [request], _parts, lambda parts: arrays.layered(list(parts), kind))


def layer_stream(
    puzzle: Puzzle,
    distance: int | None = None,
    *,
    goal: Labels | None = None,
    goals: Iterable[Labels] = (),
    toward_goal: bool = False,
    time: float | None = None,
) -> Call[Progress | Layer, None]:
    """Yields the states at a distance from the goal, by default the greatest, as labels."""
    graph = encoding.graph(puzzle, [goal, *goals], Deadline(time))
    request = LayersRequest(graph=graph, toward_goal=toward_goal, antipodes=True)
    if distance is not None:
        request.distance = encoding.whole("distance", distance)
    return Call("ListLayers", [request], _layer_items, lambda _: None)


def layer(
    puzzle: Puzzle, distance: int | None = None, *, dtype: Any = "int64", **keywords: Any
) -> "Call[tuple[int, States], Array]":
    """The states at a distance from the goal, by default the antipodes, with a state a row."""
    from cayley import arrays

    kind, requests = arrays.checked(dtype), layer_stream(puzzle, distance, **keywords).requests
    return Call("ListLayers", requests, _parts, lambda parts: arrays.layered(list(parts), kind)[0])


def edges(
    puzzle: Puzzle,
    *,
    goal: Labels | None = None,
    goals: Iterable[Labels] = (),
    time: float | None = None,
) -> Call[Edge, list[Edge]]:
    """Every edge of a small graph, as `networkx.MultiDiGraph` takes them."""
    graph, moves = encoding.graph(puzzle, [goal, *goals], Deadline(time)), list[dict[str, str]]()

    def read(data: bytes) -> Iterator[Edge]:
        if (reply := LayersResponse.FromString(data)).HasField("children"):
            moves.extend({"move": name} for name in reply.moves)
            children = map(tuple, decoding.labelled(reply.children))
            for state in map(tuple, decoding.labelled(reply.states)):
                yield from ((state, next(children), move) for move in moves)

    return Call("ListLayers", [LayersRequest(graph=graph, edges=True)], read, list)


def _parts(data: bytes) -> Iterator[tuple[int, States]]:
    if (reply := LayersResponse.FromString(data)).HasField("states"):
        yield reply.distance, reply.states


def _layer_items(data: bytes) -> Iterator[Progress | Layer]:
    if (reply := LayersResponse.FromString(data)).HasField("states"):
        yield Layer(reply.distance, list(decoding.labelled(reply.states)))
    else:
        yield Progress(reply.progress.phase, reply.progress.done, reply.progress.total)
