"""Turns a job's reports into events, and back. Messages fit a client's usual cap of 4 MiB."""

import math
from collections.abc import Iterable, Iterator, Sequence
from time import monotonic
from typing import Any, TypeAlias

import numpy as np
from google.protobuf.wrappers_pb2 import BytesValue
from numpy.typing import NDArray

from cayley.v1 import events_pb2, puzzle_pb2
from cayley.v1.arrays_pb2 import LayersResponse
from cayleyd import events
from cayleyd.arrays import Word
from cayleyd.engine import Alternatives, Growth, Listing, RowResult, Shell
from cayleyd.families.recognise import member_name
from cayleyd.puzzles.puzzle import Puzzle

Report: TypeAlias = events.Event | events.Result | RowResult | Growth | Alternatives | Listing

PART_BYTES = 1 << 20
"""A message ends once it is this large, and no one event is much larger."""
SHORT_PATH = 256
PROGRESS_SECONDS = 0.1
OUTCOMES = {it: events_pb2.Outcome.Value(f"OUTCOME_{it.name}") for it in events.Outcome}


def first_event(job: str) -> bytes:
    first = events_pb2.Event(sequence=1, job=events_pb2.Job(id=job))
    return events_pb2.Events(events=[first]).SerializeToString()


def encoded(report: Report, sequence: int, seconds: float, puzzles: Sequence[Puzzle]) -> bytes:
    """An `Events` of the one report. `puzzles` has the puzzle of each row, or the only one."""
    message = events_pb2.Events()
    event = message.events.add(sequence=sequence)
    if not (parts := _describe(event, report, seconds, puzzles)):
        return message.SerializeToString()
    numbered = events_pb2.Event(sequence=sequence).SerializeToString()
    leading = [numbered + _field(event.PATH_PART_FIELD_NUMBER, part) for part in parts]
    number = events_pb2.Events.EVENTS_FIELD_NUMBER
    return b"".join(_field(number, it) for it in (*leading, event.SerializeToString()))


def listed(reports: Iterable[Report], puzzles: Sequence[Puzzle]) -> Iterator[bytes]:
    """The messages of a call that is no job."""
    began, told_at = monotonic(), -math.inf
    for report in reports:
        if isinstance(report, Alternatives):
            a_move = 8 + max(len(it.encode()) for it in puzzles[0].move_names)
            step = max(1, PART_BYTES // (a_move * (1 + report.paths.shape[1])))
            for first in range(0, len(report.paths), step):
                yield encoded(Alternatives(report.paths[first : first + step]), 0, 0, puzzles)
        elif not isinstance(report, events.Progress):
            yield from messages([encoded(report, 0, monotonic() - began, puzzles)])
        elif monotonic() - told_at >= PROGRESS_SECONDS:
            told_at = monotonic()
            yield encoded(report, 0, 0, puzzles)


def packed(states: NDArray[Any], labels: Sequence[str]) -> puzzle_pb2.States:
    """In a byte a cell, if the labels allow."""
    narrow = len(labels) <= 256
    indices = states.astype("u1" if narrow else "<u2", copy=False).tobytes()
    return puzzle_pb2.States(cells=states.shape[-1], labels=labels, packed=indices, narrow=narrow)


def shells(
    reports: Iterable[events.Progress | Shell], puzzle: Puzzle, labels: Sequence[str]
) -> Iterator[LayersResponse]:
    moves = puzzle.move_names
    for report in reports:
        if isinstance(report, events.Progress):
            yield LayersResponse(progress=events_pb2.Progress(**vars(report)))
            continue
        reply = LayersResponse(distance=report.distance, states=packed(report.states, labels))
        if report.children is not None:
            reply.children.CopyFrom(packed(report.children, labels))
            reply.moves.extend(moves)
            moves = ()
        yield reply


def messages(records: Iterable[bytes]) -> Iterator[bytes]:
    """Regroups encoded reports. Joining the bytes of messages joins their lists of events."""
    held = bytearray()
    for record in records:
        for piece in [record] if len(record) <= PART_BYTES else _pieces(record):
            if len(held) >= PART_BYTES:
                yield bytes(held)
                held.clear()
            held += piece
    if held:
        yield bytes(held)


def _pieces(record: bytes) -> Iterator[bytes]:
    for event in events_pb2.Events.FromString(record).events:
        yield events_pb2.Events(events=[event]).SerializeToString()


def recalled(record: bytes, puzzles: Sequence[Puzzle]) -> Report | None:
    """The encoded report, if it is one that a job can go on from."""
    *parts, event = events_pb2.Events.FromString(record).events

    def word(puzzle: Puzzle, end: puzzle_pb2.Path) -> Word:
        paths = [*(part.path_part for part in parts), end]
        return puzzle.word(name for path in paths for name in path.moves)

    match event.WhichOneof("kind"):
        case "bound":
            return events.Bound(event.bound.length)
        case "solution":
            return events.Solution(word(puzzles[0], event.solution.path), event.solution.method)
        case "row_result":
            index, told = event.row_result.index, event.row_result.result
            outcome = events.Outcome[events_pb2.Outcome.Name(told.outcome).removeprefix("OUTCOME_")]
            path = word(puzzles[index], told.path) if told.HasField("path") else None
            result = events.Result(
                outcome,
                path,
                told.lower_bound,
                told.method,
                told.device,
                told.seconds,
                told.reason,
                told.work,
            )
            return RowResult(index, result)
    return None


def _describe(
    event: events_pb2.Event, report: Report, seconds: float, puzzles: Sequence[Puzzle]
) -> list[bytes]:
    """Fills in the event, and gives any leading parts of its path."""
    parts: list[bytes] = []
    match report:
        case RowResult():
            (row := event.row_result).index = report.index
            parts = _fill(row.result, puzzles[report.index], report.result)
        case events.Progress():
            event.progress.CopyFrom(events_pb2.Progress(**vars(report)))
        case Alternatives(paths):
            for names in np.array(puzzles[0].move_names, object)[paths].tolist():
                event.alternatives.paths.add(moves=names)
        case Listing(result, count, complete):
            parts = _fill(event.listing.result, puzzles[0], result)
            event.listing.paths, event.listing.complete = count, complete
        case events.Round(number, start, goal):
            event.round.CopyFrom(
                events_pb2.Round(number=number, start=_side(start), goal=_side(goal))
            )
        case events.Intersection():
            event.intersection.CopyFrom(_intersection(report))
        case events.DeviceChange(device, reason):
            event.device_change.CopyFrom(events_pb2.DeviceChange(device=device, reason=reason))
        case events.Bound(length):
            event.bound.length = length
        case events.Solution(path, method):
            parts = _spell(event.solution.path, puzzles[0], path)
            event.solution.method, event.solution.seconds = method, seconds
        case events.Result():
            parts = _fill(event.result, puzzles[0], report)
            event.result.seconds = seconds
        case Growth(layers, complete, reason):
            event.growth.CopyFrom(
                events_pb2.Growth(layers=layers, complete=complete, reason=reason)
            )
    return parts


def _counts(counts: tuple[int, int, int]) -> events_pb2.Counts:
    return events_pb2.Counts(left=counts[0], right=counts[1], flip=counts[2])


def _side(side: events.Side) -> events_pb2.Side:
    return events_pb2.Side(states=side.states, distance=side.distance, counts=_counts(side.counts))


def _intersection(met: events.Intersection) -> events_pb2.Intersection:
    return events_pb2.Intersection(
        round=met.round,
        length=met.length,
        start_counts=_counts(met.start_counts),
        goal_counts=_counts(met.goal_counts),
    )


def _fill(message: events_pb2.Result, puzzle: Puzzle, result: events.Result) -> list[bytes]:
    message.outcome = OUTCOMES[result.outcome]
    message.lower_bound, message.seconds = result.lower_bound, result.seconds
    message.work, message.family = result.work, member_name(puzzle)
    message.method, message.device, message.reason = result.method, result.device, result.reason
    return [] if result.path is None else _spell(message.path, puzzle, result.path)


def _spell(message: puzzle_pb2.Path, puzzle: Puzzle, path: Word) -> list[bytes]:
    """Puts the end of the path into the message, and gives the encoded parts that lead up to it.

    For a long path, joining each move's bytes is several times faster than adding each name.
    """
    names = puzzle.spell(path) if len(path) <= SHORT_PATH else []
    if 0 < sum(map(len, names)) <= PART_BYTES // 4:
        message.moves.extend(names)
        return []
    used = np.flatnonzero(np.bincount(path)) if puzzle.listed else np.unique(path)
    names = puzzle.spell(used.astype(np.int32))
    fields = [_field(puzzle_pb2.Path.MOVES_FIELD_NUMBER, it.encode()) for it in names]
    spelled = np.array(fields, object)
    step = max(1, PART_BYTES // max(map(len, fields), default=1))
    runs = (used.searchsorted(path[at : at + step]) for at in range(0, len(path), step))
    parts = [b"".join(spelled[run].tolist()) for run in runs]
    message.SetInParent()
    message.MergeFromString(parts.pop() if parts else b"")
    return parts


def _field(number: int, content: bytes) -> bytes:
    """A length-delimited field with a number under 16, whose tag is one byte. It is not empty."""
    return bytes([number << 3 | 2]) + BytesValue(value=content).SerializeToString()[1:]
