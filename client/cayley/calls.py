"""Each operation of the library, described apart from how it is sent.

`Client` and `AsyncClient` take their methods from the functions here.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from google.protobuf.message import Message

from cayley import decoding, encoding
from cayley.deadline import SEARCH_SECONDS, Deadline
from cayley.decoding import EventReader
from cayley.errors import BadInput, ServerError
from cayley.events import Alternative, Event, Growth, Job, Listing, Result, RowResult, Solution
from cayley.formats.definitions import resolve
from cayley.formats.pieces import PiecePuzzle
from cayley.notation import masks, names, reading, rotations
from cayley.notation.families import directory
from cayley.notation.metrics import Metered, all_moves
from cayley.notebook import State
from cayley.puzzles import Definition, Labels, Moves, Puzzle, Row
from cayley.reports import (
    Check,
    Distance,
    DistanceKind,
    Distances,
    Family,
    Info,
    JobInfo,
    Method,
    Outline,
    Status,
)
from cayley.scoring import Scorer
from cayley.v1 import arrays_pb2, daemon_pb2, jobs_pb2, puzzle_pb2, requests_pb2
from cayley.v1.requests_pb2 import DescribeResponse

if TYPE_CHECKING:
    from cayley.factoring import Word

Item = TypeVar("Item")
Value = TypeVar("Value")

SCRAMBLE_AS_STATE = (
    "the state reads as moves: give them with --scramble, or in the library to `play`"
)


@dataclass(frozen=True)
class Call(Generic[Item, Value]):
    rpc: str
    requests: Sequence[Message]
    read: Callable[[bytes], Iterable[Item]]
    """Gives the items of one response, which the streaming form of an operation yields."""
    gather: Callable[[Iterable[Item]], Value]
    """Makes what the plain form returns."""
    ticket: jobs_pb2.Ticket | None = None
    """Within its first request, if it makes a job."""
    watched: tuple[str, int] | None = None
    """The job that it watches, and the sequence number that it starts after."""
    scorer: Scorer | None = None
    """Answers the questions among its responses."""

    @property
    def route(self) -> str:
        return f"/cayley.v1.Cayley/{self.rpc}"


def solve(
    puzzle: Puzzle,
    state: Labels,
    *,
    goal: Labels | None = None,
    goals: Iterable[Labels] = (),
    any_orientation: bool = False,
    wildcards: int = 0,
    mask: str | None = None,
    method: str = "auto",
    time: float | None = None,
    work: float | None = None,
    seed: int = 0,
    device: str = "auto",
    options: Mapping[str, object] | None = None,
    note: bytes = b"",
    scorer: Scorer | None = None,
) -> Call[Event, Result]:
    """Finds the shortest path that it can within `time` seconds, 10 by default.

    Any of `goals` will do as well as `goal`. With `work`, the path repeats, and there is no
    deadline unless `time` is given too. A `scorer` leads the beam: it takes an array with a state
    a row, and gives a number for each that is the lower, the nearer the state is to the goal.
    """
    deadline = Deadline(time)
    request = requests_pb2.SolveRequest(
        problem=_problem(resolve(puzzle), state, [goal, *goals], any_orientation, wildcards, mask),
        settings=encoding.settings(method, deadline.for_search(work), work, seed, device, options),
        ticket=jobs_pb2.Ticket(note=note),
    )
    if scorer is not None:
        first = arrays_pb2.ScoredRequest(problem=request.problem, settings=request.settings)
        return _scored([first], _timed(deadline), _last(Result), scorer, note)
    return Call("Solve", [request], _timed(deadline), _last(Result), request.ticket)


def all_paths(
    puzzle: Puzzle,
    state: Labels,
    *,
    slack: int = 0,
    limit: int | None = None,
    goal: Labels | None = None,
    goals: Iterable[Labels] = (),
    any_orientation: bool = False,
    wildcards: int = 0,
    mask: str | None = None,
    method: str = "auto",
    time: float | None = None,
    work: float | None = None,
    seed: int = 0,
    device: str = "auto",
    options: Mapping[str, object] | None = None,
) -> Call[Event, Listing]:
    """Lists every shortest path, and those up to `slack` longer that visit no state twice.

    Paths that differ only in the order of commuting moves count once. It stops at `limit` paths,
    or after `time` seconds, 10 by default.
    """
    deadline = Deadline(time)
    request = requests_pb2.ListPathsRequest(
        problem=_problem(resolve(puzzle), state, [goal, *goals], any_orientation, wildcards, mask),
        settings=encoding.settings(method, deadline.for_search(work), work, seed, device, options),
        slack=encoding.whole("slack", slack),
        limit=None if limit is None else encoding.whole("limit", limit, 64),
    )
    return Call("ListPaths", [request], EventReader(), _listing)


def shorten(
    puzzle: Puzzle,
    state: Labels,
    moves: Moves,
    *,
    goal: Labels | None = None,
    goals: Iterable[Labels] = (),
    any_orientation: bool = False,
    wildcards: int = 0,
    mask: str | None = None,
    method: str = "auto",
    time: float | None = None,
    work: float | None = None,
    seed: int = 0,
    device: str = "auto",
    options: Mapping[str, object] | None = None,
    note: bytes = b"",
) -> Call[Event, Result]:
    """Shortens a valid path within `time` seconds, 10 by default."""
    deadline, puzzle = Deadline(time), resolve(puzzle)
    request = requests_pb2.ShortenRequest(
        problem=_problem(puzzle, state, [goal, *goals], any_orientation, wildcards, mask),
        path=encoding.path(reading.read_moves(puzzle, moves)),
        settings=encoding.settings(method, deadline.for_search(work), work, seed, device, options),
        ticket=jobs_pb2.Ticket(note=note),
    )
    return Call("Shorten", [request], _timed(deadline), _last(Result), request.ticket)


def _problem(
    puzzle: str | Definition,
    state: Labels,
    goals: Iterable[Labels | None],
    any_orientation: bool,
    wildcards: int,
    mask: str | None,
) -> puzzle_pb2.Problem:
    if reading.is_scramble(puzzle, state):
        raise BadInput(SCRAMBLE_AS_STATE)
    try:
        problem = encoding.problem(puzzle, state, goals, wildcards)
    except BadInput as error:
        if reading.is_word(puzzle, state):
            raise BadInput(f"{error}. Or {SCRAMBLE_AS_STATE}") from None
        raise
    if isinstance(puzzle, PiecePuzzle) and not problem.HasField("goal"):
        problem.puzzle.definition.goal.labels[:] = rotations.following(puzzle, problem.start.labels)
    problem.any_orientation = any_orientation
    problem.ignored.extend(() if mask is None else masks.ignored(puzzle, mask))
    return problem


def _timed(deadline: Deadline) -> Callable[[bytes], Iterator[Event]]:
    """Reads a search's events, and counts in their `seconds` what was spent before it was sent."""
    reader, spent = EventReader(), deadline.spent

    def read(data: bytes) -> Iterator[Event]:
        for event in reader(data):
            if isinstance(event, Solution | Result):
                event.seconds += spent
            yield event

    return read


def batch(
    rows: Iterable[Row],
    *,
    method: str = "auto",
    time: float | None = None,
    work: float | None = None,
    seed: int = 0,
    device: str = "auto",
    options: Mapping[str, object] | None = None,
    note: bytes = b"",
    scorer: Scorer | None = None,
) -> Call[Event, list[Result]]:
    """Solves all rows within `time` seconds in all: by default one a row, but at least 60.

    `work` is for all rows too, and then there is no deadline unless `time` is given.
    """
    deadline = Deadline(time)
    requests = [requests_pb2.BatchRequest(rows=part) for part in encoding.rows(rows)]
    settings = encoding.settings(method, deadline.left(), work, seed, device, options)
    if scorer is not None:
        parts = [arrays_pb2.ScoredRequest(rows=it.rows, more=True) for it in requests]
        parts[0].settings.CopyFrom(settings)
        parts[-1].more = False
        return _scored(parts, EventReader(), _row_results, scorer, note)
    requests[0].settings.CopyFrom(settings)
    requests[0].ticket.note = note
    return Call("Batch", requests, EventReader(), _row_results, requests[0].ticket)


def _scored(
    requests: Sequence[Message],
    read: Callable[[bytes], Iterable[Event]],
    gather: Callable[[Iterable[Event]], Value],
    scorer: Scorer,
    note: bytes,
) -> Call[Event, Value]:
    import_module("cayley.arrays")  # so that a missing NumPy is told before the call
    if not callable(scorer):
        raise BadInput(f"a scorer must be callable, and {type(scorer).__name__} is not")
    if note:
        raise BadInput("a call with a scorer is not stored, so it takes no note")
    return Call("SolveScored", requests, read, gather, scorer=scorer)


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
) -> Call[State, list[State]]:
    """Draws states that can be solved: by walks of `length` moves, or else uniformly."""
    deadline = Deadline(time)
    request = requests_pb2.ScrambleRequest(
        puzzle=encoding.puzzle(puzzle := resolve(puzzle)),
        goal=encoding.state_of(puzzle, goal),
        length=None if length is None else encoding.whole("length", length),
        count=encoding.whole("count", count),
        seed=None if seed is None else encoding.whole("seed", seed, 64),
        seconds=deadline.left(),
    )
    return Call("Scramble", [request], partial(_states, puzzle), list)


def definition(puzzle: Puzzle) -> Call[DescribeResponse, Definition]:
    """The moves and the goal of any puzzle, spelled out."""
    request = requests_pb2.DescribeRequest(puzzle=encoding.puzzle(puzzle))
    return Call("Describe", [request], decoding.description, decoding.definition)


def outline(name: str, cells: int) -> Call[DescribeResponse, Outline]:
    request = requests_pb2.DescribeRequest(
        puzzle=puzzle_pb2.Puzzle(name=name), only=puzzle_pb2.Path(), cells=cells
    )
    return Call("Describe", [request], decoding.description, decoding.outline)


def inverses(name: str) -> Call[DescribeResponse, dict[str, str]]:
    request = requests_pb2.DescribeRequest(puzzle=puzzle_pb2.Puzzle(name=name), names_only=True)
    return Call("Describe", [request], decoding.description, decoding.inverses)


def factor(
    puzzle: Puzzle,
    permutation: Any,
    *,
    method: str = "auto",
    time: float | None = None,
    work: float | None = None,
    seed: int = 0,
    device: str = "auto",
    options: Mapping[str, object] | None = None,
) -> Call[Event, "Word"]:
    """Writes a permutation as a short word in the generators and their inverses.

    It multiplies from left to right, as GAP and sympy do.
    """
    from cayley.factoring import Alphabet  # kept off the start-up path

    deadline, found = Deadline(time), resolve(puzzle)
    alphabet = Alphabet(directory().definition(found) if isinstance(found, str) else found)
    start, goal = alphabet.start(permutation), range(alphabet.cells)
    request = requests_pb2.SolveRequest(
        problem=encoding.problem(alphabet.puzzle, start, [goal], 0),
        settings=encoding.settings(method, deadline.for_search(work), work, seed, device, options),
        ticket=jobs_pb2.Ticket(),
    )

    def gather(events: Iterable[Event]) -> "Word":
        return alphabet.word(_last(Result)(events))

    return Call("Solve", [request], _timed(deadline), gather, request.ticket)


def play(
    puzzle: Puzzle, moves: Moves, state: Labels | None = None, *, time: float | None = None
) -> Call[State, State]:
    """Where moves in any notation lead from `state`, or else from the solved state.

    It takes at most `time` seconds, 10 by default.
    """
    deadline, found = Deadline(time), resolve(puzzle)
    request = requests_pb2.ScrambleRequest(
        moves=reading.as_text(found, moves),
        puzzle=encoding.puzzle(_with_spare_moves(found)),
        goal=encoding.state_of(found, state),
        seconds=deadline.left(SEARCH_SECONDS),
    )
    return Call("Scramble", [request], partial(_states, found), _last(State))


def _with_spare_moves(puzzle: str | Definition) -> str | Definition:
    """The puzzle with all that a scramble may use: a cube's layers, a definition's rotations."""
    if isinstance(puzzle, Metered):
        layers = puzzle.spare if reading.layers_of(puzzle) else None
        return Definition(layers or all_moves(puzzle), puzzle.goal, puzzle.name)
    if isinstance(puzzle, str) and reading.layers_of(puzzle):
        return names.choice(puzzle).puzzle
    return puzzle


def _states(puzzle: str | Definition, data: bytes) -> Iterator[State]:
    return (State(labels, puzzle) for labels in decoding.states(data))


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
    deadline, puzzle = Deadline(time), resolve(puzzle)
    parts = [requests_pb2.MeasureRequest(a=[part]) for part in encoding.states(puzzle, a)]
    parts += [requests_pb2.MeasureRequest(b=[part]) for part in encoding.states(puzzle, b)]
    first = requests_pb2.MeasureRequest(
        puzzle=encoding.puzzle(puzzle),
        metric=metric,
        paired=paired,
        nearest=encoding.whole("nearest", nearest),
        device=device,
        seconds=deadline.left(SEARCH_SECONDS if metric.lower() == "exact" else None),
    )
    return Call("Measure", [first, *parts], decoding.distances, _by_row)


def distance_csv(
    puzzle: Puzzle, a: Iterable[Labels], b: Iterable[Labels], **keywords: Any
) -> Call[str, str]:
    """Takes what `distance` does, and yields in pieces the text that the command prints."""
    first, *parts = distance(puzzle, a, b, **keywords).requests
    first.MergeFrom(requests_pb2.MeasureRequest(csv=True))
    return Call(
        "Measure",
        [first, *parts],
        lambda data: [requests_pb2.MeasureResponse.FromString(data).csv.decode()],
        "".join,
    )


def growth(
    puzzle: Puzzle,
    *,
    goal: Labels | None = None,
    goals: Iterable[Labels] = (),
    time: float | None = None,
    device: str = "auto",
) -> Call[Event, Growth]:
    """Counts the states at each distance from the goal, or from the nearest of several."""
    request = encoding.graph(puzzle, [goal, *goals], Deadline(time), device)
    return Call("Grow", [request], EventReader(), _last(Growth), request.ticket)


def warm(
    puzzle: Puzzle, *, goal: Labels | None = None, time: float | None = None
) -> Call[Event, None]:
    """Builds the tables that later solves of this puzzle and goal will use."""
    deadline = Deadline(time)
    request = requests_pb2.WarmRequest(
        puzzle=encoding.puzzle(puzzle := resolve(puzzle)),
        goal=encoding.state_of(puzzle, goal),
        seconds=deadline.left(),
    )
    return Call("Warm", [request], EventReader(), _drain, request.ticket)


def watch(job: str, *, after: int = 0) -> Call[Event, None]:
    """A job's events after a sequence number, to its end. Leaving early does not cancel it."""
    return resume(job, encoding.whole("after", after, 64), tied=False)


def resume(job: str, after: int, tied: bool) -> Call[Event, None]:
    request = jobs_pb2.WatchRequest(id=job, after=after, tied=tied)
    return Call("Watch", [request], EventReader(), _drain, watched=(job, after))


def result(job: str) -> Call[Event, Result | list[Result] | Growth | None]:
    """Waits for a job to end, and gives what the call that made it would have returned."""
    request = jobs_pb2.WatchRequest(id=job)
    return Call("Watch", [request], EventReader(), _outcome, watched=(job, 0))


def cancel(job: str) -> Call[JobInfo, JobInfo]:
    """Ends a job with its best so far, which `result` then gives."""
    return Call("Cancel", [jobs_pb2.CancelRequest(id=job)], decoding.job, _last(JobInfo))


def job(job: str) -> Call[JobInfo, JobInfo]:
    """How a job stands."""
    return Call("GetJob", [jobs_pb2.GetJobRequest(id=job)], decoding.job, _last(JobInfo))


def jobs(*, ended: int = 20) -> Call[JobInfo, list[JobInfo]]:
    """The caller's unfinished jobs and latest `ended` ones, oldest first. An admin sees all."""
    request = jobs_pb2.ListJobsRequest(ended=encoding.whole("ended", ended))
    return Call("ListJobs", [request], decoding.jobs, list)


def job_id(events: Iterable[object]) -> str:
    return _last(Job)(events).id


def info(puzzle: Puzzle, *, time: float | None = None) -> Call[Info, Info]:
    """The puzzle's family, cells, moves, orbits and group order."""
    deadline = Deadline(time)
    request = requests_pb2.InfoRequest(
        puzzle=encoding.puzzle(puzzle), seconds=deadline.left(SEARCH_SECONDS)
    )
    return Call("Info", [request], decoding.info, _last(Info))


def methods() -> Call[Method, list[Method]]:
    """The solving methods and their options."""
    return Call("ListMethods", [daemon_pb2.ListMethodsRequest()], decoding.methods, list)


def families() -> Call[Family, list[Family]]:
    """The forms of the names of built-in puzzles."""
    return Call("ListFamilies", [daemon_pb2.ListFamiliesRequest()], decoding.families, list)


def status() -> Call[Status, Status]:
    """What the daemon is doing and what it holds."""
    return Call("Status", [daemon_pb2.StatusRequest()], decoding.status, _last(Status))


def doctor(*, benchmark: bool = False) -> Call[Check, list[Check]]:
    """Checks the daemon's Vulkan driver, and every shader on every device against the CPU.

    With `benchmark`, it also times each device's beam.
    """
    return Call("Doctor", [daemon_pb2.DoctorRequest(benchmark=benchmark)], decoding.checks, list)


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


def _listing(events: Iterable[Event]) -> Listing:
    listing = _last(Listing)(heard := list(events))
    listing.paths = [it.moves for it in heard if isinstance(it, Alternative)]
    return listing


def _row_results(events: Iterable[Event]) -> list[Result]:
    results = {event.index: event.result for event in events if isinstance(event, RowResult)}
    return [results[index] for index in range(len(results))]


def _outcome(events: Iterable[Event]) -> Result | list[Result] | Growth | None:
    last, rows = None, {}
    for event in events:
        if isinstance(event, Result | Growth):
            last = event
        elif isinstance(event, RowResult):
            rows[event.index] = event
    return _row_results(rows.values()) if rows else last


def _by_row(parts: Iterable[Distances]) -> list[list[Distance]]:
    kinds = list(DistanceKind)
    rows: dict[int, list[Distance]] = {}
    for part in parts:
        for row, column, value, kind in zip(*part, strict=True):
            rows.setdefault(row, []).append(Distance(column, value, kinds[kind]))
    return list(rows.values())
