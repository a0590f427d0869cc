"""Runs of the pattern beam on a given device, without the driver around them."""

import numpy as np

from cayleyd.compute import Cpu
from cayleyd.compute.beams import Widths
from cayleyd.memory import Memory
from cayleyd.methods.beam import patterns as guide
from cayleyd.methods.method import Record, Search
from cayleyd.tables import patterns
from cayleyd.tables.cache import Tables
from cayleyd.tables.disk import Disk

TABLES = Tables(Memory(1 << 30), Disk(None))


def course_for(problem, tokens, budget):
    refined = patterns.refined(problem)
    catalogue = patterns.catalogue(refined, TABLES, budget)
    held = catalogue.get(catalogue.designs[tokens - 1], TABLES, budget)
    search = Search(problem, budget, np.random.default_rng(0), TABLES, Cpu(), Record())
    return guide.course(search, refined, held, 0), held


def started(compute, course, width, budget):
    return compute.beam(course.terrain, course.start, Widths(width, width, True), 7, budget)


def finish(beam, course, budget):
    beam.advance(10**9, 1000, course.patience, budget)
    return course.spell(beam)
