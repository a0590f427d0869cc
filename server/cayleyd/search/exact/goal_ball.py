"""One task's view of a goal ball, which stays warm for the next."""

from collections.abc import Iterator

from cayleyd.errors import OutOfMemory
from cayleyd.native.layers import Layers
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.task import Pause, Search
from cayleyd.search.exact import pacing
from cayleyd.tables import balls

MEMORY_SHARE = 0.1
"""Of the budget, the most for a ball that is filled ahead of need."""
AT_ONCE = 0.002


class GoalBall:
    """The first layers of the warm ball of a canonical problem.

    A repeatable search begins with none, and pays for each, however many are warm. Others may be
    reading the warm ball, so it is copied before it grows, and `release` puts the copy back.
    """

    def __init__(self, problem: Problem, search: Search) -> None:
        self._problem, self._search, self._key = problem, search, balls.key(problem)
        warm = None if search.repeatable else search.tables.peek(self._key)
        self._depth = warm.layers.depth + warm.layers.exhausted if warm else 0
        self._whole: Layers | None = None
        self._view: Layers | None = None
        self._own = False
        self._paid = 0
        """The states of its last layer that it has had expanded."""

    @property
    def layers(self) -> Layers:
        if self._view is None:
            self._view = self._deep_enough(self._depth).upto(self._depth)
        return self._view

    def prepare(self, end: float) -> Iterator[Pause]:
        """Does the work of the next `grow` in portions that fit the task's slices."""
        waiting, a_state = self.layers.waiting, balls.expansion_work(self.layers, 1)
        while self._paid < waiting:
            self._expand((yield from pacing.allowance(self._search.work, a_state, end)))

    def grow(self, payers: int = 1) -> None:
        self._expand(self.layers.waiting, payers)
        self._depth, self._paid, self._view = self._depth + 1, 0, None

    def pause(self) -> None:
        """A half-made layer that no other problem needs is kept, which spares copying it again."""
        if not self._paid or self._search.work.sharers > 1:
            self.release()

    def release(self) -> None:
        """Keeps what has grown for other searches, and holds nothing until it is next used."""
        tables, whole = self._search.tables, self._whole
        if self._own and whole is not None:
            rival = tables.peek(self._key)
            if rival is None or len(rival.layers.store) < len(whole.store):
                tables.put(self._key, balls.WarmBall(self._problem.puzzle.name, whole))
        self._whole, self._view, self._own = None, None, False

    def filled(self, work: float) -> Layers:
        """With the layers that so much work would make from nothing, and any that are warm."""
        search = self._search
        room = MEMORY_SHARE * search.budget.memory.limit
        if not search.repeatable and (warm := search.tables.peek(self._key)):
            self._depth = max(self._depth, warm.layers.depth)
        with search.tables.growing(self._key) as alone:
            try:
                while (alone or search.repeatable) and not (layers := self.layers).exhausted:
                    size = (len(layers) + balls.next_size(layers)) * balls.state_bytes(layers)
                    if size > room or balls.expansion_work(layers, len(layers)) > max(
                        AT_ONCE, work
                    ):
                        break
                    self.grow(search.work.sharers)
                return self.layers
            except OutOfMemory:
                return self.layers
            finally:
                self.release()

    def of(self, states: int) -> Layers:
        """With the layers that so many states are likely to hold, whatever is warm."""
        self._depth, self._view = 0, None
        try:
            while not (layers := self.layers).exhausted:
                if len(layers) + balls.next_size(layers) > states:
                    break
                self.grow(self._search.work.sharers)
            return self.layers
        finally:
            self.release()

    def _expand(self, states: int, payers: int = 1) -> None:
        unpaid = self.layers.waiting - self._paid
        states = min(states, unpaid)
        self._search.work.spend(balls.expansion_work(self.layers, states) / payers)
        self._view = None
        self._deep_enough(self._depth + 1, unpaid - states)
        self._paid += states

    def _deep_enough(self, depth: int, short: int = 0) -> Layers:
        """Grown to that depth, but for the children of `short` states."""
        budget = self._search.budget
        warm = self._search.tables.peek(self._key)
        if warm and (self._whole is None or len(warm.layers.store) > len(self._whole.store)):
            self._whole, self._own = warm.layers, False
        elif self._whole is None:
            self._whole, self._own = balls.around_goal(self._problem, budget), True
        del warm
        while self._whole.depth < depth and not self._whole.exhausted:
            states = self._whole.waiting - (short if self._whole.depth + 1 == depth else 0)
            if states <= 0:
                break
            if not self._own:
                self._whole, self._own = self._whole.copy(budget), True
            self._whole.grow(budget, None, states)
        return self._whole
