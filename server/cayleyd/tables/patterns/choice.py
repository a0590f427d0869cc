"""Which tokens a pattern table tracks together: those that the same moves tend to carry.

Tokens are given here by their indices in `Tokens.tracked`.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices
from cayleyd.native.budget import Budget
from cayleyd.puzzles.symmetry import Symmetry
from cayleyd.tables.patterns.tokens import Tokens

Affinity: TypeAlias = NDArray[np.float64]

WHOLESALE = 0.9
"""A move that shifts this part of the tokens, as a ring's does, only changes the point of view."""
NEIGHBOUR_PULL = 0.05
"""Breaks ties in favour of tokens that one move takes to each other."""
SETS_A_TOKEN = 2.5
TIGHTNESS = 0.7
"""Sets are added up to so many a token, while they are nearly as tight as the tightest. Loose
sets cost time and mislead the beam."""
PARTNERS = 6
"""Sets are grown from each token with each of this many of its nearest partners."""


@dataclass(frozen=True, eq=False)
class Pattern:
    """One table's tokens, and the symmetries that take them to other sets, the identity first."""

    homes: Indices
    images: list[Symmetry]


def choose(tokens: Tokens, size: int, budget: Budget) -> list[Pattern]:
    """Sets of `size` tokens: the tightest around each token, and then the tightest of the rest."""
    affinity = _affinity(tokens)
    best, others = [], []
    for seed in _seeds(tokens):
        budget.check()
        partners = [p for p in np.argsort(-affinity[seed], kind="stable").tolist() if p != seed]
        grown = [_gather(affinity, [seed, partner][:size], size) for partner in partners[:PARTNERS]]
        grown = sorted(grown or [[seed]], key=lambda members: -_tightness(affinity, members))
        best.append(grown[0])
        others += grown[1:]
    others.sort(key=lambda members: -_tightness(affinity, members))
    least = TIGHTNESS * max(_tightness(affinity, members) for members in best)

    chosen: list[Pattern] = []
    seen: set[frozenset[int]] = set()
    for rank, members in enumerate(best + others):
        enough = len(seen) >= SETS_A_TOKEN * len(tokens.tracked)
        if rank >= len(best) and (enough or _tightness(affinity, members) < least):
            break
        if frozenset(members) not in seen:
            budget.check()
            homes = tokens.tracked[sorted(members)]
            images = _images(tokens, homes)
            seen.update(images)
            chosen.append(Pattern(homes, list(images.values())))
    return chosen


def partition(tokens: Tokens, size: int) -> list[Pattern]:
    """Disjoint sets of up to `size` tokens, each grown from the least attached that is left."""
    affinity, left, sets = _affinity(tokens), np.arange(len(tokens.tracked)), []
    while len(left):
        among = affinity[np.ix_(left, left)]
        members = _gather(among, [int(among.sum(axis=1).round(9).argmin())], min(size, len(left)))
        sets.append(Pattern(tokens.tracked[np.sort(left[members])], tokens.symmetries[:1]))
        left = np.delete(left, members)
    return sets


def _images(tokens: Tokens, homes: Indices) -> dict[frozenset[int], Symmetry]:
    images: dict[frozenset[int], Symmetry] = {}
    for symmetry in tokens.symmetries:
        members = tokens.tracked_for[tokens.image(homes, symmetry)]
        images.setdefault(frozenset(members.tolist()), symmetry)
    return images


def _seeds(tokens: Tokens) -> list[int]:
    """One of each set of tokens that symmetries take to each other."""
    images = [tokens.tracked_for[tokens.image(tokens.tracked, s)] for s in tokens.symmetries]
    return [int(seed) for seed in np.unique(np.min(images, axis=0))]


def _gather(affinity: Affinity, members: list[int], size: int) -> list[int]:
    """Adds the tokens most drawn to those so far. The first draws twice, to stay central."""
    drawn = affinity[members[0]] + affinity[members].sum(axis=0)
    while len(members) < size:
        drawn[members] = -np.inf
        members.append(int(drawn.round(9).argmax()))
        drawn += affinity[members[-1]]
    return members


def _tightness(affinity: Affinity, members: list[int]) -> float:
    return round(float(affinity[np.ix_(members, members)].sum()), 9)


def _affinity(tokens: Tokens) -> Affinity:
    """For two tokens: of the moves that touch either, the part that touches both."""
    touches = _supports(tokens)[:, tokens.tracked].astype(np.float64)
    both = touches.T @ touches
    either = np.maximum(1, both.diagonal()[:, None] + both.diagonal() - both)
    follows = np.zeros(both.shape, np.bool_)
    onward = tokens.tracked_for[tokens.numbers[tokens.generators[:, tokens.tracked]]]
    follows[np.arange(len(follows)), onward] = True
    affinity: Affinity = both / either + NEIGHBOUR_PULL * (follows | follows.T)
    np.fill_diagonal(affinity, 0)
    return affinity


def _supports(tokens: Tokens) -> NDArray[np.bool_]:
    """The cells that each local move touches, from every point of view."""
    cells = tokens.puzzle.cells
    touched = tokens.generators != np.arange(cells)
    wholesale = touched[:, tokens.tracked].mean(axis=1) >= WHOLESALE
    supports = list(touched[~wholesale])
    seen = {support.tobytes() for support in supports}
    for support in supports:
        for turned in support[tokens.generators[wholesale]]:
            if turned.tobytes() not in seen and len(seen) < 4 * cells:
                seen.add(turned.tobytes())
                supports.append(turned)
    return np.array(supports, np.bool_).reshape(-1, cells)
