"""Reads moves in any notation that suits their puzzle, and writes them back."""

import re
from collections.abc import Sequence

from cayley.errors import BadInput
from cayley.notation import cube, names
from cayley.notation.algorithms import Turn, play, turns_among
from cayley.notation.metrics import Metered, all_moves, cube_size
from cayley.puzzles import Definition, Labels, Moves, names_of

NOTATIONS = "native", "cube", "cayleyr"
CAYLEYR = {"1": "L", "2": "R", "3": "X"}
R_SYNTAX = re.compile(r"^c\(|\)$|\[[0-9]+\]")
"""What surrounds a vector as R builds or prints it."""
RINGS = "topspin", "lrx"


def layers_of(puzzle: str | Definition) -> int:
    """The size of a cube that is built in or has the built-in moves, and 0 for other puzzles."""
    if isinstance(puzzle, Definition):
        return cube_size(puzzle.generators)
    family, sizes = names.member(puzzle)
    return sizes[0] if family == "cube" else 0


def is_facelets(puzzle: str | Definition, state: Labels) -> bool:
    """Whether a cube's state is written as one word, or as one word a face."""
    if not isinstance(state, str) or not isinstance(puzzle, str) or layers_of(puzzle) < 2:
        return False
    return len(words := state.split()) in (1, 6) and all(it.isalpha() and it[1:] for it in words)


def is_cube_notation(puzzle: str | Definition, moves: Sequence[str]) -> bool:
    """A path made only of words such as `r2` is read as layers, and not as wide half turns."""
    return bool(layers_of(puzzle)) and not all(map(cube.LAYER_MOVE.fullmatch, set(moves)))


def read_moves(puzzle: str | Definition, moves: Moves) -> list[str]:
    """The puzzle's own names for the moves."""
    words = names_of(moves)
    if isinstance(puzzle, str) and names.choice(puzzle).metric not in ("", "given"):
        return words
    if is_cube_notation(puzzle, words):
        return cube.layer_moves(_text(moves, words), layers_of(puzzle))
    if isinstance(puzzle, str) and names.member(puzzle).family in RINGS:
        listed = R_SYNTAX.sub(" ", _text(moves, words).strip())
        return [CAYLEYR.get(word, word) for word in re.findall(r"""[^\s,."']+""", listed)]
    return words


def read_turns(definition: Definition, moves: Moves) -> list[Turn]:
    """Any sequence of a definition's moves, their powers and its spare moves."""
    known = {*definition.generators, *(definition.spare if isinstance(definition, Metered) else ())}
    if known.issuperset(words := names_of(moves)):
        return list(map(Turn, words))
    if layers_of(definition):
        return list(map(Turn, read_moves(definition, moves)))
    return turns_among(_text(moves, words), known)


def played(definition: Definition, moves: Moves, state: Sequence[str]) -> tuple[str, ...]:
    turns = read_turns(definition, moves)
    return play(turns, all_moves(definition) if turns else {}, state)


def _text(moves: Moves, words: list[str]) -> str:
    return moves if isinstance(moves, str) else " ".join(map(str, words))


def check_notation(puzzle: str | Definition, notation: str) -> None:
    if notation == "cube" and not layers_of(puzzle):
        raise BadInput("cube notation needs a cube with the moves of cube_n")
    ring = isinstance(puzzle, str) and names.member(puzzle).family in RINGS
    if notation == "cayleyr" and not ring:
        raise BadInput("cayleyR's notation needs topspin_n/k or lrx_n")


def write_moves(puzzle: str | Definition, moves: Sequence[str], notation: str) -> str:
    check_notation(puzzle, notation)
    if notation == "cube":
        return " ".join(
            moves if is_cube_notation(puzzle, moves) else cube.spell(moves, layers_of(puzzle))
        )
    if notation == "cayleyr":
        digits = {move: digit for digit, move in CAYLEYR.items()}
        return " ".join(digits.get(move, move) for move in moves)
    return ".".join(moves)
