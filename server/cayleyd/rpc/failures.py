"""Turns what goes wrong in a call into its status and its reason from `errors.proto`."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import grpc
from grpc import StatusCode

from cayley.decoding import REASON_KEY
from cayley.v1 import errors_pb2
from cayleyd.errors import BadInput, DeviceError, OutOfMemory, OutOfTime, PastLimit
from cayleyd.jobs import Busy, Stopping

REFUSALS = (
    (PastLimit, StatusCode.OUT_OF_RANGE, errors_pb2.REASON_PAST_LIMIT),
    (BadInput, StatusCode.INVALID_ARGUMENT, errors_pb2.REASON_BAD_INPUT),
    (DeviceError, StatusCode.FAILED_PRECONDITION, errors_pb2.REASON_DEVICE),
    (OutOfTime, StatusCode.DEADLINE_EXCEEDED, errors_pb2.REASON_OUT_OF_TIME),
    (OutOfMemory, StatusCode.RESOURCE_EXHAUSTED, errors_pb2.REASON_OUT_OF_MEMORY),
    (MemoryError, StatusCode.RESOURCE_EXHAUSTED, errors_pb2.REASON_OUT_OF_MEMORY),
    (Busy, StatusCode.RESOURCE_EXHAUSTED, errors_pb2.REASON_BUSY),
    (Stopping, StatusCode.UNAVAILABLE, errors_pb2.REASON_STOPPING),
)
"""The first that fits applies."""
MESSAGE_LENGTH = 600
"""Even when each character is escaped, this fits the 8 KiB that clients accept in trailers."""

log = logging.getLogger(__name__)


@contextmanager
def reported(context: grpc.ServicerContext) -> Iterator[None]:
    try:
        yield
    except grpc.RpcError:
        raise  # the client has gone
    except Exception as failure:
        code, reason, message = _classify(failure)
        context.set_trailing_metadata(((REASON_KEY, errors_pb2.Reason.Name(reason)),))
        context.abort(code, " ".join(message.splitlines())[:MESSAGE_LENGTH])


def _classify(failure: Exception) -> tuple[StatusCode, errors_pb2.Reason.ValueType, str]:
    for kind, code, reason in REFUSALS:
        if isinstance(failure, kind):
            return code, reason, str(failure) or "the system ran out of memory"
    log.error("a call failed", exc_info=failure)
    message = f"a fault in the daemon, whose log has the details: {failure!r}"
    return StatusCode.INTERNAL, errors_pb2.REASON_INTERNAL, message
