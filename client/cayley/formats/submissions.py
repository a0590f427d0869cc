"""Submissions: read as people save them, and written atomically in their problem set's dialect."""

import csv
import io
import os
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from cayley.errors import BadInput
from cayley.formats.dialects import UNSOLVED
from cayley.formats.problems import ProblemSet, id_key, state_key
from cayley.formats.table import read_table
from cayley.formats.text import replace_file


@dataclass(frozen=True, slots=True)
class Entry:
    """A row of a submission. Iterating gives its moves."""

    key: str
    """As `ProblemSet.key` gives it."""
    path: str | None
    """Moves joined by `.`, or None for `UNSOLVED`."""
    line: int = 0
    state: str = ""
    """As the row repeats it, in the dialects that do."""

    def __iter__(self) -> Iterator[str]:
        return map(str.strip, self.path.split(".") if self.path else ())

    @property
    def length(self) -> int | None:
        return None if self.path is None else self.path.count(".") + bool(self.path)

    def beats(self, other: "Entry | None") -> bool:
        if other is None:
            return True
        mine, theirs = self.length, other.length
        return mine is not None and (theirs is None or mine < theirs)


def read_submission(path: str | Path, problems: ProblemSet) -> list[Entry]:
    dialect = problems.dialect
    key, moves = dialect.id or dialect.state, dialect.submission[-1]
    with read_table(Path(path), (key, moves)) as table:
        return [
            Entry(
                id_key(fields[key]) if dialect.id else state_key(fields[key]),
                None if fields[moves].upper() == UNSOLVED else fields[moves],
                line,
                fields.get(dialect.state, ""),
            )
            for line, fields in table
        ]


def write_submission(path: str | Path, problems: ProblemSet, entries: Mapping[str, Entry]) -> None:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(_lines(problems, entries))
    replace_file(path, text.getvalue().encode())


def back_up(path: Path) -> Path:
    """Copies the file to the first free name of `NAME.1.bak`, `NAME.2.bak` and so on."""
    names = (path.with_name(f"{path.name}.{number}.bak") for number in count(1))
    copy = next(name for name in names if not os.path.lexists(name))
    try:
        shutil.copy2(path, copy)
    except OSError as error:
        raise BadInput(f"cannot write {copy}: {error.strerror}") from None
    return copy


def _lines(problems: ProblemSet, entries: Mapping[str, Entry]) -> Iterator[list[str]]:
    dialect = problems.dialect
    yield list(dialect.submission)
    for entry, state in _in_order(problems, entries):
        if entry.path is not None or dialect.marks_unsolved:
            leading = [entry.key if it == dialect.id else state for it in dialect.submission[:-1]]
            yield [*leading, UNSOLVED if entry.path is None else entry.path]


def _in_order(problems: ProblemSet, entries: Mapping[str, Entry]) -> Iterator[tuple[Entry, str]]:
    """Each entry with its state: in the problem set's order, and then any that it lacks."""
    strangers = dict(entries)
    for row in problems.rows:
        if entry := entries.get(key := problems.key(row)):
            strangers.pop(key, None)
            yield entry, str(row.state)
    for entry in strangers.values():
        yield entry, entry.state
