"""Bad requests, and sizes past each limit, sent to a daemon whose memory the system caps."""

import re
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import repeat

import grpc
import psutil
from hypothesis import HealthCheck, given, settings
from hypothesis.strategies import SearchStrategy

from cayley import decoding
from harness import gigabytes, peak_memory, print_table
from server_trials.bad_requests import ARBITRARY, FLAWED, Case
from server_trials.rig import daemon

CAP, PATIENCE = 3 << 30, 30


def answer(channel: grpc.Channel, call: str, parts: Iterable[bytes]) -> tuple[str, str]:
    """The reason and the message of the refusal, or two empty strings."""
    route = f"/cayley.v1.Cayley/{call}"
    send: grpc.StreamStreamMultiCallable[bytes, bytes] = channel.stream_stream(route)
    try:
        for _ in send(iter(parts), timeout=PATIENCE):
            break  # a garbled request may be a valid one, of any length
    except grpc.RpcError as failure:
        error = decoding.error(failure, "")
        assert error.reason not in ("", "REASON_INTERNAL"), (failure.code(), error)
        return error.reason, str(error)
    return "", ""


def send_many(
    channel: grpc.Channel, cases: SearchStrategy[Case], count: int, seeded: bool = False
) -> Counter[str]:
    """Counts the reasons. Raises with the smallest request that is not refused as it should be."""
    reasons = Counter[str]()

    @settings(
        max_examples=count,
        deadline=None,
        database=None,
        derandomize=seeded,
        suppress_health_check=list(HealthCheck),
    )
    @given(cases)
    def send(case: Case) -> None:
        reason, message = answer(channel, case.call, [case.data])
        assert case.cause is None or re.search(case.cause, message), message
        reasons[reason or "valid after all"] += 1

    send()
    return reasons


def _field(number: int, content: bytes) -> bytes:
    """A length-delimited field, by hand: a message this large takes long to build."""
    size, length = len(content), bytearray()
    while size >= 0x80:
        length.append(size & 0x7F | 0x80)
        size >>= 7
    return bytes([number << 3 | 2, *length, size]) + content


def oversized() -> Iterator[tuple[str, str, Iterable[bytes]]]:
    """The limit's name, a call, and its messages."""
    lrx = _field(1, _field(1, b"lrx_4"))
    problem = _field(1, lrx + _field(2, b"".join(_field(1, it) for it in (b"1", b"0", b"2", b"3"))))
    yield "cells", "Solve", [_field(1, lrx + _field(2, _field(1, b"a") * 65_536))]
    generator = _field(2, _field(1, b"a") + _field(2, bytes(65_535)))
    yield "generator entries", "Info", [_field(1, _field(2, generator * 2049))]
    yield "moves in a path", "Shorten", [problem + _field(2, _field(1, b"X") * 10_000_001)]
    yield "rows in a batch", "Batch", repeat(_field(1, _field(2, b"") * 100_001), 10)
    yield "bytes in a request", "Measure", repeat(_field(2, _field(3, bytes(8 << 20))), 113)


def run(scale: float) -> bool:
    flags = "--memory=16G", "--allow-insecure"  # so that each limit is met before the budget
    with daemon(*flags) as served, grpc.insecure_channel(served.address) as channel:
        served.process.rlimit(psutil.RLIMIT_DATA, (CAP, CAP))
        flawed = send_many(channel, FLAWED, round(10_000 * scale))
        arbitrary = send_many(channel, ARBITRARY, round(1000 * scale))
        limits = []
        for name, call, parts in oversized():
            began, message = time.perf_counter(), answer(channel, call, parts)[1]
            limits.append((name, message, time.perf_counter() - began))
        with served.client() as client:
            assert client.solve("lrx_4", "1 0 2 3").moves == ["X"]
            peak, faults = peak_memory(client), served.faults()
    print_table(
        ["Answer", "Requests with a known flaw", "Garbled requests"],
        [(reason, flawed[reason], arbitrary[reason]) for reason in sorted(flawed | arbitrary)],
    )
    print_table(["Limit", "Refusal", "Seconds"], limits)
    print(f"Faults logged: {faults}. Peak memory: {gigabytes(peak)} of {gigabytes(CAP)}.\n")
    return not faults and all(f"{name} is past the limit" in message for name, message, _ in limits)
