"""Anneals slices into a word that solves the core, so that they solve much of the rest."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Word
from cayleyd.families.cube.layout import core_layers, layout
from cayleyd.families.cube.moves import CUBE
from cayleyd.memo import memoised
from cayleyd.native.annealer import Annealer
from cayleyd.schedule.pool import parallel_map
from cayleyd.schedule.task import Search
from cayleyd.schedule.work import Allowance
from cayleyd.search.insertion.pieces import Pieces

ROW = 32
PIECES_A_CYCLE = (6, 24), (2.7, 2.0)
"""By the number of labels in an orbit, about how many pieces a 3-cycle mends."""
FEWEST_STEPS, MOST_STEPS, STEP_EFFORT = 20, 500, 0.01
WORK = 1.4e8
"""The annealer's units of work in about a second."""

SIZES = 4, 6, 8, 13, 33
"""The settings below are for these sizes, and the others lie between."""
HOT = 0.2, 0.23, 0.26, 0.3, 0.32
COLD = 0.11, 0.095, 0.085, 0.08, 0.07
"""The first and last heat, over the price of a 3-cycle. Above this range nothing settles, and
below it nothing moves."""
FIRST_TOLL = 2.7, 3.0, 3.0, 2.8, 2.9
LAST_TOLL = 2.7, 2.6, 2.4, 1.95, 2.1
"""The price of a move over the heat. Less frees the search, until idle moves pile up."""
RARITY = 1, 2, 4, 12, 24
SPLIT = 25
SINGLES = 1, 1, 0.5, 0.3, 0.2
"""The part of the run that offers single turns. On a large cube they soon spoil too much."""
SPAN = 3, 3, 4, 4, 4
STRICTNESS = 0, 10, 40, 80, 140
"""The price of an odd orbit of wings over the heat, by the end of the run."""


class AnnealingParameters(NamedTuple):
    """What the annealer offers and accepts. Prices are in moves."""

    heat: float
    toll: float
    """The price of a move."""
    strictness: float
    """The price of an odd orbit of wings."""
    singles: bool
    """Whether a turn is offered that no later one takes back."""
    span: int
    """How many later slots are tried for taking a turn back."""
    rarity: int
    """Of this many chances for a new turn, one is offered."""
    split: int
    """The percentage of slots that a sweep cuts in two."""


@memoised
def _crossings(size: int) -> tuple[Indices, NDArray[np.uint8]]:
    """Which layers cross which orbits, and the few ways in which they turn them."""
    puzzle = CUBE.member(size)
    places = np.zeros(puzzle.cells, np.uint8)
    home = np.arange(ROW, dtype=np.uint8)
    numbers: dict[bytes, int] = {}
    crossings = []
    for strand, orbit in enumerate(layout(size).orbits):
        cells = orbit.cells[:, 0]
        places[cells] = home[: len(cells)]
        rows = np.tile(home, (len(orbit.layers), 1))
        rows[:, : len(cells)] = places[puzzle.generators[np.ix_(orbit.layers, cells)]]
        for move, row in zip(orbit.layers.tolist(), rows, strict=True):
            crossings.append((move // 2, strand, numbers.setdefault(row.tobytes(), len(numbers))))
    once = np.frombuffer(b"".join(numbers), np.uint8).reshape(-1, ROW)
    powers = [np.tile(home, (len(once), 1))]
    for _ in range(3):
        powers.append(np.take_along_axis(powers[-1], once, axis=1))
    return np.array(sorted(crossings)), np.stack(powers, axis=1)


def annealer(pieces: Pieces, word: Word, bound: Indices, price: float, seed: int) -> Annealer:
    """Starts from `word`, and keeps its moves of the core and its parity at the `bound` depths."""
    size = pieces.problem.puzzle.sizes[0]
    layers = np.arange(size)
    depths = np.minimum(layers, layers[::-1])
    weights = price / np.interp(pieces.labels, *PIECES_A_CYCLE)
    credit = pieces.problem.wildcards * (weights / pieces.stickers).min()
    return Annealer(
        *_crossings(size),
        np.setdiff1d(layers, core_layers(size)),
        np.where(np.isin(depths, bound), depths, -1),
        pieces.after(word[:0]),
        pieces.goal,
        weights,
        credit,
        word,
        seed,
    )


def weather(size: int, price: float, done: float, even: bool) -> AnnealingParameters:
    """The settings once the part `done` of a run has passed."""

    def setting(values: tuple[float, ...]) -> float:
        return float(np.interp(size, SIZES, values))

    heat = price * setting(HOT) ** (1 - done) * setting(COLD) ** done
    overdue = done > setting(SINGLES)
    return AnnealingParameters(
        heat,
        toll=heat * (setting(FIRST_TOLL) * (1 - done) + setting(LAST_TOLL) * done),
        strictness=heat * setting(STRICTNESS) * done * (size if overdue else 1),
        singles=not (overdue and even),
        span=round(setting(SPAN)),
        rarity=round(setting(RARITY)),
        split=SPLIT,
    )


def cool(
    chains: list[Annealer], size: int, price: float, allowance: Allowance, search: Search
) -> list[Word]:
    """Each chain's best word on the way from hot to cold."""
    steps = int(np.clip(allowance.size / len(chains) / STEP_EFFORT, FEWEST_STEPS, MOST_STEPS))
    stride = max(1 / WORK, allowance.size / len(chains) / steps)

    def advance(done: float, chain: Annealer) -> None:
        now = weather(size, price, done, chain.even)
        if len(chain.word()) > chain.least:  # idle moves are piling up
            now = now._replace(toll=2 * now.toll)
        chain.run(now, int(WORK * stride), search.budget)

    done = 0.0
    while done < 1:
        parallel_map(partial(advance, done), chains, search.budget)
        search.work.spend(stride * len(chains))
        done = allowance.done
    return [chain.best_word() for chain in chains]
