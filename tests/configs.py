"""Runs of the pattern beam on a given device, without the driver around them."""

from cayleyd.compute.beams import Widths
from cayleyd.search.beam import patterns as guide
from cayleyd.search.exact.goal_ball import GoalBall
from cayleyd.tables import patterns
from helpers import TABLES, search_of


def config_for(problem, tokens, budget):
    refined = patterns.refined(problem)
    catalogue = patterns.catalogue(refined, TABLES, budget)
    held = catalogue.get(catalogue.designs[tokens - 1], TABLES, budget)
    search = search_of(problem)
    return guide.config(search, refined, held, GoalBall(refined, search).filled(0)), held


def started(compute, config, width, budget):
    return compute.beam(config.layout, config.start, Widths(width, width, True), 7, budget)


def finish(beam, config, budget):
    beam.advance(10**9, 1000, config.patience, budget)
    return config.spell(beam)
