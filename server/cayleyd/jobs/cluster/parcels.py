"""Cuts a round's rows into parcels, and chooses each worker's next."""

import math
from collections import deque
from collections.abc import Collection, Mapping, Sequence

PARCELS_A_WORKER = 4
"""A parcel takes this part of a worker's share of what is left, so parcels shrink towards the end.
More evens out the finish, and costs more trips."""
MOST_ROWS = 2048


class Backlog:
    """The rows that a round has yet to hand out, by their puzzles' digests."""

    def __init__(self, weights: Mapping[int, float], digests: Sequence[str]) -> None:
        self.weight = sum(weights.values())
        self._weights = weights
        self._rows: dict[str, deque[int]] = {}
        for index in weights:
            self._rows.setdefault(digests[index], deque()).append(index)

    def __bool__(self) -> bool:
        return bool(self._rows)

    def take(
        self, warm: Collection[str], warm_elsewhere: Collection[str], workers: int
    ) -> tuple[list[int], float]:
        """Rows of one puzzle, and their part of all that was left.

        The puzzle is one that the worker is warm for, or else one that no other is.
        """
        digest = min(self._rows, key=lambda it: (it not in warm, it in warm_elsewhere))
        waiting, wanted = self._rows[digest], self.weight / (PARCELS_A_WORKER * workers)
        taken, weight = list[int](), 0.0
        while waiting and len(taken) < MOST_ROWS and (not taken or weight < wanted):
            taken.append(waiting.popleft())
            weight += self._weights[taken[-1]]
        if not waiting:
            del self._rows[digest]
        part, self.weight = weight / max(weight, self.weight), self.weight - weight
        return taken, part


def weight(cells: int, length: int | None, measured: bool) -> float:
    """A row's claim on time: at first by its size, and then by its path's length."""
    if not measured:
        return math.sqrt(cells)
    return float(max(1, 10 * cells if length is None else length))
