"""Keeps what has been worked out about the generators of recent puzzles."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import TypeVar

from cayleyd.puzzles.puzzle import Puzzle

FactT = TypeVar("FactT")


def per_puzzle(kept: int) -> Callable[[Callable[[Puzzle], FactT]], Callable[[Puzzle], FactT]]:
    """Caches by digest, so that a definition sent again finds its facts, and no puzzle is held."""

    def decorate(derive: Callable[[Puzzle], FactT]) -> Callable[[Puzzle], FactT]:
        @lru_cache(maxsize=kept)
        def slot(digest: str) -> list[FactT]:
            return []

        @wraps(derive)
        def recall(puzzle: Puzzle) -> FactT:
            held = slot(puzzle.digest)
            if not held:
                held.append(derive(puzzle))
            return held[0]

        return recall

    return decorate
