"""The lengths to measure a submission against: another submission, or a table of lengths."""

import re
from collections.abc import Iterable
from pathlib import Path

from cayley.errors import BadInput
from cayley.formats.problems import ProblemSet, id_key, state_key
from cayley.formats.submissions import Entry, read_submission
from cayley.formats.table import column_name, read_table
from cayley.puzzles import whole_number

MISSING = "", "NA", "N/A", "NAN", "UNSOLVED"
THOUSANDS = re.compile(r"[1-9][0-9]{0,2}\.000")
"""`2.000` is two in one country and two thousand in another."""


def lengths_of(entries: Iterable[Entry]) -> dict[str, int]:
    """By key, the shortest where there are several."""
    lengths: dict[str, int] = {}
    for entry in entries:
        if (length := entry.length) is not None:
            lengths[entry.key] = min(length, lengths.get(entry.key, length))
    return lengths


def read_reference(path: Path, problems: ProblemSet, column: str | None) -> dict[str, int]:
    """A table needs `column` only if it has several of lengths."""
    dialect = problems.dialect
    key = dialect.id or dialect.state
    with read_table(path, (key, column_name(column)) if column else (key,)) as table:
        others = [name for name in table.columns if name and name != key]
        if not column and dialect.submission[-1] in others:
            return lengths_of(read_submission(path, problems))
        if not column and len(others) != 1:
            raise BadInput(f"{path} has the columns {', '.join(others)}: choose one with --column")
        chosen, lengths = column_name(column or others[0]), {}
        for line, fields in table:
            if (text := fields[chosen]).upper() not in MISSING:
                length = None if THOUSANDS.fullmatch(text) else whole_number(text)
                if length is None or length < 0:
                    cause = f"{chosen} must be a length in plain digits, not {text[:40]!r}"
                    raise table.error(line, cause)
                lengths[(id_key if dialect.id else state_key)(fields[key])] = length
        return lengths
