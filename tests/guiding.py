"""Drives one guide of the beam by hand, with no other method to cover for it."""

from functools import cache

import numpy as np

from cayleyd.families.recognise import named
from cayleyd.native.beam import Beam
from cayleyd.puzzles.definition import define
from cayleyd.puzzles.problem import Problem
from helpers import plain_distances


def finished(search, config, width, cost_limit=2**40):
    beam = Beam(config.guide, config.start, width, 1, search.budget)
    beam.advance(2**60, cost_limit, config.patience, search.budget)
    return beam


def path_of(search, config, width):
    return config.spell(finished(search, config, width))


@cache
def every_state(name):
    """Every state of a small puzzle whose moves have inverses, with its distance from solved."""
    puzzle = named(name)
    goal = np.arange(puzzle.cells, dtype=np.uint16)
    return [
        (Problem(puzzle, np.array(state, np.uint16), goal), distance)
        for state, distance in plain_distances(puzzle, goal).items()
    ]


def sample(name, count):
    """The furthest states, and some of the rest."""
    states = every_state(name)
    picks = np.random.default_rng(0).permutation(len(states))[:count]
    return states[-5:] + [states[pick] for pick in picks]


def disguised(name, **extra):
    """A built-in puzzle as a user's file might give it: other names, in another order."""
    generators = named(name).generators[::-1].tolist()
    return define("mine", {f"m{i}": generator for i, generator in enumerate(generators)} | extra)
