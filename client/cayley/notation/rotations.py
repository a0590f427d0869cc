"""The goal of a twisty puzzle whose file names its rotations."""

from collections import Counter
from collections.abc import Sequence

from cayley.formats.pieces import ROTATION, PiecePuzzle
from cayley.notation.permutations import apply
from cayley.puzzles import labels_of

MOST_ORIENTATIONS = 120
"""A solid has no more symmetries."""


def following(puzzle: PiecePuzzle, state: Sequence[str]) -> Sequence[str]:
    """Its goal, turned as a whole if only that fits the pieces that no move shifts."""
    rotations = [move for name, move in puzzle.spare.items() if ROTATION.fullmatch(name)]
    goals = [tuple(labels_of(puzzle.goal or ()))]
    if not rotations or len(state) != len(goals[0]):
        return goals[0]
    orbit_of = _orbits(list(map(tuple, puzzle.generators.values())), len(state))
    held = Counter(zip(orbit_of, state, strict=True))
    for goal in goals:
        if Counter(zip(orbit_of, goal, strict=True)) == held:
            return goal
        for rotation in rotations:
            if len(goals) < MOST_ORIENTATIONS and (turned := apply(rotation, goal)) not in goals:
                goals.append(turned)
    return goals[0]


def _orbits(moves: Sequence[Sequence[int]], cells: int) -> list[int]:
    """For each cell, the first cell of its orbit."""
    orbit_of = [-1] * cells
    for first in range(cells):
        for cell in (waiting := [first]):
            if orbit_of[cell] < 0:
                orbit_of[cell] = first
                waiting += {move[cell] for move in moves}
    return orbit_of
