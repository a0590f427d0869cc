"""The lengths to measure a submission against: another submission, or a table of lengths."""

import re
from collections.abc import Iterable
from pathlib import Path

from cayley.errors import BadInput
from cayley.formats.dialects import PATH_COLUMNS
from cayley.formats.problems import ProblemSet
from cayley.formats.submissions import Entry, parse_submission
from cayley.formats.table import Table, column_name
from cayley.formats.text import read_text
from cayley.puzzles import whole_number

MISSING = "", "NA", "N/A", "NAN", "UNSOLVED"
THOUSANDS = re.compile(r"[1-9][0-9]{0,2}\.000")
"""`2.000` is two in one country and two thousand in another."""


def lengths_of(entries: Iterable[Entry]) -> dict[str, int]:
    """By key, the shortest where there are several."""
    lengths: dict[str, int] = {}
    for entry in entries:
        if entry.key is not None and (length := entry.length) is not None:
            lengths[entry.key] = min(length, lengths.get(entry.key, length))
    return lengths


def read_reference(path: Path, problems: ProblemSet, column: str | None) -> dict[str, int]:
    """A table needs `column` only if it has several of lengths."""
    wanted = [column_name(column)] if column else []
    layouts = [(key, *wanted) for key in problems.dialect.keys]
    table = Table(path, text := read_text(path), layouts, layouts[:1])
    key, (lines, cells) = table.layout[0], table.read()
    fields = dict(zip(table.columns, cells, strict=True))
    usual = problems.sample or problems.dialect.form
    if not column and (
        usual.path in fields or any(_holds_paths(fields.get(it, ())) for it in PATH_COLUMNS)
    ):
        return lengths_of(parse_submission(path, text, problems).entries)
    others = wanted or [name for name in table.columns if name and name != key]
    if len(others) != 1:
        raise BadInput(f"{path} has the columns {', '.join(others)}: choose one with --column")
    lengths, places = {}, problems.find(key, fields[key])
    for line, place, cell in zip(lines, places, fields[others[0]], strict=True):
        if cell.upper() not in MISSING:
            length = None if THOUSANDS.fullmatch(cell) else whole_number(cell)
            if length is None or length < 0:
                cause = f"{others[0]} must be a length in plain digits, not {cell[:40]!r}"
                raise table.error(line, cause)
            if place is not None:
                lengths[problems.keys[place]] = length
    return lengths


def _holds_paths(cells: Iterable[str]) -> bool:
    """Under a heading such as `moves`, a table of lengths has only numbers."""
    return any(cell.upper() not in MISSING and whole_number(cell) is None for cell in cells)
