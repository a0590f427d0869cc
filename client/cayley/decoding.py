"""Turns messages into what a caller gets."""

import re
import struct
from collections.abc import Iterable, Iterator
from typing import cast

import grpc

from cayley import events, reports
from cayley.errors import (
    BadInput,
    Busy,
    CayleyError,
    Denied,
    Disconnected,
    Exhausted,
    ScorerFailed,
    ServerError,
)
from cayley.puzzles import Definition
from cayley.v1 import daemon_pb2, events_pb2, jobs_pb2, puzzle_pb2, requests_pb2

REASON_KEY, RETRY_KEY = "cayley-reason", "grpc-retry-pushback-ms"
LOST = grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED, grpc.StatusCode.INTERNAL
"""How gRPC itself reports a connection that breaks."""
NEVER_CONNECTED = "failed to connect", "resol"
"""Only its words tell a connection, or a name's resolution, that failed from one that broke."""
REMEDIES = {
    "Hostname Verification": "Use the name that its certificate has",
    "CERTIFICATE_VERIFY_FAILED": "Give its certificate with --ca or CAYLEY_CA",
    "WRONG_VERSION_NUMBER": "It has no TLS: if you trust the network, give --plaintext",
    "Socket closed|Connection reset|Broken pipe|End of TCP stream": (
        "If it has TLS, give its certificate with --ca or CAYLEY_CA"
    ),
}
"""For a connection that could not be made, by a pattern in gRPC's words."""

ERRORS: dict[str, type[CayleyError]] = {
    "REASON_BAD_INPUT": BadInput,
    "REASON_PAST_LIMIT": BadInput,
    "REASON_DEVICE": BadInput,
    "REASON_SCORER": ScorerFailed,
    "REASON_OUT_OF_TIME": Exhausted,
    "REASON_OUT_OF_MEMORY": Exhausted,
    "REASON_STOPPING": Disconnected,
    "REASON_BUSY": Busy,
    "REASON_UNAUTHENTICATED": Denied,
    "REASON_FORBIDDEN": Denied,
    "REASON_NO_SUCH_JOB": BadInput,
}

OUTCOMES = {
    events_pb2.Outcome.Value(f"OUTCOME_{outcome.name}"): outcome for outcome in events.Outcome
}


def error(failure: grpc.RpcError, address: str) -> CayleyError:
    trailers = dict(iter(cast(Iterable[tuple[str, str]], failure.trailing_metadata() or ())))
    message = failure.details() or failure.code().name
    if reason := trailers.get(REASON_KEY, ""):
        refused = ERRORS.get(reason, ServerError)(message, reason)
        if isinstance(refused, Busy) and RETRY_KEY in trailers:
            refused.retry_seconds = int(trailers[RETRY_KEY]) / 1000
        return refused
    unanswered = f"no answer from the daemon at {address}: {message}"
    if failure.code() not in LOST:
        return ServerError(unanswered)
    connected = not any(words in message for words in NEVER_CONNECTED)
    remedies = [it for words, it in REMEDIES.items() if not connected and re.search(words, message)]
    lost = Disconnected(". ".join([unanswered.rstrip("."), *remedies[:1]]))
    lost.connected = connected
    return lost


class EventReader:
    """Reads one stream, and joins the paths that come in parts."""

    def __init__(self) -> None:
        self._leading: list[str] = []

    def __call__(self, data: bytes) -> Iterator[events.Event]:
        for message in events_pb2.Events.FromString(data).events:
            if (event := self._event(message)) is not None:
                event.sequence = message.sequence
                yield event
            for path in message.alternatives.paths:
                yield events.Alternative(path.moves[:])

    def _event(self, event: events_pb2.Event) -> events.Event | None:
        match event.WhichOneof("kind"):
            case "row_result":
                row = event.row_result
                return events.RowResult(row.index, self._result(row.result))
            case "job":
                return events.Job(event.job.id)
            case "progress":
                told = event.progress
                return events.Progress(told.phase, told.done, told.total, told.seconds_left)
            case "round":
                ended = event.round
                return events.Round(ended.number, _side(ended.start), _side(ended.goal))
            case "intersection":
                met = event.intersection
                counts = _counts(met.start_counts), _counts(met.goal_counts)
                return events.Intersection(met.round, met.length, *counts)
            case "solution":
                found = event.solution
                return events.Solution(self._moves(found), found.method, found.seconds)
            case "device_change":
                return events.DeviceChange(event.device_change.device, event.device_change.reason)
            case "bound":
                return events.Bound(event.bound.length)
            case "result":
                return self._result(event.result)
            case "growth":
                growth = event.growth
                return events.Growth(list(growth.layers), growth.complete, growth.reason)
            case "listing":
                listing = event.listing
                return events.Listing(self._result(listing.result), listing.paths, listing.complete)
            case "path_part":
                self._leading.extend(event.path_part.moves)
        return None

    def _result(self, result: events_pb2.Result) -> events.Result:
        return events.Result(
            OUTCOMES[result.outcome],
            self._moves(result) if result.HasField("path") else None,
            result.lower_bound,
            result.method,
            result.device,
            result.seconds,
            result.reason,
            result.work,
            result.family,
        )

    def _moves(self, holder: events_pb2.Solution | events_pb2.Result) -> list[str]:
        moves = holder.path.moves[:]
        if self._leading:
            moves, self._leading = self._leading + moves, []
        return moves


def _counts(counts: events_pb2.Counts) -> events.Counts:
    return counts.left, counts.right, counts.flip


def _side(side: events_pb2.Side) -> events.Side:
    return events.Side(side.states, side.distance, _counts(side.counts))


def faults(data: bytes) -> Iterator[str | None]:
    return (fault or None for fault in requests_pb2.VerifyResponse.FromString(data).faults)


def states(data: bytes) -> Iterator[list[str]]:
    return labelled(requests_pb2.ScrambleResponse.FromString(data).states)


def labelled(part: puzzle_pb2.States) -> Iterator[list[str]]:
    labels = list(part.labels)
    for ranks in struct.iter_unpack(f"<{part.cells}{'B' if part.narrow else 'H'}", part.packed):
        yield [labels[rank] for rank in ranks]


def description(data: bytes) -> Iterator[requests_pb2.DescribeResponse]:
    yield requests_pb2.DescribeResponse.FromString(data)


def definition(replies: Iterable[requests_pb2.DescribeResponse]) -> Definition:
    first, *rest = (reply.definition for reply in replies)
    moves = {it.name: it.permutation[:] for part in (first, *rest) for it in part.generators}
    return Definition(moves, first.goal.labels[:] or None, first.name)


def outline(replies: Iterable[requests_pb2.DescribeResponse]) -> reports.Outline:
    (only,) = replies
    name, goal = only.definition.name, only.definition.goal.labels[:] or None
    net = [list(map(complex, it.coordinates[::2], it.coordinates[1::2])) for it in only.net]
    return reports.Outline(name, only.cells, goal, net, dict(only.colours))


def inverses(replies: Iterable[requests_pb2.DescribeResponse]) -> dict[str, str]:
    pairs = (zip(it.definition.generators, it.inverses, strict=True) for it in replies)
    return {move.name: undoing for some in pairs for move, undoing in some}


def distances(data: bytes) -> Iterator[reports.Distances]:
    part = requests_pb2.MeasureResponse.FromString(data)
    yield reports.Distances(part.rows[:], part.columns[:], part.values[:], [*part.kinds])


def info(data: bytes) -> Iterator[reports.Info]:
    from decimal import Decimal  # kept off the start-up path

    reply = requests_pb2.InfoResponse.FromString(data)
    order = int(Decimal(reply.order)) if reply.order else None  # `int` stops at 4,300 digits
    yield reports.Info(
        reply.name,
        reply.cells,
        reply.moves[:],
        reply.orbits[:],
        order,
        reply.family,
        reply.move_count,
    )


def methods(data: bytes) -> Iterator[reports.Method]:
    for method in daemon_pb2.ListMethodsResponse.FromString(data).methods:
        options = [reports.Option(it.name, it.default, it.description) for it in method.options]
        yield reports.Method(method.name, method.summary, options)


def families(data: bytes) -> Iterator[reports.Family]:
    for it in daemon_pb2.ListFamiliesResponse.FromString(data).families:
        yield reports.Family(it.name, it.sizes, it.summary, it.example, it.moves[:], it.in_sets)


def status(data: bytes) -> Iterator[reports.Status]:
    reply = daemon_pb2.StatusResponse.FromString(data)
    yield reports.Status(
        reply.version,
        reply.pid,
        reply.uptime_seconds,
        reply.jobs,
        reply.threads,
        reply.memory_used,
        reply.memory_limit,
        [reports.Table(table.description, table.size) for table in reply.tables],
        reply.devices[:],
        reply.workers if reply.HasField("workers") else None,
        [reports.Table(resident.description, resident.size) for resident in reply.residents],
        [reports.Usage(it.user, it.running, it.queued, it.cores, it.memory) for it in reply.users],
        reply.cpu_seconds,
    )


def checks(data: bytes) -> Iterator[reports.Check]:
    reply = daemon_pb2.DoctorResponse.FromString(data)
    yield reports.Check(reply.subject, reply.passed, reply.detail)


def job(data: bytes) -> Iterator[reports.JobInfo]:
    yield _job(jobs_pb2.JobInfo.FromString(data))


def jobs(data: bytes) -> Iterator[reports.JobInfo]:
    return map(_job, jobs_pb2.ListJobsResponse.FromString(data).jobs)


def _job(message: jobs_pb2.JobInfo) -> reports.JobInfo:
    state = reports.JobState[jobs_pb2.JobState.Name(message.state).removeprefix("JOB_STATE_")]
    fields = {name: getattr(message, name) for name in reports.JobInfo._fields}
    return reports.JobInfo(**fields)._replace(state=state)


def stopping(data: bytes) -> Iterator[bool]:
    yield daemon_pb2.StopResponse.FromString(data).stopping
