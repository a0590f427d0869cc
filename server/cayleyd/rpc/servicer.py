"""The calls of `service.proto`."""

import logging
import math
import os
import secrets
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from decimal import Decimal
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, TypeAlias

from cayley.v1 import arrays_pb2, daemon_pb2, errors_pb2, jobs_pb2, puzzle_pb2
from cayley.v1 import requests_pb2 as pb
from cayley.version import __version__
from cayleyd.arrays import State
from cayleyd.engine import Engine
from cayleyd.errors import BadInput, PastLimit
from cayleyd.jobs import Entry, Job, JobManager
from cayleyd.jobs.shares import Usage
from cayleyd.jobs.watching import ending, entry_of, watch
from cayleyd.jobs.workloads import Submission
from cayleyd.limits import Limit
from cayleyd.native.budget import Budget
from cayleyd.puzzles.problem import Problem
from cayleyd.rpc.access import User
from cayleyd.rpc.gate import Call
from cayleyd.rpc.privacy import Privacy
from cayleyd.rpc.scoring import Dialogue
from cayleyd.wire import distances, replies, requests
from cayleyd.wire.definitions import described, given, listed_families
from cayleyd.wire.notation import played
from cayleyd.wire.refusals import Refusal

if TYPE_CHECKING:
    from cayleyd.jobs.cluster import Cluster

Timed: TypeAlias = pb.Settings | pb.MeasureRequest | pb.InfoRequest | requests.HasGoal

SEARCH_SECONDS, SETUP_SECONDS, LONG_SECONDS = 10.0, 600.0, 3600.0
LEAST_BATCH_SECONDS = 60.0
REPLY_SECONDS, REPLY_SHARE = 0.3, 0.3
"""Of a call's deadline, the lesser of these is kept for stopping and replying."""
CANCEL_SECONDS = 30.0
"""How long `Cancel` waits to see the job end."""
FAULTS_A_MESSAGE = 4096
NAMED_MOVES = 1_000_000
LISTED_JOBS, USUALLY_LISTED = Limit("ended jobs in a list", 10_000), 20

log = logging.getLogger(__name__)


class Servicer:
    def __init__(self, engine: Engine, manager: JobManager, cluster: "Cluster | None") -> None:
        self._engine, self._manager, self._cluster = engine, manager, cluster
        self._started, self._privacy = time.monotonic(), Privacy()

    def _seconds(self, call: Call, timed: Timed, default: float, tied: bool = True) -> float:
        most = self._manager.shares.quota.seconds
        default = math.inf if isinstance(timed, pb.Settings) and timed.HasField("work") else default
        seconds = timed.seconds if timed.HasField("seconds") else min(default, most)
        if not seconds > 0:
            raise BadInput(f"the time must be positive, but is {seconds}")
        if seconds > most:
            raise PastLimit(f"{seconds:,g} seconds is past this daemon's limit of {most:,g} a job")
        if tied and (left := call.context.time_remaining()) is not None:
            return min(seconds, max(1e-6, left - min(REPLY_SECONDS, REPLY_SHARE * left)))
        return seconds

    def _submit(
        self,
        call: Call,
        kind: str,
        message: Submission,
        timed: Timed,
        default: float,
        spent: float = 0,
    ) -> Iterator[bytes]:
        tie = message.ticket.tie
        if tie not in jobs_pb2.Tie.values():
            raise BadInput(f"there is no tie {tie}")
        tied = tie == jobs_pb2.TIE_UNSPECIFIED
        seconds = self._seconds(call, timed, default, tied)
        self._privacy.note(call.user, _puzzles(message))
        job = self._manager.submit(call.user.name, kind, message, seconds, call.wanted, spent)
        if tie == jobs_pb2.TIE_DETACHED:
            # A retry may come before the job is stored, so this waits until it is.
            next(self._watch(call, job, 0, tied=False), None)
            return iter([replies.first_event(entry_of(job).id)])
        return self._watch(call, job, 0, tied)

    def _watch(self, call: Call, job: Job | Entry, after: int, tied: bool) -> Iterator[bytes]:
        if tied and isinstance(job, Job):
            job.tied = True
            if not call.context.add_callback(job.cancel):
                job.cancel()
        return watch(self._manager.store, job, after, call.wanted)

    def _visible(self, call: Call, id: str) -> Job | Entry:
        """Another user's job is refused just as one that never was."""
        if (job := self._manager.find(id)) and call.user.may_see(entry_of(job).user):
            return job
        raise Refusal(errors_pb2.REASON_NO_SUCH_JOB, f"{call.user.name} has no job {id[:64]!r}")

    @contextmanager
    def _transient(self, call: Call, timed: Timed, default: float) -> Iterator[Budget]:
        """Work that ends with its call."""
        with self._manager.transient(call.user.name, self._seconds(call, timed, default)) as budget:
            if not call.context.add_callback(budget.cancel):
                budget.cancel()
            yield budget

    def Solve(self, call: Call) -> Iterator[bytes]:
        request = call.request(pb.SolveRequest)
        return self._submit(call, "solve", request, request.settings, SEARCH_SECONDS)

    def ListPaths(self, call: Call) -> Iterator[bytes]:
        request = call.request(pb.ListPathsRequest)
        with self._transient(call, request.settings, SEARCH_SECONDS) as budget:
            self._privacy.note(call.user, [request.problem.puzzle])
            problems, asked = requests.problems(request.problem), requests.request(request.settings)
            limit = request.limit if request.HasField("limit") else None
            reports = self._engine.all_paths(problems, asked, request.slack, limit, budget)
            yield from replies.listed(reports, [problems[0].puzzle])

    def Shorten(self, call: Call) -> Iterator[bytes]:
        request = call.request(pb.ShortenRequest)
        return self._submit(call, "shorten", request, request.settings, SEARCH_SECONDS)

    def Batch(self, call: Call) -> Iterator[bytes]:
        began, parts = time.monotonic(), call.requests(pb.BatchRequest)
        request = next(parts, pb.BatchRequest())
        requests.gather(request.rows, (part.rows for part in parts))
        seconds = max(LEAST_BATCH_SECONDS, len(request.rows.rows))
        return self._submit(
            call, "batch", request, request.settings, seconds, time.monotonic() - began
        )

    def SolveScored(self, call: Call) -> Iterator[bytes]:
        parts = call.requests(arrays_pb2.ScoredRequest)
        request = part = next(parts, arrays_pb2.ScoredRequest())
        while part.more:
            requests.gather(request.rows, [(part := next(parts, type(part)())).rows])
        alone = request.HasField("problem")
        seconds = SEARCH_SECONDS if alone else max(LEAST_BATCH_SECONDS, len(request.rows.rows))
        with (
            self._transient(call, request.settings, seconds) as budget,
            budget.memory.lease(requests.footprint(request.rows)),
        ):
            self._privacy.note(call.user, [request.problem.puzzle, *request.rows.puzzles])
            rows, labels = requests.scored_rows(request)
            dialogue = Dialogue(labels, budget)
            asked = replace(requests.request(request.settings), scorer=dialogue.score)
            reports = (
                self._engine.solve(rows[0].problem, asked, budget)
                if alone
                else self._engine.batch(rows, asked, budget)
            )
            events = replies.listed(reports, [row.problem.puzzle for row in rows])
            yield from dialogue.messages(events, call.answers(arrays_pb2.ScoredRequest))

    def ListLayers(self, call: Call) -> Iterator[arrays_pb2.LayersResponse]:
        request = call.request(arrays_pb2.LayersRequest)
        with self._transient(call, request.graph, LONG_SECONDS) as budget:
            puzzle, labels, goals = requests.origins(request.graph)
            wanted, toward = requests.wanted(request), request.toward_goal
            found = self._engine.layers(puzzle, goals, wanted, toward, budget)
            yield from replies.shells(found, puzzle, labels)

    def Walks(self, call: Call) -> Iterator[arrays_pb2.WalksResponse]:
        request = call.request(arrays_pb2.WalksRequest)
        with self._transient(call, request, SETUP_SECONDS) as budget:
            puzzle, labels, goal = requests.origin(request)
            seed = request.seed if request.HasField("seed") else secrets.randbits(64)
            shape = request.count, request.length, not request.non_backtracking
            for states in self._engine.walks(puzzle, goal, *shape, seed, budget):
                yield arrays_pb2.WalksResponse(states=replies.packed(states, labels))

    def Grow(self, call: Call) -> Iterator[bytes]:
        request = call.request(pb.GrowRequest)
        return self._submit(call, "growth", request, request, LONG_SECONDS)

    def Warm(self, call: Call) -> Iterator[bytes]:
        request = call.request(pb.WarmRequest)
        return self._submit(call, "warm", request, request, SETUP_SECONDS)

    def Watch(self, call: Call) -> Iterator[bytes]:
        request = call.request(jobs_pb2.WatchRequest)
        return self._watch(call, self._visible(call, request.id), request.after, request.tied)

    def Cancel(self, call: Call) -> Iterator[jobs_pb2.JobInfo]:
        job = self._visible(call, call.request(jobs_pb2.CancelRequest).id)
        if isinstance(job, Job):
            job.cancel()
            job = ending(job, CANCEL_SECONDS)
        yield _info(job)

    def GetJob(self, call: Call) -> Iterator[jobs_pb2.JobInfo]:
        entry = entry_of(self._visible(call, call.request(jobs_pb2.GetJobRequest).id))
        yield _info(entry, self._manager.store.note(entry))

    def ListJobs(self, call: Call) -> Iterator[jobs_pb2.ListJobsResponse]:
        request, store, user = (
            call.request(jobs_pb2.ListJobsRequest),
            self._manager.store,
            call.user,
        )
        LISTED_JOBS.check(count := request.ended if request.HasField("ended") else USUALLY_LISTED)
        unfinished = [entry for entry in store.unfinished() if user.may_see(entry.user)]
        ended = store.latest(None if user.admin else user.name, count)
        entries = {entry.number or 0: entry for entry in chain(unfinished, ended)}
        yield jobs_pb2.ListJobsResponse(jobs=[_info(entries[it]) for it in sorted(entries)])

    def Verify(self, call: Call) -> Iterator[pb.VerifyResponse]:
        listed, faults = puzzle_pb2.Rows(), []
        requests.gather(listed, (part.rows for part in call.requests(pb.VerifyRequest)))
        with self._transient(call, pb.Settings(), LONG_SECONDS) as budget:
            for problem, row in requests.rows(listed):
                budget.check()
                faults.append(_fault(problem, row, budget))
        for at in range(0, len(faults), FAULTS_A_MESSAGE):
            yield pb.VerifyResponse(faults=faults[at : at + FAULTS_A_MESSAGE])

    def Scramble(self, call: Call) -> Iterator[pb.ScrambleResponse]:
        request = call.request(pb.ScrambleRequest)
        with self._transient(call, request, SETUP_SECONDS) as budget:
            puzzle, labels, goal = requests.origin(request)
            length = request.length if request.HasField("length") else None
            count = request.count if request.HasField("count") else 1
            seed = request.seed if request.HasField("seed") else secrets.randbits(64)
            parts: Iterable[State] = self._engine.scramble(
                puzzle, goal, length, count, seed, budget
            )
            if request.HasField("moves"):
                whole = given(request.puzzle).whole
                parts = [played(whole if whole.body else puzzle, goal, request.moves, budget)]
            for states in parts:
                packed = states.astype("<u2").tobytes()
                part = puzzle_pb2.States(cells=puzzle.cells, labels=labels, packed=packed)
                yield pb.ScrambleResponse(states=part)

    def Measure(self, call: Call) -> Iterator[pb.MeasureResponse]:
        parts = call.requests(pb.MeasureRequest)
        request = next(parts, pb.MeasureRequest())
        for part in parts:
            request.a.extend(part.a)
            request.b.extend(part.b)
        seconds = SEARCH_SECONDS if request.metric.lower() == "exact" else LONG_SECONDS
        with self._transient(call, request, seconds) as budget:
            self._privacy.note(call.user, [request.puzzle])
            asked = requests.comparison(request)
            for block in self._engine.distances(asked, request.device or "auto", budget):
                if request.csv:
                    yield distances.as_csv(block, asked)
                else:
                    yield distances.packed(block) if request.packed else distances.listed(block)

    def Describe(self, call: Call) -> Iterator[pb.DescribeResponse]:
        request = call.request(pb.DescribeRequest)
        with self._transient(call, pb.Settings(), SETUP_SECONDS):
            yield from described(request)

    def Info(self, call: Call) -> Iterator[pb.InfoResponse]:
        request = call.request(pb.InfoRequest)
        with self._transient(call, request, SEARCH_SECONDS) as budget:
            puzzle = given(request.puzzle).puzzle
            info = self._engine.info(puzzle, budget)
        yield pb.InfoResponse(
            name=puzzle.name,
            cells=info.cells,
            moves=islice(puzzle.move_names, NAMED_MOVES),
            move_count=puzzle.moves,
            orbits=info.orbits,
            family=info.family,
            order=str(Decimal(info.order)) if info.order else "",  # `str` stops at 4,300 digits
        )

    def ListMethods(self, call: Call) -> Iterator[daemon_pb2.ListMethodsResponse]:
        call.request(daemon_pb2.ListMethodsRequest)
        reply = daemon_pb2.ListMethodsResponse()
        for method in self._engine.methods():
            options = reply.methods.add(name=method.name, summary=method.summary).options
            for it in method.options:
                options.add(name=it.name, default=it.default, description=it.description)
        yield reply

    def ListFamilies(self, call: Call) -> Iterator[daemon_pb2.ListFamiliesResponse]:
        call.request(daemon_pb2.ListFamiliesRequest)
        yield listed_families()

    def Status(self, call: Call) -> Iterator[daemon_pb2.StatusResponse]:
        call.request(daemon_pb2.StatusRequest)
        status = self._engine.status(partial(self._privacy.shown, call.user))
        yield daemon_pb2.StatusResponse(
            version=__version__,
            pid=os.getpid(),
            uptime_seconds=time.monotonic() - self._started,
            jobs=sum(self._manager.shares.counts()),
            threads=status.threads,
            memory_used=status.memory_used,
            memory_limit=status.memory_limit,
            tables=[
                daemon_pb2.Table(description=table.description, size=table.nbytes)
                for table in status.tables
            ],
            devices=status.devices,
            residents=[
                daemon_pb2.Table(description=resident.description, size=resident.nbytes)
                for resident in status.residents
            ],
            users=_users(self._manager.shares.usage(), call.user),
            cpu_seconds=time.process_time(),
            workers=len(self._cluster.workers) if self._cluster else None,
        )

    def Doctor(self, call: Call) -> Iterator[daemon_pb2.DoctorResponse]:
        request = call.request(daemon_pb2.DoctorRequest)
        with self._transient(call, pb.Settings(), SETUP_SECONDS) as budget:
            for it in self._engine.doctor(budget, request.benchmark):
                yield daemon_pb2.DoctorResponse(
                    subject=it.subject, passed=it.passed, detail=it.detail
                )

    def Stop(self, call: Call) -> Iterator[daemon_pb2.StopResponse]:
        if not call.user.admin:
            raise Refusal(errors_pb2.REASON_FORBIDDEN, "only an admin may stop the daemon")
        if stopping := self._manager.stop(if_idle=call.request(daemon_pb2.StopRequest).if_idle):
            log.info("asked to stop", extra={"user": call.user.name})
        yield daemon_pb2.StopResponse(stopping=stopping)


def _puzzles(message: Submission) -> Iterable[puzzle_pb2.Puzzle]:
    if isinstance(message, pb.BatchRequest):
        return message.rows.puzzles
    if isinstance(message, pb.SolveRequest | pb.ShortenRequest):
        return [message.problem.puzzle]
    return [message.puzzle]


def _users(usage: Mapping[str, Usage], asker: User) -> Iterator[daemon_pb2.Usage]:
    hidden = [it for user, it in usage.items() if not asker.may_see(user)]
    shown = {user: it for user, it in sorted(usage.items()) if asker.may_see(user)}
    shown |= {"": Usage(*map(sum, zip(*hidden, strict=True)))} if hidden else {}
    return (daemon_pb2.Usage(user=user, **it._asdict()) for user, it in shown.items())


def _info(entry: Entry, note: bytes = b"") -> jobs_pb2.JobInfo:
    names = (name for name in jobs_pb2.JobInfo.DESCRIPTOR.fields_by_name if name != "note")
    return jobs_pb2.JobInfo(note=note, **{name: getattr(entry, name) for name in names})


def _fault(problem: Problem, row: puzzle_pb2.Row, budget: Budget) -> str:
    if not row.HasField("path"):
        return "there is no path"
    try:
        wrong = problem.wrong_cells(requests.word(problem.puzzle, row.path), budget)
    except BadInput as refusal:
        return str(refusal)[:200]
    allowed = f", and {problem.wildcards} may be" if problem.wildcards else ""
    return f"{wrong:,} cells are left wrong{allowed}" if wrong > problem.wildcards else ""
