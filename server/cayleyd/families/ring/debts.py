"""Chooses where on a still ring each token is to end, and which way round it goes.

The goal may lie at any offset, since the head can end anywhere. A flip moves tokens as far forward
as back, so their debts add up to nothing. If k is odd, it moves each an even number of cells: debts
are then reckoned in double steps, and an even ring falls into two tracks that never mix.
"""

from dataclasses import dataclass

import numpy as np

from cayleyd.arrays import Indices, State
from cayleyd.puzzles.group import is_odd

MATCHINGS = 12
"""Ways of naming repeated labels that are compared: trades time for smaller debts."""

SLACK = 1.0
"""Offsets within about SLACK / n of the least squared debt take turns: luck outweighs that."""


@dataclass(frozen=True)
class Debts:
    home: int
    """The cell where the goal is to begin."""
    owed: Indices
    """By the token in each cell."""


def choose_debts(start: State, goal: State, k: int, random: np.random.Generator) -> Debts | None:
    """Small debts that flips can pay, or None if none were found."""
    if len(np.unique(goal)) == len(goal):
        return _best_offset(np.argsort(goal)[start], k, random)
    matchings = (match(start, goal, k, random) for _ in range(MATCHINGS))
    found = [_best_offset(places, k, random) for places in matchings if places is not None]
    return min(filter(None, found), key=lambda debts: int(debts.owed @ debts.owed), default=None)


def _tracks(n: int, k: int) -> int:
    return 2 if k % 2 and not n % 2 else 1


def match(start: State, goal: State, k: int, random: np.random.Generator) -> Indices | None:
    """A place in the goal for each token. Equal labels keep their order round the ring."""
    n, cells = len(start), np.arange(len(start))
    home, tracks = int(random.integers(n)), _tracks(n, k)
    have, want = (
        tracks * side.astype(int) + cells % tracks for side in (start, np.roll(goal, home))
    )
    if not np.array_equal(np.sort(have), np.sort(want)):
        return None
    borders = np.flatnonzero(np.diff(np.sort(have))) + 1
    sources, ends = (np.split(np.argsort(side, kind="stable"), borders) for side in (have, want))
    places = np.empty(n, np.int64)
    for source, end in zip(sources, ends, strict=True):
        places[source] = np.roll(end, round((end.sum() - source.sum()) / n)) - home
    # Exchanging two equal labels changes the parity, which may be the one that flips can reach.
    for track in range(tracks):
        repeated = [source for source in sources if len(source) > 1 and source[0] % tracks == track]
        if repeated and random.integers(2):
            source = repeated[random.integers(len(repeated))]
            pair = source[np.argmin(np.diff(source)) :][:2]
            places[pair] = places[pair[::-1]]
    return places % n


def _best_offset(places: Indices, k: int, random: np.random.Generator) -> Debts | None:
    n, cells = len(places), np.arange(len(places))
    tracks, step = _tracks(n, k), 1 + k % 2
    lap = n // tracks
    first_home = int(places[0]) % tracks
    ahead = (places + first_home - cells) % n
    if (ahead % tracks).any():
        return None
    steps = ((ahead + n * (ahead % step)) // step).reshape(lap, tracks).T
    costs = np.sum([_squared_debts(track) for track in steps], axis=0)
    costs = costs * (1 + SLACK / n * random.exponential(size=lap))
    offsets = np.argsort(costs)
    # Parity depends only on whether the offset is odd.
    for offset in offsets[np.sort(np.unique(offsets % 2, return_index=True)[1])].tolist():
        owed = np.array([_balanced((track + offset) % lap, random) for track in steps])
        home = (first_home + step * offset) % n
        ends = ((places + home) % n // tracks).reshape(lap, tracks).T
        if _parity_allowed([is_odd(track) for track in ends], k):
            return Debts(home, step * owed.T.ravel())
    return None


def _balanced(ahead: Indices, random: np.random.Generator) -> Indices:
    """Sends the tokens with furthest to go the other way round, until the debts cancel."""
    lap = len(ahead)
    furthest = np.argsort(-ahead + random.random(lap))[: ahead.sum() // lap]
    ahead[furthest] -= lap
    return ahead


def _squared_debts(ahead: Indices) -> Indices:
    """For each offset, the sum of squares that `_balanced` leaves.

    One offset further, every debt is one more, and the greatest goes the other way round.
    """
    lap = len(ahead)
    falling = np.sort(ahead)[::-1]
    turned = np.arange(lap)
    offsets = turned - ahead.sum() // lap
    squares = falling @ falling + np.r_[0, np.cumsum(lap * (lap - 2 * falling))[:-1]]
    costs = np.empty(lap, np.int64)
    costs[offsets % lap] = squares - lap * offsets**2
    return costs


def _parity_allowed(odd: list[bool], k: int) -> bool:
    """Whether flips can make permutations of the tracks that are odd just where `odd` says."""
    if k // 2 % 2:
        return True
    return not any(odd) or (len(odd) == 2 and all(odd) and k % 8 == 5)
