"""Turns what a caller gives into messages."""

import sys
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import count, groupby, islice
from pathlib import PurePath

from cayley.deadline import Deadline
from cayley.errors import BadInput
from cayley.formats.definitions import resolve
from cayley.notation.states import read_problem, read_state, read_states
from cayley.puzzles import Definition, Labels, Moves, Puzzle, Row, labels_of, names_of
from cayley.v1 import puzzle_pb2, requests_pb2

PART_BYTES = 1 << 20
"""A message of many rows ends once it is this large. Larger ones save little and delay more."""
PART_LABELS = 1 << 17
PACKED_MOVES = 1 << 16
"""A shorter path is sent by its names, which is as quick."""
MOST_ROWS, MOST_MOVES = 1_000_000, 10_000_000
"""The daemon's limits. What is past them is refused here, before it is encoded and sent."""
NAMES = str, PurePath
"""Puzzles that are told apart by value. Others may be lists or arrays, which have no hash."""
PAST_LIMIT = "REASON_PAST_LIMIT"


def whole(name: str, number: int, bits: int = 32) -> int:
    if not 0 <= number < 1 << bits:
        raise BadInput(f"{name} must be from 0 to {(1 << bits) - 1:,}, not {number}")
    return number


def puzzle(given: Puzzle) -> puzzle_pb2.Puzzle:
    found = resolve(given)
    if isinstance(found, str):
        return puzzle_pb2.Puzzle(name=found)
    definition = puzzle_pb2.Definition(
        name=found.name, goal=state(found.goal), add_inverses=found.add_inverses
    )
    for name, entries in found.generators.items():
        try:
            definition.generators.add(name=str(name), permutation=entries)
        except (TypeError, ValueError):
            raise BadInput(
                f"generator {name!r} is no permutation: it must list the numbers 0 to n - 1"
            ) from None
    return puzzle_pb2.Puzzle(definition=definition)


def state(labels: Labels | None) -> puzzle_pb2.State | None:
    return None if labels is None else puzzle_pb2.State(labels=labels_of(labels))


def path(moves: Moves | None) -> puzzle_pb2.Path | None:
    if moves is None:
        return None
    if isinstance(moves, str) and (fault := past_most_moves(moves.count(".") + 1)):
        raise BadInput(fault, PAST_LIMIT)
    if fault := past_most_moves(len(names := names_of(moves))):
        raise BadInput(fault, PAST_LIMIT)
    if len(names) < PACKED_MOVES:
        return puzzle_pb2.Path(moves=names)
    numbers: dict[str, int] = defaultdict(count().__next__)
    indices = array("I", map(numbers.__getitem__, names))
    if sys.byteorder == "big":
        indices.byteswap()
    return puzzle_pb2.Path(moves=numbers, packed=indices.tobytes())


def past_most_moves(moves: int) -> str | None:
    if moves > MOST_MOVES:
        return f"{moves:,} moves in a path is past the limit of {MOST_MOVES:,}"
    return None


def state_of(given: str | Definition, labels: Labels | None) -> puzzle_pb2.State | None:
    """In any notation that suits the puzzle."""
    return None if labels is None else puzzle_pb2.State(labels=read_state(given, labels))


def problem(
    given: str | Definition, start: Labels, goals: Iterable[Labels | None], wildcards: int
) -> puzzle_pb2.Problem:
    labels, ends = read_problem(given, start, goals)
    listed = [puzzle_pb2.State(labels=goal) for goal in ends]
    return puzzle_pb2.Problem(
        puzzle=puzzle(given),
        start=puzzle_pb2.State(labels=labels),
        goal=next(iter(listed), None),
        other_goals=listed[1:],
        wildcards=whole("wildcards", wildcards),
    )


def settings(
    method: str,
    time: float | None,
    work: float | None,
    seed: int,
    device: str,
    options: Mapping[str, object] | None,
) -> requests_pb2.Settings:
    return requests_pb2.Settings(
        method=method,
        seconds=time,
        work=work,
        seed=whole("seed", seed, 64),
        device=device,
        options={key: _option(value) for key, value in (options or {}).items()},
    )


def _option(value: object) -> str:
    if isinstance(value, list | tuple):
        return ",".join(map(_option, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def rows(given: Iterable[Row]) -> Iterator[puzzle_pb2.Rows]:
    """At least one part. Each puzzle is sent once, with the first row that has it."""
    if len(listed := list(islice(given, MOST_ROWS + 1))) > MOST_ROWS:
        raise BadInput(f"this is past the limit of {MOST_ROWS:,} rows in a batch", PAST_LIMIT)
    known: dict[object, tuple[int, str | Definition]] = {}
    part, size = puzzle_pb2.Rows(), 0
    for place, row in enumerate(listed):
        if not isinstance(row, Row):
            raise BadInput(f"row {place} is a {type(row).__name__}: give Row(puzzle, state)")
        if size >= PART_BYTES:
            yield part
            part, size = puzzle_pb2.Rows(), 0
        key = row.puzzle if isinstance(row.puzzle, NAMES) else id(row.puzzle)
        if key not in known:
            known[key] = len(known), resolve(row.puzzle)
            part.puzzles.append(puzzle(known[key][1]))
            size += part.puzzles[-1].ByteSize()
        index, found = known[key]
        message = part.rows.add(id=str(row.id), puzzle=index)
        try:
            _fill(message, found, row)
        except BadInput as error:
            name = f"id {message.id[:40]}" if message.id else f"row {place}"
            raise BadInput(f"{name}: {error}", error.reason) from None
        size += message.ByteSize()
    yield part


def _fill(message: puzzle_pb2.Row, found: str | Definition, row: Row) -> None:
    start, goals = read_problem(found, row.state, (row.goal,), stored=True)
    message.start.labels.extend(start)
    if goals:
        message.goal.CopyFrom(puzzle_pb2.State(labels=goals[0]))
    if row.wildcards:
        message.wildcards = whole("wildcards", row.wildcards)
    if (moves := path(row.moves)) is not None:
        message.path.CopyFrom(moves)


def graph(
    given: Puzzle, goals: Iterable[Labels | None], deadline: Deadline, device: str = "auto"
) -> requests_pb2.GrowRequest:
    found = resolve(given)
    listed = [it for goal in goals if (it := state_of(found, goal)) is not None]
    return requests_pb2.GrowRequest(
        puzzle=puzzle(found),
        goal=next(iter(listed), None),
        other_goals=listed[1:],
        seconds=deadline.left(),
        device=device,
    )


def states(found: str | Definition, given: Iterable[Labels]) -> Iterator[puzzle_pb2.States]:
    """Parts whose states have one size, so that the daemon can name a state of the wrong one."""
    if hasattr(given, "__array__"):
        from cayley import arrays  # its caller has loaded NumPy

        if (parts := arrays.packed(given)) is not None:
            yield from parts
            return
    for cells, run in groupby(read_states(found, given), len):
        part = puzzle_pb2.States(cells=cells)
        for labels in run:
            if len(part.labels) >= PART_LABELS:
                yield part
                part = puzzle_pb2.States(cells=cells)
            part.labels.extend(labels)
        yield part
