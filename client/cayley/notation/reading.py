"""Reads moves in any notation that suits their puzzle, and writes them back."""

import re
from collections.abc import Sequence

from cayley.errors import BadInput
from cayley.notation import algorithms, cube, cube_metrics, families, names
from cayley.notation.algorithms import Turn, turns_among, with_amount
from cayley.notation.metrics import Metered, cube_size, metric_of
from cayley.notation.permutations import check_size
from cayley.puzzles import Definition, Labels, Moves, names_of

NOTATIONS = "native", "spaced", "cube", "cayleyr"
CAYLEYR = {"1": "L", "2": "R", "3": "X"}
RINGS = "topspin", "lrx"
QUOTED = re.compile(r"""(['"])(.+?)\1""")
PRINTED_LIST = re.compile(r"""\s*\[\s*(?:(?:'[^'\\]+'|"[^"\\]+")\s*,?\s*)++\]\s*""")
"""A result's `moves`, as Python or JSON prints them."""
LONGEST_SLIP = 10_000
"""A longer state is not examined for being a scramble."""


def layers_of(puzzle: str | Definition) -> int:
    """The size of a cube that is built in or has the built-in moves, and 0 for other puzzles."""
    if isinstance(puzzle, Definition):
        return cube_size((isinstance(puzzle, Metered) and puzzle.spare) or puzzle.generators)
    family, sizes = names.member(puzzle)
    return sizes[0] if family == "cube" else 0


def _is_ring(puzzle: str | Definition) -> bool:
    return isinstance(puzzle, str) and names.member(puzzle).family in RINGS


def is_facelets(puzzle: str | Definition, state: Labels) -> bool:
    """Whether a cube's state is written as one word, or as one word a face."""
    if not isinstance(state, str) or not isinstance(puzzle, str) or not (size := layers_of(puzzle)):
        return False
    words = state.split(maxsplit=6)
    return len(words) in (1, 6 if size > 1 else 1) and all(it.isalpha() and it[1:] for it in words)


def is_scramble(puzzle: str | Definition, state: Labels) -> bool:
    """Whether what was given as a cube's state reads as moves, and not as its stickers."""
    if not isinstance(state, str) or not (size := layers_of(puzzle)) or len(state) > LONGEST_SLIP:
        return False
    text = algorithms.plain(state)
    if "'" not in text and cube.count_moves(text) >= 6 * size * size - 2 * (size > 1):
        return False
    try:
        return bool(cube.layer_moves(text, size))
    except BadInput:
        return False


def is_word(puzzle: str | Definition, state: Labels) -> bool:
    """Whether a text is made of a definition's moves, or of the letters of a family's."""
    if not isinstance(state, str) or len(state) > LONGEST_SLIP:
        return False
    if isinstance(puzzle, str):
        return set() < set(filter(str.isalpha, state)) <= set("LRXlrf")
    try:
        return bool(read_turns(puzzle, state))
    except BadInput:
        return False


def is_cube_notation(puzzle: str | Definition, moves: Moves) -> bool:
    return bool(layers_of(puzzle)) and not cube.names_layers(_joined(moves))


def _joined(moves: Moves) -> str:
    if isinstance(moves, str):
        return moves
    algorithms.check_length(len(listed := list(moves)))
    return ".".join(map(str, listed))


def as_text(puzzle: str | Definition, moves: Moves) -> str:
    """One text, without cayleyR's spellings. One with too many moves is refused unread."""
    text, ring = _joined(moves), _is_ring(puzzle)
    if PRINTED_LIST.fullmatch(text):
        text = ".".join(name for _, name in QUOTED.findall(text))
    if ring:
        text = algorithms.plain(_without_vector_syntax(text))
        if re.search("[LRX][LRX]", text):
            text = text.replace("L", " L").replace("R", " R").replace("X", " X")
    if len(text) > algorithms.MOST_TURNS:
        count = cube.count_moves if layers_of(puzzle) else algorithms.count_words
        algorithms.check_length(count(algorithms.plain(text)))
    for digit, move in CAYLEYR.items() if ring else ():
        text = re.sub(rf"{digit}(?<![\w)\]^+-]{digit})(?!\w)", move, text)
    return text


def _without_vector_syntax(text: str) -> str:
    """Drops what surrounds the moves where R or Python builds or prints them."""
    text = re.sub(r"\[[0-9]+\]", " ", text).strip()
    if text.startswith("c(") and text.endswith(")"):
        text = text[2:-1].lstrip()
    if text.startswith("'"):
        text = text.replace("'", "")
    return text.replace('"', "")


def read_moves(puzzle: str | Definition, moves: Moves) -> list[str]:
    """The puzzle's own names for the moves."""
    if not (layers_of(puzzle) or _is_ring(puzzle) or isinstance(moves, str)):
        algorithms.check_length(len(listed := list(map(str, moves))))
        return listed
    text = as_text(puzzle, moves)
    if size := layers_of(puzzle):
        return _cube_moves(puzzle, text, size)
    if isinstance(puzzle, Definition):
        return _defined_moves(puzzle, text)
    marks = "(^*:" if names.is_sizeless(puzzle) else "(^*':"  # the daemon reads the WCA's moves
    if any(mark in text for mark in marks) and not names.choice(puzzle).metric:
        return _family_moves(text, families.directory().inverses(puzzle))
    return text.replace(",", " ").split() if _is_ring(puzzle) else names_of(text)


def _family_moves(text: str, inverses: dict[str, str]) -> list[str]:
    """Spells out powers and brackets."""
    turns = turns_among(text, inverses)
    algorithms.check_length(sum(abs(amount) for _, amount in turns))
    for move, amount in turns:
        if amount < 0 and not inverses[move]:
            raise BadInput(f"the puzzle has no move that undoes {move!r}")
    return [it for move, n in turns for it in [move if n > 0 else inverses[move]] * abs(n)]


def _cube_moves(puzzle: str | Definition, text: str, size: int) -> list[str]:
    if isinstance(puzzle, str):
        _, metric, only = names.choice(puzzle)
    else:
        metric = metric_of(puzzle)
        only = () if cube_size(puzzle.generators) else tuple(puzzle.generators)
    if metric in ("", "given") and not only:
        return cube.layer_moves(text, size)
    check_size(6 * size * size)
    if not (counted := cube_metrics.counted_moves(size, metric, only)):
        return names_of(text)
    if all(counted.keys() >= set(it) for it in algorithms.portions(algorithms.plain(text))):
        return algorithms.plain(text).split()
    return cube_metrics.rewritten(cube.layer_moves(text, size), size, counted)


def _defined_moves(definition: Definition, text: str) -> list[str]:
    """A power that is no move of its own is played by repeating the move, or its inverse."""
    known = {*definition.generators}
    known |= {f"-{name}" for name in known if definition.add_inverses}
    if known.issuperset(words := names_of(text)):
        return words

    def repeated(turn: Turn) -> tuple[str, int]:
        if (name := with_amount(*turn)) in known:
            return name, 1
        undoing = with_amount(turn.move, -1), f"-{turn.move}", turn.move.removeprefix("-")
        for name in undoing if turn.amount < 0 else [turn.move]:
            if name in known and (name == turn.move) == (turn.amount >= 0):
                return name, abs(turn.amount)
        raise BadInput(f"the puzzle has no move that is named as the inverse of {turn.move!r}")

    repeats = list(map(repeated, turns_among(text, known)))
    algorithms.check_length(sum(times for _, times in repeats))
    return [name for name, times in repeats for _ in range(times)]


def read_turns(definition: Definition, moves: Moves) -> list[Turn]:
    """Any sequence of a definition's moves, their powers and its spare moves."""
    known = {*definition.generators, *(definition.spare if isinstance(definition, Metered) else ())}
    text, size = as_text(definition, moves), layers_of(definition)
    if size and not known.issuperset(names_of(text)):
        return list(map(Turn, cube.layer_moves(text, size)))
    return turns_among(text, known)


def check_notation(puzzle: str | Definition, notation: str) -> None:
    if notation == "cube" and not layers_of(puzzle):
        raise BadInput("cube notation needs a cube with the moves of cube_n")
    if notation == "cayleyr" and not _is_ring(puzzle):
        raise BadInput("cayleyR's notation needs topspin_n/k or lrx_n")


def write_moves(puzzle: str | Definition, moves: Sequence[str], notation: str) -> str:
    check_notation(puzzle, notation)
    if notation == "cube":
        layers = all(map(cube.LAYER_MOVE.fullmatch, set(moves)))
        return " ".join(cube.spell(moves, layers_of(puzzle)) if layers else moves)
    if notation == "cayleyr":
        digits = {move: digit for digit, move in CAYLEYR.items()}
        return " ".join(digits.get(move, move) for move in moves)
    return (" " if notation == "spaced" else ".").join(moves)
