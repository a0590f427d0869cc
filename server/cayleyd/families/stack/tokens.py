"""Poses a problem of pancakes or reversals as tokens to sort."""

from dataclasses import dataclass

import numpy as np

from cayleyd.arrays import Word
from cayleyd.families.matching import Tokens, match
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.puzzle import Puzzle


@dataclass(frozen=True)
class Sorter:
    puzzle: Puzzle

    @property
    def pieces(self) -> int:
        return self.puzzle.sizes[0]

    @property
    def burnt(self) -> bool:
        return self.puzzle.family == "burnt_pancake"

    @property
    def reversals(self) -> bool:
        return self.puzzle.family == "reversals"

    def spell(self, actions: Word, inverted: bool = False) -> Word:
        """Every move undoes itself, so what sorts the inverse, read backward, sorts the state."""
        if not self.reversals:
            moves = actions - (1 if self.burnt else 2)
        else:
            starts, stops = np.divmod(actions.astype(np.int64), self.pieces + 1)
            moves = starts * (2 * self.pieces - starts - 1) // 2 + stops - starts - 2
            moves = moves[stops - starts > 1]  # the rest only change a sign
        return np.array(moves[::-1] if inverted else moves, np.int32)


def bounds_hold(problem: Problem) -> bool:
    """Whether every path sorts the same tokens."""
    return problem.distinct and not problem.wildcards


def tokens_of(problem: Problem, sorter: Sorter, random: np.random.Generator) -> Tokens | None:
    """None if the start's burnt pancakes are not those of the goal."""
    if not sorter.burnt:
        return match(problem.start, problem.goal, random)
    start, goal = problem.start.reshape(2, -1), problem.goal.reshape(2, -1)
    have, want = (np.dot([problem.labels, 1], np.sort(sides, axis=0)) for sides in (start, goal))
    if not np.array_equal(np.sort(have), np.sort(want)):
        return None
    tokens = match(have, want, random)
    falling = np.r_[False, np.diff(tokens) == -1] | np.r_[np.diff(tokens) == -1, False]
    tokens[np.where(start[0] == start[1], falling, start[0] != goal[0, tokens - 1])] *= -1
    return tokens


def inverse(tokens: Tokens) -> Tokens:
    inverted = np.empty_like(tokens)
    inverted[np.abs(tokens) - 1] = np.sign(tokens) * np.arange(1, len(tokens) + 1)
    return inverted
