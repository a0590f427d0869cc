"""Word tables: how to cycle any three pieces of an orbit, and how to do it beside given moves.

If a path holds a stretch `u` with which a seed `u v` begins, then writing `v` backward in its
place cycles three pieces, and costs only the difference of their lengths. So beside a word for
every 3-cycle, a table holds a trie of all such stretches.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, groupby, product
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Word
from cayleyd.descriptions import Description
from cayleyd.native.budget import Budget
from cayleyd.native.three_cycle_table import ThreeCycleTable
from cayleyd.tables.disk import Arrays, Disk

Turn: TypeAlias = tuple[int, int]
"""The number of a layer, and how often to turn it. A negative amount turns it back."""
Letters: TypeAlias = tuple[int, ...]
"""Local moves: 2k turns layer k, and 2k + 1 turns it back."""
Seeds: TypeAlias = Callable[[], Iterable[Sequence[Turn]]]

FORMAT = "word table 1"
MOST_CELLS, LONGEST_SEED, NO_WORD = 256, 127, 255
"""Cells and costs are bytes."""
REWRITE = np.dtype([("cycle", np.uint8, 3), ("cost", np.int8), ("rotation", np.int32)])


@dataclass(frozen=True)
class Layers:
    """How one kind of orbit moves. Each array has one row a layer."""

    permutations: Indices
    axes: Word
    orders: Word
    costs: NDArray[np.float64] | None = None
    """By amount, where a turn does not cost the moves that spell it. Its undoing costs the same."""

    def weights(self, rings: list[Letters]) -> NDArray[np.float64]:
        """Each letter's part of what its turn costs."""
        if self.costs is None:
            return np.ones(sum(map(len, rings)))
        turns = [(letter // 2, len([*same])) for ring in rings for letter, same in groupby(ring)]
        layers, amounts = np.array(turns, np.int64).reshape(-1, 2).T
        return np.repeat(self.costs[layers, amounts] / amounts, amounts)

    def moves(self) -> Indices:
        """One row a local move."""
        both = np.stack([self.permutations, np.argsort(self.permutations)], axis=1)
        return both.reshape(-1, self.permutations.shape[1])


class WordTable:
    def __init__(self, layers: Layers, twists: int, stored: Arrays, budget: Budget) -> None:
        """`stored` holds the seeds' rotations and the trie. Their conjugates are soon made anew."""
        moves, (letters, following, cycles, sizes, *trie) = layers.moves(), stored
        self.pieces = moves.shape[1] // twists
        self.three_cycles = ThreeCycleTable(moves, letters, following, budget.memory)
        mates = cycles - cycles % twists + (cycles % twists + np.c_[:twists][..., None]) % twists
        setups = np.rint(2 * layers.weights([(move,) for move in range(len(moves))])).clip(1)
        self.three_cycles.conjugate(mates.astype(np.uint8), sizes, setups.astype(np.int64), budget)
        lengths = self.three_cycles.lengths
        self.mean_length = float(lengths.mean(where=lengths != NO_WORD)) if len(sizes) else 0.0
        if trie:
            self._index(trie, budget)

    @staticmethod
    def of(
        name: Hashable, layers: Layers, seeds: Seeds, twists: int, disk: Disk, budget: Budget
    ) -> "WordTable":
        """`name` stands for the seeds on disk. Each piece has `twists` consecutive cells."""
        fresh: list[WordTable] = []

        def make() -> Arrays:
            rings = _rings(seeds(), layers.orders.tolist(), budget)
            rotations = Rotations(rings, layers, budget, twists)
            arrays = rotations.letters, rotations.following, rotations.cycles, rotations.sizes
            fresh.append(table := WordTable(layers, twists, arrays, budget))
            table._index(
                trie := _trie(rotations, layers, table.three_cycles.lengths, budget), budget
            )
            return *arrays, *trie

        stored = disk.arrays(f"{FORMAT}: {name!r} {layers.permutations.tolist()}", make, budget)
        return fresh[0] if fresh else WordTable(layers, twists, stored, budget)

    def _index(self, trie: Arrays, budget: Budget) -> None:
        self._lease = budget.memory.lease(sum(array.nbytes for array in trie))
        self.three_cycles.index(*trie)

    @property
    def nbytes(self) -> int:
        return self.three_cycles.nbytes

    @property
    def description(self) -> Description:
        return Description(f"words for the 3-cycles of {self.pieces} pieces")


def _rings(seeds: Iterable[Sequence[Turn]], orders: list[int], budget: Budget) -> list[Letters]:
    """Every spelling of the seeds and their inverses, once however it is rotated."""
    rings: list[Letters] = []
    seen: set[Letters] = set()
    for seed in seeds:
        budget.check()
        for turns in seed, [(layer, -amount) for layer, amount in reversed(seed)]:
            for parts in product(*[spellings(*turn, orders[turn[0]]) for turn in turns]):
                ring: Letters = sum(parts, ())
                if ring not in seen and len(ring) <= LONGEST_SEED:
                    seen.update([ring[i:] + ring[:i] for i in range(len(ring))])
                    rings.append(ring)
    return rings


@lru_cache(maxsize=4096)
def spellings(layer: int, amount: int, order: int) -> list[Letters]:
    """The shortest way round, or both for a half turn."""
    amount %= order
    forward = [(2 * layer,) * amount] if 2 * amount <= order else []
    backward = [(2 * layer + 1,) * (order - amount)] if 2 * amount >= order > 2 else []
    return forward + backward


class Rotations:
    """The seeds' letters end to end. Each letter stands for the word once round from it."""

    def __init__(self, rings: list[Letters], layers: Layers, budget: Budget, twists: int) -> None:
        moves, self.weights = layers.moves(), layers.weights(rings)
        lengths = np.array([len(ring) for ring in rings], np.int64)
        firsts = np.cumsum(lengths) - lengths
        self.letters = np.fromiter(chain.from_iterable(rings), np.int64)
        self.lengths = np.repeat(lengths, lengths)
        costs = np.bincount(np.arange(len(rings)).repeat(lengths), self.weights, len(rings))
        self.sizes = np.rint(costs).clip(1, LONGEST_SEED).astype(np.int64).repeat(lengths)
        """What each rotation costs."""
        self.following = np.arange(1, len(self.letters) + 1)
        self.following[firsts + lengths - 1] = firsts

        targets = np.argsort(moves).astype(np.uint8)
        steps = [np.flatnonzero(lengths > step) for step in range(lengths.max(initial=0))]
        home = np.arange(moves.shape[1], dtype=np.uint8)
        ends = np.tile(home, (len(rings), 1))
        for step, live in enumerate(steps):
            budget.check()
            ends[live] = targets[self.letters[firsts[live] + step, None], ends[live]]
        if ((ends != home).sum(axis=1) != 3 * twists).any():
            raise ValueError("a seed is not a 3-cycle")

        rows, a = np.arange(len(rings)), (ends != home).argmax(axis=1)
        self.cycles = np.empty((len(self.letters), 3), np.uint8)
        """The cells a, b, c of each rotation, which carries the piece at a to b, and b to c."""
        self.cycles[firsts] = np.stack([a, ends[rows, a], ends[rows, ends[rows, a]]], axis=1)
        for step, live in enumerate(steps[1:]):
            at = firsts[live] + step
            self.cycles[at + 1] = targets[self.letters[at, None], self.cycles[at]]


def _trie(
    rotations: Rotations, layers: Layers, lengths: NDArray[np.uint8], budget: Budget
) -> tuple[NDArray[np.uint64], Indices, Indices, NDArray[np.void]]:
    """The arrays of `ThreeCycleTable.index`, built a depth at a time.

    A rewrite goes in where the first group of its stretch ends, since the moves of the path that
    share that group but not the stretch can all go before it.
    """
    moves = 2 * len(layers.axes)
    axes = layers.axes[rotations.letters // 2]
    start = np.arange(len(rotations.letters))
    cursor, joint, node = start, start, np.zeros_like(start)
    edges, owners, rewrites = [start[:0]], [start[:0]], [np.empty(0, REWRITE)]
    nodes, depth, saved = 1, 0, np.zeros(len(start))
    while len(start):
        budget.check()
        depth += 1
        new_edges, node = np.unique(node * moves + rotations.letters[cursor], return_inverse=True)
        node += nodes
        nodes += len(new_edges)
        in_first_group = (joint == cursor) & (axes[cursor] == axes[start])
        saved, cursor = saved + 2 * rotations.weights[cursor], rotations.following[cursor]
        joint = np.where(in_first_group, cursor, joint)

        level = np.empty(len(start), REWRITE)
        level["cycle"] = rotations.cycles[joint, ::-1]
        level["cost"] = np.rint(rotations.sizes[start] - saved).clip(-LONGEST_SEED)
        level["rotation"] = joint
        kept = _worth_keeping(level, node, lengths)
        edges.append(new_edges)
        owners.append(node[kept])
        rewrites.append(level[kept])
        longer = rotations.lengths[start] > depth
        start, cursor, joint, node = start[longer], cursor[longer], joint[longer], node[longer]
        saved = saved[longer]

    parents, letters = np.divmod(np.concatenate(edges), moves)
    masks = np.zeros((nodes, -(-moves // 64)), np.uint64)
    np.bitwise_or.at(masks, (parents, letters // 64), 1 << (letters % 64).astype(np.uint64))
    first_child = 1 + np.searchsorted(parents, np.arange(nodes))
    first_rewrite = np.searchsorted(np.concatenate(owners), np.arange(nodes + 1))
    return masks, first_child, first_rewrite, np.concatenate(rewrites)


def _worth_keeping(level: NDArray[np.void], node: Indices, lengths: NDArray[np.uint8]) -> Indices:
    """Each node's cheapest rewrite for each cycle, if it beats the plain word, by node and cost."""
    a, b, c = level["cycle"].astype(np.int64).T
    cycle = np.minimum.reduce(
        [x << 16 | y << 8 | z for x, y, z in ((a, b, c), (b, c, a), (c, a, b))]
    )
    useful = np.flatnonzero(level["cost"] < lengths[a, b, c])
    ranked = useful[np.argsort(node[useful] * 256 + level["cost"][useful], kind="stable")]
    _, firsts = np.unique(node[ranked] << 24 | cycle[ranked], return_index=True)
    return ranked[np.sort(firsts)]
