"""Orbits and pieces, derived from the generators alone."""

from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Permutation, State
from cayleyd.native.permutations import Mixer, cycle_marks, orbit_roots, transport
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.puzzle import Puzzle, per_puzzle

WITNESSES = 24
"""Random elements that may show two cells to be apart: trades time for finer pieces."""
MOST_COMPANIONS = 12
"""How many of a piece's cells are read to tell it from others: trades memory for that power."""


def ranks(values: NDArray[Any]) -> Indices:
    """Numbers the different values from 0, in their order."""
    return np.unique(values, return_inverse=True)[1]


def members(classes: Indices) -> list[Indices]:
    """The indices in each class."""
    return np.split(classes.argsort(kind="stable"), np.bincount(classes).cumsum()[:-1])


@per_puzzle
def orbit_numbers(puzzle: Puzzle) -> Indices:
    """For each cell, the index of its orbit in `orbits`."""
    return ranks(orbit_roots(puzzle.generators))


@per_puzzle
def orbits(puzzle: Puzzle) -> list[Indices]:
    """The sets of cells among which labels move, in order of their first cells."""
    return members(orbit_numbers(puzzle))


@per_puzzle
def pieces(puzzle: Puzzle) -> list[Indices]:
    """The cells that always travel together: an array for each orbit of pieces, a row a piece.

    Every move takes rows to rows. A row is sorted by the orbits of its cells, and then by cell.
    A cell that never moves is a piece of its own.
    """
    piece_of, orbit_of = _piece_numbers(puzzle), orbit_numbers(puzzle)
    first_orbit = np.full(puzzle.cells, puzzle.cells)
    np.minimum.at(first_orbit, piece_of, orbit_of)
    first_cell = np.unique(piece_of, return_index=True)[1][piece_of]
    widths = np.bincount(piece_of)[piece_of]
    return [
        cells[np.lexsort((orbit_of[cells], first_cell[cells]))].reshape(-1, widths[cells[0]])
        for cells in members(ranks(first_orbit[piece_of]))
    ]


def random_marks(generators: Permutation) -> NDArray[np.uint64]:
    """A hash for each cell, which is the same for cells on which every word acts alike."""
    return _marks(Mixer(generators, seed=0))


def _marks(mixer: Mixer) -> NDArray[np.uint64]:
    return cycle_marks(np.stack([mixer.next(4) for _ in range(WITNESSES)]))


def essential_cells(puzzle: Puzzle) -> Indices:
    """All but those that never move, and the orbits that only repeat an earlier one."""
    marks = random_marks(puzzle.generators)
    firsts = {np.sort(marks[it]).tobytes(): it for it in reversed(orbits(puzzle)) if len(it) > 1}
    return np.sort(np.concatenate([np.empty(0, np.int64), *firsts.values()]))


def _piece_numbers(puzzle: Puzzle) -> Indices:
    """Cells of one piece have cycles of one length under every element, wherever they are taken."""
    generators = puzzle.generators
    mixer = Mixer(generators, seed=0)
    classes = ranks(cycle_marks(generators) ^ _marks(mixer))
    still = np.bincount(orbit_numbers(puzzle))[orbit_numbers(puzzle)] == 1
    classes = ranks(np.where(still, -1 - np.arange(puzzle.cells), classes))
    while (count := classes.max() + 1) < puzzle.cells:
        # Splitting by generators alone would take a round for each cell of a long ring.
        for element in (*generators, mixer.next(16)):
            if not _keeps_whole(element, classes):  # far cheaper than the sort in `ranks`
                classes = ranks(classes * puzzle.cells + classes[element])
        if classes.max() + 1 == count:
            break
    return classes


def _keeps_whole(element: Permutation, classes: Indices) -> bool:
    sources, image = classes[element], np.empty_like(classes)
    image[classes] = sources
    return np.array_equal(image[classes], sources)


@per_puzzle
def companions(puzzle: Puzzle) -> Indices:
    """For each cell, the cells of its piece as seen from it. Every move takes rows to rows.

    So a corner's stickers list each other clockwise, or all anticlockwise. Short rows are padded
    with the cell itself.
    """
    roots = np.array([orbit[0] for orbit in orbits(puzzle)])
    width = min(max(kind.shape[1] for kind in pieces(puzzle)), MOST_COMPANIONS)
    mates = np.repeat(np.arange(puzzle.cells)[:, None], width, axis=1)
    for kind in pieces(puzzle):
        mates[kind, : kind.shape[1]] = kind[:, None, :width]
    seen = np.repeat(np.arange(puzzle.cells)[:, None], width, axis=1)
    for root, column in product(roots.tolist(), range(width)):
        mate = int(mates[root, column])
        if mate != root and (pairs := transport(puzzle.generators, puzzle.generators, root, mate)):
            seen[pairs[0], column] = pairs[1]
    return seen


def views(problem: Problem) -> tuple[Indices, Indices]:
    """Finer labels for the start and the goal, which tell each cell's orbit and whole piece.

    Moves carry them as they carry labels, so the same words solve the problem exactly.
    """
    puzzle = problem.puzzle
    states = np.stack([problem.start, problem.goal])
    seen = (orbit_numbers(puzzle) * problem.labels + states).ravel()
    for column in companions(puzzle).T:
        seen = ranks(seen * problem.labels + states[:, column].ravel())
    return seen[: puzzle.cells], seen[puzzle.cells :]


def distinguish(problem: Problem) -> Problem | None:
    """The same problem with the goal 0 to n - 1, if the labels identify every piece.

    Its paths solve the original. With wildcards and repeated labels the original may have
    shorter ones too, since a wrong piece can show some right colours.
    """
    start, goal = (problem.start, problem.goal) if problem.distinct else views(problem)
    identity: State = np.arange(problem.puzzle.cells, dtype=np.uint16)
    if not all(np.array_equal(np.sort(state), identity) for state in (start, goal)):
        return None
    homes = goal.argsort().astype(np.uint16)
    return Problem(problem.puzzle, homes[start], identity, problem.wildcards)
