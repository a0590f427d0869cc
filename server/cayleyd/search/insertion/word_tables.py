"""The word tables of a layout, which orbits of one kind share."""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from cayleyd.native.budget import Budget
from cayleyd.puzzles.metric import Metric
from cayleyd.schedule.pool import parallel_map
from cayleyd.schedule.task import Search
from cayleyd.search.insertion.plan import Layout, Orbit
from cayleyd.tables.cache import Key
from cayleyd.tables.three_cycles import WordTable


def word_tables(search: Search, layout: Layout) -> list[WordTable]:
    metric = layout.metric(search)
    names = [(it.kind.name, metric and _costs(metric, it).tobytes()) for it in layout.orbits]
    kinds = dict(zip(names, layout.orbits, strict=True))
    built = parallel_map(partial(word_table, search, layout), [*kinds.values()], search.budget)
    return list(map(dict(zip(kinds, built, strict=True)).__getitem__, names))


def _costs(metric: Metric, orbit: Orbit) -> NDArray[np.float64]:
    return metric.alone(orbit.layers // 2) / metric.scale


def word_table(search: Search, layout: Layout, orbit: Orbit) -> WordTable:
    def build(budget: Budget) -> WordTable:
        layers = replace(layout.layers(search.problem.puzzle, orbit), costs=costs)
        kind, disk = orbit.kind, search.tables.disk
        return WordTable.of(name, layers, kind.seeds, kind.twists, disk, budget)

    costs = _costs(metric, orbit) if (metric := layout.metric(search)) else None
    name = orbit.kind.name if costs is None else (orbit.kind.name, costs.tobytes())
    return search.tables.get_or_finish_later(Key(WordTable, name), build, search.budget)
