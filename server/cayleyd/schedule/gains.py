"""Measures where work saves moves.

Lengths fall about evenly with each doubling of work, so the total is shortest when work is shared
in proportion to that fall. It goes roughly with the root of a path's length, as the spread of a
sum does, and the factor is measured. One problem's luck says little, so like problems are pooled.
"""

import math
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field

from cayleyd.schedule.task import Role, Task

LEAST_FALL, MOST_FALL = 0.1, 1.5
"""Bounds on what an epoch is believed to save, in roots of a path's length."""
LEAST_LEAD = 0.12
"""A task that finds nothing keeps this much of its odds, since more work may change that."""
MEMORY = 0.4
"""The weight of all earlier epochs against the last."""
CARD = "card"
"""The finder of whatever a card finds."""


@dataclass(eq=False)
class Gains:
    """What the problems of one puzzle and goal have gained."""

    fall: float = 1.0
    leads: dict[str, float] = field(default_factory=dict)
    """For each task, the part of the shorter paths that it found."""
    open: int = 0
    on_cards: bool = False
    """Whether cards have been given these problems."""
    forecasts: dict[Hashable, dict[int, float]] = field(default_factory=dict)
    """As `Work.typical` keeps them."""
    _roots: float = 0.0
    _saved: int = 0
    _finders: Counter[str] = field(default_factory=Counter)

    def claim(self, length: int) -> float:
        """The moves that the next epoch is likely to save on a path that long."""
        return self.fall * math.sqrt(length)

    def odds(self, task: Task) -> float:
        if task.role is not Role.IMPROVE:
            return task.odds
        return task.odds * self.lead(task.name)

    def lead(self, finder: str) -> float:
        """How it has done against the best, from `LEAST_LEAD` to 1."""
        lead = self.leads.get(finder, 0.0) / max(self.leads.values()) if self.leads else 1.0
        return max(LEAST_LEAD, lead)

    def note(self, before: int, after: int, finder: str) -> None:
        """Counts one problem's slice, by its path's lengths."""
        self._roots += math.sqrt(before)
        if after < before:
            self._saved += before - after
            self._finders[finder] += 1

    def conclude(self) -> None:
        """Ends an epoch."""
        if self._roots:
            fall = min(MOST_FALL, LEAST_FALL + self._saved / self._roots)
            self.fall = MEMORY * self.fall + (1 - MEMORY) * fall
        if found := self._finders.total():
            self.leads = {
                name: MEMORY * self.leads.get(name, 0.0)
                + (1 - MEMORY) * self._finders[name] / found
                for name in (*self.leads, *self._finders)
            }
        self._roots, self._saved, self._finders = 0.0, 0, Counter()
