"""Shares a device's time equally between users, however many jobs each has."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from cayleyd.memory import Memory
from cayleyd.native.budget import Budget

POLL = 0.02
"""Seconds between a waiting job's looks at its budget."""


@dataclass(eq=False)
class _Ticket:
    user: Memory
    called: threading.Event = field(default_factory=threading.Event)


class FairQueue:
    """Start-time fair queueing: the next turn goes to the user who has had the least time.

    A user is known by the memory portion that all of that user's budgets share. One who has been
    idle begins level with the user who is being served, and so saves nothing up.
    """

    def __init__(self, clock: Callable[[], float] = time.perf_counter) -> None:
        self._clock, self._lock = clock, threading.Lock()
        self._tickets: list[_Ticket] = []
        """In the order of their arrival, with the one that has the turn."""
        self._had: WeakKeyDictionary[Memory, float] = WeakKeyDictionary()
        self._level = 0.0

    def __len__(self) -> int:
        return len(self._tickets)

    @contextmanager
    def turn(self, budget: Budget) -> Iterator[None]:
        budget.check()
        ticket, began = _Ticket(budget.memory), None
        with self._lock:
            self._tickets.append(ticket)
            if len(self._tickets) == 1:
                self._call_next()
        try:
            while not ticket.called.wait(POLL):
                budget.check()
            began = self._clock()
            yield
        finally:
            with self._lock:
                self._tickets.remove(ticket)
                if began is not None:
                    self._had[ticket.user] = self._level + self._clock() - began
                if ticket.called.is_set() and self._tickets:
                    self._call_next()

    def _call_next(self) -> None:
        ticket = min(self._tickets, key=self._start)
        self._level = self._start(ticket)
        ticket.called.set()

    def _start(self, ticket: _Ticket) -> float:
        return max(self._level, self._had.get(ticket.user, 0.0))
