"""One pattern table: for each placement of some tokens and each move, the distance home after it.

On disk, a table is only the distance of each placement, a byte each, which `Disk` seals with a
version and a checksum. Placements are numbered in mixed radix: a digit for each token, the first
most significant, that gives the token's place among its orbit's cells in rising order.
"""

import hashlib
import math

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Permutation
from cayleyd.compute.interface import Compute, Placements
from cayleyd.native.budget import Budget
from cayleyd.native.patterns import look_ahead
from cayleyd.native.scorer import PAGE_MOVES
from cayleyd.tables.disk import Disk
from cayleyd.tables.patterns.tokens import Tokens

FORMAT = b"pattern distances 1"
WORTH_SAVING = 1 << 17
"""Fewer placements than this are measured faster than a file is read."""


def entry_bytes(moves: int) -> int:
    """A byte a move, padded so that no entry straddles more cache lines than it must."""
    if moves > PAGE_MOVES:
        return math.ceil(moves / PAGE_MOVES) * PAGE_MOVES
    return max(4, 1 << (moves - 1).bit_length())


def radices(tokens: Tokens, homes: Indices) -> list[int]:
    return list(map(len, _orbits(tokens, homes)))


def _orbits(tokens: Tokens, homes: Indices) -> list[Indices]:
    return list(map(tokens.orbit, homes.tolist()))


def distances(
    tokens: Tokens, homes: Indices, disk: Disk, compute: Compute, budget: Budget
) -> NDArray[np.uint8]:
    """How far each placement is from home, or 255 if it is at least that far."""
    placements = math.prod(radices(tokens, homes))
    found = budget.memory.zeros((placements,), np.uint8)
    labels = _label_cells(tokens, homes)
    identity = hashlib.sha256(FORMAT + tokens.puzzle.digest.encode())
    identity.update(repr([cells.tolist() for cells in labels]).encode())
    cached = placements >= WORTH_SAVING
    if not (cached and disk.load(identity.digest(), found.data, budget)):
        solved = solved_placements(tokens, homes)
        graph = Placements(solved, *neighbours(_orbits(tokens, homes), tokens.generators))
        compute.measure(found, graph, budget)
        if cached:
            disk.save(identity.digest(), found.data, budget)
    return found


def entries(
    tokens: Tokens,
    homes: Indices,
    distances: NDArray[np.uint8],
    values: NDArray[np.uint8],
    budget: Budget,
) -> NDArray[np.uint8]:
    """For each placement and move, the value of the distance after that move."""
    rows = budget.memory.zeros((len(distances), entry_bytes(len(tokens.moves))), np.uint8)
    onward = tokens.puzzle.backward[tokens.moves]
    look_ahead(rows, distances, values, *neighbours(_orbits(tokens, homes), onward), budget)
    return rows


def _label_cells(tokens: Tokens, homes: Indices) -> list[Indices]:
    return [np.flatnonzero(tokens.goal == label) for label in tokens.goal[homes]]


def solved_placements(tokens: Tokens, homes: Indices) -> Indices:
    """Those with each token on one of its label's cells. Tokens that share a cell always will, so
    such placements never meet the real ones."""
    numbers = np.zeros(1, np.int64)
    for cells in _label_cells(tokens, homes):
        numbers = np.add.outer(numbers * len(tokens.orbit(cells[0])), tokens.places[cells]).ravel()
    return numbers


def neighbours(
    orbits: list[Indices], steps: Permutation
) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """What the high and the low digits add to a placement's number once a token in cell `c` has
    gone to `steps[move, c]`. Each token has its orbit's cells, in rising order."""
    halves, scale = [], 1
    for half in orbits[len(orbits) // 2 :], orbits[: len(orbits) // 2]:
        numbers = np.zeros((1, len(steps)), np.uint32)
        for orbit in half[::-1]:
            digits = orbit.searchsorted(steps[:, orbit].T).astype(np.uint32)
            numbers = (digits[:, None] * np.uint32(scale) + numbers).reshape(-1, len(steps))
            scale *= len(digits)
        halves.append(np.ascontiguousarray(numbers))
    return halves[1], halves[0]
