"""Ever fewer moves for a stage. With fewer, the same number of states reaches much deeper."""

import numpy as np

from cayleyd.arrays import Indices, Word
from cayleyd.native.permutations import orbit_roots
from cayleyd.puzzles.parts import move_kinds, movers
from cayleyd.puzzles.puzzle import Puzzle

RUNGS = (2, 1)
"""How many moves of each kind are kept. Each rung is one more search before a stage fails."""


def ladder(puzzle: Puzzle, cells: Indices, random: np.random.Generator) -> list[Word]:
    """The moves that stir these whole orbits, and then ever fewer that still connect them."""
    moves = movers(puzzle, cells)
    kinds = [random.permutation(kind).tolist() for kind in move_kinds(puzzle, moves)]
    kinds.sort(key=len)
    rungs = [moves]
    for most in RUNGS:
        fewer = _thinned(puzzle, cells, kinds, most)
        if len(fewer) < len(rungs[-1]):
            rungs.append(fewer)
    return rungs


def _thinned(puzzle: Puzzle, cells: Indices, kinds: list[list[int]], most: int) -> Word:
    kept = [move for kind in kinds for move in kind[:most]]
    if not kept:
        return np.empty(0, np.int32)
    roots = orbit_roots(puzzle.generators[kept])
    for move in (move for kind in kinds for move in kind[most:]):
        if (roots[puzzle.generators[move, cells]] != roots[cells]).any():
            kept.append(move)
            roots = orbit_roots(puzzle.generators[kept])
    moves = np.union1d(kept, puzzle.inverses[kept])
    return moves[moves >= 0].astype(np.int32)
