"""Poses a problem of pancakes or reversals as tokens to sort."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import islice
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Word
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.puzzle import Puzzle

Tokens: TypeAlias = NDArray[np.int16]
"""For each piece, its place in the goal from 1. Negative for a burnt pancake upside down."""

CANDIDATES = 16
"""Places tried for a repeated label that begins a run: trades time for longer runs."""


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
            starts, stops = np.divmod(actions, self.pieces + 1)
            moves = starts * (2 * self.pieces - starts - 1) // 2 + stops - starts - 2
            moves = moves[stops - starts > 1]  # the rest only change a sign
        return np.array(moves[::-1] if inverted else moves, np.int32)


def bounds_hold(problem: Problem) -> bool:
    """Whether every path sorts the same tokens."""
    return problem.distinct and not problem.wildcards


def tokens_of(problem: Problem, sorter: Sorter, random: np.random.Generator) -> Tokens | None:
    """None if the start's burnt pancakes are not those of the goal."""
    if not sorter.burnt:
        return match(problem.start.tolist(), problem.goal.tolist(), random)
    start, goal = problem.start.reshape(2, -1), problem.goal.reshape(2, -1)
    have, want = (np.dot([problem.labels, 1], np.sort(sides, axis=0)) for sides in (start, goal))
    if not np.array_equal(np.sort(have), np.sort(want)):
        return None
    tokens = match(have.tolist(), want.tolist(), random)
    falling = np.r_[False, np.diff(tokens) == -1] | np.r_[np.diff(tokens) == -1, False]
    tokens[np.where(start[0] == start[1], falling, start[0] != goal[0, tokens - 1])] *= -1
    return tokens


def match(start: list[int], goal: list[int], random: np.random.Generator) -> Tokens:
    """Sends each piece to a place that wants its label, keeping runs of neighbours together."""
    free: dict[int, dict[int, None]] = defaultdict(dict)
    for place in random.permutation(len(goal)).tolist():
        free[goal[place]][place] = None

    def run(place: int, step: int) -> range:
        cell, end = len(places), place
        while cell < len(start) and end in free[start[cell]]:
            cell, end = cell + 1, end + step
        return range(place, end, step)

    places: list[int] = []
    while len(places) < len(start):
        firsts = islice(free[start[len(places)]], CANDIDATES)
        for place in max((run(first, step) for first in firsts for step in (1, -1)), key=len):
            del free[goal[place]][place]
            places.append(place)
    return np.array(places, np.int16) + np.int16(1)


def inverse(tokens: Tokens) -> Tokens:
    inverted = np.empty_like(tokens)
    inverted[np.abs(tokens) - 1] = np.sign(tokens) * np.arange(1, len(tokens) + 1)
    return inverted
