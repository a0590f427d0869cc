"""Work, which is counted and not timed. One unit is about a second of one core.

Under `--work` an allowance is a number of units, so no choice depends on the clock. Under `--time`
it is a span of time, which a task sees as the units that it is likely to get through.
"""

import math
import statistics
from collections.abc import Callable, Hashable
from time import monotonic

TRUST = 0.1
"""Of a slice, after how much its own pace counts for as much as that of the last one."""
QUORUM = 9
"""How many forecasts stand for those of all the sharers."""


class Allowance:
    """Work that may be done from now on: `units`, or else whatever fits in `seconds`."""

    def __init__(self, work: "Work", units: float = 0.0, seconds: float | None = None) -> None:
        self._work, self._seconds = work, seconds
        self._began, self._spent_before = monotonic(), work.spent
        self.size = units if seconds is None else seconds * work.rate

    @property
    def seconds_left(self) -> float:
        if self._seconds is None:
            return math.inf
        return max(0.0, self._began + self._seconds - monotonic())

    @property
    def left(self) -> float:
        if self._seconds is None:
            return max(0.0, self._spent_before + self.size - self._work.spent)
        return self.seconds_left * self._work.rate

    @property
    def done(self) -> float:
        """The part that has been used, from 0 to 1."""
        if self._seconds is None:
            return 1 - self.left / self.size if self.size else 1.0
        return 1 - self.seconds_left / self._seconds if self._seconds else 1.0

    def part(self, share: float) -> "Allowance":
        """That share of what is left."""
        if self._seconds is None:
            return Allowance(self._work, share * self.left)
        return Allowance(self._work, seconds=share * self.seconds_left)


class Work:
    """One task's account. Only the thread that runs the task may use it."""

    def __init__(self) -> None:
        self.spent = 0.0
        self.outlook = 0.0
        """About what the task will have spent in the end."""
        self.sharers = 1
        """The open problems with this one's puzzle and goal, which pay for tables together."""
        self.forecasts: dict[Hashable, dict[int, float]] = {}
        """The latest of the sharers, by subject. A repeatable search must not look at them."""
        self.crowd: Callable[[], int] = lambda: 1
        """Counts all the open problems, which share the memory."""
        self.last = False
        """Whether only the deadline ends this slice, so that no step is too large to begin."""
        self._pace, self._cores, self._trust = 1.0, 1.0, 1.0
        self._measured_from = monotonic(), 0.0
        self.slice = Allowance(self)
        """The task pauses once this is used up."""
        self.reach = self.slice
        """A proof may go on past its slice, if it is forecast to end within this."""

    def spend(self, units: float) -> None:
        self.spent += units

    def typical(self, subject: Hashable, forecast: float) -> float:
        """The median of the sharers' forecasts, or 0 until enough have made one.

        One problem's is often a hundred times off, and the highest would choose for them all.
        """
        needed = min(QUORUM, 1 + self.sharers // 4)
        latest = [*{**self.forecasts.get(subject, {}), id(self): forecast}.items()][-needed:]
        self.forecasts[subject] = known = dict(latest)
        return statistics.median_low(known.values()) if len(known) == needed else 0.0

    @property
    def rate(self) -> float:
        """Units a second, as measured in this slice and those before it."""
        began, spent = self._measured_from
        expected = self._pace * self._cores * self._trust
        return (expected + self.spent - spent) / (self._trust + monotonic() - began)

    def open(self, size: float, reach: float, cores: float | None) -> None:
        """Begins a slice: of so many units or, on that many `cores`, of so many core-seconds."""
        if cores is None:
            self.slice, self.reach = Allowance(self, size), Allowance(self, reach)
            return
        self._cores, self._trust = cores, max(1e-3, min(1.0, TRUST * size / cores))
        self.restart_clock()
        self.slice = Allowance(self, seconds=size / cores)
        self.reach = Allowance(self, seconds=reach / cores)

    def close(self) -> None:
        self._pace = self.rate / self._cores

    def expect(self, pace: float) -> None:
        """Units a second of one core, or of a whole card, where the task knows better."""
        self._pace = pace

    def restart_clock(self) -> None:
        """Leaves the time so far, such as that of building a table, out of the measured pace."""
        self._measured_from = monotonic(), self.spent

    def affords(self, step: float, rest: float = math.inf) -> bool:
        """Whether to begin a step that cannot pause, if all that is to do is forecast at `rest`."""
        return self.last or step <= self.slice.left or max(step, rest) <= self.reach.left
