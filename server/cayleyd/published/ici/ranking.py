"""Which of a round's random words are worth repeating."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Word
from cayleyd.compute.interface import Sizer

RANKINGS: dict[str, Callable[[Indices, Indices], NDArray[Any]]] = {
    "longest": lambda moves, unique: -moves,
    "shortest": lambda moves, unique: moves,
    "most_unique": lambda moves, unique: -unique,
    "least_unique": lambda moves, unique: unique,
    "most_repeated": lambda moves, unique: -moves / unique,
    "least_repeated": lambda moves, unique: moves / unique,
}
"""Sort keys, lowest first, from the moves and the distinct states of each cycle."""
_BY_MOVES = ("longest", "shortest")


def parse_ranking(ranking: str) -> list[str]:
    names = [name.strip().lower() for name in ranking.split(",")]
    for name in names:
        if name not in RANKINGS:
            raise ValueError(f"there is no ranking {name!r}: choose from {', '.join(RANKINGS)}")
    return names


def best_cycles(cycles: Sizer, words: Word, ranking: str, top: int) -> tuple[Word, Indices]:
    """The `top` best words, and the moves in their cycles. Later rankings break earlier ties."""
    names = parse_ranking(ranking)
    if names[0] in _BY_MOVES:
        # Distinct states cost far more to count, and matter only to the tie at the last place.
        moves = cycles.moves(words)
        key = RANKINGS[names[0]](moves, moves)
        tied = key == np.partition(key, top - 1)[top - 1]
        unique = moves.copy()
        if len(names) > 1:
            unique[tied] = cycles.sizes(words[tied])[1]
    else:
        moves, unique = cycles.sizes(words)
    best = np.lexsort([RANKINGS[name](moves, unique) for name in reversed(names)])[:top]
    return words[best], moves[best]
