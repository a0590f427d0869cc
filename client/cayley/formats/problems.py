"""Problem sets in the Santa and CayleyPy dialects."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from cayley.errors import BadInput
from cayley.formats import twsearch
from cayley.formats.definitions import read_definition, resolve
from cayley.formats.dialects import DIALECTS, SANTA, SCRAMBLES, Dialect
from cayley.formats.pieces import PiecePuzzle
from cayley.formats.santa import SantaPuzzles
from cayley.formats.table import read_table
from cayley.formats.text import read_text
from cayley.puzzles import Labels, Puzzle, Row, labels_of, whole_number

MOST_ROWS = 1_000_000
SIZE_COLUMNS = "n", "state_size"
FAMILY = re.compile(r"([a-z_]+?)(?:_n(/[0-9]+)?)?", re.IGNORECASE)
"""Such as `pancake` or `topspin_n/4`, where each row's state gives n."""


@dataclass(frozen=True)
class ProblemSet:
    path: Path
    dialect: Dialect
    rows: list[Row]
    """In a file without ids, a row's id is its place from 0."""

    def key(self, row: Row) -> str:
        """What a submission knows the row by. Rows without ids share it if their states agree."""
        return row.id if self.dialect.id else state_key(row.state)

    @cached_property
    def by_key(self) -> dict[str, Row]:
        return {self.key(row): row for row in self.rows}

    def select(self, ids: str | None) -> list[Row]:
        """The rows that a list such as `0-29,40` names, in the file's order. None names all."""
        if ids is None:
            return self.rows
        known = {row.id for row in self.rows}
        numbered = {int(it): it for it in known if re.fullmatch("[0-9]{1,18}", it)}
        chosen: set[str] = set()
        for part in re.sub(r"\s*-\s*", "-", ids).replace(",", " ").split() or [""]:
            if not (found := [part] if part in known else _in_range(part, numbered)):
                raise BadInput(f"{self.path} has no row for {part!r} of the ids {ids!r}")
            chosen.update(found)
        return [row for row in self.rows if row.id in chosen]


def id_key(id: str) -> str:
    """A table that once had a gap in its ids holds them as floats: 12.0 is 12."""
    return re.sub(r"^([0-9]+)\.0+$", r"\1", id)


def state_key(state: Labels) -> str:
    return ",".join(labels_of(state))


def _in_range(part: str, numbered: dict[int, str]) -> list[str]:
    if not (ends := re.fullmatch("([0-9]{1,18})(?:-([0-9]{1,18}))?", part)):
        return []
    span = range(int(ends[1]), int(ends[2] or ends[1]) + 1)
    numbers: Iterable[int] = span if len(span) < len(numbered) else numbered
    return [numbered[number] for number in numbers if number in span and number in numbered]


def read_problems(path: str | Path, puzzle: Puzzle | None = None) -> ProblemSet:
    """`puzzle` may name a family, and takes the place of what the file or its folder says."""
    path = Path(path)
    if path.suffix.lower() == ".scr":
        return ProblemSet(path, SCRAMBLES, _scrambles(path, puzzle))
    rows: dict[str, Row] = {}
    with read_table(path, *(dialect.columns for dialect in DIALECTS)) as table:
        dialect = next(dialect for dialect in DIALECTS if dialect.columns == table.layout)
        find = _puzzle_finder(path, dialect, puzzle)
        for line, fields in table:
            try:
                row = _row(dialect, fields, len(rows), find)
            except BadInput as error:
                raise table.error(line, str(error)) from None
            if rows.setdefault(row.id, row) is not row:
                raise table.error(line, f"id {row.id} is used twice")
    if not rows:
        raise BadInput(f"{path} has a header but no rows")
    return ProblemSet(path, dialect, list(rows.values()))


def _scrambles(path: Path, puzzle: Puzzle | None) -> list[Row]:
    """Their names are their ids, unless some are alike or missing: then their places are."""
    if puzzle is None or not isinstance(found := resolve(puzzle), PiecePuzzle):
        raise BadInput(f"{path} holds twsearch's scrambles: give their tws file with --puzzle")
    text = read_text(path)
    try:
        scrambles = twsearch.read_scrambles(text, found)
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
    if not scrambles:
        raise BadInput(f"{path} holds no scramble")
    named = len({id_key(name) for name, _ in scrambles if name}) == len(scrambles)
    return [
        Row(found, state, id=id_key(name) if named else str(place))
        for place, (name, state) in enumerate(scrambles)
    ]


def _row(
    dialect: Dialect, fields: dict[str, str], place: int, find: Callable[[str, str], Puzzle]
) -> Row:
    if place >= MOST_ROWS:
        raise BadInput(f"this is past the limit of {MOST_ROWS:,} rows in a batch")
    for column in filter(None, (dialect.id, dialect.state)):
        if not fields[column]:
            raise BadInput(f"{column} is empty")
    state = fields[dialect.state]
    for column in filter(fields.get, SIZE_COLUMNS):
        if _whole(fields, column) != (cells := len(labels_of(state))):
            raise BadInput(f"{column} is {fields[column]}, but the state has {cells:,} labels")
    row = Row(find(fields.get("puzzle_type", ""), state), state)
    row.id = id_key(fields[dialect.id]) if dialect.id else str(place)
    if dialect is SANTA:
        row.goal, row.wildcards = fields["solution_state"] or None, _whole(fields, "num_wildcards")
    return row


def _whole(fields: dict[str, str], column: str) -> int:
    number = whole_number(re.sub(",(0{1,2})$", "", fields[column]) or "0")
    if number is None or not 0 <= number < 2**32:
        raise BadInput(f"{column} must be a whole number, not {fields[column][:40]!r}")
    return number


def _puzzle_finder(
    path: Path, dialect: Dialect, puzzle: Puzzle | None
) -> Callable[[str, str], Puzzle]:
    """Makes the function that gives a row's puzzle from its `puzzle_type` and state."""
    if puzzle is None and dialect is SANTA:
        return SantaPuzzles(path.with_name("puzzle_info.csv")).find
    if puzzle is None:
        if not (info := path.with_name("puzzle_info.json")).exists():
            raise BadInput(
                f"{path} does not say what its puzzle is, and has no puzzle_info.json beside it: "
                "give one with --puzzle, such as pancake, lrx, reversals or a definition file"
            )
        puzzle = read_definition(info)
    found = resolve(puzzle)
    if not isinstance(found, str) or not (family := FAMILY.fullmatch(found)):
        return lambda *_: found
    cells_each = 2 if family[1].lower() == "burnt_pancake" else 1
    return lambda _, state: f"{family[1]}_{len(labels_of(state)) // cells_each}{family[2] or ''}"
