"""Charges the client's own work to the time that a caller allows."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

SEARCH_SECONDS = 10.0
"""The daemon's default for one search."""
LEAST_SECONDS = 0.1
"""The daemon gets this much however late it is, which settles a small problem."""
SLIGHT_SECONDS = 0.02
"""A shorter delay is not charged, so that a job shows the round budget that it was given."""
UNSTATED_SLACK = 0.5
"""How much is not charged to a default, which the daemon may have set lower."""


@dataclass
class Deadline:
    seconds: float | None
    """None leaves the time to the daemon."""
    began: float = field(default_factory=time.monotonic)
    excused: float = 0.0
    """Seconds that have passed and are not charged, such as those of a daemon's start."""

    @property
    def spent(self) -> float:
        return time.monotonic() - self.began

    @contextmanager
    def excusing(self) -> Iterator[None]:
        before = self.spent
        yield
        self.excused += self.spent - before

    def for_search(self, work: float | None) -> float | None:
        """Counted work has no deadline by default."""
        return self.left(SEARCH_SECONDS if work is None else None)

    def left(self, default: float | None = None) -> float | None:
        """The time to give the daemon, whose own is `default`. It judges one that is wrong."""
        charged, seconds = self.spent - self.excused, self.seconds
        if seconds is None and charged > UNSTATED_SLACK:
            seconds = default
        if seconds is None or charged < SLIGHT_SECONDS:
            return seconds
        return max(seconds - charged, min(seconds, LEAST_SECONDS))
