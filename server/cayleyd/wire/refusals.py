"""Gives whatever goes wrong its reason from `errors.proto`."""

import logging

from google.protobuf.message import DecodeError

from cayley.v1 import errors_pb2
from cayleyd.errors import BadInput, DeviceError, OutOfMemory, OutOfTime, PastLimit

REASONS = (
    (PastLimit, errors_pb2.REASON_PAST_LIMIT),
    (BadInput, errors_pb2.REASON_BAD_INPUT),
    (DecodeError, errors_pb2.REASON_BAD_INPUT),
    (DeviceError, errors_pb2.REASON_DEVICE),
    (OutOfTime, errors_pb2.REASON_OUT_OF_TIME),
    (OutOfMemory, errors_pb2.REASON_OUT_OF_MEMORY),
    (MemoryError, errors_pb2.REASON_OUT_OF_MEMORY),
)
"""The first that fits applies."""
MESSAGE_LENGTH = 600
"""Even when each character is escaped, this fits the 8 KiB that clients accept in trailers."""

log = logging.getLogger(__name__)


class Refusal(Exception):
    """A failure as a client hears of it."""

    def __init__(self, reason: errors_pb2.Reason.ValueType, message: str) -> None:
        super().__init__(" ".join(message.splitlines())[:MESSAGE_LENGTH])
        self.reason = reason


class Busy(Refusal):
    def __init__(self, cause: str, retry_seconds: float) -> None:
        super().__init__(errors_pb2.REASON_BUSY, f"{cause}: try again in {retry_seconds:.1f} s")
        self.retry_seconds = retry_seconds


class Stopping(Refusal):
    def __init__(self, message: str = "the daemon is stopping") -> None:
        super().__init__(errors_pb2.REASON_STOPPING, message)


class StorageError(Refusal):
    def __init__(self, message: str) -> None:
        super().__init__(errors_pb2.REASON_STORAGE, message)


def refusal(failure: Exception) -> Refusal:
    """Logs a failure that is the daemon's own fault."""
    if isinstance(failure, Refusal):
        return failure
    for kind, reason in REASONS:
        if isinstance(failure, kind):
            return Refusal(reason, str(failure) or "the system ran out of memory")
    log.error("a fault", exc_info=failure)
    message = f"a fault in the daemon, whose log has the details: {failure!r}"
    return Refusal(errors_pb2.REASON_INTERNAL, message)
