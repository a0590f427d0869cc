"""IDA* as a prover: one length after another, with a forecast, and checkpoints once it is long."""

import math
from collections.abc import Generator, Iterator

import numpy as np

from cayleyd import memo
from cayleyd.arrays import Word
from cayleyd.events import Bound, Progress
from cayleyd.native.layers import Layers
from cayleyd.puzzles.automata import Automaton, shortlex
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.task import Pause, Search, Steps
from cayleyd.search.exact import bidirectional as exact
from cayleyd.search.exact import checkpoints, pacing
from cayleyd.search.exact.checkpoints import Checkpoint
from cayleyd.search.exact.goal_ball import GoalBall
from cayleyd.search.exact.provers import LEAST_RATE, NAME
from cayleyd.search.exact.pruning import Pruning

TICK = 1e-9
"""The kernel's unit of work."""
TELLING_WORK, TELLING_PART = 0.001, 0.1
"""A smaller iteration says little about the cost of later ones. But one that took this part of a
slice must do, since the next is likely to outlast it."""
FEW_WORDS, MANY_WORDS = 1500, 40_000
"""That the automaton knows: the latter once large tables have shown the search to be long."""
PREFIX_WORK, MOST_PREFIXES = 0.5, 20_000
"""A long iteration is cut by its first moves into parts of about this work."""
CHECKPOINT_WORK, START_WORK = 4, 2e-5


class Iterations:
    def __init__(self, search: Search, problem: Problem, pruning: Pruning, ball: GoalBall) -> None:
        self._search, self._problem, self._ball, self._moves = search, problem, ball, pruning.moves
        puzzle, words = problem.puzzle, MANY_WORDS if pruning.large else FEW_WORDS
        self._automaton = memo.recall(
            (shortlex, puzzle.digest, words),
            lambda: shortlex(puzzle.generators[self._moves], words),
        )
        self._pruning = pruning
        self._tree = pruning.tree(self._automaton)
        self._refuted: list[tuple[int, float]] = []
        """Each length that has no path, and the work that it took to show that."""
        self._saved_at = search.work.spent

    @property
    def _layers(self) -> Layers:
        return self._pruning.ball(self._ball.layers)

    @property
    def next_bound(self) -> int:
        """While it is behind the incumbent's bound, its steps serve only to measure its cost."""
        bound = self._search.incumbent.lower_bound
        length = 1 + max(self._layers.depth, self._refuted[-1][0] if self._refuted else 0)
        return 1 + (bound if length + 1 >= bound or self._measured else length)

    @property
    def _measured(self) -> bool:
        telling = min(TELLING_WORK, TELLING_PART * self._search.work.slice.size)
        return len(self._refuted) >= 3 and self._refuted[-1][1] >= telling

    @property
    def _rate(self) -> float:
        (shorter, less), _, (length, work) = self._refuted[-3:]
        return max(LEAST_RATE, math.pow(work / less, 1 / (length - shorter)))

    def work_to(self, bound: int) -> float:
        if not self._measured:
            return 0.0
        (length, work), rate = self._refuted[-1], self._rate
        return float(work * rate ** min(100, bound - 1 - length) * rate / (rate - 1))

    def step(self, end: float) -> Steps:
        search, length = self._search, self.next_bound - 1
        work, began = search.work, search.work.spent
        forecast = self.work_to(length + 1) * (1 - 1 / self._rate) if self._measured else 0.0
        parts = min(forecast / PREFIX_WORK, MOST_PREFIXES)
        prefixes = _prefixes(self._automaton, parts, length - 1)
        saved = checkpoints.load(search, self._problem) if len(prefixes) > 1 else None
        passed = saved.prefix if saved and saved.length == length else []
        waiting = [it for it in prefixes if it[0] >= passed[: len(it[0])]]
        end -= forecast * (1 - len(waiting) / len(prefixes))
        for done, (prefix, context) in enumerate(waiting, len(prefixes) - len(waiting)):
            left = max(end - work.spent, forecast * (1 - done / len(prefixes))) / work.rate
            glimpse = (done, len(prefixes), left) if len(prefixes) > 1 else (0, 0, 0.0)
            yield Progress(f"IDA* to depth {length}", *glimpse)
            self._keep(Checkpoint(length, prefix))
            if (path := (yield from self._search_from(prefix, context, length, end))) is not None:
                yield from exact.conclude(path, NAME)
                return
        whole = ((work.spent - began) / max(1, len(waiting)) - START_WORK) * len(prefixes)
        self._refuted.append((length, max(TICK, whole)))
        self._keep(Checkpoint(length + 1, []))
        yield Bound(length + 1)

    def _keep(self, checkpoint: Checkpoint) -> None:
        search = self._search
        ahead = checkpoint.length >= search.incumbent.lower_bound
        if ahead and search.work.spent - self._saved_at >= CHECKPOINT_WORK:
            checkpoints.save(search, self._problem, checkpoint)
            self._saved_at = search.work.spent

    def _search_from(
        self, prefix: list[int], context: int, length: int, end: float
    ) -> Generator[Pause, None, Word | None]:
        work, budget, tree = self._search.work, self._search.budget, self._tree
        problem, first = self._problem, self._moves[prefix]
        state = problem.puzzle.play(problem.start, first)
        start = problem.puzzle.compiled(problem.labels).pack(state[None])
        work.spend(START_WORK)
        tree.begin(start[0], context, length - len(prefix), self._layers.depth, False, budget)
        while tree.paused:
            ticks, before = (yield from pacing.allowance(work, TICK, end)), tree.work
            paths = tree.advance(self._layers, budget, ticks)
            work.spend((tree.work - before) * TICK)
            if len(paths):
                return np.concatenate([first, self._moves[paths[0]]])
        return None


def _prefixes(automaton: Automaton, wanted: float, longest: int) -> list[tuple[list[int], int]]:
    """In order, the words of the greatest length that has at most so many, with their contexts."""

    def longer(words: list[tuple[list[int], int]]) -> Iterator[tuple[list[int], int]]:
        for word, context in words:
            for move, onward in enumerate(automaton[context].tolist()):
                if onward >= 0:
                    yield [*word, move], onward

    words: list[tuple[list[int], int]] = [([], 0)]
    for _ in range(longest):
        if not 0 < (automaton[[context for _, context in words]] >= 0).sum() <= wanted:
            break
        words = list(longer(words))
    return words
