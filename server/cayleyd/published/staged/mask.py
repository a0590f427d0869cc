"""One stage: a bidirectional search in which most tokens share a blank label."""

import itertools
from dataclasses import dataclass

import numpy as np

from cayleyd.arrays import Indices, State, Word
from cayleyd.errors import Exhausted
from cayleyd.native.budget import Budget
from cayleyd.native.layers import Layers
from cayleyd.native.moves import replay
from cayleyd.puzzles.parts import part
from cayleyd.puzzles.pieces import orbit_numbers
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.task import Search, unheard
from cayleyd.schedule.work import Work
from cayleyd.search.exact.bidirectional import Exact, Step, meet
from cayleyd.tables.balls import around_goal

BLANK = 0
STAGE_WORK = 5e-4
MOST_STARTS = 32
"""Ways to choose among like tokens that are searched at once: trades depth for choice."""


class TooFar(Exhausted):
    """The search would need more states than it was allowed."""


@dataclass(frozen=True)
class _Ball:
    layers: Layers
    budget: Budget

    def grow(self) -> None:
        self.layers.grow(self.budget)


@dataclass(frozen=True)
class Found:
    word: Word
    back: int
    """How many of the recent moves it replaces."""


def solve_masked(
    problem: Problem, shown: Indices, moves: Word, recent: Word, most_states: float, search: Search
) -> Found | None:
    """A shortest word of `moves` that puts the cells `shown` right, or None if there is none.

    It may also begin before any of the `recent` moves, which led to the start. Raises `TooFar`
    past `most_states`.
    """
    orbit_of, budget = orbit_numbers(problem.puzzle), search.budget
    cells = np.flatnonzero(np.isin(orbit_of, orbit_of[shown]))
    puzzle, numbers = part(problem.puzzle, cells, moves)
    goal, starts = _masked(problem, shown)
    earlier = [starts]
    for move in recent[::-1]:
        earlier.append(earlier[-1][:, problem.puzzle.backward[move]])
    labels = np.unique(goal[cells])
    dense = np.zeros(labels[-1] + 1, np.uint16)
    dense[labels] = np.arange(len(labels))
    masked = dense[np.vstack([goal, *reversed(earlier)]).take(cells, axis=1)]
    stage = Problem(puzzle, masked[1], masked[0])
    forward, back = puzzle.compiled(stage.labels), puzzle.compiled(stage.labels, backward=True)
    ahead = Layers(forward, back, forward.pack(masked[1:]), budget)
    steps = meet(ahead, _Ball(around_goal(stage, budget), budget), budget)
    word = unheard(_within(most_states, steps, search.work))  # its bounds hold for this stage alone
    if word is None:
        return None
    origin = replay(back, stage.goal, np.ascontiguousarray(word[::-1]))
    source = int((masked[1:] == origin).all(axis=1).argmax())
    return Found(numbers[word], len(recent) - source // len(starts))


def _within(most_states: float, steps: Exact, work: Work) -> Exact:
    work.spend(STAGE_WORK)
    try:
        while True:
            if isinstance(step := next(steps), Step):
                if (most_states := most_states - step.states) < 0:
                    raise TooFar("the search reached its limit on states")
                work.spend(step.work)
            yield step
    except StopIteration as end:
        word: Word | None = end.value
        return word


def _masked(problem: Problem, shown: Indices) -> tuple[State, State]:
    """The masked goal, and a masked start for each choice of the tokens that are to come."""
    start, goal = problem.start, problem.goal
    wanted = np.bincount(goal[shown], minlength=problem.labels)
    whole = wanted == np.bincount(goal)
    visible = whole[start]
    settled = shown[start[shown] == goal[shown]]
    visible[settled] = True
    missing = wanted - np.bincount(start[visible], minlength=problem.labels)
    choices = [
        _ways(np.flatnonzero((start == label) & ~visible), missing[label])
        for label in np.flatnonzero(missing)
    ]
    ways = list(itertools.islice(itertools.product(*choices), MOST_STARTS))
    masked = np.full((1 + len(ways), len(goal)), BLANK, np.uint16)
    masked[0, shown] = 1 + goal[shown]
    for row, way in zip(masked[1:], ways, strict=True):
        tokens = np.concatenate([np.flatnonzero(visible), *way])
        row[tokens] = 1 + start[tokens]
    return masked[0], masked[1:]


def _ways(tokens: Indices, count: int) -> list[tuple[int, ...]]:
    return list(itertools.islice(itertools.combinations(tokens.tolist(), count), MOST_STARTS))
