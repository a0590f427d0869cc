"""What every call passes through: its token, its limits, and the report of its failure.

Every call is served as two streams of bytes, which on the wire is what a unary call is too. So no
request is read before its token is checked, and stored events are sent as they are.
"""

import inspect
import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext
from functools import partial
from typing import TypeAlias, TypeVar

import grpc
from google.protobuf.message import Message
from grpc import StatusCode

from cayley.decoding import REASON_KEY, RETRY_KEY
from cayley.transport import LARGEST_KEY
from cayley.v1 import errors_pb2, service_pb2
from cayleyd.errors import BadInput
from cayleyd.rpc.access import Access
from cayleyd.rpc.intake import REQUEST_BYTES, RETRY_SECONDS, SMALL_MESSAGE, Intake, footprint
from cayleyd.wire.refusals import Busy, Refusal, refusal

SERVICE = service_pb2.DESCRIPTOR.services_by_name["Cayley"]
STATUSES = {
    errors_pb2.REASON_BAD_INPUT: StatusCode.INVALID_ARGUMENT,
    errors_pb2.REASON_PAST_LIMIT: StatusCode.OUT_OF_RANGE,
    errors_pb2.REASON_DEVICE: StatusCode.FAILED_PRECONDITION,
    errors_pb2.REASON_OUT_OF_TIME: StatusCode.DEADLINE_EXCEEDED,
    errors_pb2.REASON_OUT_OF_MEMORY: StatusCode.RESOURCE_EXHAUSTED,
    errors_pb2.REASON_STOPPING: StatusCode.UNAVAILABLE,
    errors_pb2.REASON_INTERNAL: StatusCode.INTERNAL,
    errors_pb2.REASON_BUSY: StatusCode.RESOURCE_EXHAUSTED,
    errors_pb2.REASON_UNAUTHENTICATED: StatusCode.UNAUTHENTICATED,
    errors_pb2.REASON_FORBIDDEN: StatusCode.PERMISSION_DENIED,
    errors_pb2.REASON_NO_SUCH_JOB: StatusCode.NOT_FOUND,
    errors_pb2.REASON_SCORER: StatusCode.ABORTED,
    errors_pb2.REASON_STORAGE: StatusCode.FAILED_PRECONDITION,
}
MOST_CALLS, MOST_CALLS_A_USER = 768, 192
"""Each open call has a thread."""
QUICK = {"Cancel", "GetJob", "Status", "Stop"}
"""These are answered past the limits, since they are the way to get back under them."""

Request = TypeVar("Request", bound=Message)
Handler: TypeAlias = Callable[["Call"], Iterable[Message | bytes]]

log = logging.getLogger(__name__)


class Call:
    def __init__(
        self, data: Iterator[bytes], context: grpc.ServicerContext, access: Access, intake: Intake
    ) -> None:
        self.context = context
        self._data, self._intake, self._lease = data, intake, intake.lease()
        metadata = {key: str(value) for key, value in context.invocation_metadata()}
        by_socket = context.peer().startswith("unix:")
        self._identify = partial(access.user, metadata.get("authorization", ""), by_socket)
        self.user = self._identify()
        largest = metadata.get(LARGEST_KEY, "")
        self._largest = int(largest) if largest.isdecimal() and len(largest) < 20 else None

    def requests(self, kind: type[Request]) -> Iterator[Request]:
        self._intake.check_message(self._largest or 0)
        small = self._largest is not None and self._largest <= SMALL_MESSAGE
        size = held = 0
        while True:
            with nullcontext() if small else self._intake.turns.turn():
                if (data := next(self._data, None)) is None:
                    return
                if self._largest is not None and len(data) > self._largest:
                    raise BadInput(f"a message is larger than {LARGEST_KEY} says")
                REQUEST_BYTES.check(size := size + len(data))
                self._intake.resize(self._lease, held := held + footprint(data))
            yield kind.FromString(data)

    def answers(self, kind: type[Request]) -> Iterator[Request]:
        """Further small messages, each of which is let go before the next."""
        for data in self._data:
            if len(data) > SMALL_MESSAGE:
                raise BadInput(f"an answer is past the limit of {SMALL_MESSAGE:,} bytes")
            self._identify()
            yield kind.FromString(data)

    def close(self) -> None:
        """Its requests are no longer held."""
        self._intake.resize(self._lease, 0)

    def request(self, kind: type[Request]) -> Request:
        if (first := next(self.requests(kind), None)) is None:
            raise BadInput("the call has no request")
        return first

    def wanted(self) -> bool:
        """Whether the client is still there. Raises if its token has been revoked."""
        self._identify()
        return self.context.is_active()


class Gate:
    def __init__(self, access: Access, intake: Intake) -> None:
        self.on_end: Callable[[str, str, float], None] = lambda *_: None
        """Is given each call's name, status and seconds."""
        self._access, self._intake = access, intake
        self._open: Counter[str] = Counter()
        self._lock = threading.Lock()

    def open_to(self, server: grpc.Server, servicer: object) -> None:
        """The servicer has a `Handler` named after each call of the service."""
        handlers: dict[str, grpc.RpcMethodHandler[bytes, bytes]] = {
            name: grpc.stream_stream_rpc_method_handler(
                partial(self._serve, name, getattr(servicer, name))
            )
            for name in SERVICE.methods_by_name
        }
        service = grpc.method_handlers_generic_handler(SERVICE.full_name, handlers)
        server.add_generic_rpc_handlers([service])

    def _serve(
        self, name: str, handler: Handler, data: Iterator[bytes], context: grpc.ServicerContext
    ) -> Iterator[bytes]:
        began, status = time.monotonic(), StatusCode.CANCELLED
        try:
            call = Call(data, context, self._access, self._intake)
            with closing(call), self._counted(call.user.name, limited=name not in QUICK):
                replies = handler(call)
                if not inspect.isgeneratorfunction(handler):
                    call.close()  # its job is accepted, and counts what it keeps
                for reply in replies:
                    yield reply if isinstance(reply, bytes) else reply.SerializeToString()
            status = StatusCode.OK
        except grpc.RpcError:
            raise  # the client has gone
        except Exception as failure:
            status = _report(refusal(failure), name, context)
        finally:
            self.on_end(name, status.name, time.monotonic() - began)

    @contextmanager
    def _counted(self, user: str, limited: bool) -> Iterator[None]:
        with self._lock:
            if limited and self._open[user] >= MOST_CALLS_A_USER:
                raise Busy(f"{user} is at the limit of {MOST_CALLS_A_USER} calls", RETRY_SECONDS)
            if limited and self._open.total() >= MOST_CALLS:
                raise Busy(f"the daemon is at its limit of {MOST_CALLS} calls", RETRY_SECONDS)
            self._open[user] += 1
        try:
            yield
        finally:
            with self._lock:
                self._open[user] -= 1


def _report(refused: Refusal, call: str, context: grpc.ServicerContext) -> StatusCode:
    reason = errors_pb2.Reason.Name(refused.reason)
    trailers = [(REASON_KEY, reason)]
    if isinstance(refused, Busy):
        trailers.append((RETRY_KEY, str(round(1000 * refused.retry_seconds))))
    notable = errors_pb2.REASON_UNAUTHENTICATED, errors_pb2.REASON_FORBIDDEN
    level = logging.WARNING if refused.reason in notable else logging.DEBUG
    log.log(level, "call refused", extra={"call": call, "reason": reason, "peer": context.peer()})
    context.set_trailing_metadata(tuple(trailers))
    context.set_code(STATUSES[refused.reason])
    context.set_details(str(refused))
    return STATUSES[refused.reason]
