"""The sample submission beside a problem set. Only its form is taken, and never its paths."""

from collections.abc import Container, Iterable
from contextlib import suppress
from fnmatch import fnmatch
from itertools import islice
from pathlib import Path

from cayley.errors import BadInput
from cayley.formats.dialects import PATH_COLUMNS, SIZE_COLUMNS, Dialect, Form
from cayley.formats.paths import joiner_of
from cayley.formats.table import Table
from cayley.formats.text import read_text
from cayley.puzzles import Puzzle

NAME = "sample_submission*.csv"
ROWS_SEEN = 1000


def is_sample(path: Path) -> bool:
    return fnmatch(path.name.lower(), NAME) and path.is_file()


def read_sample(
    problems: Path, dialect: Dialect, columns: Container[str], puzzle: Puzzle
) -> Form | None:
    """`columns` are the problem set's. A sample whose rows name no problem is another set's."""
    samples: list[Path] = []
    with suppress(OSError):
        samples = [it for it in problems.parent.iterdir() if is_sample(it) and it != problems]
    if not samples:
        return None
    text = read_text(sample := min(samples, key=lambda it: (len(it.name), it.name)))
    try:
        table = Table(sample, text, [(key,) for key in dialect.keys])
    except BadInput:
        return None
    others = [it for it in table.columns if it and it not in columns and it not in dialect.keys]
    if not (paths := [it for it in PATH_COLUMNS if it in table.columns] or others[-1:]):
        return None
    cells: list[str] = []
    with suppress(BadInput):  # the head of a sample may end in the middle of a row
        cells.extend(fields[paths[0]] for _, fields in islice(table, ROWS_SEEN))
    key = table.layout[0]
    joiner = joiner_among(key, ((cell, puzzle) for cell in cells))
    return Form(tuple(filter(None, table.headings)), key, paths[0], joiner)


def joiner_among(key: str, paths: Iterable[tuple[str, Puzzle]]) -> str:
    """Where no path shows it: dots, but nothing in the form that names its rows by their sizes."""
    shown = {joiner_of(text, puzzle) for text, puzzle in islice(paths, ROWS_SEEN)}
    usual = "" if key in SIZE_COLUMNS else "."
    return next((joiner for joiner in (".", " ", "") if joiner in shown), usual)
