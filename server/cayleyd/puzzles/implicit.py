"""A puzzle with too many moves to list. Each is worked out from its number when it is needed."""

import hashlib
import math
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, overload

import numpy as np

from cayleyd import limits
from cayleyd.arrays import Indices, Permutation, State, Word
from cayleyd.errors import BadInput, PastLimit
from cayleyd.memory import allocating
from cayleyd.native.budget import Budget
from cayleyd.puzzles.puzzle import Puzzle

MOVES_A_LOOK = 1024
"""Played between looks at the clock."""


@dataclass(frozen=True)
class Subsets(Sequence[str]):
    """The names of moves that are the subsets of `size` of some points, in lexicographic order."""

    points: int
    size: int
    letter: str
    offsets: tuple[int, ...]
    """What a name adds to each point. It is the letter, and those numbers in square brackets."""
    act: Callable[..., None]
    """Takes a state and the points, and changes the state."""

    def __len__(self) -> int:
        return self.total

    @property
    def total(self) -> int:
        return math.comb(self.points, self.size)

    def __iter__(self) -> Iterator[str]:
        return map(self._name, combinations(range(self.points), self.size))

    @overload
    def __getitem__(self, move: int) -> str: ...

    @overload
    def __getitem__(self, move: slice) -> Sequence[str]: ...

    def __getitem__(self, move: Any) -> Sequence[str]:
        if isinstance(move, slice):
            return [self[it] for it in range(len(self))[move]]
        return self._name(self.subset(move))

    def subset(self, move: int) -> list[int]:
        later, subset = self.total - 1 - move, []
        for size in range(self.size, 0, -1):
            above = bisect_right(range(self.points), later, key=lambda it: math.comb(it, size)) - 1
            later -= math.comb(above, size)
            subset.append(self.points - 1 - above)
        return subset

    def numbers(self, subsets: Indices) -> Word:
        """Of the moves in the rows, whose points ascend."""
        later = np.zeros(len(subsets), np.int64)
        for size, above in enumerate(self.points - 1 - subsets.T[::-1].astype(np.int64), 1):
            later += math.prod(above - it for it in range(size)) // math.factorial(size)
        return (self.total - 1 - later).astype(np.int32)

    def read(self, name: str) -> list[int] | None:
        """The subset with that name."""
        numbers = re.findall("[0-9]{1,5}", name[:100])
        subset = [int(it) - offset for it, offset in zip(numbers, self.offsets, strict=False)]
        if len(subset) != self.size or subset != sorted({*subset}) or self._name(subset) != name:
            return None
        return subset if subset[0] >= 0 and subset[-1] < self.points else None

    def listed(self, cells: int, subsets: Iterable[Sequence[int]], count: int) -> Permutation:
        limits.GENERATOR_ENTRIES.check(count * cells)
        with allocating(2 * count * cells):
            generators = np.tile(np.arange(cells, dtype=np.uint16), (count, 1))
        for row, subset in zip(generators, subsets, strict=True):
            self.act(row, *subset)
        generators.flags.writeable = False
        return generators

    def _name(self, subset: Sequence[int]) -> str:
        numbers = (str(it + offset) for it, offset in zip(subset, self.offsets, strict=True))
        return f"{self.letter}[{','.join(numbers)}]"


class ImplicitPuzzle(Puzzle):
    """Its moves put the cells in any order, and each has an inverse.

    They are listed only for a method that needs that, and only within the limit on entries.
    """

    move_names: Subsets
    listed = False

    def __init__(self, name: str, moves: Subsets, family: str, cells: int) -> None:
        limits.MOVES.check(moves.total)
        vars(self).update(name=name, move_names=moves, family=family, sizes=(cells,), cells=cells)
        vars(self).update(undirected=True, digest=_digest(family, cells))

    @cached_property
    def generators(self) -> Permutation:
        moves = self.move_names
        try:
            subsets = combinations(range(moves.points), moves.size)
            return moves.listed(self.cells, subsets, len(moves))
        except PastLimit as limit:
            raise PastLimit(f"this needs every move of {self.name} listed, and {limit}") from None

    def word(self, names: Iterable[str]) -> Word:
        moves, places = self.move_names, dict[str, int]()
        word = np.fromiter((places.setdefault(it, len(places)) for it in names), np.int32)
        limits.PATH_MOVES.check(len(word))
        subsets = np.zeros((len(places), moves.size), np.int64)
        for name, place in places.items():
            if (subset := moves.read(name)) is None:
                raise BadInput(f"{self.name} has no move {name!r}")
            subsets[place] = subset
        return moves.numbers(subsets)[word]

    def rows(self, moves: Word) -> Permutation:
        names = self.move_names
        return names.listed(self.cells, map(names.subset, moves.tolist()), len(moves))

    def play(self, state: State, word: Word, budget: Budget | None = None) -> State:
        moves, state = self.move_names, state.copy()
        for done, move in enumerate(word.tolist(), 1):
            moves.act(state, *moves.subset(move))
            if budget is not None and done % MOVES_A_LOOK == 0:
                budget.check()
        return state


def _digest(family: str, cells: int) -> str:
    return hashlib.sha256(f"{family} {cells}".encode()).hexdigest()
