"""Turns a job's reports into messages that fit a client's usual cap of 4 MiB."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count

from cayley.v1 import events_pb2, puzzle_pb2
from cayleyd import events
from cayleyd.arrays import Word
from cayleyd.engine import Growth, RowResult
from cayleyd.jobs import Job, Report
from cayleyd.puzzles.puzzle import Puzzle

PART_BYTES = 1 << 20
"""A message ends once it is this large, and no one event is much larger."""


def stream(
    job: Job, reports: Iterable[Report], puzzles: Sequence[Puzzle]
) -> Iterator[events_pb2.Events]:
    """Runs the job. `puzzles` has the puzzle of each row, or the only one."""
    sequence = count(2)
    opening = [events_pb2.Event(sequence=1, job=events_pb2.Job(id=job.id))]
    for bundle in job.run(reports):
        encoded = (_events(report, next(sequence), job, puzzles) for report in bundle)
        yield from _messages(chain(opening, chain.from_iterable(encoded)))
        opening = []


def _messages(encoded: Iterable[events_pb2.Event]) -> Iterator[events_pb2.Events]:
    held: list[events_pb2.Event] = []
    size = 0
    for event in encoded:
        if size >= PART_BYTES:
            yield events_pb2.Events(events=held)
            held, size = [], 0
        held.append(event)
        size += event.ByteSize()
    yield events_pb2.Events(events=held)


def _events(
    report: Report, sequence: int, job: Job, puzzles: Sequence[Puzzle]
) -> Iterator[events_pb2.Event]:
    """The report's event, after any leading parts of its path."""
    event = events_pb2.Event(sequence=sequence)
    parts: list[puzzle_pb2.Path] = []
    match report:
        case events.Progress(phase, done, total):
            event.progress.CopyFrom(events_pb2.Progress(phase=phase, done=done, total=total))
        case events.Round(number, start, goal):
            event.round.CopyFrom(
                events_pb2.Round(number=number, start=_side(start), goal=_side(goal))
            )
        case events.Intersection():
            event.intersection.CopyFrom(_intersection(report))
        case events.Bound(length):
            event.bound.length = length
        case events.Solution(path, method):
            parts = _spell(event.solution.path, puzzles[0], path)
            event.solution.method, event.solution.seconds = method, job.budget.elapsed
        case events.Result():
            parts = _fill(event.result, puzzles[0], report)
        case RowResult(index, result):
            event.row_result.index = index
            parts = _fill(event.row_result.result, puzzles[index], result)
        case Growth(layers, complete, reason):
            event.growth.CopyFrom(
                events_pb2.Growth(layers=layers, complete=complete, reason=reason)
            )
    yield from (events_pb2.Event(sequence=sequence, path_part=part) for part in parts)
    yield event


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


def _fill(
    message: events_pb2.Result, puzzle: Puzzle, result: events.Result
) -> list[puzzle_pb2.Path]:
    message.outcome = events_pb2.Outcome.Value(f"OUTCOME_{result.outcome.name}")
    message.lower_bound, message.seconds = result.lower_bound, result.seconds
    message.method, message.device, message.reason = result.method, result.device, result.reason
    return [] if result.path is None else _spell(message.path, puzzle, result.path)


def _spell(message: puzzle_pb2.Path, puzzle: Puzzle, path: Word) -> list[puzzle_pb2.Path]:
    """Puts the end of the path into the message, and gives the parts that lead up to it."""
    names = puzzle.spell(path)
    most_bytes = 4 + max((len(name.encode()) for name in set(names)), default=0)
    step = max(1, PART_BYTES // most_bytes)
    *leading, last = [names[at : at + step] for at in range(0, len(names), step)] or [[]]
    message.SetInParent()
    message.moves.extend(last)
    return [puzzle_pb2.Path(moves=part) for part in leading]
