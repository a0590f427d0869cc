"""Anneals slices into a word that solves the core, so that they solve much of the rest."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Word
from cayleyd.families.cube.layout import AXES, QUARTERS, core_layers, core_orbits, layout
from cayleyd.families.cube.moves import CUBE
from cayleyd.memo import memoised
from cayleyd.native.annealer import Annealer
from cayleyd.native.crossings import Geometry
from cayleyd.puzzles.metric import Metric
from cayleyd.schedule.pool import parallel_map
from cayleyd.schedule.task import Search
from cayleyd.schedule.work import Allowance
from cayleyd.search.insertion.pieces import Pieces

PIECES, ROW = 24, 32
PIECES_A_CYCLE = (6, 24), (2.7, 2.0)
"""By the number of labels in an orbit, about how many pieces a 3-cycle solves."""
FEWEST_STEPS, MOST_STEPS, STEP_WORK = 20, 500, 0.005
KEPT = 200
"""Over the number of orbits, how many skeletons a chain keeps for the insertion beam."""
IDLE_PART, IDLE_MOVES = 0.2, 50
"""A path that outgrows its best by more has its toll doubled, as idle moves breed more of them."""

SCREENED_SIZE = 14
"""From this size on, one chain can use many threads."""
SCREENED_RATES = (0.2, 1, 4, 10), (3, 6, 10, 14)
"""By the work of its run, the rate at which it then proposes slices. More gives the threads more
to do between two sweeps, but makes for fewer sweeps."""


class Tuning(NamedTuple):
    hot: float
    cold: float
    """The first and last heat, over the price of a 3-cycle. Above this range nothing settles, and
    below it nothing moves."""
    first_toll: float
    last_toll: float
    """The price of a move over the heat. Less frees the search, until idle moves pile up."""
    singles: float
    """The part of the run that proposes single turns. On a large cube they soon spoil too much."""
    strictness: float
    """The price of an odd orbit of wings over the heat, by the end of the run."""
    span: float
    slice_rate: float
    core_rate: float
    wings: float
    """A wing weighs so many times its price, so that wings settle first. Pairs of slices can solve
    centres and spare the wings, but hardly the other way round."""
    width_cost: float = 0


TUNINGS = {
    4: Tuning(0.3, 0.125, 2.7, 2.6, 1, 0, 4, 1, 0.3, 2.3),
    6: Tuning(0.34, 0.1, 3, 2.6, 1, 10, 5, 1, 0.1, 2.4),
    8: Tuning(0.37, 0.085, 3, 2.4, 0.6, 40, 5, 1, 0, 2.4),
    13: Tuning(0.43, 0.08, 3.1, 2.0, 0.4, 80, 5, 1, 0, 2.7),
    33: Tuning(0.64, 0.07, 3.6, 2.1, 0.2, 140, 5, 1, 0, 4.5),
}
"""By size. The other sizes lie between."""
HALF_TURN_TOLLS = 1.17, 1.12
"""Times the tolls, where half turns are single moves and so idle pairs have more forms."""
BLOCK_TOLLS = 0.55, 0.31
"""With outer blocks a slice takes two moves, so each is tolled less, and faces come cheap."""
BLOCK_SPAN, BLOCK_CORE_RATE, BLOCK_WIDTH_COST = 7, 0.45, 0.5


class Parameters(NamedTuple):
    """What the annealer proposes and accepts. Prices are in moves."""

    heat: float
    toll: float
    """The price of a move."""
    width_cost: float
    """The moves that each layer of a block counts for. Wide blocks spoil much, and slow the run."""
    strictness: float
    """The price of an odd orbit of wings."""
    singles: bool
    """Whether a turn is proposed that no later one takes back."""
    screened: bool
    """Whether threads weigh the proposals beforehand."""
    span: int
    """How many later gaps are tried for taking a turn back, from 1 to 8."""
    slice_rate: float
    core_rate: float
    """How many slices, and how many layers of the core, are proposed in a gap that lacks them."""


def _cores(size: int) -> list[Indices]:
    """A weight is a byte, so the core outweighs what a face could gain by being listed often."""
    return core_orbits(size) * (1 + size // 10)


@memoised
def _geometry(size: int) -> Geometry:
    puzzle = CUBE.member(size)
    orbits = [(orbit.cells[:, 0], orbit.layers) for orbit in layout(size).orbits]
    layers = np.arange(0, puzzle.moves, 2, dtype=np.int32)
    orbits += [(cells, layers) for cells in _cores(size)]
    places, home = np.zeros(puzzle.cells, np.uint8), np.arange(ROW, dtype=np.uint8)
    numbers = {home.tobytes(): 0}
    acting = np.zeros((AXES * size, len(orbits)), np.int64)
    for orbit, (cells, moves) in enumerate(orbits):
        places[cells] = home[: len(cells)]
        rows = np.tile(home, (len(moves), 1))
        rows[:, : len(cells)] = places[puzzle.generators[moves[:, None], cells]]
        acting[moves // 2, orbit] = [numbers.setdefault(bytes(row), len(numbers)) for row in rows]
    return Geometry(acting, np.frombuffer(b"".join(numbers), np.uint8).reshape(-1, ROW))


def _costs(size: int, metric: Metric | None) -> NDArray[np.float64]:
    """A sweep may go either way, so a turn and its undoing cost the same."""
    costs = np.zeros((AXES * size, 2, QUARTERS))
    costs[:, 0] = metric.either_way if metric else (0, 1, 2, 1)
    if metric and metric.blocks:
        costs[:, 1] = costs[:, 0]
        costs[:, 0] = np.roll(costs[:, 1], 1, axis=0)
    return costs


def annealer(
    pieces: Pieces,
    word: Word,
    bound: Indices,
    price: float,
    seed: int,
    metric: Metric | None = None,
) -> Annealer:
    """Starts from `word`, and keeps what it does to the core and its parity at `bound` depths."""
    puzzle = pieces.problem.puzzle
    size, cores = puzzle.sizes[0], _cores(puzzle.sizes[0])
    moved = puzzle.play(np.arange(puzzle.cells, dtype=np.uint16), word)
    before, after = np.tile(np.arange(PIECES, dtype=np.uint8), (2, len(cores), 1))
    for row, cells in zip(after, cores, strict=True):
        row[: len(cells)] = cells.searchsorted(moved[cells])
    depths = np.minimum(np.arange(size), np.arange(size)[::-1])
    prices = price / np.interp(pieces.labels, *PIECES_A_CYCLE)
    weights = prices.copy()
    weights[: size // 2 - 1] *= tuning_for(size).wings
    return Annealer(
        _geometry(size),
        core_layers(size).tolist(),
        np.where(np.isin(depths, bound), depths, -1),
        np.vstack([pieces.after(word[:0]), before]),
        np.vstack([pieces.goal, after]),
        np.append(prices, [math.inf] * len(cores)),
        np.append(weights, [math.inf] * len(cores)),
        pieces.problem.wildcards * (prices / pieces.stickers).min(),
        word,
        max(1, KEPT // len(prices) ** 2),
        _costs(size, metric),
        bool(metric and metric.blocks),
        seed,
    )


def tuning_for(size: int, metric: Metric | None = None) -> Tuning:
    columns = zip(*TUNINGS.values(), strict=True)
    tuning = Tuning(*(float(np.interp(size, list(TUNINGS), column)) for column in columns))
    first, last = 1.0, 1.0
    if metric and metric.blocks:
        first, last = BLOCK_TOLLS
        tuning = tuning._replace(
            span=BLOCK_SPAN, core_rate=BLOCK_CORE_RATE, width_cost=BLOCK_WIDTH_COST
        )
    elif metric and any(map(metric.jumps, range(AXES * size))):
        first, last = HALF_TURN_TOLLS
    return tuning._replace(first_toll=first * tuning.first_toll, last_toll=last * tuning.last_toll)


def parameters(tuning: Tuning, price: float, done: float, screened: bool) -> Parameters:
    """Once the part `done` of a run has passed."""
    heat = price * tuning.hot ** (1 - done) * tuning.cold**done
    # The log keeps idle pairs of turns as rare at any rate of proposing them.
    toll = tuning.first_toll * (1 - done) + tuning.last_toll * done
    toll += math.log(tuning.slice_rate) / 2
    return Parameters(
        heat,
        toll=heat * toll,
        width_cost=tuning.width_cost,
        strictness=heat * tuning.strictness * done,
        singles=done <= tuning.singles,
        screened=screened,
        span=round(tuning.span),
        slice_rate=tuning.slice_rate,
        core_rate=tuning.core_rate,
    )


def cool(
    chains: list[Annealer],
    size: int,
    price: float,
    allowance: Allowance,
    search: Search,
    begun: float = 0,
) -> list[Word]:
    """The chains' best words on the way from hot to cold, of which the part `begun` is left out."""
    steps = np.clip(allowance.size / len(chains) / STEP_WORK, FEWEST_STEPS, MOST_STEPS)
    tuning = tuning_for(size, search.metric)
    for_threads = tuning._replace(slice_rate=float(np.interp(allowance.size, *SCREENED_RATES)))

    def advance(now: Parameters, work: float, chain: Annealer) -> float:
        if not (now.singles or chain.even):
            now = now._replace(singles=True, strictness=size * now.strictness)
        if chain.length > (1 + IDLE_PART) * chain.best_length + IDLE_MOVES:
            now = now._replace(toll=2 * now.toll)
        return chain.run(now, work, search.budget)

    while left := allowance.left:
        screened = size >= SCREENED_SIZE and (search.repeatable or search.budget.width > 1)
        done = begun + (1 - begun) * allowance.done
        now = parameters(for_threads if screened else tuning, price, done, screened)
        work = min(left, allowance.size / steps) / len(chains)
        search.work.spend(sum(parallel_map(partial(advance, now, work), chains, search.budget)))
    return [word for chain in chains for word in chain.best_words()]
