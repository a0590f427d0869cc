"""What a batch leaves with its job, from which any machine can write its submission."""

import json
import zlib
from collections.abc import Sequence
from pathlib import Path

from cayley.errors import BadInput
from cayley.formats.dialects import DIALECTS
from cayley.formats.problems import ProblemSet
from cayley.puzzles import Row

VERSION = 1
MOST_BYTES = 1 << 30


def write_note(problems: ProblemSet, rows: Sequence[Row]) -> bytes:
    """States are included only where the submission repeats them."""
    columns = problems.dialect.submission
    repeats = problems.dialect.state in columns
    listed = [(row.id, row.state if repeats else "") for row in rows]
    content = {"version": VERSION, "columns": columns, "rows": listed}
    return zlib.compress(json.dumps(content).encode(), 1)


def read_note(note: bytes, job: str, rows: int) -> ProblemSet:
    """The job's rows, without their puzzles. A job with no note has Santa's dialect, from id 0."""
    if not note:
        return ProblemSet(Path(job), DIALECTS[0], [Row("", "", id=str(it)) for it in range(rows)])
    try:
        content = json.loads(zlib.decompressobj().decompress(note, MOST_BYTES))
        dialect = {it.submission: it for it in DIALECTS}[tuple(content["columns"])]
        listed = [Row("", str(state), id=str(id)) for id, state in content["rows"]]
        if content["version"] == VERSION and len(listed) == rows:
            return ProblemSet(Path(job), dialect, listed)
    except (zlib.error, ValueError, KeyError, TypeError):
        pass
    raise BadInput(f"job {job} was made by another program or a newer release: use the library")
