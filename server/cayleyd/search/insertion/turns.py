"""Any generators as layers that turn both ways, with what each amount costs in the user's moves."""

import numpy as np
from xxhash import xxh3_64_hexdigest

from cayleyd.arrays import Indices, Permutation, Word
from cayleyd.native.budget import Budget
from cayleyd.native.turns import TurnSet
from cayleyd.puzzles.metric import MOST_LAYERS, Metric
from cayleyd.puzzles.puzzle import Puzzle
from cayleyd.search.reduce import gathered, join, powers_of

MOST_ORDER, MOST_ENTRIES = 4096, 1 << 25
"""The last is for all powers of all layers."""


class Turns:
    def __init__(self, user: Puzzle, budget: Budget) -> None:
        self._user, powers = user, powers_of(user)
        self._bases = bases = _bases(user)
        rows = np.stack([user.generators[bases], user.backward[bases]], axis=1)
        names = tuple(sign + name for name in user.spell(bases) for sign in ("", "-"))
        self.puzzle = Puzzle(user.name, names, rows.reshape(-1, user.cells))
        """Move 2k turns layer k, and 2k + 1 turns it back."""
        self.orders = orders = powers.orders[bases]
        self.axes = _axes(user.generators[bases], budget)
        amounts = np.arange(orders.max())
        unit = np.maximum(0, np.minimum(amounts, orders[:, None] - amounts))
        self.costs = np.zeros_like(unit)
        for costs, base, order in zip(self.costs, bases.tolist(), orders.tolist(), strict=True):
            costs[:order] = [len(powers.spell(base, amount)) for amount in range(order)]
        self.digest = xxh3_64_hexdigest(self.costs.tobytes())
        """Of the costs. With the puzzle's own, it names a table."""
        self.metric = None if np.array_equal(self.costs, unit) else Metric(self.costs, orders)

    def on(self, sources: Permutation, budget: Budget) -> TurnSet:
        """For kernels, given what each move does to some cells."""
        return TurnSet(sources[::2], self.orders, self.costs, budget)

    def spell(self, word: Word) -> Word:
        powers = np.c_[np.ones_like(self.orders), self.orders - 1].ravel()
        return gathered(self._user, self._bases.repeat(2), powers, word)

    def read(self, path: Word) -> Word:
        powers = powers_of(self._user)
        layers, forward = self._bases.searchsorted(powers.bases), powers.powers
        back = powers.orders[powers.bases] - forward
        moves = np.c_[2 * layers + (back < forward), np.minimum(forward, back)]
        return join([[move] * count for move, count in moves.tolist()], path)


def too_many_turns(puzzle: Puzzle) -> str | None:
    if puzzle.generators.size <= MOST_ENTRIES:
        orders = powers_of(puzzle).orders[_bases(puzzle)]
        if not len(orders):
            return "no move does anything"
        if orders.max() > MOST_ORDER:
            return f"a move has an order of more than {MOST_ORDER:,}"
        if len(orders) <= MOST_LAYERS and orders.sum() * puzzle.cells <= MOST_ENTRIES:
            return None
    return (
        f"its limits are {MOST_LAYERS:,} layers, and {MOST_ENTRIES:,} entries in all their powers"
    )


def _bases(puzzle: Puzzle) -> Word:
    powers = powers_of(puzzle)
    return np.unique(powers.bases[powers.orders > 1])


def _axes(layers: Permutation, budget: Budget) -> Indices:
    """Each layer joins the first axis with all of whose layers it commutes."""
    axes = np.zeros(len(layers), np.int64)
    for number, layer in enumerate(layers):
        budget.check()
        clashes = (layers[:number, layer] != layer[layers[:number]]).any(axis=1)
        axes[number] = np.setdiff1d(np.arange(number + 1), axes[:number][clashes])[0]
    return axes
