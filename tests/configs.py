"""Runs of the beam on a given device, without the driver around them."""

from functools import cache
from itertools import pairwise

from cayleyd.compute.beams import Widths
from cayleyd.puzzles.problem import Problem
from cayleyd.search.beam import patterns as guide
from cayleyd.search.exact.goal_ball import GoalBall
from cayleyd.search.fitted.guide import FittedGuide
from cayleyd.search.fitted.training import Training
from cayleyd.tables import patterns
from cayleyd.tables.fitted import tuples
from cayleyd.tables.fitted.network import Layout, Network
from helpers import TABLES, lattice_of, phase_of, scrambled, search_of
from helpers import budget as ample


def config_for(problem, tokens, budget):
    refined = patterns.refined(problem)
    catalogue = patterns.catalogue(refined, TABLES, budget)
    held = catalogue.get(catalogue.designs[tokens - 1], TABLES, budget)
    search = search_of(problem)
    return guide.config(search, refined, held, GoalBall(refined, search).filled(0)), held


@cache
def fitted_guide(name, *subgroups, work=0.1, coloured=False):
    """Through the subgroups whose moves' names match those patterns."""
    lattice, networks = lattice_of(name), []
    if coloured:
        lattice = lattice_of(name, lattice.puzzle.goal)
    for source, target in pairwise([".*", *subgroups, ""]):
        phase = phase_of(lattice, source, target)
        layout = Layout(phase, tuples.choose(phase, 2e6, 0, ample()))
        weights = Training(layout, work, False, ample()).finish(ample())
        networks.append(Network(layout, ample()).fill(weights, ample()))
    return FittedGuide(networks)


def fitted_config(guide, seed, moves, budget, work=0):
    lattice = guide.networks[0].layout.phase.lattice
    start = scrambled(lattice.puzzle, seed, moves, lattice.goal).start
    problem = Problem(lattice.puzzle, start, lattice.goal)
    ball = GoalBall(problem, search_of(problem)).filled(0)
    return guide.config(start, ball, budget, work), problem


def started(compute, config, width, budget):
    return compute.beam(config.layout, config.start, Widths(width, width, True), 7, budget)


def finish(beam, config, budget):
    beam.advance(10**9, 1000, config.patience, budget)
    return config.spell(beam)
