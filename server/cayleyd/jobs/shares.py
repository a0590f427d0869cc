"""Divides the machine between its users, however many jobs each has.

Users with work running get equal parts of the cores, and what one leaves unused goes to the others.
A user's jobs past `Quota.running` wait in line behind that user's own, so nobody ever waits for
another user's job to end.
"""

import math
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from cayleyd import gil
from cayleyd.engine import Engine
from cayleyd.memory import Memory, Portion
from cayleyd.native.budget import Budget
from cayleyd.native.meter import Meter, Metered
from cayleyd.wire.refusals import Busy

MOST_JOBS = 512
"""Of all users, running or queued. Each has two threads."""
RETRY_SECONDS = 0.1, 60.0
"""The least and the most that a refused client is told to wait."""
HEADROOM = 2.0
"""Times its measured use, what is kept for a user. Less lets the others crowd it out for good."""


@dataclass(frozen=True)
class Quota:
    """What each user may have."""

    running: int
    queued: int
    seconds: float


@dataclass(eq=False)
class Turn:
    """A place in a user's line, and then among the running."""

    user: str
    seconds: float = math.inf
    queues: bool = True
    ready: threading.Event = field(default_factory=threading.Event)
    began: float = 0.0


@dataclass
class _Account:
    memory: Portion
    meter: Meter = field(default_factory=Meter)
    running: set[Turn] = field(default_factory=set)
    waiting: deque[Turn] = field(default_factory=deque)
    claim: float = math.inf
    """The cores that it seems to want."""

    @property
    def jobs(self) -> list[Turn]:
        return [turn for turn in self.running if turn.queues]


class Usage(NamedTuple):
    running: int
    queued: int
    cores: float
    memory: int


class Shares:
    def __init__(self, engine: Engine, quota: Quota, shared: Callable[[], bool]) -> None:
        """`shared` says whether there can be several users, for whom memory is then reserved."""
        self.quota, self._shared = quota, shared
        whole = engine.budget(math.inf)
        self._cores, self._memory = whole.threads, whole.memory
        self._accounts: dict[str, _Account] = {}
        self._lock, self._measured = threading.Lock(), time.monotonic()

    def counts(self) -> tuple[int, int]:
        """How many turns are running, and how many wait."""
        with self._lock:
            accounts = self._accounts.values()
            return sum(len(it.running) for it in accounts), sum(len(it.waiting) for it in accounts)

    def usage(self) -> dict[str, Usage]:
        """Of each user who has work."""
        with self._lock:
            return {
                user: Usage(
                    len(it.running), len(it.waiting), it.meter.cores or self._cores, it.memory.used
                )
                for user, it in self._accounts.items()
            }

    def join(self, turn: Turn, *, forced: bool = False) -> None:
        """Raises `Busy` if there is no room, unless the job was accepted before."""
        with self._lock:
            if turn.queues and not forced:
                self._make_sure_of_room(turn.user)
            if turn.user not in self._accounts:
                self._accounts[turn.user] = _Account(Portion(self._memory))
            account = self._accounts[turn.user]
            if turn.queues:
                account.waiting.append(turn)
            else:
                account.running.add(turn)
            account.claim = math.inf
            self._advance(account)

    def leave(self, turn: Turn) -> None:
        with self._lock:
            account = self._accounts[turn.user]
            if turn in account.running:
                account.running.remove(turn)
            else:
                account.waiting.remove(turn)
            if not (account.running or account.waiting):
                del self._accounts[turn.user]
            self._advance(account)

    def measure(self, after: float = 0.0) -> None:
        """Passes on the cores that users have left unused, if `after` seconds have gone by."""
        with self._lock:
            if (seconds := time.monotonic() - self._measured) <= after:
                return
            self._measured += seconds
            for account in self._accounts.values():
                use = account.meter.take() / seconds
                account.claim = HEADROOM * use if account.meter.cores else math.inf
            self._divide()

    def budget(self, turn: Turn, seconds: float) -> Budget:
        account = self._accounts[turn.user]
        memory: Memory = account.memory if self._shared() else self._memory
        return Metered(seconds, self._cores, memory, account.meter)

    def _make_sure_of_room(self, user: str) -> None:
        most = self.quota.running + self.quota.queued
        if (own := self._accounts.get(user)) and len(own.jobs) + len(own.waiting) >= most:
            raise Busy(f"{user} is at the limit of {most} unfinished jobs", _until_one_ends(own))
        accounts = self._accounts.values()
        if sum(len(it.running) + len(it.waiting) for it in accounts) >= MOST_JOBS:
            raise Busy(
                f"the daemon is at its limit of {MOST_JOBS} jobs", _until_one_ends(*accounts)
            )

    def _advance(self, changed: _Account) -> None:
        for _ in range(min(len(changed.waiting), self.quota.running - len(changed.jobs))):
            changed.running.add(turn := changed.waiting.popleft())
            turn.began = time.monotonic()
            turn.ready.set()
        self._divide()

    def _divide(self) -> None:
        accounts = self._accounts.values()
        users, level = len(accounts), _level(self._cores, [it.claim for it in accounts])
        for account in accounts:
            account.meter.cores = level if users > 1 else 0
            account.meter.team = max(1, round(level / max(1, len(account.running))))
            account.memory.fair = self._memory.limit // (users + 1)
        gil.hurry("users", users > 1)


def _level(cores: float, claims: list[float]) -> float:
    """The most that anyone may use, once the claims that are smaller have been met."""
    claims = sorted(claims, reverse=True)
    while len(claims) > 1 and claims[-1] < cores / len(claims):
        cores -= claims.pop()
    return cores / max(1, len(claims))


def _until_one_ends(*accounts: _Account) -> float:
    ends = (turn.began + turn.seconds for account in accounts for turn in account.jobs)
    least, most = RETRY_SECONDS
    return min(max(least, min(ends, default=0) - time.monotonic()), most)
