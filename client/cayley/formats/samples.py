"""The sample submission beside a problem set. It shows a form and a puzzle, but no answers."""

import re
from collections.abc import Callable, Container, Iterable
from contextlib import suppress
from fnmatch import fnmatch
from itertools import accumulate, islice
from pathlib import Path
from typing import NamedTuple

from cayley.errors import BadInput
from cayley.formats.dialects import PATH_COLUMNS, SIZE_COLUMNS, Dialect, Form
from cayley.formats.paths import dotted, joiner_of
from cayley.formats.table import Table
from cayley.formats.text import read_text
from cayley.notation.families import directory
from cayley.puzzles import Puzzle, names_of
from cayley.reports import Family

NAME = "sample_submission*.csv"
ROWS_SEEN, LETTERS_SEEN = 1000, 20_000
TELLING_MOVES = 20
"""If so many show all of a family's moves and no other, the set is not of one that has more."""


class Sample(NamedTuple):
    path: Path
    layout: Form
    """But for how moves are joined, which depends on the puzzle."""
    keys: list[str]
    cells: list[str]
    """Of its first rows: what names each, and its path."""

    def form(self, puzzle: Puzzle) -> Form:
        paths = ((cell, puzzle) for cell in self.cells)
        return self.layout._replace(joiner=joiner_among(self.layout.key, paths))

    @property
    def paths(self) -> list[list[str]]:
        """In the moves of a built-in puzzle. They are empty where it has none, and past enough."""
        sizes = accumulate(map(len, self.cells), initial=0)
        cells = (
            cell * (size < LETTERS_SEEN) for cell, size in zip(self.cells, sizes, strict=False)
        )
        return [names_of(dotted(cell, "") or "") for cell in cells]

    def suits(self, family: Family) -> bool:
        """Whether its moves are named as the family's are."""
        return _kinds(move for path in self.paths for move in path) <= _kinds(family.moves)

    def family(self, solves: Callable[[str], bool]) -> str | None:
        """The one that it settles. `solves` says whether its paths are right in a family."""
        moves = [move for path in self.paths for move in path]
        kinds = _kinds(moves)
        named = [it for it in directory().families() if kinds and kinds <= _kinds(it.moves)]
        fitting = list({it.summary: it for it in reversed(named) if _has_one_size(it)}.values())
        if len(named) > 1:
            fitting = [it for it in reversed(fitting) if solves(it.name)]
        if len(fitting) > 1 and len(moves) >= TELLING_MOVES:
            fitting = [it for it in fitting if kinds == _kinds(it.moves)] or fitting
        if len(fitting) > 1:
            choices = " or ".join(it.name for it in fitting[:5])
            raise BadInput(f"{self.path} suits {choices}: say which with --puzzle")
        return fitting[0].name if fitting else None


def _has_one_size(family: Family) -> bool:
    return re.fullmatch(r"n(/n)*(\[.*)?", family.sizes) is not None


def _kinds(moves: Iterable[str]) -> set[str]:
    """Their names, with every number alike."""
    return {re.sub("[0-9]+", "0", move) for move in set(moves)}


def is_sample(path: Path) -> bool:
    return fnmatch(path.name.lower(), NAME) and path.is_file()


def read_sample(problems: Path, dialect: Dialect, columns: Container[str]) -> Sample | None:
    """`columns` are the problem set's. A sample whose rows name no problem is another set's."""
    samples: list[Path] = []
    with suppress(OSError):
        samples = [it for it in problems.parent.iterdir() if is_sample(it) and it != problems]
    if not samples:
        return None
    text = read_text(path := min(samples, key=lambda it: (len(it.name), it.name)))
    try:
        table = Table(path, text, [(key,) for key in dialect.keys])
    except BadInput:
        return None
    others = [it for it in table.columns if it and it not in columns and it not in dialect.keys]
    if not (paths := [it for it in PATH_COLUMNS if it in table.columns] or others[-1:]):
        return None
    key = table.layout[0]
    sample = Sample(path, Form(tuple(filter(None, table.headings)), key, paths[0]), [], [])
    with suppress(BadInput):  # the head of a sample may end in the middle of a row
        for _, fields in islice(table, ROWS_SEEN):
            sample.keys.append(fields[key])
            sample.cells.append(fields[paths[0]])
    return sample


def joiner_among(key: str, paths: Iterable[tuple[str, Puzzle]]) -> str:
    """Where no path shows it: dots, but nothing in the form that names its rows by their sizes."""
    shown = {joiner_of(text, puzzle) for text, puzzle in islice(paths, ROWS_SEEN)}
    usual = "" if key in SIZE_COLUMNS else "."
    return next((joiner for joiner in (".", " ", "") if joiner in shown), usual)
