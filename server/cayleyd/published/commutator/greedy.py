"""Plays the entry of the database that gains most cells per move, again and again."""

from collections.abc import Callable, Generator
from dataclasses import dataclass

import numpy as np

from cayleyd.arrays import Indices, State, Word
from cayleyd.events import Progress
from cayleyd.native.budget import Budget
from cayleyd.published.commutator.database import Commutators
from cayleyd.puzzles.puzzle import Puzzle

DETOURS = 1024
"""First entries tried where none gains alone: trades the time to give up for rare ways out."""


@dataclass(frozen=True)
class Orbit:
    pieces: Indices
    database: Commutators


@dataclass(frozen=True)
class Candidate:
    word: Word
    gain: int
    """In cells."""

    @property
    def rate(self) -> float:
        return self.gain / len(self.word)


class Greedy:
    """`puzzle` has the moves that entries are spelled in. Labels tell their whole pieces."""

    def __init__(self, puzzle: Puzzle, orbits: list[Orbit], goal: State, budget: Budget) -> None:
        self._puzzle, self._orbits, self._goal, self._budget = puzzle, orbits, goal, budget

    def run(
        self, phase: str, state: State, owed: Callable[[Word], int]
    ) -> Generator[Progress, None, Word]:
        """Goes on while an entry helps and `owed`, told each word, counts cells to put right."""
        words = [np.empty(0, np.int32)]
        candidates: dict[int, Candidate | None] = {}
        while (needed := owed(words[-1])) > 0:
            yield Progress(phase, int(np.sum(state == self._goal)), len(state))
            if needed < self._most_gain:
                candidates.clear()
            for number, orbit in enumerate(self._orbits):
                if number not in candidates:
                    candidates[number] = self._candidate(orbit, state, needed)
            live = {number: candidate for number, candidate in candidates.items() if candidate}
            if not live:
                break
            chosen = max(live, key=lambda number: live[number].rate)
            del candidates[chosen]  # an entry leaves the other orbits alone, so theirs stand
            words.append(live[chosen].word)
            state = self._puzzle.play(state, words[-1])
        return np.concatenate(words)

    @property
    def _most_gain(self) -> int:
        return 4 * max(len(orbit.pieces[0]) for orbit in self._orbits)

    def _candidate(self, orbit: Orbit, state: State, needed: int) -> Candidate | None:
        wrong = (state != self._goal)[orbit.pieces[:, 0]]
        if not wrong.any():
            return None
        most = min(needed, int(wrong.sum()) * orbit.pieces.shape[1])
        return self._best(orbit, state, most) or self._detour(orbit, state, orbit.pieces[wrong])

    def _best(self, orbit: Orbit, state: State, most: int, least: int = 1) -> Candidate | None:
        """The best rate among entries that gain `least` cells, counting no more than `most`."""
        best: Candidate | None = None
        width = orbit.pieces.shape[1]
        for entries in orbit.database.shapes:
            table = entries.conjugates
            for length in np.flatnonzero(table.sizes).tolist():
                if best and min(most, table.shape.size * width) / length <= best.rate:
                    break
                number, pieces = table.best(length, state, self._goal, self._budget)
                gain = min(most, pieces * width)
                if gain >= least and (not best or gain / length > best.rate):
                    best = Candidate(entries.word(number), gain)
        return best

    def _detour(self, orbit: Orbit, state: State, wrong: Indices) -> Candidate | None:
        """Two entries that gain together, as it takes to twist pieces in their places."""
        marked = np.zeros(len(state), np.uint8)
        marked[wrong] = 1
        cycles = orbit.database.shapes[0]
        for number in cycles.conjugates.touching(marked, min(2, len(wrong)), DETOURS, self._budget):
            first = cycles.word(number)
            between = self._puzzle.play(state, first)
            loss = int(np.sum(state == self._goal) - np.sum(between == self._goal))
            if second := self._best(orbit, between, wrong.size + loss, least=loss + 1):
                return Candidate(np.concatenate([first, second.word]), second.gain - loss)
        return None
