"""Standard health checking and reflection. They ask for no token, and so are given little."""

import logging
import threading
from collections.abc import Callable, Iterator
from typing import Any

import grpc
from google.protobuf.message import DecodeError, Message
from grpc import StatusCode
from grpc_health.v1 import health, health_pb2
from grpc_reflection.v1alpha import reflection, reflection_pb2

from cayleyd.rpc.gate import SERVICE
from cayleyd.rpc.intake import Turns

MOST_CALLS = 64
"""Of each of the three kinds, so that those which stay open cannot keep out a check."""
MOST_BYTES = 16 << 10
"""In a message, which holds one name."""
PATIENCE = 1.0
"""Seconds after which a call whose message is late is cancelled, if another is waiting."""

log = logging.getLogger(__name__)


class Vitals:
    def __init__(self, server: grpc.Server) -> None:
        checks = self._health = health.HealthServicer()
        self._serving = True
        self._set()
        names = SERVICE.full_name, health.SERVICE_NAME, reflection.SERVICE_NAME
        mirror: Any = reflection.ReflectionServicer(names)
        check, question = health_pb2.HealthCheckRequest, reflection_pb2.ServerReflectionRequest
        services = {
            health.SERVICE_NAME: {
                "Check": _rationed(check, lambda asked, call: [checks.Check(next(asked), call)]),
                "Watch": _rationed(check, lambda asked, call: checks.Watch(next(asked), call)),
            },
            reflection.SERVICE_NAME: {
                "ServerReflectionInfo": _rationed(question, mirror.ServerReflectionInfo)
            },
        }
        server.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler(*service) for service in services.items()]
        )

    def report(self, serving: bool) -> None:
        if serving != self._serving:
            self._serving = serving
            log.info("health changed", extra={"serving": serving})
            self._set()

    def _set(self) -> None:
        statuses = health_pb2.HealthCheckResponse
        for service in "", SERVICE.full_name:
            self._health.set(service, statuses.SERVING if self._serving else statuses.NOT_SERVING)


def _rationed(
    kind: type[Message], answer: Callable[[Iterator[Any], grpc.ServicerContext], Any]
) -> "grpc.RpcMethodHandler[bytes, bytes]":
    places, turns = threading.Semaphore(MOST_CALLS), Turns(PATIENCE)

    def requests(data: Iterator[bytes], context: grpc.ServicerContext) -> Iterator[Message]:
        while True:
            with turns.turn(on_loss=context.cancel):
                if (message := next(data, None)) is None:
                    return
            if len(message) > MOST_BYTES:
                context.abort(StatusCode.OUT_OF_RANGE, f"the request is past {MOST_BYTES:,} bytes")
            yield kind.FromString(message)

    def serve(data: Iterator[bytes], context: grpc.ServicerContext) -> Iterator[bytes]:
        if not places.acquire(blocking=False):
            context.abort(StatusCode.RESOURCE_EXHAUSTED, f"{MOST_CALLS} such calls are open")
        try:
            for reply in answer(requests(data, context), context):
                yield reply.SerializeToString()
        except (DecodeError, StopIteration):
            context.abort(StatusCode.INVALID_ARGUMENT, "the request is missing or garbled")
        finally:
            places.release()

    return grpc.stream_stream_rpc_method_handler(serve)
