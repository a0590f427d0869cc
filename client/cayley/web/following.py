"""What the page shows of a job, kept up to date from its events."""

import threading
from collections import OrderedDict
from contextlib import closing, suppress
from typing import Any

from cayley import (
    Bound,
    CayleyError,
    Client,
    Event,
    Intersection,
    Progress,
    Result,
    Round,
    RowResult,
    Solution,
)

MOST_FOLLOWED = 4
MOST_POINTS = 400


class Curve:
    """It thins itself, so its size stays level however long a job runs."""

    def __init__(self) -> None:
        self._points: list[tuple[float, ...]] = []
        self._last: list[tuple[float, ...]] = []
        self._seen, self._step = 0, 1

    def add(self, *point: float) -> None:
        kept = self._seen % self._step == 0
        self._points += [point] * kept
        self._last, self._seen = [point] * (not kept), self._seen + 1
        if len(self._points) > MOST_POINTS:
            self._points, self._step = self._points[::2], 2 * self._step

    @property
    def points(self) -> list[tuple[float, ...]]:
        return self._points + self._last


class Followed:
    def __init__(self, client: Client, job: str) -> None:
        self.results: dict[int, Result] = {}
        """By row. A solve has the one row 0, whose outcome is `solved` until it ends."""
        self.paths: dict[int, str] = {}
        """Joined by dots, which takes a tenth of the room of a list."""
        self._lengths, self._rounds = Curve(), Curve()
        self._facts: dict[str, Any] = {"ended": False, "bound": 0, "phase": "", "met": None}
        self._total = self._reports = 0
        self.dropped = False
        self._lock = threading.Lock()
        threading.Thread(target=self._follow, args=[client, job], daemon=True).start()

    def summary(self) -> dict[str, Any]:
        with self._lock:
            return self._facts | {"lengths": self._lengths.points, "rounds": self._rounds.points}

    def moves(self, row: int) -> list[str] | None:
        path = self.paths.get(row)
        return None if path is None else path.split(".") if path else []

    def _follow(self, client: Client, job: str) -> None:
        with suppress(CayleyError), closing(client.watch(job)) as events:
            for event in events:
                if self.dropped:
                    break
                with self._lock:
                    self._take(event)
        self._facts["ended"] = True

    def _take(self, event: Event) -> None:
        match event:
            case Progress():
                self._facts["phase"] = event.phase
            case Bound():
                self._facts["bound"] = event.length
            case Round():
                self._rounds.add(event.number, event.start.distance, event.goal.distance)
            case Intersection():
                self._facts["met"] = event.round
            case Solution():
                self._keep(0, event.moves)
                self._lengths.add(event.seconds, event.length)
            case Result():
                self._conclude(0, event)
                self._facts["bound"] = event.lower_bound
            case RowResult():
                self._conclude(event.index, event.result)
                self._reports += 1
                if self.paths:
                    self._lengths.add(self._reports, self._total / len(self.paths))

    def _keep(self, row: int, moves: list[str]) -> None:
        self._total += len(moves) - len(self.moves(row) or ())
        self.paths[row] = ".".join(moves)

    def _conclude(self, row: int, result: Result) -> None:
        if result.moves is not None:
            self._keep(row, result.moves)
        result.moves, self.results[row] = None, result


class Following:
    """The jobs that were looked at last."""

    def __init__(self, client: Client) -> None:
        self._client, self._lock = client, threading.Lock()
        self._jobs: OrderedDict[str, Followed] = OrderedDict()

    def __getitem__(self, job: str) -> Followed:
        with self._lock:
            self._jobs[job] = followed = self._jobs.pop(job, None) or Followed(self._client, job)
            if len(self._jobs) > MOST_FOLLOWED:
                self._jobs.popitem(last=False)[1].dropped = True
            return followed
