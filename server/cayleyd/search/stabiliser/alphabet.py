"""A puzzle's moves together with the inverses that it lacks, and what those cost in moves."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cayleyd import limits
from cayleyd.arrays import Permutation, Word
from cayleyd.errors import Exhausted
from cayleyd.native.budget import Budget
from cayleyd.native.straight_line import StraightLinePrograms
from cayleyd.native.words import orders
from cayleyd.puzzles.parts import with_inverses
from cayleyd.puzzles.puzzle import Puzzle
from cayleyd.search.reduce import reduce

RELATION_TRIALS = 20_000
RELATION_WORK = 4_000_000
"""Trials for one inverse, and trials times cells for all: trade time for shorter inverses."""
MOST_UNREDUCED = 3 * limits.PATH_MOVES.value
"""The longest word that is spelled out, in the hope that it reduces to within the limit."""


class TooLong(Exhausted):
    def __init__(self) -> None:
        super().__init__(f"the path passed the limit of {limits.PATH_MOVES.value:,} moves")


@dataclass(frozen=True)
class Relation:
    """Moves that come to nothing when they are repeated. All but the first undo the first."""

    moves: Word
    repeats: int

    @property
    def cost(self) -> int:
        return len(self.moves) * self.repeats - 1 if self.repeats else 2**40

    @property
    def undoing(self) -> Word:
        return np.tile(self.moves, self.repeats)[1:]


@dataclass(frozen=True)
class Alphabet:
    puzzle: Puzzle
    letters: Puzzle
    """The puzzle's moves, and after them a letter for each missing inverse."""
    relations: list[Relation]
    """For each added letter."""

    @staticmethod
    def of(puzzle: Puzzle, budget: Budget) -> "Alphabet":
        if puzzle.undirected:
            return Alphabet(puzzle, puzzle, [])
        lacking = np.flatnonzero(puzzle.inverses < 0).tolist()
        letters = with_inverses(puzzle)
        programs = StraightLinePrograms(
            letters.generators, letters.inverses, np.ones(letters.moves), puzzle.moves
        )
        trials = min(RELATION_TRIALS, 1 + RELATION_WORK // (len(lacking) * puzzle.cells))
        relations = [Relation(*programs.short_relation(move, trials, budget)) for move in lacking]
        return Alphabet(puzzle, letters, relations)

    @cached_property
    def costs(self) -> NDArray[np.float64]:
        return np.array([1.0] * self.puzzle.moves + [relation.cost for relation in self.relations])

    def programs(self, images: Permutation) -> StraightLinePrograms:
        """Words in these letters, which act as `images`."""
        return StraightLinePrograms(images, self.letters.inverses, self.costs, self.puzzle.moves)

    def undo(self, word: Word) -> Word:
        return self.letters.inverses[word[::-1]]

    def cost(self, word: Word) -> float:
        return float(self.costs[word].sum())

    def to_moves(self, word: Word) -> Word:
        """A reduced word in the puzzle's own moves. Raises `TooLong` if it would be."""
        word = reduce(self.letters, word)
        if self.relations and len(word):
            word = reduce(self.puzzle, self._spell_runs(word))
        if len(word) > limits.PATH_MOVES.value:
            raise TooLong
        return word

    @cached_property
    def _orders(self) -> list[int]:
        return [int(order) for order in orders(self.letters.generators)]

    def _spell_runs(self, word: Word) -> Word:
        """A run of one inverse becomes its relation each time, or one power of its move."""
        firsts = np.flatnonzero(np.diff(word, prepend=-1))
        kinds = np.diff(firsts, append=len(word)) * self.letters.moves + word[firsts]
        kinds, kind_of, counts = np.unique(kinds, return_inverse=True, return_counts=True)
        spellings, total = [], 0.0
        for kind, count in zip(kinds.tolist(), counts.tolist(), strict=True):
            run, letter = divmod(kind, self.letters.moves)
            plain, around = run * self.costs[letter], self._orders[letter] - run
            total += count * (plain if letter < self.puzzle.moves else min(plain, around))
            if total > MOST_UNREDUCED:
                raise TooLong
            if letter < self.puzzle.moves:
                spellings.append(np.full(run, letter, np.int32))
            elif around <= plain:
                spellings.append(np.full(around, self.letters.inverses[letter], np.int32))
            else:
                spellings.append(np.tile(self.relations[letter - self.puzzle.moves].undoing, run))
        return np.concatenate([spellings[kind] for kind in kind_of.tolist()])
