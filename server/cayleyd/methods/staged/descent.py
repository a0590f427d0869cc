"""One pass from the start to the goal, in stages whose sizes adapt."""

from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from cayleyd.arrays import Indices, Word
from cayleyd.errors import Exhausted
from cayleyd.events import Progress
from cayleyd.methods.exact import TooFar
from cayleyd.methods.marking import Marked
from cayleyd.methods.method import Search
from cayleyd.methods.staged.ladder import ladder
from cayleyd.methods.staged.mask import Found, solve_masked
from cayleyd.puzzles.pieces import orbit_numbers, pieces

EASY = 8
"""A stage is backed up and enlarged if it took less than this part of its states."""
ESCALATION = 4
"""How many times more states a single cell is given once no choice of moves has placed it."""
LEAST = 1


@dataclass(frozen=True)
class Stage:
    end: int
    """How many cells of the order are right after it."""
    word: Word


class Descent:
    def __init__(self, search: Search, marked: Marked, order: Indices, states: int, size: int):
        self._search, self._order, self._states, self._size = search, order, states, size
        self._rest = marked.problem
        self._orbits = orbit_numbers(self._rest.puzzle)
        self._parity_cells = {
            int(self._orbits[pieces(search.problem.puzzle)[number][0, 0]]): cells
            for number, cells in marked.parity_cells.items()
        }
        self._done = 0
        self._ladders: dict[int, list[Word]] = {}
        self._rungs: dict[int, int] = {}

    def run(self, phase: str) -> Generator[Progress, None, Word]:
        problem, path = self._search.problem, np.empty(0, np.int32)
        while not problem.solved_by(path):
            yield Progress(phase, self._done, len(self._order))
            stage = self._next_stage()
            state = self._rest.puzzle.play(self._rest.start, stage.word)
            self._size = max(1, stage.end - self._done)
            self._rest, self._done = replace(self._rest, start=state), stage.end
            path = np.concatenate([path, stage.word])
        return path

    def _next_stage(self) -> Stage:
        """Comes down the ladder of the next cell's orbit, and stays on the rung that served."""
        orbit = int(self._orbits[self._order[self._done]])
        if orbit not in self._ladders:
            cells = np.flatnonzero(self._orbits == orbit)
            self._ladders[orbit] = ladder(self._rest.puzzle, cells, self._search.random)
        rungs = self._ladders[orbit]
        for rung in range(self._rungs.get(orbit, 0), len(rungs)):
            self._rungs[orbit] = rung
            if stage := self._adapt(rungs[rung], 1 if rung == len(rungs) - 1 else LEAST):
                return stage
        return self._insist(rungs)

    def _adapt(self, moves: Word, least: int) -> Stage | None:
        """Shrinks a stage that runs too long, and backs up to enlarge one that was easy."""
        left = len(self._order) - self._done
        size, least = min(max(self._size, least), left), min(least, left)
        too_large = left + 1
        while not (found := self._try(size, moves, self._states)):
            too_large, size = size, size - max(1, size // 4)
            if size < least:
                return None
        while EASY * found.states < self._states and size + 1 < too_large:
            larger = min(size + max(1, size // 4), too_large - 1)
            if not (bolder := self._try(larger, moves, self._states)):
                break
            found, size = bolder, larger
        return Stage(self._done + size, found.word)

    def _try(self, size: int, moves: Word, states: float) -> Found | None:
        with suppress(TooFar):
            return self._solve(size, moves, states)
        return None

    def _solve(self, size: int, moves: Word, states: float) -> Found | None:
        self._search.budget.check()
        cells = self._order[: self._done + size]
        begun = self._parity_cells.keys() & set(self._orbits[cells].tolist())
        shown = np.concatenate([cells, *(self._parity_cells[orbit] for orbit in begun)])
        if np.array_equal(self._rest.start[shown], self._rest.goal[shown]):
            return Found(np.empty(0, np.int32), 0)
        if not len(moves):
            return None
        return solve_masked(self._rest, shown, moves, states, self._search.budget)

    def _insist(self, rungs: list[Word]) -> Stage:
        """Gives the next cell ever more states, with every choice of moves.

        A choice among like tokens can be a dead end. Unmasking their whole labels never is.
        """
        every_move = np.arange(self._rest.puzzle.moves, dtype=np.int32)
        rungs = [rung for rung in reversed(rungs) if len(rung) < len(every_move)]
        size, states = 1, self._states
        while self._done + size <= len(self._order):
            for moves in rungs:
                if found := self._try(size, moves, ESCALATION * states):
                    return Stage(self._done + size, found.word)
            try:
                if found := self._solve(size, every_move, states):
                    return Stage(self._done + size, found.word)
                size += 1
            except TooFar:
                states *= ESCALATION
        raise Exhausted("no word of the moves completes the next stage")
