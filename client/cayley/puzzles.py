"""Puzzles, states and paths as a caller gives them. The daemon judges whether they are valid."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

Labels: TypeAlias = str | Iterable[str | int]
"""A state: one label a cell, or a string of labels parted by spaces, commas or semicolons."""

Moves: TypeAlias = str | Iterable[str]
"""A path: names of moves, or a string of names joined by `.`."""


@dataclass(frozen=True, eq=False)
class Definition:
    """A user's own puzzle. Each generator maps a state to `new[i] = old[generator[i]]`."""

    generators: Mapping[str, Iterable[int]]
    goal: Labels | None = None
    name: str = ""
    add_inverses: bool = False
    """Whether each generator `x` also gives the move `-x`."""


Puzzle: TypeAlias = str | os.PathLike[str] | Definition
"""A name such as `topspin_20/4`, a definition file, or a definition."""


@dataclass(slots=True)
class Row:
    """One problem of many, and perhaps a path to shorten or verify."""

    puzzle: Puzzle
    state: Labels
    goal: Labels | None = None
    wildcards: int = 0
    moves: Moves | None = None
    id: str = ""
    """Names the row in messages."""


def labels_of(state: Labels) -> list[str]:
    if not isinstance(state, str):
        return [str(label) for label in state]
    text = state.strip()
    if text[:1] + text[-1:] in ("[]", "()") and text[0] not in text[1:]:
        text = text[1:-1]
    labels = text.replace(",", " ").replace(";", " ").split()
    if "." in text or "+" in text:  # as floats, 1.0e+01 would sort before 2.0e+00
        numbers = list(map(whole_number, labels))
        return labels if None in numbers else list(map(str, numbers))
    return labels


def whole_number(text: str) -> int | None:
    """Reads 12, and the 12.0 or 1.2e+01 that spreadsheets and NumPy write for it."""
    if not re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]{1,20})?([eE]\+0?[0-9])?", text):
        return None
    return int(number) if (number := float(text)).is_integer() else None


def names_of(moves: Moves) -> list[str]:
    if not isinstance(moves, str):
        return list(moves)
    return [name.strip() for name in moves.split(".")] if "." in moves else moves.split()
