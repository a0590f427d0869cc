"""What each kind of job does. It is made from the request alone, so a restart can remake it."""

import math
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

from cayley.v1 import puzzle_pb2
from cayley.v1 import requests_pb2 as pb
from cayleyd.arrays import Word
from cayleyd.engine import Engine, Row, RowResult
from cayleyd.errors import OutOfMemory, OutOfTime
from cayleyd.events import Bound, Progress, Result, Solution
from cayleyd.jobs.incumbents import Incumbents
from cayleyd.memory import Lease
from cayleyd.native.budget import Budget
from cayleyd.puzzles.labels import ended_by
from cayleyd.puzzles.puzzle import SLICE_CELLS, Puzzle
from cayleyd.wire import requests
from cayleyd.wire.replies import Report

if TYPE_CHECKING:
    from cayleyd.jobs.cluster import Cluster

Submission: TypeAlias = (
    pb.SolveRequest | pb.ShortenRequest | pb.BatchRequest | pb.GrowRequest | pb.WarmRequest
)
KINDS: Mapping[str, type[Submission]] = {
    "solve": pb.SolveRequest,
    "shorten": pb.ShortenRequest,
    "batch": pb.BatchRequest,
    "growth": pb.GrowRequest,
    "warm": pb.WarmRequest,
}

MOVE_SECONDS = 2e-7
"""Is kept for each move of a given path, to store, send and print it if no shorter one is found."""
LOCAL_SECONDS = 1.0
"""A solve has the daemon's own cores for this long, which ends most, before a cluster's."""


@dataclass(frozen=True)
class Workload:
    puzzles: Sequence[Puzzle]
    """Of each row, or the only one."""
    rows: int
    run: Callable[[Budget, Incumbents], Iterable[Report]]
    """Goes on from the incumbents, which the caller keeps up to date with each report."""
    final_reports: Callable[[Incumbents, str], Iterable[Report]] | None = None
    """The reports that it still owes if it is cut off, for the reason that is given."""
    lease: Lease | None = None
    """Room for what it keeps."""

    @property
    def subject(self) -> str:
        names = {puzzle.name for puzzle in set(self.puzzles)}
        return names.pop()[:100] if len(names) == 1 else f"{len(names)} puzzles"


class Workloads:
    def __init__(self, engine: Engine, cluster: "Cluster | None" = None) -> None:
        self._engine, self._cluster = engine, cluster

    def make(self, kind: str, message: Submission, user: str) -> Workload:
        """Refuses a request that is wrong."""
        maker: Callable[[Any, str], Workload] = getattr(self, f"_{kind}")
        return maker(message, user)

    def _solve(self, message: pb.SolveRequest, user: str) -> Workload:
        problem, *others = requests.problems(message.problem)
        request = requests.request(message.settings)
        self._engine.solve(problem, request, self._engine.budget(1), others)  # judges it

        def alone(budget: Budget, incumbents: Incumbents) -> Iterable[Report]:
            known = None if request.work else incumbents.path(0)  # counted work begins again
            return self._engine.solve(problem, request, budget, others, known)

        def helped(budget: Budget, incumbents: Incumbents) -> Iterator[Report]:
            cluster = self._cluster
            if not cluster or not cluster.workers or budget.remaining < 3 * LOCAL_SECONDS:
                yield from alone(budget, incumbents)
                return
            for report in alone(budget.share(LOCAL_SECONDS), incumbents):
                if isinstance(report, Result):
                    incumbents.news(report)
                else:
                    yield report
            listed, rows = _as_rows(message.problem), [Row(problem)]
            for report in cluster.spread(user, listed, rows, request, budget, incumbents):
                if isinstance(report, RowResult):
                    yield from _as_events(report.result)
                    incumbents.news(report)
                elif isinstance(report, Progress):
                    yield Progress(report.phase)
            if not incumbents.settled(0) and not budget.expired:
                yield from alone(budget, incumbents)
            else:
                yield incumbents.results[0]

        restarts = request.method.lower() == "auto" and not (
            others or request.work or message.problem.ignored
        )
        return Workload(
            [problem.puzzle],
            1,
            helped if restarts else alone,
            lambda _, reason: [self._engine.unfinished(request, None, reason)],
        )

    def _shorten(self, message: pb.ShortenRequest, _: str) -> Workload:
        problem, *others = requests.problems(message.problem)
        path = requests.path_to_shorten(problem.puzzle, message.path)
        request, replayed = requests.request(message.settings), threading.Event()

        def begin(best: Word, budget: Budget) -> Iterable[Report]:
            ended = problem if others else ended_by(problem, path, budget)
            reports = self._engine.shorten(ended, best, request, budget, others)
            replayed.set()
            return reports

        if len(path) * problem.puzzle.cells <= SLICE_CELLS:
            begin(path, self._engine.budget(math.inf))  # so that a wrong path makes no job
        else:
            self._engine.check(request, [problem, *others])

        def run(budget: Budget, incumbents: Incumbents) -> Iterable[Report]:
            found = None if request.work else incumbents.path(0)
            best, seconds = path if found is None else found, budget.remaining
            try:
                return begin(
                    best, budget.share(max(seconds / 2, seconds - MOVE_SECONDS * len(best)))
                )
            except OutOfTime as limit:
                return final_reports(incumbents, str(limit))

        def final_reports(_: Incumbents, reason: str) -> list[Report]:
            known = path if replayed.is_set() else None
            return [self._engine.unfinished(request, known, f"{reason} as the path was replayed")]

        return Workload([problem.puzzle], 1, run, final_reports)

    def _batch(self, message: pb.BatchRequest, user: str) -> Workload:
        lease = self._room_for(message.rows)
        rows = [Row(it, requests.known(it, row)) for it, row in requests.rows(message.rows)]
        request = requests.request(message.settings)
        self._engine.check(request, (row.problem for row in rows))
        listed = message.rows if self._cluster else puzzle_pb2.Rows()

        def run(budget: Budget, incumbents: Incumbents) -> Iterator[Report]:
            if request.work or not (self._cluster or incumbents.results):
                yield from self._engine.batch(rows, request, budget)
                return
            chosen: Iterable[int] = range(len(rows))
            if self._cluster:
                chosen = yield from self._cluster.spread(
                    user, listed, rows, request, budget, incumbents
                )
            places = [index for index in chosen if not incumbents.settled(index)]
            resumed = [incumbents.resumed(index, rows[index]) for index in places]
            for report in self._engine.batch(resumed, request, budget):
                if isinstance(report, RowResult):
                    report = RowResult(places[report.index], report.result)
                yield report

        def final_reports(incumbents: Incumbents, reason: str) -> Iterator[Report]:
            result = self._engine.unfinished(request, None, reason)
            return (
                RowResult(it, result) for it in range(len(rows)) if it not in incumbents.results
            )

        return Workload([row.problem.puzzle for row in rows], len(rows), run, final_reports, lease)

    def _room_for(self, rows: puzzle_pb2.Rows) -> Lease:
        size = requests.footprint(rows)
        try:
            return self._engine.budget(1).memory.lease(size)
        except OutOfMemory as limit:
            raise OutOfMemory(
                f"{len(rows.rows):,} rows need {size >> 20:,} MiB, and {limit}: "
                "send fewer at once, or raise --memory"
            ) from None

    def _growth(self, message: pb.GrowRequest, _: str) -> Workload:
        puzzle, _labels, goals = requests.origins(message)
        count = partial(self._engine.growth, puzzle, goals, device=message.device or "auto")
        return Workload([puzzle], 0, lambda budget, _: count(budget))

    def _warm(self, message: pb.WarmRequest, _: str) -> Workload:
        puzzle, _labels, goal = requests.origin(message)
        warm = partial(self._engine.warm, puzzle, goal, thorough=message.HasField("seconds"))
        return Workload([puzzle], 0, lambda budget, _: warm(budget))


def _as_rows(problem: puzzle_pb2.Problem) -> puzzle_pb2.Rows:
    goal = problem.goal if problem.HasField("goal") else None
    row = puzzle_pb2.Row(start=problem.start, goal=goal, wildcards=problem.wildcards)
    return puzzle_pb2.Rows(puzzles=[problem.puzzle], rows=[row])


def _as_events(result: Result) -> Iterator[Report]:
    if result.path is not None:
        yield Solution(result.path, result.method)
    yield Bound(result.lower_bound)
