"""Problem sets in the Santa and CayleyPy dialects."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import TypeAlias

from cayley.encoding import MOST_ROWS
from cayley.errors import BadInput
from cayley.formats import cayleypy, twsearch
from cayley.formats.definitions import resolve
from cayley.formats.dialects import (
    DIALECTS,
    ID_COLUMNS,
    SANTA,
    SCRAMBLES,
    SIZE_COLUMNS,
    STATE_COLUMNS,
    Dialect,
    Form,
)
from cayley.formats.pieces import PiecePuzzle
from cayley.formats.samples import Sample, read_sample
from cayley.formats.santa import SantaPuzzles
from cayley.formats.sizes import are_signed, family_of, first_size
from cayley.formats.table import Table
from cayley.formats.text import read_text, without_controls
from cayley.notation.families import directory
from cayley.notation.states import read_problem, write_state
from cayley.puzzles import Definition, Puzzle, Row, labels_of, plain_labels, whole_number

GRAPHS = "graphs_info.json"
"""Holds a puzzle for each size."""
ROWS_REPLAYED = 8
"""Of a sample, where the names of its moves suit several families."""
OPENING = 1 << 16
"""How many characters of a file are enough to tell that it holds scrambles."""

Finder: TypeAlias = Callable[[int, str], tuple[Puzzle, int, int]]
"""From a row's place and state: its puzzle, and the two counts that a size column may give."""


@dataclass(frozen=True)
class ProblemSet:
    path: Path
    dialect: Dialect
    rows: list[Row]
    """In a file without ids, a row's id is its place from 0."""
    fields: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """By name, the columns that a submission may repeat. The states are among them."""
    sample: Form | None = None
    """The form of the sample submission beside it."""

    @cached_property
    def keys(self) -> list[str]:
        """What each row is known by. Rows without ids share it if their states agree."""
        if self.dialect.id:
            return [row.id for row in self.rows]
        return list(map(state_key, self.states))

    @cached_property
    def places(self) -> dict[str, int]:
        """Of a row with each key."""
        return {key: place for place, key in enumerate(self.keys)}

    @property
    def states(self) -> Sequence[str]:
        """As they were typed."""
        return self.fields[self.dialect.state]

    def column(self, name: str) -> Sequence[str] | None:
        """What each row has for a submission's column, whichever dialect its name is from."""
        if name in ID_COLUMNS:
            return [row.id for row in self.rows]
        if name in self.fields:
            return self.fields[name]
        if name in STATE_COLUMNS:
            return self.states
        if name in SIZE_COLUMNS:
            given = next((self.fields[it] for it in SIZE_COLUMNS if it in self.fields), None)
            return given or [str(len(state_key(it).split())) for it in self.states]
        return None

    def find(self, column: str, cells: Sequence[str]) -> list[int | None]:
        """The place of the problem that each cell of another file's key column names.

        Where several problems have one size or state, the cells name them in turn.
        """
        normal = state_key if column in STATE_COLUMNS else id_key
        if column == self.dialect.form.key:
            return list(map(self.places.get, map(normal, cells)))
        waiting: dict[str, list[int]] = {}
        for place, text in reversed(list(enumerate(self.column(column) or ()))):
            waiting.setdefault(normal(text), []).append(place)
        found = (waiting.get(normal(cell), []) for cell in cells)
        return [places.pop() if len(places) > 1 else next(iter(places), None) for places in found]

    def needs_every_row(self, form: Form) -> bool:
        """Whether only their order tells some rows of such a submission apart."""
        if form.key == self.dialect.form.key:
            return False
        normal = state_key if form.key in STATE_COLUMNS else id_key
        return len(set(map(normal, self.column(form.key) or ()))) < len(self.rows)

    def choose(self, ids: str | None) -> Sequence[int]:
        """The places of the rows that a list such as `0-29,40` names, in order. None names all."""
        if ids is None:
            return range(len(self.rows))
        known = {row.id: place for place, row in enumerate(self.rows)}
        numbered = {int(it): it for it in known if re.fullmatch("[0-9]{1,18}", it)}
        chosen: set[str] = set()
        for part in re.sub(r"\s*-\s*", "-", ids).replace(",", " ").split() or [""]:
            if not (found := [part] if part in known else _in_range(part, numbered)):
                raise BadInput(f"{self.path} has no row for {part!r} of the ids {ids!r}")
            chosen.update(found)
        return sorted(known[id] for id in chosen)

    def select(self, ids: str | None) -> list[Row]:
        return [self.rows[place] for place in self.choose(ids)]


def id_key(id: str) -> str:
    """A table that once had a gap in its ids holds them as floats: 12.0 is 12."""
    return without_controls(re.sub(r"^([0-9]+)\.0+$", r"\1", id) if "." in id else id)


def state_key(state: str) -> str:
    if (labels := plain_labels(state := without_controls(state))) is not None:
        return " ".join(labels)
    with suppress(BadInput):  # such as cycles, which mean nothing without their puzzle
        return write_state(labels_of(state))
    return state


def _in_range(part: str, numbered: dict[int, str]) -> list[str]:
    if not (ends := re.fullmatch("([0-9]{1,18})(?:-([0-9]{1,18}))?", part)):
        return []
    span = range(int(ends[1]), int(ends[2] or ends[1]) + 1)
    numbers: Iterable[int] = span if len(span) < len(numbered) else numbered
    return [numbered[number] for number in numbers if number in span and number in numbered]


def read_problems(path: str | Path, puzzle: Puzzle | None = None) -> ProblemSet:
    """`puzzle` may name a family, and takes the place of what the file or its folder says."""
    text = read_text(path := Path(path))
    try:
        table = Table(path, text, [dialect.columns for dialect in DIALECTS])
    except BadInput:
        if path.suffix.lower() != ".scr" and not twsearch.holds_scrambles(text[:OPENING]):
            raise
        dialect, rows = SCRAMBLES, _scrambles(path, text, puzzle)
        fields = {dialect.state: [" ".join(labels_of(row.state)) for row in rows]}
        sample = read_sample(path, dialect, fields)
    else:
        del text
        dialect = next(dialect for dialect in DIALECTS if dialect.columns == table.layout)
        sample = read_sample(path, dialect, table.columns)
        rows, fields = _rows(path, table, dialect, puzzle, sample)
    form = sample.form(rows[0].puzzle) if sample else None
    repeated = {dialect.state, *SIZE_COLUMNS, *(form.columns if form else ())}
    fields = {name: fields[name] for name in fields if name in repeated}
    return ProblemSet(path, dialect, rows, fields, form)


def _scrambles(path: Path, text: str, puzzle: Puzzle | None) -> list[Row]:
    """Their names are their ids, unless some are alike or missing: then their places are."""
    if puzzle is None or not isinstance(found := resolve(puzzle), PiecePuzzle):
        raise BadInput(f"{path} holds twsearch's scrambles: give their tws file with --puzzle")
    try:
        scrambles = twsearch.read_rows(text, found)
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
    if not scrambles:
        raise BadInput(f"{path} holds no scramble")
    _check_count(path, len(scrambles) > MOST_ROWS)
    named = len({id_key(row.id) for row in scrambles if row.id}) == len(scrambles)
    for place, row in enumerate(scrambles):
        row.id = id_key(row.id) if named else str(place)
    return scrambles


def _check_count(path: Path, past_limit: bool) -> None:
    if past_limit:
        raise BadInput(f"{path} is past the limit of {MOST_ROWS:,} rows in a batch: split it")


def _rows(
    path: Path, table: Table, dialect: Dialect, puzzle: Puzzle | None, sample: Sample | None
) -> tuple[list[Row], dict[str, list[str]]]:
    """Also gives the fields of each column."""
    _check_count(path, table.has_more_rows(MOST_ROWS))
    lines, columns = table.read()
    if not lines:
        raise BadInput(f"{path} has a header but no rows")
    fields = dict(zip(table.columns, columns, strict=True))
    for column in filter(None, (dialect.id, dialect.state)):
        if "" in fields[column]:
            raise table.error(lines[fields[column].index("")], f"{column} is empty")
    ids = list(map(id_key, fields[dialect.id]) if dialect.id else map(str, range(len(lines))))
    if puzzle is None and dialect is not SANTA:
        puzzle = _described_beside(path) or _shown(path, dialect, ids, fields, sample)
    elif isinstance(puzzle, str) and Path(puzzle).name != GRAPHS:
        puzzle = _as_the_set_names_it(puzzle, sample)
    sizes = [(name, fields[name]) for name in SIZE_COLUMNS if name in fields]
    find, whole = _puzzle_finder(path, dialect, puzzle, fields), cache(_whole)
    rows: dict[str, Row] = {}
    for place, (id, state) in enumerate(zip(ids, fields[dialect.state], strict=True)):
        try:
            if id in rows:
                raise BadInput(f"id {id} is used twice")
            found, cells, size = find(place, state)
            for name, given in sizes:
                if given[place] and whole(name, given[place]) not in (cells, size):
                    raise BadInput(f"{name} is {given[place]}, but the state has {cells:,} labels")
            row = rows[id] = Row(found, state, id=id)
            if dialect is SANTA:
                row.goal = fields["solution_state"][place] or None
                row.wildcards = whole("num_wildcards", fields["num_wildcards"][place])
        except BadInput as error:
            raise table.error(lines[place], str(error)) from None
    return list(rows.values()), fields


def _whole(column: str, text: str) -> int:
    number = whole_number(re.sub(",(0{1,2})$", "", text) or "0")
    if number is None or not 0 <= number < 2**32:
        raise BadInput(f"{column} must be a whole number, not {text[:40]!r}")
    return number


def _puzzle_finder(
    path: Path, dialect: Dialect, puzzle: Puzzle | None, fields: Mapping[str, Sequence[str]]
) -> Finder:
    sized = not fields.keys().isdisjoint(SIZE_COLUMNS)

    def counted(found: str | Definition, state: str) -> tuple[Puzzle, int, int]:
        cells = len(read_problem(found, state, stored=True)[0]) if sized else 0
        named = sized and isinstance(found, str)
        return found, cells, first_size(directory().outline(str(found)).name) if named else cells

    if puzzle is None:
        santa = SantaPuzzles(path.with_name("puzzle_info.csv"))
        return lambda place, state: counted(santa.find(fields["puzzle_type"][place], state), state)
    if isinstance(puzzle, str | Path) and Path(puzzle).name == GRAPHS:
        return _graph_finder(Path(puzzle))
    found = resolve(puzzle)
    if not isinstance(found, str) or not (family := family_of(found)):
        return lambda _, state: counted(found, state)
    states = fields[dialect.state]
    signed = family.name == "burnt_pancake" and are_signed(
        states, fields.get("n", [""] * len(states))
    )

    @cache
    def member(cells: int) -> tuple[str, int]:
        size = first_size(directory().outline(family.member("n"), cells).name)
        return family.member(size), size

    def find_member(_: int, state: str) -> tuple[Puzzle, int, int]:
        name, size = member(family.cells(labels := labels_of(state), signed))
        return name, len(labels), size

    return find_member


def _described_beside(path: Path) -> Path | None:
    beside = (path.with_name(name) for name in ("puzzle_info.json", GRAPHS))
    return next(filter(Path.exists, beside), None)


def _shown(
    path: Path,
    dialect: Dialect,
    ids: Sequence[str],
    fields: Mapping[str, Sequence[str]],
    sample: Sample | None,
) -> str:
    """The family that the sample settles."""
    if sample:
        states = fields[dialect.state]
        rows = [Row("", state, id=id) for state, id in zip(states, ids, strict=True)]
        places = ProblemSet(path, dialect, rows, fields).find(sample.layout.key, sample.keys)
        pairs = zip(places, sample.paths, strict=True)
        shown = [(at, moves) for at, moves in pairs if at is not None and moves][:ROWS_REPLAYED]

        def solves(family: str) -> bool:
            with suppress(BadInput):
                find = _puzzle_finder(path, dialect, family, fields)
                tried = [Row(find(at, states[at])[0], states[at], moves=it) for at, it in shown]
                return bool(tried) and not any(directory().verify(tried))
            return False

        if family := sample.family(solves):
            return family
    raise BadInput(
        f"{path} does not say what its puzzle is, and no puzzle_info.json, {GRAPHS} or sample "
        "submission beside it does: give one with --puzzle, such as pancake or a definition file"
    )


def _as_the_set_names_it(puzzle: str, sample: Sample | None) -> str:
    """Kaggle may have other names for a family's moves. They hold unless the sample differs."""
    if not isinstance(resolve(puzzle), str):
        return puzzle
    known = {it.name: it for it in directory().families()}
    for family in (it for it in known.values() if it.in_sets):
        spelled = re.match(family.name.replace("_", "[_ -]"), puzzle.strip(), re.IGNORECASE)
        if spelled and (sample.suits(known[family.in_sets]) if sample else family_of(puzzle)):
            return family.in_sets + puzzle.strip()[spelled.end() :]
    return puzzle


def _graph_finder(info: Path) -> Finder:
    graphs = cayleypy.read_graphs(info)

    def find_graph(_: int, state: str) -> tuple[Puzzle, int, int]:
        if (cells := len(labels_of(state))) not in graphs:
            raise BadInput(f"the state has {cells:,} labels, and {info} has no puzzle of that size")
        return graphs[cells], cells, cells

    return find_graph
