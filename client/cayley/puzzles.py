"""Puzzles, states and paths as a caller gives them. The daemon judges whether they are valid."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Protocol, TypeAlias

PLAIN = re.compile(
    r"((?:[0-9A-DF-Za-df-z_,; \t\n-]++|[eE](?![0-9-])|:(?=\w)|\.(?=0{0,9}[1-9]))*+)"
    r"|\[([0-9, -]*)\]"
)
"""Labels with nothing to interpret: no quote, prompt or inner bracket, and no whole float."""
CYCLE_NAME = re.compile(r"\s*\([0-9 ]+\)\s*")
"""CayleyPy names some moves after their cycle, as in `(0 1 2)`."""
PORTION = 1 << 16
"""The letters of a long path that are split at once."""

Labels: TypeAlias = str | Iterable[Any]
"""A state: one label a cell, perhaps in rows, or text in a notation of docs/formats.md."""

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

    def to_cayleypy(self) -> Any:
        """As a `CayleyGraphDef`. Labels that are not the numbers below n become their ranks."""
        from cayley.formats.objects import as_cayleypy  # which imports this module

        return as_cayleypy(self)

    def to_sympy(self) -> Any:
        """As a `PermutationGroup`, with the generators in their order."""
        from cayley.formats.objects import as_sympy

        return as_sympy(self)


class Group(Protocol):
    """Such as sympy's `PermutationGroup`, or CayleyPy's `CayleyGraphDef`."""

    @property
    def generators(self) -> Any: ...


Puzzle: TypeAlias = str | os.PathLike[str] | Definition | Group | Iterable[Any]
"""A name such as `topspin_20/4`, a definition file, a definition, or generators."""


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
    """A list of labels in any notation. `states.read_state` also reads what needs the puzzle."""
    if isinstance(state, str):
        if (plain := plain_labels(state)) is not None:
            return plain
        from cayley.notation.states import read_alone  # which imports this module

        return read_alone(state)
    if isinstance(state, list | tuple | range) and set(map(type, state)) <= {int, str}:
        return list(map(str, state))
    from cayley.notation.labels import of_object

    return of_object(state)


def plain_labels(text: str) -> list[str] | None:
    """The short cut for files of a million rows. None if the text needs the whole grammar."""
    if plain := PLAIN.fullmatch(text):
        return (plain[1] or plain[2] or "").replace(",", " ").replace(";", " ").split()
    return None


def whole_number(text: str) -> int | None:
    """Reads 12, and the 12.0 or 1.2e+01 that spreadsheets and NumPy write for it."""
    if not re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]{1,20})?([eE]\+0?[0-9])?", text):
        return None
    return int(number) if (number := float(text)).is_integer() else None


def names_of(moves: Moves) -> list[str]:
    if not isinstance(moves, str):
        return list(moves)
    if ".." in moves:
        moves = without_ranges(moves)
    if "." in moves:
        return _long_path(moves) if len(moves) > PORTION else [*map(str.strip, moves.split("."))]
    return [moves.strip()] if CYCLE_NAME.fullmatch(moves) else moves.split()


def _long_path(text: str) -> list[str]:
    """Holds each name once, and not once a move."""
    names, shared, start = list[str](), cache(str.strip), 0
    while (end := text.find(".", start + PORTION)) >= 0:
        names += map(shared, text[start:end].split("."))
        start = end + 1
    names += map(shared, text[start:].split("."))
    return names


def without_ranges(moves: str) -> str:
    """CayleyPy's `R[0..3]` is `R[0,3]` here, since a dot joins moves."""
    return re.sub(r"(?<=[0-9])\.\.(?=[0-9]+[],])", ",", moves)
