"""A problem marked up so that it can be solved a part at a time.

Short words that leave most pieces alone are even. Whoever places pieces one after another must
therefore settle each orbit's parity first, or be left with two pieces that no short word swaps.
"""

from dataclasses import dataclass

import numpy as np

from cayleyd.arrays import Indices
from cayleyd.errors import Exhausted
from cayleyd.native.budget import Budget
from cayleyd.native.permutations import parities
from cayleyd.puzzles.group import is_odd, matching
from cayleyd.puzzles.pieces import pieces, ranks, views
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.puzzle import Puzzle
from cayleyd.puzzles.wildcards import goal_within_reach

MOST_ENTRIES = 1 << 22
"""Moves times cells. Beyond it, cutting out a part of the puzzle would hold up a deadline."""


@dataclass(frozen=True)
class Marked:
    problem: Problem
    """Has no wildcards, and its paths solve the original. Each label tells its cell's orbit and
    whole piece. The original cells are followed by the parity cells."""
    parity_cells: dict[int, Indices]
    """For each orbit of pieces that all differ, by its place in `pieces`: two cells that are
    swapped while the orbit is odd."""
    slack: int
    """How many of the original cells may still be left wrong, wherever they are."""


def too_large(problem: Problem) -> str | None:
    entries = problem.puzzle.generators.size
    if entries > MOST_ENTRIES:
        return f"its generators have {entries:,} entries, and the limit is {MOST_ENTRIES:,}"
    return None


def mark(problem: Problem, budget: Budget) -> Marked:
    puzzle, aim = problem.puzzle, goal_within_reach(problem, budget)
    start, goal = views(Problem(puzzle, problem.start, aim))
    columns, starts, goals = [puzzle.generators], [start], [goal]
    parity_cells: dict[int, Indices] = {}
    for number, kind in enumerate(pieces(puzzle)):
        budget.check()
        have, want = start[kind].min(axis=1), goal[kind].min(axis=1)
        if len(kind) > 2 and len(np.unique(want)) == len(kind):
            pair = parity_cells[number] = puzzle.cells + 2 * len(parity_cells) + np.arange(2)
            columns.append(np.where(_odd_moves(puzzle, kind)[:, None], pair[::-1], pair))
            starts.append(puzzle.cells + (pair[::-1] if is_odd(matching(have, want)) else pair))
            goals.append(puzzle.cells + pair)
    if (cells := puzzle.cells + 2 * len(parity_cells)) > np.iinfo(np.uint16).max:
        raise Exhausted(f"{cells:,} cells, with two for each orbit's parity, are too many")
    marked = Puzzle(puzzle.name, puzzle.move_names, np.hstack(columns).astype(np.uint16))
    labels = ranks(np.concatenate(starts + goals)).astype(np.uint16)
    slack = problem.wildcards - int(np.count_nonzero(aim != problem.goal))
    return Marked(Problem(marked, labels[:cells], labels[cells:]), parity_cells, slack)


def _odd_moves(puzzle: Puzzle, kind: Indices) -> Indices:
    piece_of = np.zeros(puzzle.cells, np.uint16)
    piece_of[kind] = np.arange(len(kind))[:, None]
    shuffles = np.ascontiguousarray(piece_of[puzzle.generators[:, kind[:, 0]]])
    return parities(shuffles, np.zeros(len(kind), np.int64), 1)[:, 0].astype(np.int64)
