"""The daemon's side of a cluster.

Rows go out in rounds, a parcel to a worker at a time. A row that is still open after one round,
because it can be polished or because its worker was lost, is in the next. Rows with no path have
rounds to themselves before others are polished further. Where `auto` has fewer rows than workers,
the spare workers restart those rows with other seeds. Losing a parcel ends the round, or the other
parcels could take all the time that its rows need.

Dask's blocking calls have no time-out, and a suspended process never answers. So each question is
put on the client's event loop, and no job waits for one.
"""

import asyncio
import logging
import queue
import secrets
import time
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError, Future, wait
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import distributed

from cayley.v1 import puzzle_pb2
from cayleyd.engine import Request, Row, RowResult
from cayleyd.engine import methods as registry
from cayleyd.events import Progress, Result
from cayleyd.jobs.cluster import parcels, worker
from cayleyd.jobs.incumbents import Incumbents
from cayleyd.native.budget import Budget
from cayleyd.wire.replies import Report

CONNECT_SECONDS = 10
COLLECT_SECONDS = 0.5
"""Between visits to the workers for their news."""
LOOK_SECONDS = 0.02
RECALL_SECONDS = 1.0
"""How long cancelled parcels have to come back."""
OVERTIME_SECONDS = 0.3
"""Of those, how many may lie past the job's deadline."""
SILENCE_SHARE, LEAST_SILENCE, MOST_SILENCE = 0.15, 0.5, 5.0
"""A worker is lost if it does not answer for this part of the job's time, within these seconds.
Less would rerun the rows of workers that are merely busy."""
LISTING_SECONDS = 0.25
"""Between visits to the scheduler for its workers."""
CLOSE_SECONDS = 2
EARLY_ROUND_SHARE = 0.3
"""Of an anytime method's time, what a round takes while it is not known how long all paths are."""
SHORTEST_ROUND = 0.1
MOST_FAILURES = 3
"""Rows whose parcels failed this often are left to the daemon."""

log = logging.getLogger(__name__)


class Cluster:
    def __init__(self, address: str) -> None:
        self.client: Any = distributed.Client(
            address, timeout=CONNECT_SECONDS, set_as_default=False, name="cayleyd"
        )
        self.warm: dict[str, set[str]] = defaultdict(set)
        """The digests of the puzzles that each worker has had."""
        self.unanswered: dict[str, Future[Any]] = {}
        """A worker that is new, or has fallen silent, gets no parcel until it answers this."""
        self._listed: list[str] = []
        self._heard = 0.0
        self.begin(self._list_workers).result(CONNECT_SECONDS)
        wait(self.unanswered.values(), CONNECT_SECONDS)
        self._listing = self.begin(self._keep_listing)

    def close(self) -> None:
        self._listing.cancel()
        with suppress(TimeoutError):
            self.client.close(CLOSE_SECONDS)

    def begin(self, call: Callable[..., Any], *arguments: object, **named: object) -> Future[Any]:
        """On its own loop, each call of a Dask client is a coroutine."""

        async def answer() -> Any:
            return await call(*arguments, **named)

        return asyncio.run_coroutine_threadsafe(answer(), self.client.loop.asyncio_loop)

    def ask(self, address: str, names: list[str], cancel: bool) -> Future[Any]:
        """For a worker's news of those parcels."""
        return self.begin(self.client.run, worker.collect, names, cancel, workers=[address])

    async def _list_workers(self) -> None:
        listed = list(await self.client.nthreads())
        for address in set(listed) - set(self._listed):  # its first answer waits for its imports
            self.unanswered[address] = self.ask(address, [], cancel=False)
        self._listed, self._heard = listed, time.monotonic()

    async def _keep_listing(self) -> None:
        while True:
            await asyncio.sleep(LISTING_SECONDS)
            try:
                await self._list_workers()
            except (OSError, CancelledError, RuntimeError, AttributeError):  # it is reconnecting
                self._listed = []

    @property
    def workers(self) -> list[str]:
        """Those that answer. None while the scheduler is lost."""
        if self.client.status != "running" or time.monotonic() - self._heard > MOST_SILENCE:
            return []
        silent = {it for it, answer in self.unanswered.copy().items() if not answer.done()}
        return [it for it in self._listed if it not in silent]

    def spread(
        self,
        user: str,
        listed: puzzle_pb2.Rows,
        rows: Sequence[Row],
        request: Request,
        budget: Budget,
        incumbents: Incumbents,
    ) -> Generator[Report, None, list[int]]:
        """Returns the rows that the daemon must see to: all open ones if no worker is left.

        The caller keeps the incumbents up to date with each report.
        """
        return _Spread(self, user, listed, rows, request, budget, incumbents).run()


@dataclass
class _Flight:
    indices: list[int]
    worker: str
    task: Any


class _Question(NamedTuple):
    answer: Future[Any]
    asked: float


class _Spread:
    def __init__(
        self,
        cluster: Cluster,
        user: str,
        listed: puzzle_pb2.Rows,
        rows: Sequence[Row],
        request: Request,
        budget: Budget,
        incumbents: Incumbents,
    ) -> None:
        self._cluster, self._user, self._listed, self._rows = cluster, user, listed, rows
        self._request, self._budget, self._incumbents = request, budget, incumbents
        self._digests = [row.problem.puzzle.digest for row in rows]
        self._anytime = registry.named(request.method).anytime
        self._restarts = request.method.lower() == "auto"
        self._visits, self._failures = [0] * len(rows), [0] * len(rows)
        self._done: set[int] = set()
        self._flights: dict[str, _Flight] = {}
        self._landed: queue.SimpleQueue[tuple[str, Future[Any]]] = queue.SimpleQueue()
        self._workers = cluster.workers
        self._questions: dict[str, _Question] = {}
        self._patience = min(max(SILENCE_SHARE * budget.remaining, LEAST_SILENCE), MOST_SILENCE)
        self._collect_due = 0.0
        self._cut_short = False

    def run(self) -> Generator[Report, None, list[int]]:
        first = True
        try:
            while self._workers and self._budget.remaining > SHORTEST_ROUND:
                indices = [it for it in self._open() if self._failures[it] < MOST_FAILURES]
                if not indices:
                    break
                unsolved = [] if first else list(filter(self._lacks_path, indices))
                many = self._anytime and len(unsolved or indices) > len(self._workers)
                share = EARLY_ROUND_SHARE if many and (first or unsolved) else 1
                clock = self._budget.share(share * self._budget.remaining)
                yield from self._round(unsolved or indices, clock, not first, bool(unsolved))
                first = False
        finally:
            self._questions.clear()
            self._ask(cancel=True)
            self._flights.clear()
        if self._budget.remaining > SHORTEST_ROUND:
            return self._open()
        return [index for index in self._open() if index not in self._incumbents.results]

    def _open(self) -> list[int]:
        indices = range(len(self._rows))
        return [it for it in indices if not (it in self._done or self._incumbents.settled(it))]

    def _lacks_path(self, index: int) -> bool:
        return self._incumbents.path(index) is None and not self._incumbents.settled(index)

    def _round(
        self, indices: list[int], clock: Budget, measured: bool, hurry: bool
    ) -> Iterator[Report]:
        """In a `hurry`, it ends once every row has a path."""
        backlog = parcels.Backlog({it: self._weight(it, measured) for it in indices}, self._digests)
        spare = len(self._workers) - len(indices) if self._restarts else 0
        restarts = [indices[number % len(indices)] for number in range(spare)]
        self._cut_short = False
        while self._workers and not (self._budget.expired or self._cut_short):
            busy = {flight.worker for flight in self._flights.values()}
            for address in (it for it in self._workers if it not in busy and not clock.expired):
                if backlog:
                    taken, part = backlog.take(*self._warmth(address), len(self._workers))
                    part = 1 if len(indices) <= len(self._workers) else part * len(self._workers)
                    self._send(address, taken, min(1, part) * clock.remaining)
                elif restarts:
                    self._send(address, [restarts.pop()], clock.remaining)
            if not self._flights or (spare > 0 and all(map(self._incumbents.settled, indices))):
                break
            if hurry and self._anytime and not any(map(self._lacks_path, indices)):
                break
            yield from self._listen(cancel=False)
            phase = f"on {len(self._workers)} workers"
            yield Progress(phase, len(self._incumbents.results), len(self._rows))
        grace = min(RECALL_SECONDS, max(0.0, self._budget.remaining) + OVERTIME_SECONDS)
        deadline, self._collect_due = time.monotonic() + grace, 0.0
        while self._flights and self._workers and time.monotonic() < deadline:
            yield from self._listen(cancel=True)
        self._flights.clear()  # a worker gives up a parcel that nobody asks about

    def _weight(self, index: int, measured: bool) -> float:
        path = self._incumbents.path(index)
        cells = self._rows[index].problem.puzzle.cells
        return parcels.weight(cells, None if path is None else len(path), measured)

    def _warmth(self, address: str) -> tuple[set[str], set[str]]:
        warm = self._cluster.warm
        return warm[address], set().union(*(warm[it] for it in self._workers if it != address))

    def _send(self, address: str, indices: list[int], seconds: float) -> None:
        message, places = puzzle_pb2.Rows(), dict[int, int]()
        for row in (self._listed.rows[index] for index in indices):
            if row.puzzle not in places:
                places[row.puzzle] = len(places)
                message.puzzles.append(self._listed.puzzles[row.puzzle])
            message.rows.append(row)
            message.rows[-1].puzzle = places[row.puzzle]
            message.rows[-1].ClearField("path")
        known = [self._incumbents.resumed(index, self._rows[index]).known for index in indices]
        seed = self._request.seed + (self._visits[indices[0]] if self._anytime else 0)
        for index in indices:
            self._visits[index] += 1
        name, request = f"cayley-{secrets.token_hex(8)}", replace(self._request, seed=seed)
        parcel = worker.Parcel(
            name, self._user, message.SerializeToString(), known, request, max(1e-3, seconds)
        )
        task = self._cluster.client.submit(worker.solve, parcel, key=name, workers=[address])
        self._flights[name] = _Flight(indices, address, task)
        task.add_done_callback(self._fetch)
        self._cluster.warm[address].add(self._digests[indices[0]])

    def _fetch(self, task: Any) -> None:
        if task.key in self._flights:
            receipt = self._cluster.begin(self._cluster.client.gather, task)
            receipt.add_done_callback(lambda _: self._landed.put((task.key, receipt)))

    def _listen(self, cancel: bool) -> Iterator[Report]:
        """Takes a parcel that has come back, and the news of those that are out."""
        with suppress(queue.Empty):
            name, receipt = self._landed.get(timeout=LOOK_SECONDS)
            if flight := self._flights.pop(name, None):
                yield from self._unpack(flight, receipt)
        yield from self._collect()
        if time.monotonic() >= self._collect_due:
            self._ask(cancel)
            self._collect_due = time.monotonic() + (LOOK_SECONDS if cancel else COLLECT_SECONDS)

    def _unpack(self, flight: _Flight, fetched: Future[Any]) -> Iterator[Report]:
        try:
            receipt: worker.Receipt = fetched.result()
        except Exception as failure:
            self._lose(flight, repr(failure))
            return
        yield from self._replayed(flight, receipt.results)
        for index in flight.indices:
            had_its_time = not (self._anytime or self._cut_short)
            if not receipt.timed_out or (had_its_time and self._incumbents.path(index) is not None):
                self._done.add(index)

    def _ask(self, cancel: bool) -> None:
        """Each worker by itself, so that a silent one holds up no other."""
        names = list(self._flights)
        for address in {it.worker for it in self._flights.values()} - self._questions.keys():
            answer = self._cluster.ask(address, names, cancel)
            self._questions[address] = _Question(answer, time.monotonic())

    def _collect(self) -> Iterator[Report]:
        for address, (answer, asked) in list(self._questions.items()):
            if answer.done():
                del self._questions[address]
                yield from self._news(address, answer)
            elif time.monotonic() - asked > self._patience:
                self._cluster.unanswered[address] = self._questions.pop(address).answer
        self._workers = self._cluster.workers
        for name, flight in list(self._flights.items()):
            if flight.worker not in self._workers:
                self._lose(self._flights.pop(name), "the worker is gone, or does not answer")

    def _news(self, address: str, answer: Future[Any]) -> Iterator[Report]:
        try:
            news: dict[str, dict[int, Result]] = answer.result()[address]
        except Exception as failure:
            log.warning("a worker cannot be asked", extra={"cause": repr(failure)})
            return
        for name, results in news.items():
            if flight := self._flights.get(name):  # or else its receipt has told all
                yield from self._replayed(flight, results)

    def _lose(self, flight: _Flight, cause: str) -> None:
        facts = {"worker": flight.worker, "rows": len(flight.indices), "cause": cause}
        log.warning("a parcel is lost, and its rows will run again", extra=facts)
        self._cut_short = True
        for index in flight.indices:
            self._failures[index] += 1

    def _replayed(self, flight: _Flight, results: dict[int, Result]) -> Iterator[Report]:
        """A worker may run another release, so its paths are replayed here too."""
        for place, result in results.items():
            index = flight.indices[place]
            best = self._incumbents.path(index)
            path, problem = result.path, self._rows[index].problem
            counts = path is not None and (best is None or len(path) < len(best))
            if path is not None and counts and not problem.solved_by(path):
                raise RuntimeError(f"the worker {flight.worker} sent a wrong path")
            yield RowResult(index, result)
