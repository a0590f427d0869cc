"""Runs of the pattern beam on a given device, without the driver around them."""

import numpy as np

from cayleyd.compute import Cpu
from cayleyd.compute.beams import Widths
from cayleyd.memory import Memory
from cayleyd.schedule.incumbent import Incumbent
from cayleyd.schedule.task import Search
from cayleyd.search.beam import patterns as guide
from cayleyd.tables import patterns
from cayleyd.tables.cache import Tables
from cayleyd.tables.disk import Disk

TABLES = Tables(Memory(1 << 30), Disk(None))


def course_for(problem, tokens, budget):
    refined = patterns.refined(problem)
    catalogue = patterns.catalogue(refined, TABLES, budget)
    held = catalogue.get(catalogue.designs[tokens - 1], TABLES, budget)
    search = Search(problem, budget, np.random.default_rng(0), TABLES, Cpu(), Incumbent())
    return guide.config(search, refined, held, 0), held


def started(compute, config, width, budget):
    return compute.beam(config.layout, config.start, Widths(width, width, True), 7, budget)


def finish(beam, config, budget):
    beam.advance(10**9, 1000, config.patience, budget)
    return config.spell(beam)
