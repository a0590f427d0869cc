"""Merges the words of pairs of rows, so that they share their flips.

A block, which is a flip, shifts and the same flip again, does nothing to a pair that it does not
shift. So two pairs that need a block at the same column can share it, and so can two at opposite
columns. A pair can also move all its later blocks along by shifting both its rows alike, which is
free where it shifts one of them back anyway.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from cayleyd.arrays import Indices, Word
from cayleyd.families.globe.geometry import Globe
from cayleyd.native.merging import fit

FIT_WORK, CELL_WORK = 40e-6, 12e-9
CELL_PRICE = 4.0
"""About how many moves 3-cycles take for each wrong cell of a globe."""


def _still() -> Indices:
    return np.zeros(2, np.int64)


@dataclass
class Step:
    """One pair's shifts, each an amount for its top row and one for its bottom, and a block."""

    outside: Indices = field(default_factory=_still)
    column: int = 0
    inside: Indices | None = None
    """None for a single flip, which only a globe of one pair can afford."""


@dataclass
class Part:
    """One pair's word."""

    steps: list[Step] = field(default_factory=list)
    ending: Indices = field(default_factory=_still)
    wrong: int = 0
    """The pair's cells that it leaves wrong."""
    odd: bool = False
    """Whether only wildcards can pay for those."""

    def add(self, column: int, inside: Indices | None) -> None:
        self.steps.append(Step(self.ending, column, inside))
        self.ending = _still()

    @cached_property
    def outline(self) -> tuple[Indices, Indices, int]:
        """Once finished: its outside shifts, its columns, and its moves beyond two flips a step."""
        outsides = np.array([*(step.outside for step in self.steps), self.ending])
        inside = sum(-1 if it.inside is None else int(abs(it.inside).sum()) for it in self.steps)
        return outsides, np.array([step.column for step in self.steps], np.int64), inside

    def word(self, globe: Globe, pair: int) -> Word:
        """The word as it stands, which leaves the pair as any merged word does."""
        rows, words = globe.rows_of(pair), []
        for step in self.steps:
            words += [globe.shifts(rows, step.outside), globe.flip(step.column)]
            if step.inside is not None:
                words += [globe.shifts(rows, step.inside), globe.flip(step.column)]
        return np.concatenate([*words, globe.shifts(rows, self.ending)])


def upturned(shifts: Indices) -> Indices:
    """The same shifts once the whole globe has been turned over."""
    return -shifts[::-1]


@dataclass
class Block:
    column: int
    users: list[tuple[int, int, int]] = field(default_factory=list)
    """Each is a pair, the number of its step, and how far both its rows have turned by then."""


class Merge:
    """One word for all the pairs, each fitted as well as can be to those before it in `order`."""

    def __init__(self, globe: Globe, parts: Sequence[Part], order: Sequence[int]) -> None:
        self.globe, self.parts, self.order = globe, parts, order
        self.length, self.work = 0, 0.0
        self._blocks: list[Block] = []
        for pair in order:
            self._add(pair)

    def _add(self, pair: int) -> None:
        globe, part, blocks = self.globe, self.parts[pair], self._blocks
        outsides, columns, inside = part.outline
        others = np.array([block.column for block in blocks], np.int64)
        moves, places = fit(outsides, columns, others, globe.half)
        self.length += moves + inside
        self.work += FIT_WORK + CELL_WORK * len(outsides) * (1 + len(blocks)) * globe.width
        added = 0
        for number, (index, shared, turn) in enumerate(places.tolist()):
            if not shared:
                blocks.insert(index + added, Block((int(columns[number]) - turn) % globe.width))
            blocks[index + added].users.append((pair, number, turn))
            added += not shared

    def word(self) -> Word:
        globe, turned, words = self.globe, [0] * len(self.parts), []
        for block in self._blocks:
            flip, closing = globe.flip(block.column), []
            for pair, number, turn in block.users:
                step, rows = self.parts[pair].steps[number], globe.rows_of(pair)
                words.append(globe.shifts(rows, step.outside + turn - turned[pair]))
                turned[pair] = turn
                if step.inside is not None:
                    opposite = (step.column - turn - block.column) % globe.width
                    inside = upturned(step.inside) if opposite else step.inside
                    closing.append(globe.shifts(rows, inside))
            words += [flip, *closing, flip] if closing else [flip]
        for pair, part in enumerate(self.parts):
            words.append(globe.shifts(globe.rows_of(pair), part.ending - turned[pair]))
        return np.concatenate(words)
