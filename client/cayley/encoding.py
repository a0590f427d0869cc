"""Turns what a caller gives into messages."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

from cayley.errors import BadInput
from cayley.formats.definitions import resolve
from cayley.notation.states import read_state
from cayley.puzzles import Definition, Labels, Moves, Puzzle, Row, labels_of, names_of
from cayley.v1 import puzzle_pb2, requests_pb2

PART_BYTES = 1 << 20
"""A message of many rows ends once it is this large. Larger ones save little and delay more."""
PART_LABELS = 1 << 17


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
    return None if moves is None else puzzle_pb2.Path(moves=names_of(moves))


def state_of(given: str | Definition, labels: Labels | None) -> puzzle_pb2.State | None:
    """In any notation that suits the puzzle."""
    return None if labels is None else puzzle_pb2.State(labels=read_state(given, labels))


def problem(
    given: str | Definition, start: Labels, goals: Iterable[Labels | None], wildcards: int
) -> puzzle_pb2.Problem:
    listed = [it for goal in goals if (it := state_of(given, goal)) is not None]
    return puzzle_pb2.Problem(
        puzzle=puzzle(given),
        start=state_of(given, start),
        goal=next(iter(listed), None),
        other_goals=listed[1:],
        wildcards=whole("wildcards", wildcards),
    )


def settings(
    method: str, time: float | None, seed: int, device: str, options: Mapping[str, object] | None
) -> requests_pb2.Settings:
    return requests_pb2.Settings(
        method=method,
        seconds=time,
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
    indices: dict[Puzzle, int] = {}
    part, size = puzzle_pb2.Rows(), 0
    for row in given:
        if size >= PART_BYTES:
            yield part
            part, size = puzzle_pb2.Rows(), 0
        if row.puzzle not in indices:
            indices[row.puzzle] = len(indices)
            part.puzzles.append(puzzle(row.puzzle))
            size += part.puzzles[-1].ByteSize()
        size += part.rows.add(
            id=row.id,
            puzzle=indices[row.puzzle],
            start=state(row.state),
            goal=state(row.goal),
            wildcards=whole("wildcards", row.wildcards),
            path=path(row.moves),
        ).ByteSize()
    yield part


def states(given: Iterable[Labels]) -> Iterator[puzzle_pb2.States]:
    """Parts whose states have one size, so that the daemon can name a state of the wrong one."""
    for cells, run in groupby(map(labels_of, given), len):
        part = puzzle_pb2.States(cells=cells)
        for labels in run:
            if len(part.labels) >= PART_LABELS:
                yield part
                part = puzzle_pb2.States(cells=cells)
            part.labels.extend(labels)
        yield part
