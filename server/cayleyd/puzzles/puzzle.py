"""A puzzle: named permutations of a row of cells."""

import copy
import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from cayleyd import limits, memo
from cayleyd.arrays import Permutation, State, Word
from cayleyd.errors import BadInput
from cayleyd.memory import allocating
from cayleyd.native.budget import Budget
from cayleyd.native.moves import MoveSet, involutions, replay

Fact = TypeVar("Fact")

SLICE_CELLS = 1 << 24
"""Moves times cells, played between looks at the clock."""


@dataclass(frozen=True, eq=False)
class Body:
    """What a twisty puzzle has from its geometry."""

    layers: tuple[str, ...]
    """The moves of which the others are powers."""
    spare: Mapping[str, Permutation]
    """Moves that a scramble may use and a path may not."""
    rotations: Permutation
    """Of the whole, from the identity on."""
    net: Sequence[NDArray[np.floating[Any]]]
    """The corners of each cell in a picture."""
    colours: Mapping[str, str]
    """Of the goal's labels."""


@dataclass(frozen=True, eq=False)
class Puzzle:
    name: str
    move_names: Sequence[str]
    generators: Permutation
    """One row a move."""
    goal: tuple[str, ...] | None = None
    """The puzzle's own solved labels: a file's `central_state`, a cube's or wreath's colours."""
    family: str = ""
    """Such as `topspin`. Empty for a user's own generators."""
    sizes: tuple[int, ...] = ()
    """The numbers in a family member's name."""
    body: Body | None = None

    listed: ClassVar[bool] = True
    """Whether its moves are few enough for the general searches."""

    def renamed(self, name: str) -> "Puzzle":
        vars(twin := copy.copy(self))["name"] = name
        return twin

    @cached_property
    def cells(self) -> int:
        return int(self.generators.shape[1])

    @property
    def moves(self) -> int:
        return len(self.move_names)

    @cached_property
    def digest(self) -> str:
        """Identifies the generators in their order, whatever they are called."""
        digest = hashlib.sha256(self.cells.to_bytes(2, "little"))
        digest.update(self.generators.data)
        return digest.hexdigest()

    @cached_property
    def backward(self) -> Permutation:
        """The permutations that undo the generators. They need not be moves of the puzzle."""
        if involutions(self.generators):
            return self.generators
        with allocating(self.generators.nbytes):
            backward = np.empty_like(self.generators)
            cells = np.arange(self.cells, dtype=np.uint16)
            for undo, generator in zip(backward, self.generators, strict=True):
                undo[generator] = cells
        return backward

    @cached_property
    def inverses(self) -> Word:
        """For each move, a move that undoes it, or -1 where the puzzle has none."""
        return self.moves_like(self.backward)

    def moves_like(self, permutations: Permutation) -> Word:
        """For each row, the first move that does the same, or -1."""
        generators, alike = self.generators, dict[int, list[int]]()
        for move, generator in enumerate(generators):
            alike.setdefault(xxh3_64_intdigest(generator.data), []).append(move)

        def first_move(permutation: Permutation) -> int:
            moves = alike.get(xxh3_64_intdigest(permutation.data), ())
            return next(
                (it for it in moves if generators[it].tobytes() == permutation.tobytes()), -1
            )

        return np.array([first_move(row) for row in permutations], np.int32)

    @cached_property
    def undirected(self) -> bool:
        """Whether every move is undone by a move."""
        return bool((self.inverses >= 0).all())

    @cached_property
    def move_set(self) -> MoveSet:
        """The generators compiled for states with any labels."""
        return self.compiled(self.cells)

    def compiled(self, labels: int, backward: bool = False) -> MoveSet:
        """The generators, or their undoing, compiled for states with that many labels."""
        backward = backward and self.backward is not self.generators
        key = max(1, labels - 1).bit_length(), backward
        if key not in self._compiled:
            self._compiled[key] = MoveSet(self.backward if backward else self.generators, labels)
        return self._compiled[key]

    @cached_property
    def _compiled(self) -> dict[tuple[int, bool], MoveSet]:
        return {}

    @cached_property
    def _moves_by_name(self) -> dict[str, int]:
        return {name: move for move, name in enumerate(self.move_names)}

    def word(self, names: Iterable[str]) -> Word:
        try:
            word = np.fromiter(map(self._moves_by_name.__getitem__, names), np.int32)
        except KeyError as unknown:
            raise BadInput(f"{self.name} has no move {unknown}") from None
        limits.PATH_MOVES.check(len(word))
        return word

    def rows(self, moves: Word) -> Permutation:
        """The generators with these numbers."""
        return self.generators[moves]

    def spell(self, word: Word) -> list[str]:
        return list(map(self.move_names.__getitem__, word.tolist()))

    def play(self, state: State, word: Word, budget: Budget | None = None) -> State:
        """With a budget, a long word is played in slices, and may raise `OutOfTime`."""
        step = SLICE_CELLS // self.cells
        while budget is not None and len(word) > step:
            state, word = replay(self.move_set, state, word[:step]), word[step:]
            budget.check()
        return replay(self.move_set, state, word)


def per_puzzle(derive: Callable[[Puzzle], Fact]) -> Callable[[Puzzle], Fact]:
    """Memoises by digest, so that a definition sent again finds its facts."""

    @wraps(derive)
    def recall(puzzle: Puzzle) -> Fact:
        return memo.recall((derive, puzzle.digest), lambda: derive(puzzle))

    return recall
