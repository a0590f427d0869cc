"""One pass from the start to the goal, in stages whose sizes adapt."""

import math
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from cayleyd.arrays import Indices, Word
from cayleyd.errors import Exhausted
from cayleyd.events import Progress
from cayleyd.published.marking import Marked
from cayleyd.published.staged.mask import Found, TooFar, solve_masked
from cayleyd.published.staged.moves import OrbitMoves
from cayleyd.puzzles.pieces import orbit_numbers, pieces
from cayleyd.schedule.task import Search

EVERY = 1 << 30
THOROUGH = (EVERY, 4, 2, 2, 1)
"""How many moves of each kind the rival searches for a stage draw: trades time for length."""
QUICK = (2,)
"""The same, while there is no path yet."""
RECENT = 4
"""Moves of the path that a stage may replace: trades the depth of its search for its length."""
TEAM_STATES = 200_000
"""A smaller search runs on one thread, since its layers are too brief to pay for waking more."""
ESCALATION = 4
"""How many times more states a single cell is given once no choice of moves has placed it."""


@dataclass(frozen=True)
class Stage:
    size: int
    """How many more cells of the order are right after it."""
    found: Found

    @property
    def price(self) -> float:
        """In moves a cell."""
        return (len(self.found.word) - self.found.back) / self.size


class Descent:
    """Unmasks the cells of `order`, with at most `states` a search wherever that is enough."""

    def __init__(
        self, search: Search, marked: Marked, order: Indices, states: int, draws: Sequence[int]
    ) -> None:
        self._draws = draws
        self._search, self._order, self._states = search, order, states
        self._marked = self._rest = marked.problem
        self._orbits = orbit_numbers(self._rest.puzzle)
        self._parity_cells = {
            int(self._orbits[pieces(search.problem.puzzle)[number][0, 0]]): cells
            for number, cells in marked.parity_cells.items()
        }
        self._orbit_moves: dict[int, OrbitMoves] = {}
        self._path = np.empty(0, np.int32)
        self._done, self._size = 0, 1

    def run(self, phase: str) -> Generator[Progress, None, Word]:
        puzzle = self._marked.puzzle
        while not self._search.problem.solved_by(self._path):
            yield (progress := Progress(phase, self._done, len(self._order)))
            stage = self._next_stage() or (yield from self._insist(progress))
            kept = self._path[: len(self._path) - stage.found.back]
            self._path = np.concatenate([kept, stage.found.word])
            self._rest = replace(self._rest, start=puzzle.play(self._marked.start, self._path))
            self._done, self._size = self._done + stage.size, stage.size
        return self._path

    def _next_stage(self) -> Stage | None:
        """The stage with the fewest moves a cell, over several sizes and choices of moves."""
        if self._right(1):
            return self._stage(1, Found(self._path[:0], 0))
        stages: list[Stage] = []
        for moves in self._choices(self._draws):
            if stages:
                stages += self._enlarged(max(stage.size for stage in stages), moves)
            elif stage := self._shrunk(moves):
                stages += [stage, *self._enlarged(stage.size + 1, moves)]
        return min(stages, key=lambda stage: stage.price, default=None)

    def _choices(self, draws: Sequence[int]) -> list[Word]:
        """Different sets of the moves that stir the next cell's orbit."""
        orbit = int(self._orbits[self._order[self._done]])
        if orbit not in self._orbit_moves:
            self._orbit_moves[orbit] = OrbitMoves(
                self._rest.puzzle, np.flatnonzero(self._orbits == orbit)
            )
        own = self._orbit_moves[orbit]
        if not len(own.moves):
            raise Exhausted(f"no move changes cell {self._order[self._done]}, which is wrong")
        drawn = [own.draw(most, self._search.random) for most in draws]
        return list({moves.tobytes(): moves for moves in drawn}.values())

    def _shrunk(self, moves: Word) -> Stage | None:
        """Begins with the size of the last stage, and halves it while the search runs too long."""
        size = min(self._size, len(self._order) - self._done)
        while size and not (stage := self._try(size, moves, self._states)):
            size //= 2
        return stage if size else None

    def _enlarged(self, size: int, moves: Word) -> Iterator[Stage]:
        """Backs up and takes a larger stage, for as long as the search ends in time."""
        while self._done + size <= len(self._order):
            if not (stage := self._try(size, moves, self._states)):
                return
            yield stage
            size = stage.size + 1

    def _insist(self, progress: Progress) -> Generator[Progress, None, Stage]:
        """Gives the next cell ever more states, and may pause at each `progress`.

        A choice among like tokens can be a dead end. Unmasking all of their label never is.
        """
        every_move = np.arange(self._rest.puzzle.moves, dtype=np.int32)
        size, states = 1, self._states
        while self._done + size <= len(self._order):
            for moves in reversed(self._choices(THOROUGH[1:])):
                if stage := self._try(size, moves, states):
                    return stage
                yield progress
            with suppress(TooFar):
                if stage := self._solve(size, every_move, states):
                    return stage
                size += 1
            states *= ESCALATION
        raise Exhausted("no word of the moves completes the next stage")

    def _try(self, size: int, moves: Word, states: int) -> Stage | None:
        with suppress(TooFar):
            return self._solve(size, moves, states)
        return None

    def _solve(self, size: int, moves: Word, states: int) -> Stage | None:
        search, recent = self._search, self._path[-RECENT:]
        search.budget.check()
        if states < TEAM_STATES:
            search = replace(search, budget=search.budget.share(math.inf, threads=1))
        found = solve_masked(self._rest, self._shown(size), moves, recent, states, search)
        return self._stage(size, found) if found else None

    def _stage(self, size: int, found: Found) -> Stage:
        """Also counts the next cells of the order that happen to come right."""
        kept = self._path[: len(self._path) - found.back]
        state = self._marked.puzzle.play(self._marked.start, np.concatenate([kept, found.word]))
        cells = self._order[self._done + size :]
        right = state[cells] == self._marked.goal[cells]
        for orbit, pair in self._parity_cells.items():
            if state[pair[0]] != self._marked.goal[pair[0]]:
                right[self._orbits[cells] == orbit] = False
        return Stage(size + int(np.append(right, False).argmin()), found)

    def _right(self, size: int) -> bool:
        shown = self._shown(size)
        return np.array_equal(self._rest.start[shown], self._rest.goal[shown])

    def _shown(self, size: int) -> Indices:
        """An orbit's parity is unmasked with its first cell, while it is still cheap to change."""
        cells = self._order[: self._done + size]
        begun = self._parity_cells.keys() & set(self._orbits[cells].tolist())
        return np.concatenate([cells, *(self._parity_cells[orbit] for orbit in begun)])
