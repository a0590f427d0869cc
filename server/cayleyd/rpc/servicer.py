"""The calls of `service.proto`."""

import os
import secrets
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from itertools import chain
from typing import TypeAlias

from grpc import ServicerContext

from cayley.v1 import daemon_pb2, puzzle_pb2, service_pb2_grpc
from cayley.v1 import requests_pb2 as pb
from cayley.v1.events_pb2 import Events
from cayley.version import __version__
from cayleyd.arrays import Word
from cayleyd.engine import Engine, Row, RowResult
from cayleyd.errors import BadInput
from cayleyd.jobs import Job, Report, Roster
from cayleyd.puzzles.problem import Problem
from cayleyd.rpc import replies, requests
from cayleyd.rpc.definitions import given
from cayleyd.rpc.failures import reported

Timed: TypeAlias = pb.Settings | pb.MeasureRequest | pb.InfoRequest | requests.HasGoal

SEARCH_SECONDS, SETUP_SECONDS, LONG_SECONDS = 10.0, 600.0, 3600.0
LEAST_BATCH_SECONDS = 60.0
REPLY_SECONDS, REPLY_SHARE = 0.3, 0.3
"""Of a call's deadline, the lesser of these is kept for stopping and replying."""
FAULTS_A_MESSAGE = 4096


class Servicer(service_pb2_grpc.CayleyServicer):
    def __init__(self, engine: Engine, roster: Roster) -> None:
        self._engine, self._roster = engine, roster
        self._started = time.monotonic()

    @contextmanager
    def _job(self, context: ServicerContext, timed: Timed, default: float) -> Iterator[Job]:
        """Admits a job that ends with its call."""
        with reported(context):
            seconds = timed.seconds if timed.HasField("seconds") else default
            if (left := context.time_remaining()) is not None:
                seconds = min(seconds, max(1e-6, left - min(REPLY_SECONDS, REPLY_SHARE * left)))
            with self._roster.admit(self._engine.budget(seconds)) as job:
                if not context.add_callback(job.budget.cancel):
                    job.budget.cancel()
                yield job

    def Solve(self, request: pb.SolveRequest, context: ServicerContext) -> Iterator[Events]:
        with self._job(context, request.settings, SEARCH_SECONDS) as job:
            problem = requests.problem(request.problem)
            reports = self._engine.solve(problem, requests.request(request.settings), job.budget)
            yield from replies.stream(job, reports, [problem.puzzle])

    def Shorten(self, request: pb.ShortenRequest, context: ServicerContext) -> Iterator[Events]:
        with self._job(context, request.settings, SEARCH_SECONDS) as job:
            problem, settings = requests.problem(request.problem), request.settings
            path = requests.word(problem.puzzle, request.path)
            reports = self._engine.shorten(problem, path, requests.request(settings), job.budget)
            yield from replies.stream(job, reports, [problem.puzzle])

    def Batch(
        self, request_iterator: Iterator[pb.BatchRequest], context: ServicerContext
    ) -> Iterator[Events]:
        with reported(context):
            first = next(request_iterator, pb.BatchRequest())
            listed = requests.gathered(part.rows for part in chain([first], request_iterator))
        with self._job(context, first.settings, max(LEAST_BATCH_SECONDS, len(listed.rows))) as job:
            posed = requests.rows(listed, job.budget)
            rows = [Row(problem, _known(problem, row)) for problem, row in posed]
            reports = self._engine.batch(rows, requests.request(first.settings), job.budget)
            yield from replies.stream(job, _news(reports), [row.problem.puzzle for row in rows])

    def Verify(
        self, request_iterator: Iterator[pb.VerifyRequest], context: ServicerContext
    ) -> Iterator[pb.VerifyResponse]:
        with self._job(context, pb.Settings(), LONG_SECONDS) as job:
            listed = requests.gathered(part.rows for part in request_iterator)
            faults = [_fault(problem, row) for problem, row in requests.rows(listed, job.budget)]
            for at in range(0, len(faults), FAULTS_A_MESSAGE):
                yield pb.VerifyResponse(faults=faults[at : at + FAULTS_A_MESSAGE])

    def Scramble(
        self, request: pb.ScrambleRequest, context: ServicerContext
    ) -> Iterator[pb.ScrambleResponse]:
        with self._job(context, request, SETUP_SECONDS) as job:
            puzzle, labels, goal = requests.origin(request)
            length = request.length if request.HasField("length") else None
            count = request.count if request.HasField("count") else 1
            seed = request.seed if request.HasField("seed") else secrets.randbits(64)
            for states in self._engine.scramble(puzzle, goal, length, count, seed, job.budget):
                packed = states.astype("<u2").tobytes()
                part = puzzle_pb2.States(cells=puzzle.cells, labels=labels, packed=packed)
                yield pb.ScrambleResponse(states=part)

    def Measure(
        self, request_iterator: Iterator[pb.MeasureRequest], context: ServicerContext
    ) -> Iterator[pb.MeasureResponse]:
        request = next(request_iterator, pb.MeasureRequest())
        for part in request_iterator:
            request.a.extend(part.a)
            request.b.extend(part.b)
        seconds = SEARCH_SECONDS if request.metric.lower() == "exact" else LONG_SECONDS
        with self._job(context, request, seconds) as job:
            asked = requests.comparison(request)
            for block in self._engine.distances(asked, request.device or "auto", job.budget):
                yield pb.MeasureResponse(
                    rows=block.rows.tolist(),
                    columns=block.columns.tolist(),
                    values=block.values.tolist(),
                    kinds=block.kinds.tolist(),
                )

    def Grow(self, request: pb.GrowRequest, context: ServicerContext) -> Iterator[Events]:
        with self._job(context, request, LONG_SECONDS) as job:
            puzzle, _, goal = requests.origin(request)
            yield from replies.stream(job, self._engine.growth(puzzle, goal, job.budget), [puzzle])

    def Warm(self, request: pb.WarmRequest, context: ServicerContext) -> Iterator[Events]:
        with self._job(context, request, SETUP_SECONDS) as job:
            puzzle, _, goal = requests.origin(request)
            yield from replies.stream(job, self._engine.warm(puzzle, goal, job.budget), [puzzle])

    def Info(self, request: pb.InfoRequest, context: ServicerContext) -> pb.InfoResponse:
        with self._job(context, request, SEARCH_SECONDS) as job:
            puzzle = given(request.puzzle).puzzle
            info = self._engine.info(puzzle, job.budget)
            return pb.InfoResponse(
                name=puzzle.name,
                cells=info.cells,
                moves=puzzle.move_names,
                orbits=info.orbits,
                order=str(Decimal(info.order)) if info.order else "",  # `str` stops at 4,300 digits
            )

    def ListMethods(
        self, request: daemon_pb2.ListMethodsRequest, context: ServicerContext
    ) -> daemon_pb2.ListMethodsResponse:
        with reported(context):
            reply = daemon_pb2.ListMethodsResponse()
            for method in self._engine.methods():
                options = reply.methods.add(name=method.name, summary=method.summary).options
                for it in method.options:
                    options.add(name=it.name, default=it.default, description=it.description)
            return reply

    def Status(
        self, request: daemon_pb2.StatusRequest, context: ServicerContext
    ) -> daemon_pb2.StatusResponse:
        with reported(context):
            status = self._engine.status()
            return daemon_pb2.StatusResponse(
                version=__version__,
                pid=os.getpid(),
                uptime_seconds=time.monotonic() - self._started,
                jobs=len(self._roster),
                threads=status.threads,
                memory_used=status.memory_used,
                memory_limit=status.memory_limit,
                tables=[
                    daemon_pb2.Table(description=table.description, size=table.nbytes)
                    for table in status.tables
                ],
                devices=status.devices,
            )

    def Stop(
        self, request: daemon_pb2.StopRequest, context: ServicerContext
    ) -> daemon_pb2.StopResponse:
        return daemon_pb2.StopResponse(stopping=self._roster.stop(if_idle=request.if_idle))


def _known(problem: Problem, row: puzzle_pb2.Row) -> Word | None:
    try:
        return requests.word(problem.puzzle, row.path) if row.HasField("path") else None
    except BadInput:
        return None


def _fault(problem: Problem, row: puzzle_pb2.Row) -> str:
    if not row.HasField("path"):
        return "there is no path"
    try:
        wrong = problem.wrong_cells(requests.word(problem.puzzle, row.path))
    except BadInput as refusal:
        return str(refusal)[:200]
    allowed = f", and {problem.wildcards} may be" if problem.wildcards else ""
    return f"{wrong:,} cells are left wrong{allowed}" if wrong > problem.wildcards else ""


def _news(reports: Iterable[Report]) -> Iterator[Report]:
    """Leaves out a row's report where only its time has changed, to spare sending its path."""
    told: dict[int, object] = {}
    for report in reports:
        if isinstance(report, RowResult):
            result = report.result
            length = None if result.path is None else len(result.path)
            gist = result.outcome, length, result.lower_bound, result.reason
            if told.get(report.index) == gist:
                continue
            told[report.index] = gist
        yield report
