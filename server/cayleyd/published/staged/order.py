"""The order in which cells are unmasked."""

from typing import Literal, TypeAlias

import numpy as np

from cayleyd.arrays import Indices
from cayleyd.native.budget import Budget
from cayleyd.puzzles.parts import seen_whole
from cayleyd.puzzles.pieces import pieces
from cayleyd.puzzles.puzzle import Puzzle

Order: TypeAlias = Literal["auto", "blocks", "cells"]


def unmasking(puzzle: Puzzle, order: Order, budget: Budget) -> tuple[Indices, Indices]:
    """The cells to unmask, in order, and how many cells are right once each of them is."""
    widths = np.zeros(puzzle.cells, np.int64)
    for kind in pieces(puzzle):
        if seen_whole(puzzle, kind):
            widths[kind[:, 0]] = kind.shape[1]
        else:
            widths[kind] = 1
    cells = np.flatnonzero(widths)
    if order == "auto" and puzzle.family == "globe":
        cells = _by_columns(puzzle, cells)
    elif order != "cells":
        cells = _by_blocks(puzzle, cells, budget)
    return cells, widths[cells]


def _by_columns(globe: Puzzle, cells: Indices) -> Indices:
    """One half of the globe and then the other, each a pair of rows at a time, and the equator.

    One flip never disturbs the first half. In the second, a cell comes with the one that this
    flip puts in its place, so the cells that are left always have short words among them.
    """
    last, half = globe.sizes
    rows, columns = np.divmod(cells, 2 * half)
    pairs, second = np.minimum(rows, last - rows), columns >= half
    columns = np.where(second & (rows > pairs), 3 * half - 1 - columns, columns)
    return cells[np.lexsort((rows, columns, pairs, second, 2 * rows == last))]


def _by_blocks(puzzle: Puzzle, cells: Indices, budget: Budget) -> Indices:
    """Always the cell that leaves most moves free to be played without harm."""
    stirs = puzzle.generators[:, cells] != cells
    order: list[int] = []
    waiting = np.ones(len(cells), np.bool_)
    while waiting.any():
        budget.check()
        costs = np.where(waiting, stirs.sum(axis=0), puzzle.moves + 1)
        chosen = np.flatnonzero(costs == 0) if costs.min() == 0 else np.array([costs.argmin()])
        order += chosen.tolist()
        waiting[chosen] = False
        stirs = stirs[~stirs[:, chosen[0]]]
    return cells[order]
