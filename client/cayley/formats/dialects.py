"""The layouts of problem sets, and of the submissions that answer them."""

from typing import NamedTuple

UNSOLVED = "UNSOLVED"


class Dialect(NamedTuple):
    columns: tuple[str, ...]
    """Those that a problem set must have."""
    id: str | None
    """The column that ties a submission's row to its problem. With none, the state does."""
    state: str
    submission: tuple[str, ...]
    """A submission's columns. The path is in the last."""
    marks_unsolved: bool = True
    """Whether an unsolved row is written as `UNSOLVED`, rather than left out."""


SANTA = Dialect(
    ("id", "puzzle_type", "solution_state", "initial_state", "num_wildcards"),
    "id",
    "initial_state",
    ("id", "moves"),
    marks_unsolved=False,
)

SCRAMBLES = Dialect((), "id", "state", ("id", "moves"), marks_unsolved=False)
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
