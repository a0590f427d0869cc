"""Reads a state in any notation that suits its puzzle."""

from cayley.formats import kpuzzle, twsearch
from cayley.formats.pieces import PiecePuzzle
from cayley.notation import cube
from cayley.notation.reading import is_facelets, layers_of
from cayley.puzzles import Definition, Labels, labels_of


def read_state(puzzle: str | Definition, state: Labels) -> list[str]:
    if isinstance(state, str):
        if is_facelets(puzzle, state):
            return cube.from_facelets(state, layers_of(puzzle))
        if isinstance(puzzle, PiecePuzzle) and state.lstrip().startswith("{"):
            return kpuzzle.read_state(state, puzzle)
        if isinstance(puzzle, PiecePuzzle) and twsearch.holds_scrambles(state):
            return twsearch.read_state(state, puzzle)
    return labels_of(state)
