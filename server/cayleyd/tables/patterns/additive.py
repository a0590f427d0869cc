"""Additive pattern tables, for puzzles whose moves each carry only a few pieces.

The tokens are parted into sets, and a move's cost is split among the tokens that it carries. Each
table counts only its own tokens' shares, so the sum of their distances is a lower bound.
"""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices
from cayleyd.descriptions import Description
from cayleyd.native.budget import Budget
from cayleyd.native.moves import MoveSet
from cayleyd.native.scorer import Scorer
from cayleyd.puzzles import pieces
from cayleyd.tables.cache import Key, Tables
from cayleyd.tables.patterns import table
from cayleyd.tables.patterns.choice import partition
from cayleyd.tables.patterns.design import FAR, Design
from cayleyd.tables.patterns.tokens import Tokens

MOST_CARRIED, LEAST_TOKENS, FINEST_SHARE = 6, 3, 12
"""Tokens that a move may carry, how many times as many there must be, and the shares of a move."""
MOST_EDGES, WORK_AN_EDGE = 1 << 22, 5e-8
"""Of one table: its placements, times the moves."""


@dataclass(frozen=True, eq=False)
class AdditiveTables:
    design: Design
    scorer: Scorer
    shares: int
    """Of a move."""

    @property
    def nbytes(self) -> int:
        return self.design.nbytes

    @property
    def work(self) -> float:
        return self.nbytes * WORK_AN_EDGE

    @property
    def description(self) -> Description:
        facts = f"{len(self.design.patterns)} sets of up to {self.design.size} tokens"
        return Description(f"additive tables of {{}}: {facts}", self.design.tokens.puzzle.name)


def additive(tokens: Tokens, size: int, tables: Tables, budget: Budget) -> AdditiveTables | None:
    """With sets of up to that size. None if the moves carry too much."""
    most = _carried(tokens).max()
    if most > MOST_CARRIED or len(tokens.tracked) < LEAST_TOKENS * most:
        return None
    widest = max(table.radices(tokens, tokens.tracked))
    size = max(1, min(size, int(math.log(MOST_EDGES / len(tokens.moves), widest))))
    key = Key(AdditiveTables, (tokens.puzzle.digest, tokens.goal.tobytes(), size))
    return tables.get(key, partial(_build, tokens, size), budget)


def _carried(tokens: Tokens) -> Indices:
    """For each move, the most tokens that it carries. A piece with like stickers has several."""
    stirred = tokens.generators != np.arange(tokens.puzzle.cells)
    carried = np.zeros(len(stirred), np.int64)
    for kind in pieces.pieces(tokens.puzzle):
        a_piece = np.isin(kind, tokens.tracked).sum(axis=1).max()
        carried += a_piece * stirred[:, kind].any(axis=2).sum(axis=1)
    return np.maximum(1, carried)


def _build(tokens: Tokens, size: int, budget: Budget) -> AdditiveTables:
    design, carried = Design(tokens, size, partition(tokens, size)), _carried(tokens)
    shares = min(FINEST_SHARE, math.lcm(*carried.tolist()))
    moves = MoveSet(tokens.generators, len(tokens.first_numbers))
    scorer, values = Scorer(moves, tokens.places, tokens.first_numbers), np.arange(FAR + 1)
    for pattern in design.patterns:
        distances = _distances(tokens, pattern.homes, shares // carried, budget)
        entries = table.entries(tokens, pattern.homes, distances, values.astype(np.uint8), budget)
        scorer.add_view(entries, *next(design.views(pattern)))
    return AdditiveTables(design, scorer, shares)


def _distances(
    tokens: Tokens, homes: Indices, prices: Indices, budget: Budget
) -> NDArray[np.uint8]:
    """By relaxing every move until none gains. `prices` has what each charges for a token."""
    orbits, onward = list(map(tokens.orbit, homes.tolist())), tokens.puzzle.backward[tokens.moves]
    with budget.memory.lease(16 * len(onward) * math.prod(map(len, orbits))):
        high, low = table.neighbours(orbits, onward)
        children = (high.T[:, :, None] + low.T[:, None]).reshape(len(onward), -1)
        costs = np.zeros((len(onward), 1), np.int16)
        for orbit in orbits:
            own = (prices[:, None] * (onward[:, orbit] != orbit)).astype(np.int16)
            costs = (costs[:, :, None] + own[:, None]).reshape(len(onward), -1)
        distances, total = np.full(children.shape[1], FAR, np.int16), -1
        distances[table.solved_placements(tokens, homes)] = 0
        while total != (total := int(distances.sum())):
            for row, cost in zip(children, costs, strict=True):
                budget.check()
                np.minimum(distances, distances.take(row) + cost, out=distances)
    return distances.astype(np.uint8)
