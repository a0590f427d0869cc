"""Submissions: read in any of their forms, and laid out again with the columns that users added."""

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from cayley.formats.cells import from_cell, to_cell
from cayley.formats.dialects import ID_COLUMNS, PATH_COLUMNS, STATE_COLUMNS, Form
from cayley.formats.paths import UNSOLVED, dotted, joined
from cayley.formats.problems import ProblemSet
from cayley.formats.samples import joiner_among
from cayley.formats.table import Table
from cayley.formats.text import read_text


@dataclass(slots=True)
class Entry:
    """A path for a problem. Iterating gives its moves."""

    key: str | None
    """One of `ProblemSet.keys`, or None for a file's row that names none of its problems."""
    path: str | None
    """Moves joined by `.`, or None for `UNSOLVED`."""
    row: int = 0
    """Its place in the file that it was read from."""
    length: int | None = field(init=False)

    def __post_init__(self) -> None:
        self.length = None if self.path is None else self.path.count(".") + bool(self.path)

    def __iter__(self) -> Iterator[str]:
        return iter(self.path.split(".") if self.path else ())

    def beats(self, other: "Entry | None") -> bool:
        if other is None:
            return True
        return self.length is not None and (other.length is None or self.length < other.length)


@dataclass(frozen=True)
class Sheet:
    """A submission as a file holds it."""

    path: Path
    form: Form
    entries: Sequence[Entry] = ()
    lines: Sequence[int] = ()
    cells: Sequence[Sequence[str]] = ()
    """By column, and then by row."""
    titled: bool = False

    @cached_property
    def columns(self) -> list[str]:
        return self.form.columns

    def column(self, name: str) -> Sequence[str]:
        """Empty if there is no such column."""
        return self.cells[self.columns.index(name)] if self.cells and name in self.columns else ()

    def place(self, entry: Entry) -> str:
        """For a message."""
        line = f"{self.path}, line {self.lines[entry.row]}"
        if self.form.key in STATE_COLUMNS:
            return line
        name = "id" if self.form.key in ID_COLUMNS else self.form.key
        return f"{line}, {name} {self.column(self.form.key)[entry.row][:80]}"


def read_submission(path: Path, problems: ProblemSet) -> Sheet:
    return parse_submission(path, read_text(path), problems)


def parse_submission(path: Path, text: str, problems: ProblemSet) -> Sheet:
    usual = problems.sample or problems.dialect.form
    layouts = [(key, it) for key in problems.dialect.keys for it in (usual.path, *PATH_COLUMNS)]
    table = Table(path, text, layouts, [(usual.key, usual.path)])
    (key, moves), (lines, cells) = table.layout, table.read()
    names = [from_cell(it, key not in ID_COLUMNS) for it in cells[table.columns.index(key)]]
    paths = list(map(from_cell, cells[table.columns.index(moves)]))
    places, keys, rows = problems.find(key, names), problems.keys, problems.rows
    entries = [
        Entry(None, None if written.upper() == UNSOLVED else written, row)
        if place is None
        else Entry(keys[place], dotted(written, rows[place].puzzle), row)
        for row, (place, written) in enumerate(zip(places, paths, strict=True))
    ]
    known = ((it, rows[at].puzzle) for it, at in zip(paths, places, strict=True) if at is not None)
    form = Form(tuple(table.headings), key, moves, joiner_among(key, known))
    return Sheet(path, form, entries, lines, cells, table.titled)


class Layout:
    """The file that is to follow `old`: the columns of its form, and then the others of `old`."""

    def __init__(self, problems: ProblemSet, old: Sheet) -> None:
        self._problems, self._old = problems, old
        self.form = _next_form(problems, old)
        own, was = self.form.columns, old.columns
        replaced = {old.form.key, old.form.path}
        if problems.sample and tuple(was) == problems.dialect.submission:
            replaced.update(was)
        self._added = [
            at
            for at, name in enumerate(was)
            if (name or any(old.cells[at]))
            and (name not in (*own, *replaced) or was.index(name) < at)
        ]
        self._users = [*self._added]
        """The columns of `old` that hold what nothing else knows."""
        self._users += [
            was.index(name)
            for name in own
            if name in was and name not in replaced and problems.column(name) is None
        ]

    def remarks(self, entry: Entry) -> list[str]:
        """What its row of `old` has in the columns that users added."""
        return [self._old.cells[at][entry.row] for at in self._users]

    def encoded(
        self, best: Mapping[str, Entry], sources: Mapping[str, Entry], strangers: Sequence[Entry]
    ) -> bytes:
        """The `best` paths in the problem set's order, and then the `strangers` of `old`.

        `sources` gives the row of `old` whose added columns each problem keeps.
        """
        problems, form, old = self._problems, self.form, self._old
        places = self._listed(best, sources)
        keys = [problems.keys[place] for place in places]
        rows = [sources[key].row if key in sources else None for key in keys]
        rows += [entry.row for entry in strangers]

        def kept(cells: Sequence[str], lists: bool) -> list[str]:
            return [from_cell(cells[it], lists) if cells and it is not None else "" for it in rows]

        former, columns = {form.key: old.form.key, form.path: old.form.path}, []
        for name in form.columns:
            lists = name not in ID_COLUMNS
            cells = old.column(former.get(name, name))
            if name == form.path:
                texts = self._paths(places, [best.get(key) for key in keys])
            elif own := problems.column(name):
                texts = [own[place] for place in places]
            else:
                texts = kept(cells, lists)[: len(places)]
            texts += [from_cell(cells[it.row], lists) if cells else "" for it in strangers]
            columns.append([to_cell(text, lists) for text in texts])
        columns += [list(map(to_cell, kept(old.cells[at], True))) for at in self._added]
        headings = *form.headings, *(old.form.headings[at] for at in self._added)
        writer = csv.writer(text := io.StringIO(), lineterminator="\n")
        writer.writerow(to_cell(from_cell(heading)) for heading in headings)
        writer.writerows(zip(*columns, strict=True))
        return text.getvalue().encode()

    def _listed(self, best: Mapping[str, Entry], sources: Mapping[str, Entry]) -> Sequence[int]:
        problems = self._problems
        if problems.needs_every_row(self.form):
            return range(len(problems.rows))
        return [
            place
            for place, key in enumerate(problems.keys)
            if key in best
            and (
                best[key].path is not None
                or problems.dialect.marks_unsolved
                or (key in sources and any(self.remarks(sources[key])))
            )
        ]

    def _paths(self, places: Sequence[int], entries: Sequence[Entry | None]) -> list[str]:
        paths = [UNSOLVED if it is None or it.path is None else it.path for it in entries]
        if (joiner := self.form.joiner) == ".":
            return paths
        puzzles = (self._problems.rows[place].puzzle for place in places)
        return [joined(path, joiner, it) for path, it in zip(paths, puzzles, strict=True)]


def _next_form(problems: ProblemSet, old: Sheet) -> Form:
    """The sample's, or else the file's own. Rows of other sets cannot be given another key."""
    usual = problems.sample or problems.dialect.form._replace(joiner=old.form.joiner)
    if old.form.key == usual.key or {old.form.key, usual.key} <= {*ID_COLUMNS}:
        return usual
    if problems.sample and all(entry.key is not None for entry in old.entries):
        return usual
    return old.form._replace(headings=(old.form.key, old.form.path))
