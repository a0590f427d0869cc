"""Merges the words of pairs of rows, so that they share their flips.

A block, which is a flip, shifts and the same flip again, does nothing to a pair that it does not
shift. So two pairs that need a block at the same column can share it, and so can two at opposite
columns. A pair can also move all its later blocks along by shifting both its rows alike, which is
free where it shifts one of them back anyway.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from cayleyd.arrays import Indices, Word
from cayleyd.families.globe.geometry import Globe
from cayleyd.native.budget import Budget

NEVER = 1 << 30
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
    single: bool
    outside: list[Word] = field(default_factory=list)
    inside: list[Word] = field(default_factory=list)


def merged(globe: Globe, parts: Sequence[Part], order: Sequence[int], budget: Budget) -> Word:
    """One word for all the pairs, each fitted as well as can be to those before it in `order`."""
    blocks: list[Block] = []
    endings = []
    for pair in order:
        budget.check()
        part, rows = parts[pair], globe.rows_of(pair)
        turned = added = 0
        places = _places(globe, part, np.array([block.column for block in blocks], np.int64))
        for step, (index, shared, turn) in zip(part.steps, places, strict=True):
            column = (step.column - turn) % globe.width
            if not shared:
                blocks.insert(index + added, Block(column, step.inside is None))
            block = blocks[index + added]
            block.outside.append(globe.shifts(rows, step.outside + turn - turned))
            if step.inside is not None:
                inside = step.inside if column == block.column else upturned(step.inside)
                block.inside.append(globe.shifts(rows, inside))
            turned, added = turn, added + (not shared)
        endings.append(globe.shifts(rows, part.ending - turned))

    words = []
    for block in blocks:
        flip = globe.flip(block.column)
        words += [*block.outside, flip] + ([] if block.single else [*block.inside, flip])
    return np.concatenate(words + endings)


def _places(globe: Globe, part: Part, columns: Indices) -> list[tuple[int, bool, int]]:
    """For each step, the block that it shares or goes before, and how far both rows have turned.

    `costs[j, t]` is the fewest moves so far with `j` blocks passed and both rows turned by `t`.
    """
    turns = np.arange(globe.width)

    def shifting(amounts: Indices, change: Indices) -> Indices:
        return abs(globe.signed(amounts[0] + change)) + abs(globe.signed(amounts[1] + change))

    costs = np.full((len(columns) + 1, globe.width), NEVER)
    costs[:, 0] = 0
    tables = []
    for step in part.steps:
        turning = shifting(step.outside, turns[:, None] - turns)
        ready = (costs[:, None, :] + turning).min(axis=2)
        fits = (step.column - turns - columns[:, None]) % globe.half == 0
        tables.append((costs, turning, ready, fits))
        costs = ready + 2
        costs[1:] = np.where(fits, np.minimum(ready[:-1], costs[1:]), costs[1:])
        costs = np.minimum.accumulate(costs)

    places = []
    passed, turn = len(columns), int(np.argmin(costs[-1] + shifting(part.ending, -turns)))
    for earlier, turning, ready, fits in reversed(tables):
        options = np.r_[
            ready[: passed + 1, turn] + 2, np.where(fits, ready[:-1], NEVER)[:passed, turn]
        ]
        shared, passed = divmod(int(np.argmin(options)), passed + 1)
        places.append((passed, bool(shared), turn))
        turn = int(np.argmin(earlier[passed] + turning[turn]))
    return places[::-1]
