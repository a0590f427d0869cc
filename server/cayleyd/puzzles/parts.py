"""Puzzles made from another's moves and cells."""

import numpy as np

from cayleyd.arrays import Indices, Permutation, Word
from cayleyd.native.permutations import cycle_lengths
from cayleyd.puzzles.pieces import companions, orbit_numbers, ranks
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.puzzle import Puzzle


def part(puzzle: Puzzle, cells: Indices, moves: Word | None = None) -> tuple[Puzzle, Word]:
    """The action of `moves` on `cells`, which they must keep among themselves.

    Of moves that act alike only the first is kept, and none that does nothing, unless all do.
    Also returns the original number of each move that is kept.
    """
    moves = np.arange(puzzle.moves, dtype=np.int32) if moves is None else moves
    actions = action(puzzle, cells, moves)
    rows = different_moves(actions).tolist() or [0]
    names = tuple(puzzle.spell(moves[rows]))
    return Puzzle(puzzle.name, names, actions[rows]), moves[rows]


def part_problem(puzzle: Puzzle, cells: Indices, ends: Indices) -> Problem:
    """With all the moves, on `cells`. `ends` has a start and a goal of the whole puzzle."""
    start, goal = ranks(ends[:, cells].ravel()).reshape(2, -1).astype(np.uint16)
    return Problem(Puzzle(puzzle.name, puzzle.move_names, action(puzzle, cells)), start, goal)


def action(puzzle: Puzzle, cells: Indices, moves: Word | slice = slice(None)) -> Permutation:
    """What the moves do to `cells`, which are numbered by their places in it."""
    place = np.zeros(puzzle.cells, np.uint16)
    place[cells] = np.arange(len(cells))
    return place[puzzle.generators[moves].take(cells, axis=1)]


def different_moves(generators: Permutation) -> Word:
    """The moves, less those that do nothing or repeat an earlier one."""
    firsts = {row.tobytes(): move for move, row in reversed(list(enumerate(generators)))}
    firsts.pop(np.arange(generators.shape[1], dtype=np.uint16).tobytes(), None)
    return np.array(sorted(firsts.values()), np.int32)


def movers(puzzle: Puzzle, cells: Indices) -> Word:
    """The moves that stir any of these cells."""
    return np.flatnonzero((puzzle.generators[:, cells] != cells).any(axis=1)).astype(np.int32)


def move_kinds(puzzle: Puzzle, moves: Word) -> list[list[int]]:
    """Groups the moves that look alike in every orbit, as a globe's flips do.

    A move that only repeats or undoes an earlier one is left out.
    """
    kinds: dict[bytes, list[int]] = {}
    seen: set[bytes] = set()
    for move in moves.tolist():
        generator = puzzle.generators[move]
        if generator.tobytes() not in seen:
            seen |= {generator.tobytes(), puzzle.backward[move].tobytes()}
            looks = np.sort(orbit_numbers(puzzle) << 16 | cycle_lengths(generator))
            kinds.setdefault(looks.tobytes(), []).append(move)
    return list(kinds.values())


def seen_whole(puzzle: Puzzle, kind: Indices) -> bool:
    """Whether the companions of one cell are all of its piece, in this orbit of pieces."""
    return set(companions(puzzle)[kind[0, 0]].tolist()) == set(kind[0].tolist())


def with_inverses(puzzle: Puzzle) -> Puzzle:
    """The puzzle's moves, and after them one that undoes each move that has no inverse."""
    if puzzle.undirected:
        return puzzle
    lacking = np.flatnonzero(puzzle.inverses < 0)
    names = tuple(f"{puzzle.move_names[move]} undone" for move in lacking.tolist())
    generators = np.vstack([puzzle.generators, puzzle.backward[lacking]])
    return Puzzle(puzzle.name, (*puzzle.move_names, *names), generators)
