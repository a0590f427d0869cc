"""The beam's guide for transposons, which also gives a first path and a bound."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from cayleyd.arrays import Indices, Word
from cayleyd.compute import Beam
from cayleyd.events import Bound
from cayleyd.families.matching import match
from cayleyd.families.transposon.moves import transposons
from cayleyd.native import beam
from cayleyd.native.budget import Budget
from cayleyd.native.transpositions import Transpositions
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.task import Search, Steps
from cayleyd.search.beam.config import BeamConfig
from cayleyd.search.beam.runs import ENDLESS
from cayleyd.search.exact import proof
from cayleyd.tables.cache import Tables

PATIENCE = 6
"""Moves without a gain after which a run is given up. Two of any three can gain."""
STATE_WORK, TOKEN_WORK = 1.5e-6, 30e-9
RULE_WIDTH, RULE_TOKENS = 2, 800
"""The first path's beam is as wide as the one, or as holds the other."""
PROVABLE_WORDS = 1e17
"""Past so many words as long as the bound, the general proof would only fill the memory."""


def configs(search: Search) -> Iterator[BeamConfig]:
    """Every other one sorts the inverse."""
    for turn in count():
        yield _config(search.problem, search.random, inverted=turn % 2 == 1)


def by_rule(problem: Problem, _: Tables, budget: Budget) -> Word | None:
    config = _config(problem, np.random.default_rng(0), inverted=False)
    width = max(RULE_WIDTH, RULE_TOKENS // problem.puzzle.cells)
    run = beam.Beam(config.guide, config.start, width, 0, budget)
    run.advance(ENDLESS, ENDLESS, problem.puzzle.cells, budget)
    return config.spell(run)


def prove(search: Search) -> Steps:
    """The odd cycles' bound, which nearly every state meets."""
    yield Bound(bound := _config(search.problem, search.random, inverted=False).bound)
    if search.problem.puzzle.moves**bound <= PROVABLE_WORDS:
        yield from proof.prove(search)


def _config(problem: Problem, random: np.random.Generator, inverted: bool) -> BeamConfig:
    n = problem.puzzle.cells
    tokens = match(problem.start, problem.goal, random, steps=(1,))
    guide = Transpositions(n, int(random.integers(2**63)))
    row = guide.row(tokens.argsort() + 1 if inverted else tokens)

    def spell(run: Beam) -> Word | None:
        cuts = guide.subsets(run.actions())
        return (
            None if run.remaining else transposons(n).numbers(_undone(cuts) if inverted else cuts)
        )

    bound = guide.bound(row) if problem.distinct and not problem.wildcards else 0
    return BeamConfig(guide, row, spell, PATIENCE, STATE_WORK + TOKEN_WORK * n, bound)


def _undone(cuts: Indices) -> Indices:
    first, second, end = cuts[::-1].T
    return np.stack([first, first + end - second, end], axis=1)
