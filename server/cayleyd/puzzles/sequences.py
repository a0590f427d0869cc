"""Canonical sequences: words of which no three moves in a row have a shorter or earlier equal.

They never undo a move, and take commuting moves in one order.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Permutation

ROUNDS = 12
"""Of the power iteration, which then has the branching factor to about 1%."""


@dataclass(frozen=True, eq=False)
class Sequences:
    allowed: NDArray[np.bool_]
    """By the last two moves and the next. The number of moves stands for none."""
    branching: float
    """By what factor each further move multiplies their number."""
    shares: NDArray[np.float64]
    """Likewise indexed: of the long sequences from there, the part that takes each move."""


def canonical_sequences(generators: Permutation) -> Sequences:
    allowed = _allowed(generators)
    moves, onward, growth = len(generators), np.ones(allowed.shape[:2]), []
    for _ in range(ROUNDS):
        onward = (allowed * onward[:, :moves]).sum(2)
        growth.append(max(1.0, onward.max()))
        onward /= growth[-1]
    weights = allowed * onward[:, :moves]
    weights[~weights.any(2)] = 1  # a small group has no long ones
    branching = round(float(np.sqrt(growth[-1] * growth[-2])), 6)
    return Sequences(allowed, branching, weights / weights.sum(2, keepdims=True))


def _allowed(generators: Permutation) -> NDArray[np.bool_]:
    """Elements are told apart by a hash, since no proof rests on this."""
    moves, cells = generators.shape
    left, right = np.random.default_rng(0).integers(2**64, size=(2, cells), dtype=np.uint64)
    pairs = generators[:, generators].reshape(-1, cells)
    # The hash of a product is linear in either factor, so no product of three is written out.
    triples = left[pairs] @ right[generators.argsort()].T
    hashes = np.concatenate(
        [[left @ right], left[generators] @ right, left[pairs] @ right, triples.ravel()]
    )
    first = np.zeros(len(hashes), np.bool_)
    first[np.unique(hashes, return_index=True)[1]] = True
    _, ones, twos, threes = np.split(first, np.cumsum([1, moves, moves**2]))
    allowed = np.zeros((moves + 1, moves + 1, moves), np.bool_)
    allowed[moves, moves], allowed[moves, :moves] = ones, twos.reshape(moves, moves)
    allowed[:moves, :moves] = threes.reshape(moves, moves, moves)
    return allowed
