"""Runs a family's tasks on a user's puzzle, by way of its model."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

from cayleyd import limits
from cayleyd.arrays import Word
from cayleyd.events import Bound, Solution, Unreachable
from cayleyd.families.model import Model
from cayleyd.families.recognise import model_of
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.reachability import obstacle
from cayleyd.schedule.incumbent import Incumbent
from cayleyd.schedule.task import Search, Steps, Task


@dataclass(frozen=True)
class Posed:
    """A user's problem, as one of a family's member."""

    model: Model
    problem: Problem
    exact: bool
    """Whether the two have the same paths, move for move."""

    def spelled(self, found: Solution) -> Solution | None:
        path = self.model.spelling.spell(found.path)
        return None if path is None else Solution(path, found.method)

    def task(self, task: Task) -> Task:
        """The user's task that does what one for the member's problem does."""
        name = task.name if self.exact else f"{task.name} in the model"
        return replace(task, name=name, steps=partial(self._steps, task))

    def tasks(self, tasks: Iterable[Task]) -> list[Task]:
        return list(map(self.task, tasks))

    def _steps(self, task: Task, search: Search) -> Steps:
        if not self.model.whole and obstacle(self.problem, search.budget):
            return  # the user's other moves may reach the goal
        outer, inner, metric = search.incumbent, Incumbent(), self.model.spelling.metric
        own = replace(search, problem=self.problem, incumbent=inner, metric=metric)
        seen = self._catch_up(inner, outer, None)
        for event in task.steps(own):
            if isinstance(event, Solution):
                found = self.spelled(event)
                shorter = len(event.path) < inner.length
                if metric and outer.path is not None:
                    shorter = found is not None and len(found.path) < outer.length
                if inner.path is None or shorter:
                    inner.path, inner.method = event.path, event.method
                    seen = found.path if found and metric else seen
                if found:
                    yield found
            elif self.exact or not isinstance(event, Bound | Unreachable):
                yield event
            elif isinstance(event, Unreachable):
                return
            seen = self._catch_up(inner, outer, seen)

    def _catch_up(self, inner: Incumbent, outer: Incumbent, seen: Word | None) -> Word | None:
        """Tells the member's incumbent what other tasks have found, and returns the user's path.

        With a metric, the best of the member's paths is the one that the user pays least for.
        """
        if self.exact:
            inner.lower_bound = outer.lower_bound
        if outer.path is not None and outer.path is not seen:
            any_length = inner.path is None or self.model.spelling.metric
            longest = limits.PATH_MOVES.value if any_length else inner.length - 1
            word = self.model.spelling.read(outer.path, longest)
            if word is not None and (self.exact or self.problem.solved_by(word)):
                inner.path, inner.method = word, outer.method
        return outer.path


def pose(problem: Problem) -> Posed | None:
    """None for a member's own problem, and for one that no member can stand in for."""
    if (model := model_of(problem.puzzle)) is None or (posed := model.pose(problem)) is None:
        return None
    return Posed(model, posed, model.is_exact(problem))
