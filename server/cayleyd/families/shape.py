"""Matches a puzzle's moves to those of a family's member, whatever they are called."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from cayleyd import memo
from cayleyd.arrays import Word
from cayleyd.families.members import Form
from cayleyd.puzzles.puzzle import Puzzle

Guesses: TypeAlias = Callable[[Puzzle], Iterable[tuple[Form, tuple[int, ...]]]]


@dataclass(frozen=True)
class Shape:
    family: str
    sizes: tuple[int, ...]
    moves: Word
    """For each move of the family's member, the same move of the puzzle."""


def recogniser(forms: Sequence[Form], guesses: Guesses) -> Callable[[Puzzle], Shape | None]:
    """`guesses` gives the members that a user's own generators might be."""
    names = {form.name for form in forms}

    def find(puzzle: Puzzle) -> Shape | None:
        if puzzle.family:
            own = Shape(puzzle.family, puzzle.sizes, np.arange(puzzle.moves, dtype=np.int32))
            return own if puzzle.family in names else None
        for form, sizes in guesses(puzzle) if puzzle.cells > 1 else ():
            if (moves := puzzle.moves_like(form.build(*sizes).generators)).min() >= 0:
                return Shape(form.name, sizes, moves)
        return None

    def shape_of(puzzle: Puzzle) -> Shape | None:
        known_by = (puzzle.family, puzzle.sizes) if puzzle.family else puzzle.digest
        return memo.recall((find, known_by), lambda: find(puzzle))

    return shape_of
