"""What callers can make the daemon hold before any work begins."""

import queue
import threading
from contextlib import ExitStack

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from cayley import BadInput, Busy, Client, Exhausted, Row, decoding
from cayley.v1 import puzzle_pb2, requests_pb2
from cayleyd.rpc import vitals
from cayleyd.rpc.intake import Turns
from daemons import eventually

REFLECT = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"
MIB = 1 << 20


def padded(mebibytes):
    """Rows that cost eight times their size."""
    return [Row("lrx_4", "1 0 2 3", id=f"{n}{'x' * (MIB // 2)}") for n in range(2 * mebibytes)]


def held_open(channel, route, stack, *messages):
    """A call that has sent these messages, and may send more."""
    pending = queue.SimpleQueue()
    for message in messages:
        pending.put(message)
    call = channel.stream_stream(route)(iter(pending.get, None))
    stack.callback(pending.put, None)
    stack.callback(call.cancel)
    return call


def test_requests_are_counted_refused_and_let_go(serve):
    address = serve("--memory=512M", "--allow-insecure").address
    rows = puzzle_pb2.Rows(rows=[{"id": "x" * MIB}])
    part = requests_pb2.VerifyRequest(rows=rows).SerializeToString()
    with Client(address) as client, grpc.insecure_channel(address) as channel:
        with ExitStack() as calls:
            held_open(channel, "/cayley.v1.Cayley/Verify", calls, *[part] * 26)
            eventually(lambda: client.status().memory_used > 26 * 8 * MIB)
            with pytest.raises(Busy, match="holds the memory"):
                client.verify(padded(8))
            assert client.solve("lrx_4", "1 0 2 3").moves == ["X"]
        eventually(lambda: client.status().memory_used < 26 * 8 * MIB)
        assert len(client.verify(padded(8))) == 16

        with pytest.raises(Exhausted, match="raise --memory"):
            client.verify(padded(33))
        with pytest.raises(BadInput, match="raise --memory"):
            client.verify([Row("lrx_4", "1 0 2 3", id="x" * 33 * MIB)])
        with pytest.raises(grpc.RpcError) as undeclared:
            channel.unary_unary("/cayley.v1.Cayley/Info")(bytes(33 * MIB))
        assert undeclared.value.code() is grpc.StatusCode.RESOURCE_EXHAUSTED
        with pytest.raises(grpc.RpcError) as understated:
            small = [("cayley-largest-message", "1")]
            channel.unary_unary("/cayley.v1.Cayley/Verify")(part, metadata=small)
        assert isinstance(decoding.error(understated.value, ""), BadInput)


def test_an_accepted_job_no_longer_counts_as_a_request(serve):
    state = list(range(39, -1, -1))
    rows = [Row("lrx_40", state, id=row.id) for row in padded(20)]
    with Client(serve("--memory=512M").address) as client:
        events = client.batch_stream(rows, time=600)
        next(events)
        assert len(client.verify(padded(14))) == 28
        events.close()


def test_a_turn_is_waited_for_and_a_stalled_one_is_lost():
    order, turns = [], Turns(600)

    def follow():
        with turns.turn():
            order.append("second")

    with turns.turn():
        (follower := threading.Thread(target=follow)).start()
        follower.join(0.05)
        order.append("first")
    follower.join()
    turns = Turns(0)
    with turns.turn(on_loss=lambda: order.append("lost")):
        follow()
    assert order == ["first", "second", "lost", "second"]


def test_calls_that_need_no_token_are_rationed(serve):
    address = serve().address
    check = health_pb2.HealthCheckRequest
    with grpc.insecure_channel(address) as channel, ExitStack() as calls, Client(address) as owner:
        health = health_pb2_grpc.HealthStub(channel)
        with pytest.raises(grpc.RpcError, match="OUT_OF_RANGE"):
            health.Check(check(service="x" * MIB))
        with pytest.raises(grpc.RpcError, match="NOT_FOUND"):
            health.Check(check(service="another"))
        with pytest.raises(grpc.RpcError, match="INVALID_ARGUMENT"):
            channel.unary_unary(REFLECT)(b"\xff")
        for _ in range(vitals.MOST_CALLS):
            calls.callback((watch := health.Watch(check())).cancel)
            next(watch)
        with pytest.raises(grpc.RpcError, match="RESOURCE_EXHAUSTED"):
            next(health.Watch(check()))
        idle = [held_open(channel, REFLECT, calls) for _ in range(2)]
        eventually(lambda: any(it.done() for it in idle))
        assert health.Check(check()).status == health_pb2.HealthCheckResponse.SERVING
        assert owner.jobs() == []
        calls.close()
        eventually(lambda: is_watched(health))


def is_watched(health):
    try:
        return next(health.Watch(health_pb2.HealthCheckRequest()))
    except grpc.RpcError:
        return False
