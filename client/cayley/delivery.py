"""Sees one call through lost connections and restarted daemons, apart from how it is sent."""

import os
import time
from dataclasses import replace
from typing import Any, Generic

from cayley import calls
from cayley.calls import Call, Item
from cayley.decoding import EventReader
from cayley.errors import Busy, Disconnected, ServerError
from cayley.events import Job, Sequenced
from cayley.v1 import jobs_pb2

FIRST_PAUSE, LONGEST_PAUSE = 0.02, 1.0
MOST_FAILED_STARTS = 3
QUIET_SECONDS = 5.0
"""A try that lasted this long had found its job again, even if the job had nothing to say."""


class Delivery(Generic[Item]):
    """A job is submitted under an id that is drawn here, so sending it again makes no second job.

    Only a private daemon's jobs are tied to their call. There a lost connection means that the
    client has died, while on a network it may only mean that a laptop's lid is closed.
    """

    def __init__(self, call: Call[Item, Any], private: bool, patience: float, detach: bool) -> None:
        self._call, self._private, self._patience = call, private, patience
        self._id, self._after = call.watched or ("", 0)
        self._accepted = self._tied = self._owned = self._begun = False
        self._lost_at: float | None = None
        self._tried_at = 0.0
        self._failures = self._failed_starts = 0
        if call.ticket is not None:
            self._id = call.ticket.id = call.ticket.id or os.urandom(8).hex()
            self._tied, self._owned = private and not detach, not detach
            if not self._tied:
                call.ticket.tie = jobs_pb2.TIE_DETACHED if detach else jobs_pb2.TIE_LOOSE
        self._detach, self._pid = detach, os.getpid()

    @property
    def call(self) -> Call[Item, Any]:
        """What to send now."""
        call: Call[Any, Any] = self._call
        if self._accepted and not self._detach:
            call = calls.resume(self._id, self._after, self._tied)
        elif self._lost_at:  # the old reader may hold the first parts of a path
            call = replace(call, read=EventReader())
        return call

    @property
    def cancellation(self) -> Call[Any, Any] | None:
        """What to send if the caller gives up, beside hanging up. A forked child owns no job."""
        if self._pid != os.getpid():
            return None
        return calls.cancel(self._id) if self._owned and not self._tied else None

    def heard(self, item: object) -> None:
        self._begun, self._lost_at, self._failures, self._failed_starts = True, None, 0, 0
        self._accepted |= isinstance(item, Job) or self._call.watched is not None
        if isinstance(item, Sequenced):
            self._after = max(self._after, item.sequence)

    def pause(self, failure: ServerError, daemon_left: bool) -> float:
        """How long to wait before the next try. Raises the failure if there is to be none."""
        self._failures += 1
        if not self._id:
            if self._begun or self._failures > 1 or not daemon_left:
                raise failure
            return FIRST_PAUSE
        if not self._may_recover(failure):
            raise failure
        now, tried_at = time.monotonic(), self._tried_at
        was_back = isinstance(failure, Disconnected) and failure.connected
        if self._lost_at is None or (was_back and now - tried_at > QUIET_SECONDS):
            self._lost_at = now
        self._tried_at = now
        if now - self._lost_at >= self._patience:
            advice = f"job {self._id} may go on: see `cayley watch {self._id}`"
            raise type(failure)(f"{failure}; {advice}", failure.reason)
        return min(FIRST_PAUSE * 1.5 ** min(self._failures, 20), LONGEST_PAUSE)

    def _may_recover(self, failure: ServerError) -> bool:
        if isinstance(failure, Busy):
            return self._accepted
        if isinstance(failure, Disconnected):
            if not self._private:
                return self._accepted or self._lost_at is not None or failure.connected
            if not self._accepted:  # the request itself may be what kills each daemon
                return self._failures < MOST_FAILED_STARTS
            return self._tied or not failure.reason  # a mere watcher does not undo `cayley stop`
        if self._private and self._lost_at and not failure.reason:  # its daemon did not start
            self._failed_starts += 1
            return self._failed_starts < MOST_FAILED_STARTS
        return False
