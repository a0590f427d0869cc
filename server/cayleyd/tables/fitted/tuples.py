"""Which tokens a fitted table sees together: those whose places say most about a walk's length.

That only roughly foretells how well a beam does, so there are variants for a trial to choose from.
"""

from collections.abc import Iterator
from itertools import chain
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices
from cayleyd.native.budget import Budget
from cayleyd.native.scorer import MOST_TOKENS
from cayleyd.puzzles.pieces import ranks
from cayleyd.puzzles.symmetry import Symmetry
from cayleyd.tables.fitted.phase import Phase
from cayleyd.tables.patterns.choice import Pattern
from cayleyd.tables.patterns.table import entry_bytes

Gains: TypeAlias = NDArray[np.float64]

LEAST_VIEWS, VIEWS_A_TOKEN = 56, 1.6
"""Trade what a guide knows against the states that a beam gets through."""
POWERS, NOISE, MORE_VIEWS = (0.4, 1.3), 0.5, (0.8, 1.6)
"""A variant's gains are raised to a power and scattered, and it has more views or fewer."""
MOST_ENTRIES, MOST_BYTES = 350_000, 128 << 20
"""Of one table, and of all. Larger ones are slow to fit, and each look-up goes to main memory."""
SAMPLES = 16_000
DEPTH = 0.4
"""Of the phase's depth, the length of the walks that are measured."""
SINGLE = 0.02
"""What two tokens say each alone counts this much toward their being seen together."""
REPEAT = 0.5
"""What is left of a pair's gain each time that a set has it."""
TABLE_COST = 12
"""In views, what a table costs besides: room in the caches, and walks to fit it."""
SPARE = 2
"""Views that are kept back for each token that is not yet seen."""
SEEDS = 12
"""The best pairs, from which sets are grown."""


def choose(phase: Phase, room: float, variant: int, budget: Budget) -> list[Pattern]:
    """Tables of about `room` bytes together."""
    tokens = np.unique(phase.pieces[phase.pieces >= 0])
    images = np.stack(
        [tokens.searchsorted(phase.pieces[it.cells[tokens]]) for it in phase.symmetries]
    )
    classes = _pair_classes(images)
    gains = _gains(phase, tokens, classes, budget)
    radices = np.array([len(phase.orbit(token)) for token in tokens.tolist()])
    views = max(LEAST_VIEWS, VIEWS_A_TOKEN * len(tokens))
    if variant:
        random = np.random.default_rng(variant)
        power, scatter = random.uniform(*POWERS), random.lognormal(0, NOISE, gains.size)
        gains = (gains**power * scatter[classes]).round(6)
        views *= random.uniform(*MORE_VIEWS)
    tables = max(1, 2 * views / len(phase.symmetries))
    a_table = min(room, MOST_BYTES) / tables
    entries = min(MOST_ENTRIES, int(a_table / entry_bytes(len(phase.actions))))
    chosen: list[Pattern] = []
    seen: set[frozenset[int]] = set()
    while len(unseen := np.setdiff1d(range(len(tokens)), list(chain(*seen)))) or len(seen) < views:
        budget.check()
        # A token that no table sees would stay wrong.
        wanted = unseen if len(seen) + SPARE * len(unseen) >= views else np.arange(len(tokens))
        grown = (_grown(gains, seed, radices, entries) for seed in _seeds(gains, classes, wanted))
        if not (fresh := [it for it in grown if frozenset(it) not in seen]):
            break
        best = max(fresh, key=lambda it: _worth(gains, _copies(images, it)))
        chosen.append(pattern(phase, tokens[sorted(best)]))
        copies = _copies(images, best)
        seen |= copies
        gains *= REPEAT ** _coverage(len(tokens), copies)
    return chosen


def pattern(phase: Phase, homes: Indices) -> Pattern:
    images: dict[frozenset[int], Symmetry] = {}
    for symmetry in phase.symmetries:
        images.setdefault(frozenset(phase.pieces[symmetry.cells[homes]].tolist()), symmetry)
    return Pattern(homes, list(images.values()))


def _copies(images: Indices, members: list[int]) -> set[frozenset[int]]:
    return set(map(frozenset, images[:, members].tolist()))


def _coverage(tokens: int, sets: set[frozenset[int]]) -> Gains:
    """How many of the sets have each pair."""
    has = np.zeros((len(sets), tokens))
    np.put_along_axis(has, np.array(list(map(list, sets))), 1, axis=1)
    return has.T @ has


def _worth(gains: Gains, copies: set[frozenset[int]]) -> float:
    gained = gains * (1 - REPEAT ** _coverage(len(gains), copies))
    return round(float(gained.sum()) / (len(copies) + TABLE_COST), 9)


def _pair_classes(images: Indices) -> Indices:
    """For each pair of tokens, the first of its symmetric copies, as a flat index."""
    count = images.shape[1]
    classes = np.min([np.add.outer(count * it, it) for it in images], axis=0)
    return np.asarray(np.minimum(classes, classes.T))


def _gains(phase: Phase, tokens: Indices, classes: Indices, budget: Budget) -> Gains:
    """For two tokens, how much more their places say together than apart, in nats."""
    near = phase.walks.ends(SAMPLES, max(1, round(DEPTH * phase.depth)), 0)[:, tokens].T.copy()
    far = phase.scrambles.ends(SAMPLES, 0, 0)[:, tokens].T.copy()
    known = []
    for one, other in zip(*np.divmod(np.unique(classes), len(tokens)), strict=True):
        budget.check()
        known.append(_entropy(far[one], far[other]) - _entropy(near[one], near[other]))
    together = np.array(known)[ranks(classes.ravel())].reshape(classes.shape)
    apart = np.add.outer(together.diagonal(), together.diagonal())
    gains: Gains = (np.maximum(0, together - apart) + SINGLE * np.maximum(0, apart)).round(6)
    np.fill_diagonal(gains, 0)
    return gains


def _entropy(ones: NDArray[np.uint8], others: NDArray[np.uint8]) -> float:
    """With Miller and Madow's correction for the sample's size."""
    counts = np.bincount(ones.astype(np.uint16) << 8 | others)
    shares = counts[counts > 0] / len(ones)
    return float(len(shares) / 2 / len(ones) - shares @ np.log(shares))


def _seeds(gains: Gains, classes: Indices, wanted: Indices) -> Iterator[list[int]]:
    pairs = np.unique(classes[wanted])
    for pair in pairs[np.argsort(-gains.ravel()[pairs], kind="stable")[:SEEDS]].tolist():
        yield sorted(set(divmod(pair, len(gains))))


def _grown(gains: Gains, members: list[int], radices: Indices, entries: int) -> list[int]:
    """By the tokens that add most for the size that they add."""
    while len(members) < MOST_TOKENS:
        worth = (gains[members].sum(0) / np.log(radices)).round(9)
        worth[members] = worth[radices * radices[members].prod() > entries] = -1
        if worth.max() < 0:
            break
        members.append(int(worth.argmax()))
    return members
