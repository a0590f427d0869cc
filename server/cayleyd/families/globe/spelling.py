"""Writes a globe's words in a user's moves, which may have only some of the flips."""

import numpy as np

from cayleyd.arrays import Word
from cayleyd.families.spelling import Spelling


class GlobeSpelling(Spelling):
    """A flip that the user lacks is the nearest one that they have, with the globe turned to it."""

    def has_lone_moves(self) -> bool:
        return bool((self.same[self._flips] >= 0).any())

    @property
    def _flips(self) -> Word:
        member = self.axes.member
        return np.arange(2 * (member.sizes[0] + 1), member.moves, 2, dtype=np.int32)

    def spell(self, word: Word) -> Word | None:
        word, flips = self.axes.firsts[word], self._flips
        if (self.same[word[word >= flips[0]]] >= 0).all():
            return super().spell(word)
        last, half = self.axes.member.sizes
        rows = np.array([2 * row for row in range(last + 1) if 2 * row != last])
        present, words = np.flatnonzero(self.same[flips] >= 0), {}
        for column in np.flatnonzero(self.same[flips] < 0):
            shifts = (column - present + half) % (2 * half) - half
            shift = shifts[nearest := np.abs(shifts).argmin()]
            there = np.repeat(rows + (shift < 0), abs(shift))
            words[flips[column]] = [*there, flips[present[nearest]], *there ^ 1]
        moves = [move for it in word.tolist() for move in words.get(it, [it])]
        return super().spell(np.array(moves, np.int32))
