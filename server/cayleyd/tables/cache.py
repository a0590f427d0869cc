"""The tables that stay warm between requests."""

import os
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from cayleyd import memo
from cayleyd.descriptions import Description
from cayleyd.errors import Exhausted, OutOfTime
from cayleyd.memory import Memory
from cayleyd.native.budget import Budget, enter_background
from cayleyd.tables.disk import Disk

WAIT_SLICE = 0.02
"""Seconds between looks at the clock while another request builds the table."""
BACKGROUND_SECONDS = 600
IDLE_NICENESS = 19


class Table(Protocol):
    """Never changed once it is held. It owns a lease on its memory, which dropping it returns."""

    @property
    def nbytes(self) -> int: ...

    @property
    def description(self) -> Description: ...


TableT = TypeVar("TableT", bound=Table)


@dataclass(frozen=True)
class Key(Generic[TableT]):
    """Names a table by its type and by all that its contents depend on."""

    kind: type[TableT]
    identity: Hashable


class Tables:
    """Shares tables between requests, builds each once, and drops the coldest for room."""

    def __init__(self, memory: Memory, disk: Disk) -> None:
        self.memory = memory
        self.disk = disk
        self._held: OrderedDict[Key[Any], Any] = OrderedDict()
        self._last_used: dict[Key[Any], float] = {}
        self._building: dict[Key[Any], tuple[threading.Event, Budget]] = {}
        self._background: dict[Key[Any], tuple[threading.Thread, Budget]] = {}
        self._growing: set[Key[Any]] = set()
        self._lock = threading.Lock()
        memory.evict = self._evict

    def held(self) -> list[Table]:
        with self._lock:
            return list(self._held.values())

    def peek(self, key: Key[TableT]) -> TableT | None:
        with self._lock:
            if key in self._held:
                self._touch(key)
            return self._held.get(key)

    def is_building(self, key: Key[Any]) -> bool:
        return key in self._building

    def put(self, key: Key[TableT], table: TableT) -> None:
        with self._lock:
            self._held[key] = table
            self._touch(key)

    def drop(self, key: Key[Any]) -> None:
        with self._lock:
            self._last_used.pop(key, None)
            table = self._held.pop(key, None)  # noqa: F841  freed once the lock is let go

    def get(self, key: Key[TableT], build: Callable[[Budget], TableT], budget: Budget) -> TableT:
        """The table, built within `budget` unless it is held or another request is building it."""
        while True:
            with self._lock:
                if key in self._held:
                    self._touch(key)
                    table: TableT = self._held[key]
                    return table
                if key not in self._building:
                    self._building[key] = (built := threading.Event()), budget
                    if key in self._background:  # at idle priority, it would be slow to wait for
                        self._background[key][1].cancel()
                    break
                built, builder = self._building[key]
            builder.lend(width := budget.width)
            try:
                while not built.wait(WAIT_SLICE):
                    budget.check()
            finally:
                builder.lend(-width)
        try:
            table = build(budget)
            self.put(key, table)
            return table
        finally:
            with self._lock:
                del self._building[key]
            built.set()

    @contextmanager
    def growing(self, key: Key[Any]) -> Iterator[bool]:
        """Says whether this request is the one that may put a larger table in this one's place."""
        with self._lock:
            alone = key not in self._growing
            self._growing.add(key)
        try:
            yield alone
        finally:
            if alone:
                self._growing.remove(key)

    def get_or_finish_later(
        self, key: Key[TableT], build: Callable[[Budget], TableT], budget: Budget
    ) -> TableT:
        """As `get`. If time runs out, the next request finds the table built."""
        try:
            return self.get(key, build, budget)
        except OutOfTime:
            if not budget.cancelled:
                self.finish_later(key, build, threads=1)
            raise

    def finish_later(
        self, key: Key[TableT], build: Callable[[Budget], TableT], threads: int
    ) -> None:
        """Builds the table at idle priority. No request waits for it, and a failure is silent."""
        budget = Budget(BACKGROUND_SECONDS, threads, self.memory)

        def work() -> None:
            with suppress(OSError):  # only Linux gives a thread a priority of its own
                os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), IDLE_NICENESS)
            enter_background()
            try:
                with suppress(Exhausted):
                    self.put(key, build(budget))
            finally:
                with self._lock:
                    del self._background[key]

        with self._lock:
            if key not in self._held and key not in self._building and not self._background:
                thread = threading.Thread(target=work, name="tables", daemon=True)
                self._background[key] = thread, budget
                thread.start()

    def close(self) -> None:
        with self._lock:
            running = list(self._background.values())
        for thread, budget in running:
            budget.cancel()
            thread.join()

    def _touch(self, key: Key[Any]) -> None:
        self._held.move_to_end(key)
        self._last_used[key] = time.monotonic()

    def _evict(self) -> bool:
        """Drops the coldest of the tables and of what is memoised."""
        with self._lock:
            key = next(iter(self._held), None)
            colder = key is not None and self._last_used[key] <= memo.coldest_use()
            if key is not None and colder:
                del self._last_used[key]
                table = self._held.pop(key)  # noqa: F841  freed once the lock is let go
        return colder or memo.evict()
