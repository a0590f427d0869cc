"""The arithmetic of moves, each of which maps a state to `new[i] = old[move[i]]`."""

import math
from collections.abc import Iterator, Sequence
from typing import TypeAlias, TypeVar

from cayley.errors import BadInput

Item = TypeVar("Item")
Permutation: TypeAlias = tuple[int, ...]

MOST_CELLS = 65_535
MOST_ENTRIES = 2**24
"""Of moves that are worked out here from a shorter text: about 130 MB, and a few seconds."""


def check_size(cells: int, moves: int = 1) -> None:
    if cells > MOST_CELLS:
        raise BadInput(f"{cells:,} cells is past the limit of {MOST_CELLS:,}")
    if cells * moves > MOST_ENTRIES:
        raise BadInput(
            f"the moves pass the limit of {MOST_ENTRIES:,} entries that are worked out from "
            "cycles, pieces or a metric"
        )


def is_permutation(entries: Sequence[int], cells: int) -> bool:
    return len(entries) == cells and set(entries) == set(range(cells))


def apply(move: Sequence[int], state: Sequence[Item]) -> tuple[Item, ...]:
    """Where the state is itself a move, the result is that move followed by this one."""
    return tuple([state[cell] for cell in move])


def cycles(move: Sequence[int]) -> Iterator[list[int]]:
    """Those of two cells or more. Each cell is followed by its entry."""
    seen = bytearray(len(move))
    for first, entry in enumerate(move):
        if entry != first and not seen[first]:
            cycle = [first]
            while entry != first:
                seen[entry] = True
                cycle.append(entry)
                entry = move[entry]
            yield cycle


def order(move: Sequence[int]) -> int:
    return math.lcm(*{len(cycle) for cycle in cycles(move)})


def power(move: Sequence[int], amount: int) -> Permutation:
    if amount == 1:
        return tuple(move)
    result = list(move)
    for cycle in cycles(move):
        step = amount % len(cycle)
        for cell, entry in zip(cycle, cycle[step:] + cycle[:step], strict=True):
            result[cell] = entry
    return tuple(result)
