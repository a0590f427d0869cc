"""The layouts of problem sets, and of the submissions that answer them."""

from typing import NamedTuple

from cayley.formats.table import column_name

ID_COLUMNS = "id", "initial_state_id"
STATE_COLUMNS = "permutation", "initial_state"
SIZE_COLUMNS = "n", "state_size"
PATH_COLUMNS = "moves", "path", "solution"


class Form(NamedTuple):
    """How a submission is laid out."""

    headings: tuple[str, ...]
    key: str
    """The column that ties a row to its problem: by its id, its state or its size."""
    path: str
    joiner: str = "."

    @property
    def columns(self) -> list[str]:
        return list(map(column_name, self.headings))


class Dialect(NamedTuple):
    columns: tuple[str, ...]
    """Those that a problem set must have."""
    id: str | None
    """With none, a problem is known by its state."""
    state: str
    submission: tuple[str, ...]
    """A submission's columns, where no sample gives them. The path is in the last."""
    marks_unsolved: bool = True
    """Whether an unsolved row is written as `UNSOLVED`, rather than left out."""

    @property
    def form(self) -> Form:
        return Form(self.submission, self.id or self.state, self.submission[-1])

    @property
    def keys(self) -> list[str]:
        """The columns that may tie another file's rows to the problems, the surest first."""
        ids = ID_COLUMNS if self.id else ()
        surest = self.id or self.state, *ids, self.state
        return list(dict.fromkeys([*surest, *STATE_COLUMNS, *ID_COLUMNS, *SIZE_COLUMNS]))


SANTA = Dialect(
    ("id", "puzzle_type", "solution_state", "initial_state", "num_wildcards"),
    "id",
    "initial_state",
    ("id", "moves"),
    marks_unsolved=False,
)

SCRAMBLES = Dialect((), "id", "initial_state", ("id", "moves"), marks_unsolved=False)
"""A twsearch scramble file, which is no table."""

DIALECTS = (
    SANTA,
    Dialect(
        ("initial_state_id", "initial_state"),
        "initial_state_id",
        "initial_state",
        ("initial_state_id", "path"),
    ),
    Dialect(("id", "permutation"), "id", "permutation", ("id", "permutation", "solution")),
    Dialect(("permutation",), None, "permutation", ("permutation", "solution")),
)
"""A file is in the first whose columns it has."""
