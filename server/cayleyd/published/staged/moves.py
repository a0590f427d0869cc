"""The moves of a stage. With fewer of them, the same number of states reaches much deeper."""

import numpy as np

from cayleyd.arrays import Indices, Word
from cayleyd.native.permutations import orbit_roots
from cayleyd.puzzles.parts import move_kinds, movers
from cayleyd.puzzles.puzzle import Puzzle


class OrbitMoves:
    """The moves that stir one orbit of cells."""

    def __init__(self, puzzle: Puzzle, cells: Indices) -> None:
        self._puzzle, self._cells = puzzle, cells
        self.moves = movers(puzzle, cells)
        self._kinds = sorted(move_kinds(puzzle, self.moves), key=len)

    def draw(self, most: int, random: np.random.Generator) -> Word:
        """`most` moves of each kind, any more that connect the orbit, and their inverses."""
        generators, cells = self._puzzle.generators, self._cells
        kinds = [random.permutation(kind).tolist() for kind in self._kinds]
        kept = [move for kind in kinds for move in kind[:most]]
        roots = orbit_roots(generators[kept])
        for move in (move for kind in kinds for move in kind[most:]):
            if (roots[generators[move, cells]] != roots[cells]).any():
                kept.append(move)
                roots = orbit_roots(generators[kept])
        moves = np.union1d(kept, self._puzzle.inverses[kept])
        return moves[moves >= 0].astype(np.int32)
