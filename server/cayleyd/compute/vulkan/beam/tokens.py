"""The tokens that a state's row holds, and the keys by which it is hashed."""

from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, State
from cayleyd.compute.beams import MOST_CELLS, Scoring, View

PHASE_BITS = 3
"""As beam_rows.glsl has it."""


@cache
def zobrist() -> NDArray[np.uint64]:
    """A key for each label and cell. A state's hash is the exclusive or of its own."""
    return np.random.default_rng(0).integers(2**64, size=(MOST_CELLS, MOST_CELLS), dtype=np.uint64)


class RowTokens:
    """One token stands for its whole piece, unless they are renumbered or phases need all."""

    def __init__(self, scoring: Scoring) -> None:
        self._scoring, self.cells = scoring, len(scoring.goal)
        whole = scoring.ordered or len(scoring.phases) > 1
        self._companions = np.arange(self.cells)[:, None] if whole else scoring.companions
        self._seen_from: dict[int, tuple[int, int]] = {}  # which token, and as which companion
        self.homes: list[int] = []
        for home in (
            scoring.goal.argsort(kind="stable").tolist() if scoring.ordered else range(self.cells)
        ):
            if home not in self._seen_from:
                self._seen_from[home] = len(self.homes), -1
                for column, mate in enumerate(self._companions[home].tolist()):
                    self._seen_from.setdefault(mate, (len(self.homes), column))
                self.homes.append(home)

    @cached_property
    def row_bytes(self) -> int:
        return (len(self.homes) + 5) // 4 * 4

    def row(self, places: Indices, phase: int) -> NDArray[np.uint8]:
        """That of a start."""
        row = np.zeros(self.row_bytes, np.uint8)
        row[: len(self.homes)] = places[self.homes]
        row[-2:].view(np.uint16)[0] = len(self._scoring.steps) << PHASE_BITS | phase
        return row

    def likes(self) -> NDArray[np.uint32]:
        labels = np.sort(self._scoring.goal)
        return np.stack(
            [labels.searchsorted(labels, side) for side in ("left", "right")], 1
        ).astype(np.uint32)

    def keys(self, labels: Indices | State) -> NDArray[np.uint64]:
        """For each token and cell, the hash of all that it stands for."""
        keys = np.zeros((len(self.homes), self.cells), np.uint64)
        for home in range(self.cells):
            token, cells = self._through(home)
            keys[token] ^= zobrist()[labels[home], cells]
        return keys

    def translated(self, view: View, size: int) -> tuple[NDArray[np.uint32], NDArray[np.uint8]]:
        """Its tokens with their radices, and its digits, padded to that many."""
        records, digits = np.full(size, 1 << 16, np.uint32), np.zeros((size, self.cells), np.uint8)
        for k, (home, radix) in enumerate(zip(view.tokens, view.radices, strict=True)):
            token, cells = self._through(home)
            records[k], digits[k] = radix << 16 | token, view.digits[k][cells]
        return records, digits

    def _through(self, home: int) -> tuple[int, Indices]:
        """The token that stands for this one, and where this one is for each cell of that."""
        token, column = self._seen_from[home]
        return token, np.arange(self.cells) if column < 0 else self._companions[:, column]
