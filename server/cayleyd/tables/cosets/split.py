"""Chooses the base and the symmetries by which a pattern's coset space takes the least room."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from cayleyd.arrays import Indices
from cayleyd.native.budget import Budget
from cayleyd.native.cosets import MOST_CLASSES
from cayleyd.native.permutations import Mixer
from cayleyd.tables.cosets.labellings import Labelling, Labellings, different, meet, refines

LEAST_FIBRE, MOST_FIBRE = 64, 1 << 21
"""A base is not refined past the first, and of no use past the second."""
SHUFFLES_AN_ACTION = 30
"""About how many there are where the base and the fibre share a kind of piece."""
GROUPS_TRIED, KINDS_TRIED, SAMPLES = 6, 6, 12


@dataclass(frozen=True, eq=False)
class Split:
    """Its sizes are estimates."""

    pattern: Labelling
    base: Labelling
    group: Indices
    """The numbers of the symmetries."""
    base_states: float
    entries: float
    overhead: float
    """The bytes of the lists and shuffles, which also stand for the time to make them."""

    def nbytes(self, bits: int) -> float:
        return self.entries * bits / 8 + self.overhead


def best_split(
    labellings: Labellings,
    pattern: Labelling,
    features: Sequence[Labelling],
    budget: Budget,
    symmetric: bool = True,
) -> Split | None:
    """Fewer symmetries are tried only while the lists outweigh the table."""
    features = [it for it in features if refines(pattern, it)]
    keeping = labellings.keeping(pattern)[: None if symmetric else 1]
    best: Split | None = None
    for group in groups(labellings, keeping, features):
        splits = _splits(labellings, pattern, features, group, budget)
        best = min(filter(None, [best, *splits]), key=lambda it: it.nbytes(2), default=None)
        if best and best.overhead < best.entries / 4:
            break
    return best


def groups(labellings: Labellings, within: Indices, features: Sequence[Labelling]) -> list[Indices]:
    """All those symmetries, a feature's stabiliser for each of the largest orders, and none."""
    stabilisers = (np.intersect1d(within, labellings.keeping(it)) for it in features)
    by_order = {len(it): it for it in (*stabilisers, within) if _is_group(labellings, it)}
    largest = sorted(by_order, reverse=True)[: GROUPS_TRIED - 1]
    return [*(by_order[order] for order in largest if order > 1), within[:1]]


def _is_group(labellings: Labellings, numbers: Indices) -> bool:
    """A product is known by its moves. Its cells may differ, and then keep other labellings."""
    moves = np.stack([labellings.symmetries[it].moves for it in numbers]).astype(np.uint8)
    known = set(map(bytes, moves))
    return all(known.issuperset(map(bytes, moves[:, it])) for it in moves)


def _splits(
    labellings: Labellings,
    pattern: Labelling,
    features: Sequence[Labelling],
    group: Indices,
    budget: Budget,
) -> Iterator[Split]:
    """Bases of whole kinds of piece, and those that the smallest steps lead to from them."""
    states, kinds = labellings.states(pattern), labellings.kinds
    steps = different(labellings.symmetrised(it, group) for it in features)
    some = (it for count in range(3) for it in itertools.combinations(kinds[:KINDS_TRIED], count))
    sizes: dict[bytes, float] = {}
    for seed in different(labellings.only(pattern, it) for it in some):
        options = [labellings.symmetrised(seed, group)]
        while options := [it for it in options if it.tobytes() not in sizes]:
            budget.check()
            for option in options:
                size = sizes[option.tobytes()] = labellings.states(option)
                if 1 < states / size <= MOST_FIBRE and size > 1:
                    yield from _split(labellings, pattern, option, group, states, size)
            base = min(options, key=lambda it: sizes[it.tobytes()])
            finer = (meet(base, it) for it in steps if not refines(base, it))
            options = different(finer) if states > LEAST_FIBRE * sizes[base.tobytes()] else []


def _split(
    labellings: Labellings,
    pattern: Labelling,
    base: Labelling,
    group: Indices,
    states: float,
    size: float,
) -> Iterator[Split]:
    if not (refines(pattern, base) and np.isin(group, labellings.keeping(base)).all()):
        return
    classes, fibre = size * _self_symmetry(labellings, base, group), states / size
    cells, moves = labellings.puzzle.cells, len(labellings.moves)
    blank = labellings.blank
    shared = any(
        (base != blank)[it].any() and (base != pattern)[it].any() for it in labellings.kinds
    )
    shuffles = (moves + len(group)) * (SHUFFLES_AN_ACTION if shared else 1)
    overhead = 16 * size + classes * (cells + 4 * moves + 24) + fibre * (64 + cells + 4 * shuffles)
    if classes < MOST_CLASSES * 0.9:
        yield Split(pattern, base, group, size, classes * max(32, fibre), overhead)


def _self_symmetry(labellings: Labellings, base: Labelling, group: Indices) -> float:
    """The mean part of the symmetries that fix a random state, which is the classes to a state."""
    mixer, images = Mixer(labellings.generators, seed=0), labellings.images[group]
    if len(group) == 1:
        return 1.0
    states = base[np.stack([mixer.next(20) for _ in range(SAMPLES)])]
    unnamed = base[images]  # by symmetry and label, the label that it renames to that
    fixed = (states[:, images] == unnamed[:, states].swapaxes(0, 1)).all(axis=2)
    return float(fixed.mean())
