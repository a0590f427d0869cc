"""The beam's guides: gaps for pancakes, and the breakpoint graph's cycles for reversals."""

from collections.abc import Iterator
from itertools import count

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Word
from cayleyd.compute import Beam
from cayleyd.families.matching import Tokens
from cayleyd.families.stack.tokens import Sorter, bounds_hold, inverse, tokens_of
from cayleyd.native.beam import Guide
from cayleyd.native.breakpoints import Reversals, Signs, anneal_signs
from cayleyd.native.gaps import Descent, Flips
from cayleyd.schedule.task import Search
from cayleyd.search.beam.config import BeamConfig

PATIENCE = 24
"""Moves without progress after which a run is given up. A hard spot takes a handful."""
FIRST_SWEEPS, MOST_SWEEPS = 64, 1 << 15
"""Annealing doubles its length between these. Past the last, fresh starts find more."""
FLIP_WORK, REVERSAL_WORK, SWEEP_WORK = 9e-9, 90e-9, 60e-9
"""For each piece: of a state of either guide, and of a sweep of the signs."""


def configs(search: Search) -> Iterator[BeamConfig]:
    sorter = Sorter(search.problem.puzzle)
    plan = _reversal_config if sorter.reversals else _pancake_config
    for turn in count():
        if (tokens := tokens_of(search.problem, sorter, search.random)) is None:
            return
        yield plan(search, sorter, tokens, turn)


def _pancake_config(search: Search, sorter: Sorter, tokens: Tokens, turn: int) -> BeamConfig:
    burnt, inverted = sorter.burnt, turn % 2 == 1
    stack = on_plate(inverse(tokens) if inverted else tokens)
    bound = Descent(stack, burnt).gaps if bounds_hold(search.problem) else 0
    known = search.incumbent.path
    guide = Flips(sorter.pieces, burnt)
    row = guide.row(stack, 2**30 if known is None else len(known) - 1)
    return _config(guide, row, sorter, inverted, bound)


def _reversal_config(search: Search, sorter: Sorter, tokens: Tokens, turn: int) -> BeamConfig:
    row, n = framed(tokens), sorter.pieces
    affordable = search.work.slice.left / 2 / (SWEEP_WORK * n)
    sweeps = max(FIRST_SWEEPS, int(min(FIRST_SWEEPS << min(turn, 20), MOST_SWEEPS, affordable)))
    bound = n + 1 - Signs(row).ceiling() if bounds_hold(search.problem) else 0
    return signed_config(sorter, annealed(search, row, sweeps), bound)


def annealed(search: Search, row: Tokens, sweeps: int) -> Tokens:
    search.work.spend(sweeps * len(row) * SWEEP_WORK)
    return anneal_signs(row, sweeps, int(search.random.integers(2**63)), search.budget)[0]


def signed_config(sorter: Sorter, signed: Tokens, bound: int) -> BeamConfig:
    guide = Reversals(sorter.pieces)
    row = np.zeros(guide.stride, np.uint8)
    row[: signed.nbytes] = signed.view(np.uint8)
    return _config(guide, row, sorter, False, bound)


def _config(
    guide: Guide, row: NDArray[np.uint8], sorter: Sorter, inverted: bool, bound: int
) -> BeamConfig:
    def spell(beam: Beam) -> Word | None:
        return sorter.spell(beam.actions(), inverted) if beam.remaining == 0 else None

    work = (sorter.pieces + 16) * (REVERSAL_WORK if sorter.reversals else FLIP_WORK)
    return BeamConfig(guide, row, spell, PATIENCE, work, bound)


def on_plate(tokens: Tokens) -> Tokens:
    return np.append(tokens, np.int16(len(tokens) + 1))


def framed(tokens: Tokens) -> Tokens:
    return np.append(np.int16(0), on_plate(tokens))
