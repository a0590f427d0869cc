"""The incumbent: the best path and bound of one problem, which all of its tasks share."""

from dataclasses import dataclass

from cayleyd import limits
from cayleyd.arrays import Word
from cayleyd.events import Bound, Event, Outcome, Result, Solution, Unreachable
from cayleyd.puzzles.problem import Problem

GIVEN = "given"
"""The method of a path that a user brought."""


class WrongPath(RuntimeError):
    """A method offered a path that does not solve its problem. This is a fault in the method."""


@dataclass(slots=True)
class Incumbent:
    path: Word | None = None
    method: str = ""
    lower_bound: int = 0
    unreachable: str = ""
    limit: str = ""
    """The last limit that cut a search short."""

    @property
    def length(self) -> int:
        return 0 if self.path is None else len(self.path)

    @property
    def settled(self) -> bool:
        """Whether nothing is left to find or to prove."""
        if self.path is None:
            return bool(self.unreachable)
        return len(self.path) <= self.lower_bound

    def absorb(self, event: Event, problem: Problem) -> bool:
        """Says whether the event is news. Every path is replayed here before anyone hears of it."""
        match event:
            case Solution(path, method):
                if self.path is not None and len(path) >= len(self.path):
                    return False
                if len(path) > limits.PATH_MOVES.value:
                    self.limit = f"the path passed the limit of {limits.PATH_MOVES.value:,} moves"
                    return False
                if not problem.solved_by(path):
                    raise WrongPath(f"{method} offered a path that does not solve the problem")
                self.path, self.method = path, method
            case Bound(length):
                if length <= self.lower_bound:
                    return False
                self.lower_bound = length
            case Unreachable(reason):
                self.unreachable = problem.explained(reason)
        return True

    def result(self, method: str, device: str, seconds: float, work: float) -> Result:
        """The outcome follows from what is known. No method ever names one."""
        path, bound = self.path, self.lower_bound
        if path is not None:
            outcome, reason = Outcome.OPTIMAL if len(path) <= bound else Outcome.SOLVED, ""
        elif self.unreachable:
            outcome, reason = Outcome.UNREACHABLE, self.unreachable
        else:
            outcome, reason = Outcome.GAVE_UP, self.limit or "the method found no path"
        return Result(outcome, path, bound, self.method or method, device, seconds, reason, work)
