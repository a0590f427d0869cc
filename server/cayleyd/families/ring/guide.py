"""TopSpin and LRX of any size: configs in which a window travels round a still ring."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import count

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Word
from cayleyd.compute import Beam
from cayleyd.families.ring.debts import Debts, choose_debts
from cayleyd.families.ring.fallback import by_rule
from cayleyd.families.ring.lifts import least_swaps
from cayleyd.families.ring.moves import sizes_of
from cayleyd.native.window import REACH, Window
from cayleyd.schedule.task import Search
from cayleyd.search.beam.config import BeamConfig
from cayleyd.search.beam.runs import ENDLESS

LEFT, RIGHT, FLIP = range(3)

LEAST_CELLS, LEAST_SWAP_CELLS = 23, 20
"""On smaller rings, and smaller ones with k = 2, pattern tables find shorter paths."""

STATE_WORK, CELL_WORK, JUMP_WORK = 0.5e-6, 4e-9, 7e-9

MOST_CELLS = 5000
"""Scores must fit 32 bits. Paths on larger rings are near the limit on length anyway."""

MOST_DRIFT = 9e8
"""What each power of the debts may add to the score, for the same reason."""


@dataclass(frozen=True)
class Weights:
    """What the score charges for. Only their ratios matter; they were fitted on random rings."""

    span: int
    """The dearest action. More reaches flips further off, for proportionally more time."""
    linear: float = 0
    square: float = 0
    cube: float = 0
    """A debt, and its powers: these move the tokens with furthest to go first."""
    owing: float = 0
    """A token that owes anything."""
    broken: float = 0
    """Neighbours of the goal that are not side by side and in order."""
    rejoin: float = 0
    """Each flip that it would take to join them."""
    rough: float = 0
    """The difference between the ends of tokens that touch, to the power `power`."""
    power: float = 1
    rising: float = 0
    """Tokens that touch and are in order: a flip can gain less there."""
    far: float = 0
    """A cell owed on the side opposite home, so that the work ends where the head must."""
    swap: float = 0
    """A pair out of order, where k is 2."""
    arc: float = 0
    """A cell of the arc where work is left: keeps stragglers from being left behind."""
    astray: float = 0
    """A cell between that arc and the head."""


SWAPS = Weights(
    span=4, swap=100, linear=50, square=2, rough=-60, power=0.5, far=40, arc=100, astray=50
)
FLIPS = Weights(
    span=5,
    square=1.6,
    cube=0.03,
    owing=25,
    broken=40,
    rejoin=25,
    rough=5,
    rising=10,
    arc=80,
    astray=12,
)
WIDE_FLIPS = replace(FLIPS, square=0.3, cube=0, owing=10, broken=20, rejoin=125, rough=0, arc=20)
LONGEST_SPAN = 16


def configs(search: Search) -> Iterator[BeamConfig]:
    n, k = sizes_of(search.problem.puzzle)
    if max(k + 2, LEAST_SWAP_CELLS if k == 2 else LEAST_CELLS) <= n <= MOST_CELLS:
        yield from ring_configs(search)


def ring_configs(search: Search) -> Iterator[BeamConfig]:
    """Each has an offset of its own, and every other one runs from the goal to the start."""
    problem = search.problem
    n, k = sizes_of(problem.puzzle)
    weights, work = weights_for(k), STATE_WORK + CELL_WORK * n
    if jumps := bool(search.metric and search.metric.jumps(0)):
        weights, work = replace(weights, span=n // 2, far=0), work + JUMP_WORK * n * k
    debts, bound = None, 0
    if k == 2 and problem.distinct and not problem.wildcards:
        # The head moves between any two swaps of a shortest path.
        bound = max(0, 2 * least_swaps(problem.start, problem.goal) - 1)
    for turn in count():
        debts = choose_debts(problem.start, problem.goal, k, search.random) or debts
        if debts is None:
            return
        inverted = turn % 2 == 1
        posed = _inverse(debts) if inverted else debts
        guide = window(k, posed, weights, jumps)
        spell = partial(_spell, search, posed.home, weights.span, inverted)
        # Every swap is progress, whatever the score says.
        patience = ENDLESS if k == 2 else n + 12 * k
        yield BeamConfig(guide, guide.row(posed.owed), spell, patience, work, bound)


def weights_for(k: int) -> Weights:
    """The wider the flip, the sooner debts are paid, and the more of the work is in the order."""
    if k == 2:
        return SWAPS
    if k == 3:
        return replace(FLIPS, square=4)
    return replace(FLIPS if k < 7 else WIDE_FLIPS, span=min(k + 1, LONGEST_SPAN))


def _inverse(debts: Debts) -> Debts:
    """The same journeys made backward, with the head starting from home."""
    n = len(debts.owed)
    owed = np.empty_like(debts.owed)
    owed[(np.arange(n) + debts.owed - debts.home) % n] = -debts.owed
    return Debts(-debts.home % n, owed)


def window(
    k: int, debts: Debts, weights: Weights, jumps: bool = False, belt: bool = False
) -> Window:
    n = len(debts.owed)
    x = np.arange(-REACH * n, REACH * n + 1)
    from_home = np.abs((x - debts.home + n // 2) % n - n // 2) / (n / 2)
    return Window(
        n,
        k,
        debts.home,
        weights.span,
        drift=_drift(np.abs(x), debts, weights),
        apart=weights.broken * (x != 1) + weights.rejoin * _flips_to_join(n, k),
        beside=weights.rough * np.abs(x) ** weights.power + weights.rising * (x > 0),
        toll=np.cumsum(np.rint(weights.far * from_home)),
        swap=round(weights.swap),
        arc=round(weights.arc),
        astray=round(weights.astray),
        jumps=jumps,
        belt=belt,
    )


def _drift(cells: Indices, debts: Debts, weights: Weights) -> NDArray[np.float64]:
    """What a debt of that many cells scores. On the largest rings, high powers are held back."""
    drift: NDArray[np.float64] = weights.owing * (cells != 0).astype(float)
    for power, weight in enumerate((weights.linear, weights.square, weights.cube), 1):
        total = (np.abs(debts.owed) ** power).sum()
        drift += min(weight, MOST_DRIFT / (1 + total)) * cells**power
    return drift.clip(max=2 * MOST_DRIFT)


@lru_cache(maxsize=16)
def _flips_to_join(n: int, k: int) -> NDArray[np.float64]:
    """By how far a token lies ahead of another, the flips that bring it just one cell ahead."""
    near = 2 * k
    flips = np.full(2 * near + 1, -1)  # by the gap plus `near`
    flips[near + 1], waiting = 0, [1]
    for gap in waiting:
        # A flip takes in both tokens, or one of them: it then moves away, or towards the other by
        # so much that the window stops short of it.
        gaps = gap + np.sign(gap) * np.arange(max(1 - k, k + 1 - 2 * abs(gap)), k, 2)
        gaps = np.append(gaps[np.abs(gaps) <= near], -gap if abs(gap) < k else gap)
        gaps = gaps[flips[near + gaps] < 0]
        flips[near + gaps] = flips[near + gap] + 1
        waiting += gaps.tolist()
    x = np.arange(-REACH * n, REACH * n + 1)
    beyond = np.maximum(np.abs(x) - near, 0) / (k - 1)
    return np.asarray(np.interp(x, np.flatnonzero(flips >= 0) - near, flips[flips >= 0]) + beyond)


def _spell(search: Search, home: int, span: int, inverted: bool, beam: Beam) -> Word | None:
    problem, n = search.problem, search.problem.puzzle.cells
    travels, flips = np.divmod(beam.actions(), 2)
    travels -= span
    way_home = (home - travels.sum() + n // 2) % n - n // 2
    travels, flips = np.append(travels, way_home), np.append(flips, 0)
    moves = np.c_[np.where((travels > 0) != inverted, LEFT, RIGHT), np.full_like(travels, FLIP)]
    word: Word = np.repeat(moves.ravel(), np.c_[np.abs(travels), flips].ravel()).astype(np.int32)
    if beam.remaining >= 0:
        return word[::-1].copy() if inverted else word
    known = search.incumbent.path
    if known is not None and len(word) >= len(known) and not search.metric:
        return None
    # The run stalled with a few tokens left, which are placed by rule: after it, or, if it came
    # from the goal, before it.
    if inverted:
        rest = replace(
            problem, goal=problem.puzzle.play(problem.goal, problem.puzzle.inverses[word])
        )
    else:
        rest = replace(problem, start=problem.puzzle.play(problem.start, word))
    finish = by_rule(rest, search.tables, search.budget)
    if finish is None:
        return None
    return np.concatenate([finish, word[::-1]] if inverted else [word, finish])
