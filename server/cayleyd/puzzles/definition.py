"""Puzzles made from a user's own generators."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cayleyd import limits
from cayleyd.arrays import Permutation
from cayleyd.errors import BadInput
from cayleyd.puzzles.puzzle import Puzzle

Entries: TypeAlias = Sequence[int] | NDArray[np.integer[Any]]


def define(
    name: str,
    generators: Mapping[str, Entries],
    goal: Sequence[str] | None = None,
) -> Puzzle:
    """The puzzle with exactly these moves: no inverse is added."""
    if not generators:
        raise BadInput("a puzzle needs at least one generator")
    first, cells = next((move, len(row)) for move, row in generators.items())
    if not cells:
        raise BadInput(f"generator {first!r} is empty")
    limits.CELLS.check(cells)
    limits.GENERATOR_ENTRIES.check(cells * len(generators))
    if goal is not None and len(goal) != cells:
        raise BadInput(
            f"the goal has {len(goal):,} labels, but the generators have {cells:,} cells"
        )

    table = np.empty((len(generators), cells), np.uint16)
    for row, (move, entries) in zip(table, generators.items(), strict=True):
        _check_name(move)
        if len(entries) != cells:
            raise BadInput(
                f"generator {move!r} has {len(entries):,} entries, but {first!r} has {cells:,}"
            )
        row[:] = _permutation(move, entries)
    table.flags.writeable = False
    return Puzzle(name, tuple(generators), table, None if goal is None else tuple(goal))


def _check_name(move: str) -> None:
    if not move or "." in move or not move.isprintable() or move != move.strip():
        raise BadInput(
            f"{move!r} cannot name a move: a name is printable, is not empty, "
            "has no space at either end, and has no '.', which joins moves"
        )
    if move.upper() == "UNSOLVED":
        raise BadInput(f"{move!r} cannot name a move: in a submission it marks a row with no path")


def _permutation(move: str, entries: Entries) -> Permutation:
    row = np.asarray(entries)
    refusal = f"generator {move!r} is no permutation of 0 to {len(row) - 1}"
    if row.ndim != 1 or row.dtype.kind not in "iu":
        raise BadInput(f"{refusal}: its entries must be whole numbers in that range")
    if len(outside := row[(row < 0) | (row >= len(row))]):
        raise BadInput(f"{refusal}: it holds {outside[0]}")
    permutation = row.astype(np.uint16)
    if (counts := np.bincount(permutation)).max() > 1:
        raise BadInput(f"{refusal}: it repeats {counts.argmax()}")
    return permutation
