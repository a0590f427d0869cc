"""What a batch leaves with its job, from which any machine can write its submission.

It is compressed JSON. Version 1 has a submission's columns, and each row's id and state. Version 2
has the problems whole, by column, so that the rows of a file can be replayed after the job's end.
"""

import json
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cayley import encoding
from cayley.errors import BadInput
from cayley.formats.dialects import DIALECTS, SCRAMBLES, Form
from cayley.formats.problems import ProblemSet, id_key
from cayley.notation.states import read_problem
from cayley.puzzles import Definition, Puzzle, Row

VERSION = 2
MOST_BYTES = 1 << 30


class Note(NamedTuple):
    problems: ProblemSet
    places: Sequence[int]
    """Of the job's rows among the problems."""
    replayable: bool
    """Whether the problems have their puzzles."""


def write_note(problems: ProblemSet, places: Sequence[int], form: Form) -> bytes:
    """For a job of the rows at `places`, whose submission has this form."""
    whole = problems.needs_every_row(form)
    listed = range(len(problems.rows)) if whole else places
    rows = [problems.rows[place] for place in listed]
    puzzles = {it: index for index, it in enumerate(dict.fromkeys(row.puzzle for row in rows))}
    ends = list(map(_ends, rows))
    content = {
        "version": VERSION,
        "dialect": problems.dialect.columns,
        "sample": problems.sample,
        "places": list(places) if whole else None,
        "fields": {name: [it[place] for place in listed] for name, it in problems.fields.items()},
        "puzzles": list(map(_described, puzzles)),
        "puzzle": [puzzles[row.puzzle] for row in rows],
        "id": [row.id for row in rows],
        "labels": [start for start, _ in ends],
        "goal": [goal for _, goal in ends],
        "wildcards": [row.wildcards for row in rows],
    }
    return zlib.compress(json.dumps(content, separators=(",", ":")).encode(), 1)


def _described(puzzle: Puzzle) -> object:
    if (message := encoding.puzzle(puzzle)).HasField("name"):
        return message.name
    definition = message.definition
    return {
        "generators": {it.name: it.permutation[:] for it in definition.generators},
        "goal": definition.goal.labels[:] or None,
        "name": definition.name,
        "add_inverses": definition.add_inverses,
    }


def _ends(row: Row) -> tuple[object, object]:
    """Its labels, or None where its text will do, and its goal.

    Only a format's own kind of definition, which is not stored, knows that format's notations.
    """
    if isinstance(row.puzzle, Definition) and type(row.puzzle) is not Definition:
        start, goals = read_problem(row.puzzle, row.state, (row.goal,), stored=True)
        return start, next(iter(goals), None)
    return None, row.goal


def read_note(note: bytes, job: str, rows: int) -> Note:
    """A job with no note has Santa's dialect, from id 0."""
    source = Path(f"job {job}")
    if not note:
        listed = [(place, "") for place in range(rows)]
        return _version_1(source, {"columns": DIALECTS[0].submission, "rows": listed})
    try:
        content = json.loads(zlib.decompressobj().decompress(note, MOST_BYTES))
        read = {1: _version_1, 2: _version_2}[content["version"]](source, content)
        if len(read.places) == rows:
            return read
    except (zlib.error, ValueError, KeyError, IndexError, TypeError):
        pass
    raise BadInput(f"job {job} was made by another program or a newer release: use the library")


def _version_1(source: Path, content: Any) -> Note:
    dialect = {it.submission: it for it in DIALECTS}[tuple(content["columns"])]
    rows = [Row("", str(state), id=id_key(str(id))) for id, state in content["rows"]]
    fields = {dialect.state: [str(row.state) for row in rows]}
    return Note(ProblemSet(source, dialect, rows, fields), range(len(rows)), replayable=False)


def _version_2(source: Path, content: Any) -> Note:
    dialect = {it.columns: it for it in (*DIALECTS, SCRAMBLES)}[tuple(content["dialect"])]
    puzzles = [it if isinstance(it, str) else Definition(**it) for it in content["puzzles"]]
    fields, places = content["fields"], content["places"]
    columns = (content[name] for name in ("puzzle", "labels", "goal", "wildcards", "id"))
    rows = [
        Row(puzzles[puzzle], labels or state, goal, wildcards, id=id)
        for state, puzzle, labels, goal, wildcards, id in zip(
            fields[dialect.state], *columns, strict=True
        )
    ]
    sample = None
    if content["sample"]:
        headings, *rest = content["sample"]
        sample = Form(tuple(headings), *rest)
    problems = ProblemSet(source, dialect, rows, fields, sample)
    return Note(problems, range(len(rows)) if places is None else places, replayable=True)
