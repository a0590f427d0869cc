"""Which of a round's random words are worth repeating."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices

RANKINGS: dict[str, Callable[[Indices, Indices], NDArray[Any]]] = {
    "longest": lambda moves, unique: -moves,
    "shortest": lambda moves, unique: moves,
    "most_unique": lambda moves, unique: -unique,
    "least_unique": lambda moves, unique: unique,
    "most_repeated": lambda moves, unique: -moves / unique,
    "least_repeated": lambda moves, unique: moves / unique,
}
"""Sort keys, lowest first, from the moves and the distinct states of each cycle."""


def parse_ranking(ranking: str) -> list[str]:
    names = [name.strip().lower() for name in ranking.split(",")]
    for name in names:
        if name not in RANKINGS:
            raise ValueError(f"there is no ranking {name!r}: choose from {', '.join(RANKINGS)}")
    return names


def rank(ranking: str, moves: Indices, unique: Indices) -> Indices:
    """The cycles, best first. Each later ranking breaks the ties of those before it."""
    keys = [RANKINGS[name](moves, unique) for name in reversed(parse_ranking(ranking))]
    order: Indices = np.lexsort(keys)
    return order
