"""TopSpin and LRX of any size: courses in which a window travels round a still ring."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import count

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Word
from cayleyd.methods.beam.course import Course
from cayleyd.methods.beam.debts import Debts, choose_debts
from cayleyd.methods.beam.runs import ENDLESS
from cayleyd.methods.constructive import construct
from cayleyd.methods.constructive.shapes import Shape, shape_of
from cayleyd.methods.method import Search
from cayleyd.native.beam import Beam
from cayleyd.native.window import REACH, Window

LEFT, RIGHT, FLIP = range(3)

LEAST_CELLS, LEAST_SWAP_CELLS = 23, 20
"""On smaller rings, and smaller ones with k = 2, pattern tables find shorter paths."""

MOST_CELLS = 5000
"""Scores must fit 32 bits. Paths on larger rings are near the limit on length anyway."""


@dataclass(frozen=True)
class Weights:
    """What the score charges for. Only their ratios matter; they were fitted on random rings."""

    span: int
    """The dearest action. More reaches flips further off, for proportionally more time."""
    square: float = 0
    """A debt, squared: moves the tokens with furthest to go first."""
    linear: float = 0
    """A cell owed."""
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
    span=6, square=1.6, owing=25, broken=40, rejoin=25, rough=5, rising=10, far=3, arc=80, astray=12
)
WIDE_FLIPS = replace(FLIPS, square=0.3, owing=10, broken=20, rejoin=125, rough=0, arc=20)
LONGEST_SPAN = 16


def courses(search: Search) -> Iterator[Course]:
    shape = shape_of(search.problem.puzzle)
    if shape is not None and shape.family in ("topspin", "lrx"):
        n, k = _sizes(shape)
        if max(k + 2, LEAST_SWAP_CELLS if k == 2 else LEAST_CELLS) <= n <= MOST_CELLS:
            yield from ring_courses(search, shape)


def ring_courses(search: Search, shape: Shape) -> Iterator[Course]:
    """Each has an offset of its own, and every other one runs from the goal to the start."""
    problem = search.problem
    n, k = _sizes(shape)
    weights = weights_for(k)
    debts = None
    for turn in count():
        debts = choose_debts(problem.start, problem.goal, k, search.random) or debts
        if debts is None:
            return
        inverted = turn % 2 == 1
        posed = _inverse(debts) if inverted else debts
        guide = _guide(k, posed, weights)
        spell = partial(_spell, search, shape, posed.home, weights.span, inverted)
        # Every swap is progress, whatever the score says.
        yield Course(guide, guide.row(posed.owed), spell, ENDLESS if k == 2 else n + 12 * k)


def _sizes(shape: Shape) -> tuple[int, int]:
    return shape.sizes[0], shape.sizes[1] if shape.family == "topspin" else 2


def weights_for(k: int) -> Weights:
    """The wider the flip, the sooner debts are paid, and the more of the work is in the order."""
    if k == 2:
        return SWAPS
    if k == 3:
        return replace(FLIPS, span=5, square=4)
    return replace(FLIPS if k < 7 else WIDE_FLIPS, span=min(k + 2, LONGEST_SPAN))


def _inverse(debts: Debts) -> Debts:
    """The same journeys made backward, with the head starting from home."""
    n = len(debts.owed)
    owed = np.empty_like(debts.owed)
    owed[(np.arange(n) + debts.owed - debts.home) % n] = -debts.owed
    return Debts(-debts.home % n, owed)


def _guide(k: int, debts: Debts, weights: Weights) -> Window:
    n = len(debts.owed)
    x = np.arange(-REACH * n, REACH * n + 1)
    square = min(weights.square, 2**30 / (1 + debts.owed @ debts.owed))
    from_home = np.abs((x - debts.home + n // 2) % n - n // 2) / (n / 2)
    return Window(
        n,
        k,
        debts.home,
        weights.span,
        drift=square * np.minimum(x**2, (n + k) ** 2)
        + weights.linear * np.abs(x)
        + weights.owing * (x != 0),
        apart=weights.broken * (x != 1) + weights.rejoin * _flips_to_join(n, k),
        beside=weights.rough * np.abs(x) ** weights.power + weights.rising * (x > 0),
        toll=np.cumsum(np.rint(weights.far * from_home)),
        swap=round(weights.swap),
        arc=round(weights.arc),
        astray=round(weights.astray),
    )


@lru_cache(maxsize=16)
def _flips_to_join(n: int, k: int) -> NDArray[np.float64]:
    """By how far a token lies ahead of another, the flips that bring it just one cell ahead."""
    near = 2 * k
    flips = {1: 0}
    waiting = [1]
    for gap in waiting:
        # A flip takes in both tokens, or one of them: it then moves away, or towards the other by
        # so much that the window stops short of it.
        side = 1 if gap > 0 else -1
        shifts = range(max(1 - k, k + 1 - 2 * abs(gap)), k, 2)
        gaps = [gap + side * shift for shift in shifts] + [-gap] * (abs(gap) < k)
        for other in gaps:
            if abs(other) <= near and other not in flips:
                flips[other] = flips[gap] + 1
                waiting.append(other)
    x = np.arange(-REACH * n, REACH * n + 1)
    known = sorted(flips)
    beyond = np.maximum(np.abs(x) - near, 0) / (k - 1)
    return np.asarray(np.interp(x, known, [flips[gap] for gap in known]) + beyond)


def _spell(
    search: Search, shape: Shape, home: int, span: int, inverted: bool, beam: Beam
) -> Word | None:
    problem, n = search.problem, shape.sizes[0]
    travels, flips = np.divmod(beam.actions(), 2)
    travels -= span
    way_home = (home - travels.sum() + n // 2) % n - n // 2
    travels, flips = np.append(travels, way_home), np.append(flips, 0)
    moves = np.c_[np.where((travels > 0) != inverted, LEFT, RIGHT), np.full_like(travels, FLIP)]
    word: Word = shape.moves[np.repeat(moves.ravel(), np.c_[np.abs(travels), flips].ravel())]
    if beam.remaining >= 0:
        return word[::-1].copy() if inverted else word
    known = search.record.path
    if known is not None and len(word) >= len(known):
        return None
    # The run stalled with a few tokens left, which are placed by rule: after it, or, if it came
    # from the goal, before it.
    if inverted:
        rest = replace(
            problem, goal=problem.puzzle.play(problem.goal, problem.puzzle.inverses[word])
        )
    else:
        rest = replace(problem, start=problem.puzzle.play(problem.start, word))
    finish = construct(rest, search.budget, search.tables)
    if finish is None:
        return None
    return np.concatenate([finish, word[::-1]] if inverted else [word, finish])
