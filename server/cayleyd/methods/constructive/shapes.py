"""Recognises the families that can be sorted by rule, whatever their moves are called."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from cayleyd.arrays import Word
from cayleyd.puzzles.families import FAMILIES
from cayleyd.puzzles.puzzle import Puzzle, per_puzzle

SORTED_FAMILIES = {"topspin", "lrx", "pancake", "burnt_pancake", "reversals", "wreath", "rings"}


@dataclass(frozen=True)
class Shape:
    family: str
    sizes: tuple[int, ...]
    moves: Word
    """For each move of the family's member, the same move of the puzzle."""


def shape_of(puzzle: Puzzle) -> Shape | None:
    if puzzle.family in SORTED_FAMILIES:
        return _own_shape(puzzle.family, puzzle.sizes, puzzle.moves)
    return None if puzzle.family else _recognise(puzzle)


@lru_cache(maxsize=16)
def _own_shape(family: str, sizes: tuple[int, ...], moves: int) -> Shape:
    return Shape(family, sizes, np.arange(moves, dtype=np.int32))


@per_puzzle
def _recognise(puzzle: Puzzle) -> Shape | None:
    for family, sizes in _guesses(puzzle):
        known = {row.tobytes(): move for move, row in enumerate(puzzle.generators)}
        moves = [known.get(row.tobytes(), -1) for row in FAMILIES[family].build(*sizes).generators]
        if min(moves) >= 0:
            return Shape(family, sizes, np.array(moves, np.int32))
    return None


def _guesses(puzzle: Puzzle) -> Iterator[tuple[str, tuple[int, ...]]]:
    """The members with as many cells, and as many moves give or take an identity."""
    cells, moves = puzzle.cells, puzzle.moves
    if cells < 2:
        return
    if moves == 3:
        yield from (("topspin", (cells, int(k) + 1)) for k in puzzle.generators[:, 0] if k)
    if moves in (cells - 1, cells):
        yield "pancake", (cells,)
    if 2 * moves == cells:
        yield "burnt_pancake", (moves,)
    if 2 * moves == cells * (cells - 1):
        yield "reversals", (cells,)
