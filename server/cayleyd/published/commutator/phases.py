"""The phases of one solve: parity, the prefix, and entries of the database."""

import math
from collections.abc import Generator

import numpy as np

from cayleyd import limits
from cayleyd.arrays import Indices, State, Word
from cayleyd.errors import Exhausted
from cayleyd.events import Progress
from cayleyd.native.permutations import cycle_lengths
from cayleyd.published.commutator.greedy import Greedy, Orbit
from cayleyd.published.commutator.prefix import Prefix
from cayleyd.published.marking import Marked
from cayleyd.published.staged.mask import TooFar, solve_masked
from cayleyd.puzzles.parts import with_inverses
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.puzzle import Puzzle
from cayleyd.schedule.task import Search
from cayleyd.search.reduce import join

HELD_STATES = 30_000_000
"""For the search that settles parity and the orbits with no entries, before it is given up."""
ENTRY_WORK = 2e-3
"""Of choosing one entry of the database."""


class Phases:
    """A path in the making."""

    def __init__(self, problem: Problem, marked: Marked, orbits: list[Orbit], search: Search):
        self._problem, self._marked, self._orbits = problem, marked.problem, orbits
        self._search, self._budget = search, search.budget
        self._both_ways = with_inverses(problem.puzzle)
        covered = np.concatenate([orbit.pieces.ravel() for orbit in orbits])
        self._held: Indices = np.setdiff1d(np.arange(marked.problem.puzzle.cells), covered)
        self.path = np.empty(0, np.int32)

    @property
    def _state(self) -> State:
        return self._marked.puzzle.play(self._marked.start, self.path)

    def play(self, word: Word) -> None:
        self.path = np.concatenate([self.path, word])

    def settle_parity(self) -> None:
        """Puts right all that no entry can change: parity, and the orbits that have no entries."""
        rest = Problem(self._marked.puzzle, self._state, self._marked.goal)
        if np.array_equal(rest.start[self._held], rest.goal[self._held]):
            return
        moves = np.arange(rest.puzzle.moves, dtype=np.int32)
        try:
            found = solve_masked(rest, self._held, moves, self.path[:0], HELD_STATES, self._search)
        except TooFar:
            found = None
        if not found:
            cells = self._held[self._held < self._problem.puzzle.cells]
            raise Exhausted(
                f"no short 3-cycle was found for {len(cells):,} of the cells, "
                "and a search did not settle them and the parity of the others"
            )
        self.play(found.word)

    def approach(
        self, phase: str, classes: State, depth: int | None
    ) -> Generator[Progress, None, None]:
        """Brings each cell a label of the right class, as far as the database can."""
        problem, cells = self._problem, self._problem.puzzle.cells
        goal = classes[self._marked.goal]
        rest = Problem(self._marked.puzzle, classes[self._state], goal)
        prefix = Prefix(rest, self._held, depth, self._search)
        self.play((yield from prefix.run(f"{phase}: prefix")))

        true_state = problem.puzzle.play(problem.start, self.path)

        def owed(word: Word) -> int:
            nonlocal true_state
            self._search.work.spend(ENTRY_WORK)
            true_state = self._both_ways.play(true_state, word)
            return int(np.sum(true_state != problem.goal)) - problem.wildcards

        greedy = Greedy(self._both_ways, self._orbits, goal[:cells], self._budget)
        word = yield from greedy.run(f"{phase}: commutators", classes[self._state][:cells], owed)
        self.play(_in_own_moves(problem.puzzle, word))


def _in_own_moves(puzzle: Puzzle, word: Word) -> Word:
    """Undoes a move that has no inverse by playing it until one more would be a full round."""
    if puzzle.undirected:
        return word
    spellings = [[move] for move in range(puzzle.moves)]
    uses = np.bincount(word, minlength=2 * puzzle.moves).tolist()
    length = len(word)
    for move in np.flatnonzero(puzzle.inverses < 0).tolist():
        order = math.lcm(*cycle_lengths(puzzle.generators[move]).tolist())
        length += (order - 2) * uses[len(spellings)]
        if length > limits.PATH_MOVES.value:
            raise Exhausted(f"undoing {puzzle.move_names[move]} takes too many moves for a path")
        spellings.append([move] * (order - 1) if uses[len(spellings)] else [])
    return join(spellings, word)
