"""Every path of a length, by IDA* with no pruning of words that are equal as permutations."""

from collections.abc import Iterator, Sequence

import numpy as np

from cayleyd.arrays import Word
from cayleyd.errors import Exhausted, PastLimit
from cayleyd.events import Progress
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.traces import Traces
from cayleyd.schedule.incumbent import WrongPath
from cayleyd.schedule.task import Search
from cayleyd.search.exact.goal_ball import GoalBall
from cayleyd.search.exact.iterations import TICK
from cayleyd.search.exact.pruning import MOST_PAIR_CELLS, Pruning
from cayleyd.tables import balls, patterns

PORTION = 0.02
"""The work of each thread between looks at what has been found."""
BALL_PART = 0.3
"""Of the work that a length is forecast to take, what goes into the goal ball first."""


def check(problem: Problem) -> None:
    moves, cells = problem.puzzle.moves, problem.puzzle.cells
    if moves**2 * cells > MOST_PAIR_CELLS:
        raise PastLimit(
            f"the paths of {moves:,} moves on {cells:,} cells cannot be listed: the square of the"
            f" moves, times the cells, is past the limit of {MOST_PAIR_CELLS:,}"
        )
    if balls.goal_work(problem) > balls.MOST_GOAL_WORDS:
        raise PastLimit(f"{problem.wildcards} wildcards allow too many goals to list paths to")


class Lister:
    """For one goal. The lengths are to be asked for in order, from 1, and none are left out: those
    with no path measure the search, so that its tables keep up with it."""

    def __init__(self, search: Search, earlier: Sequence[Problem]) -> None:
        """Paths that also solve an `earlier` problem are left to that."""
        self._search, self._earlier, problem = search, earlier, search.problem
        refined = patterns.refined(problem) if problem.wildcards <= 1 else None
        self._problem = refined or problem.canonical
        self._ball = GoalBall(self._problem, search)
        self._pruning = Pruning(search, self._problem, bool(refined))
        self._traces = Traces(problem.puzzle, self._pruning.moves)
        self._automaton, self._last_work = self._traces.automaton, 0.0

    def paths(self, length: int) -> Iterator[Word | Progress]:
        """Some at a time, one a row. A portion of work that finds none yields no rows."""
        search, problem, pruning = self._search, self._problem, self._pruning
        if not pruning.applies:
            return
        forecast = self._last_work * max(2, len(pruning.moves) - 1)
        yield from pruning.suit(forecast, forecast, forecast, length)
        ball, tree = (
            pruning.ball(self._ball.filled(BALL_PART * forecast)),
            pruning.tree(self._automaton),
        )
        start = problem.puzzle.compiled(problem.labels).pack(problem.start[None])[0]
        tree.begin(start, 0, length, ball.depth, True, search.budget)
        while tree.paused:
            if not search.work.slice.left:
                search.budget.check()
                raise Exhausted("the work budget ran out")
            before, portion = (
                tree.work,
                PORTION * (16 if search.repeatable else search.budget.threads),
            )
            words = tree.advance(ball, search.budget, int(portion / TICK))
            search.work.spend((tree.work - before) * TICK)
            yield from map(self._checked, self._traces.earliest(words))
        self._last_work = tree.work * TICK

    def _checked(self, words: Word) -> Word:
        """Replays them, and puts each in an order in which it visits no state twice."""
        problem, budget = self._search.problem, self._search.budget
        budget.check()
        weights = np.random.default_rng(0).integers(2**63, size=problem.puzzle.cells)
        states, hashes = np.tile(problem.start, (len(words), 1)), []
        for moves in words.T:
            hashes.append(states @ weights)
            states = np.take_along_axis(states, problem.puzzle.generators[moves], axis=1)
        if ((states != problem.goal).sum(axis=1) > problem.wildcards).any():
            raise WrongPath("a path that was listed does not solve the problem")
        kept = np.ones(len(words), np.bool_)
        for other in self._earlier:
            kept &= (states != other.goal).sum(axis=1) > other.wildcards
        visits = np.sort([*hashes, states @ weights], axis=0)
        for row in np.flatnonzero(kept & (visits[1:] == visits[:-1]).any(axis=0)):
            if (word := self._traces.without_repeats(problem.start, words[row], budget)) is None:
                kept[row] = False
            else:
                words[row] = word
        return words[kept]
