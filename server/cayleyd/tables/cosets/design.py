"""Which patterns get a table: for each size, the one whose states are measured to lie farthest out.

Patterns grow greedily, a feature at a time, under each of a few groups of symmetries. A pattern is
measured by its first layers, whose growth is carried on until they would hold all its states.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cayleyd.arrays import Indices
from cayleyd.native.budget import Budget
from cayleyd.native.layers import Layers
from cayleyd.tables.balls import next_size
from cayleyd.tables.cosets.labellings import Labelling, Labellings, different, meet, refines
from cayleyd.tables.cosets.split import Split, best_split, groups

MEASURED_STATES, FINAL_STATES = 10_000, 100_000
"""In the layers by which a pattern is judged at first, and among the best of its size."""
RETRIED, FINALISTS = 10, 4
"""After a pattern's first step, only so many of the features that did best are measured again."""
FEWEST_ENTRIES, MOST_ENTRIES, STEP = 1 << 22, 1 << 40, 2
VIEW_WORTH = 0.5
"""Each doubling of the views is taken to be worth this part of doubling the table."""
LEAST_GAIN = 0.35
"""Of the depth that its size would usually add, what a larger table must."""
NARROW_GROWTH = 4
"""Where layers grow faster, nearly all states lie in the few that two bits tell apart."""


@dataclass(frozen=True, eq=False)
class Design:
    split: Split
    bits: int
    depth: float
    """About the mean distance, with some more for its views."""

    @cached_property
    def nbytes(self) -> float:
        return self.split.nbytes(self.bits)

    def outdoes(self, other: "Design") -> bool:
        usual = other.depth * math.log(max(1, self.nbytes / other.nbytes), other.nbytes)
        return self.depth > other.depth + LEAST_GAIN * usual


@dataclass(frozen=True, eq=False)
class Candidate:
    pattern: Labelling
    entries: float
    depth: float
    growth: float


def first_layers(labellings: Labellings, pattern: Labelling, states: int, budget: Budget) -> Layers:
    """Toward the goal, for as long as they are likely to hold no more than so many."""
    puzzle = labellings.puzzle
    moves = puzzle.compiled(puzzle.cells, backward=True)
    layers = Layers(moves, puzzle.move_set, moves.pack(pattern[None]), budget)
    while not (layers.exhausted or (layers.depth and len(layers) + next_size(layers) > states)):
        layers.grow(budget)
    return layers


def designs(labellings: Labellings, budget: Budget) -> list[Design]:
    """From small to large, each deeper than the last."""
    budget = budget.share(math.inf, 1)
    measured: dict[bytes, Candidate] = {}
    everything = labellings.keeping(labellings.finest)
    for group in groups(labellings, everything, labellings.features):
        for features in labellings.features, labellings.singles:
            _grow(labellings, features, group, measured, budget)
    whole = labellings.states(labellings.finest)
    sizes: dict[int, list[Candidate]] = {}
    for it in sorted(measured.values(), key=lambda it: -it.depth):
        if min(FEWEST_ENTRIES, whole / 1000) <= it.entries <= MOST_ENTRIES:
            sizes.setdefault(int(math.log(it.entries, STEP)), []).append(it)
    found: list[Design] = []
    for _, candidates in sorted(sizes.items()):
        design = _best(labellings, candidates[:FINALISTS], budget)
        if design and all(design.outdoes(it) for it in found):
            found = [*(it for it in found if it.nbytes < design.nbytes), design]
    return found


def _grow(
    labellings: Labellings,
    features: list[Labelling],
    group: Indices,
    measured: dict[bytes, Candidate],
    budget: Budget,
) -> None:
    def measure(pattern: Labelling) -> Candidate:
        if (key := pattern.tobytes()) not in measured:
            measured[key] = _measure(labellings, pattern, MEASURED_STATES, budget)
        return measured[key]

    features = different(labellings.symmetrised(it, group) for it in features)
    held, tried = Candidate(labellings.blank, 1, 0, 1), len(features)
    while features := [it for it in features if not refines(held.pattern, it)]:
        finer = [measure(meet(held.pattern, it)) for it in features[:tried]]
        gains = [
            (it.depth - held.depth) / math.log(max(1.5, it.entries / held.entries))
            if it.entries <= MOST_ENTRIES
            else -math.inf
            for it in finer
        ]
        order = np.argsort(gains, kind="stable")[::-1].tolist()
        fitting = [features[it] for it in order if gains[it] > -math.inf]
        features = [*fitting[: RETRIED // 2], *features[tried:], *fitting[RETRIED // 2 :]]
        if fitting:
            held = finer[order[0]]
        tried = RETRIED
        budget.check()


def _measure(labellings: Labellings, pattern: Labelling, effort: int, budget: Budget) -> Candidate:
    states, keeping = labellings.states(pattern), len(labellings.keeping(pattern))
    if states / keeping > MOST_ENTRIES:
        return Candidate(pattern, states / keeping, 0, 1)
    layers = first_layers(labellings, pattern, effort, budget)
    sizes = np.array(layers.sizes, float)
    if layers.exhausted:
        depth, growth = float(sizes @ np.arange(len(sizes)) / sizes.sum()), 1.0
    else:
        balls, back = sizes.cumsum(), min(2, layers.depth)
        growth = max(1.05, (balls[-1] / balls[-1 - back]) ** (1 / back))
        depth = layers.depth + math.log(max(1, states / balls[-1] / 2), growth)
    views = len(labellings.symmetries) / keeping
    worth = VIEW_WORTH * math.log(views) * depth / math.log(max(2, states))
    return Candidate(pattern, max(1, states / keeping), depth + worth, growth)


def _best(labellings: Labellings, candidates: list[Candidate], budget: Budget) -> Design | None:
    closely = (_measure(labellings, it.pattern, FINAL_STATES, budget) for it in candidates)
    for it in sorted(closely, key=lambda it: -it.depth):
        if split := best_split(labellings, it.pattern, labellings.features, budget):
            narrow = it.growth >= NARROW_GROWTH and labellings.whole
            return Design(split, 2 if narrow else 4, it.depth)
    return None
