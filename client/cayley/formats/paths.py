"""A path in a submission's cell: its moves are joined by dots, by spaces or by nothing."""

import re
from functools import lru_cache
from typing import NamedTuple

from cayley.puzzles import CYCLE_NAME, Definition, Puzzle

UNSOLVED = "UNSOLVED"


class _Names(NamedTuple):
    """Those of a puzzle's moves."""

    pattern: re.Pattern[str]
    letters: str
    """The names of one character, for the usual path that needs no pattern."""


BUILT_IN = _Names(re.compile(r"-?(?:[A-Za-z](?:[0-9]+|\[[0-9,]+\])|[LRXlr])'?"), "LRXlr")


def dotted(text: str, puzzle: Puzzle) -> str | None:
    """The moves joined by dots, or None for `UNSOLVED`. Text that is no path is left as it is."""
    if "." in text:
        return ".".join(map(str.strip, text.split("."))) if " " in text else text
    names = _names(puzzle) if isinstance(puzzle, Definition) else BUILT_IN
    if names.pattern.fullmatch(text) or (names is BUILT_IN and CYCLE_NAME.fullmatch(text)):
        return text
    if text.upper() == UNSOLVED:
        return None
    if len(words := text.split()) > 1:
        return ".".join(words)
    if not text.strip(names.letters):
        return ".".join(text)
    moves = names.pattern.findall(text)
    return ".".join(moves) if sum(map(len, moves)) == len(text) else text


def joined(path: str, joiner: str, puzzle: Puzzle) -> str:
    """The dots stay where the path could not be read back without them."""
    text = path.replace(".", joiner)
    return text if dotted(text, puzzle) == path else path


def joiner_of(text: str, puzzle: Puzzle) -> str | None:
    """None if the text does not show it, as one move does not."""
    if "." in text:
        return "."
    if dotted(text, puzzle) in (None, text):
        return None
    return " " if len(text.split()) > 1 else ""


@lru_cache(64)
def _names(definition: Definition) -> _Names:
    names = list(map(str, definition.generators))
    names += [f"-{name}" for name in names if definition.add_inverses]
    longest_first = sorted(names, key=len, reverse=True)
    letters = "".join(names) if all(len(name) == 1 for name in names) else ""
    return _Names(re.compile("|".join(map(re.escape, longest_first))), letters)
