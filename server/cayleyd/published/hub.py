"""Sparse trees from both ends, whose closest states are joined by cycle intersection."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

import numpy as np
from msgspec import Meta

from cayleyd.arrays import Keys
from cayleyd.compute.interface import Metric, Space
from cayleyd.events import Event
from cayleyd.native.hubs import SparseTree
from cayleyd.published.ici.options import IciOptions
from cayleyd.published.ici.rounds import connect, finish, metric_of
from cayleyd.published.ici.side import End, ends
from cayleyd.schedule.task import Search
from cayleyd.search.method import Method, one_task

STATE_WORK, CELL_WORK = 2e-6, 2e-10
"""Of growing a tree by a state, and of comparing two states in one cell."""


class HubOptions(IciOptions, frozen=True, kw_only=True):
    levels: Annotated[int, Meta(ge=0, le=100_000, description="The depth of each tree")] = 200
    hubs: Annotated[
        int, Meta(ge=0, le=10_000, description="States kept a level for their unseen neighbours")
    ] = 7
    random_hubs: Annotated[
        int, Meta(ge=0, le=10_000, description="States kept a level at random")
    ] = 3


def _run(search: Search, options: HubOptions) -> Iterator[Event]:
    path = yield from connect(search, options, *_hubs(search, options))
    yield from finish(search, options, path, METHOD.name)


def _hubs(search: Search, options: HubOptions) -> tuple[End, End]:
    """The closest pair of the trees' states. The roots are among them, and win every tie."""
    start, goal = ends(search.problem)
    ours, theirs = _grow(search, options, start), _grow(search, options, goal)
    size = len(ours.states) * start.state.nbytes + 2 * (ours.states.nbytes + theirs.states.nbytes)
    with search.budget.memory.lease(size):
        here, there = _touching(search, ours, theirs) or _closest(
            search, metric_of(search.problem, options), start.space, ours, theirs
        )
    return _moved(start, ours, here), _moved(goal, theirs, there)


def _grow(search: Search, options: HubOptions, end: End) -> SparseTree:
    tree = SparseTree(end.space.moves, end.state, int(search.random.integers(2**63)), search.budget)
    tree.grow(options.levels, options.hubs, options.random_hubs)
    search.work.spend(STATE_WORK * len(tree.states))
    return tree


def _touching(search: Search, ours: SparseTree, theirs: SparseTree) -> tuple[int, int] | None:
    """The shallowest state of both trees. No breakpoints between two states do not make them so."""
    twins = theirs.states.find(_keys(ours), search.budget)
    shared = np.flatnonzero(twins >= 0)
    if not len(shared):
        return None
    here = int(shared[np.argmin(shared + twins[shared])])
    return here, int(twins[here])


def _closest(
    search: Search, metric: Metric, space: Space, ours: SparseTree, theirs: SparseTree
) -> tuple[int, int]:
    batch = search.compute.upload(space, _keys(theirs), search.budget)
    near = search.compute.nearest(metric, space.moves.unpack(_keys(ours)), batch, 1, search.budget)
    search.work.spend(CELL_WORK * space.puzzle.cells * len(ours.states) * len(theirs.states))
    closest = np.flatnonzero(near.distances == near.distances.min())
    here = int(closest[np.argmin(closest + near.columns[closest, 0])])
    return here, int(near.columns[here, 0])


def _keys(tree: SparseTree) -> Keys:
    return tree.states.take(np.arange(len(tree.states)))


def _moved(end: End, tree: SparseTree, number: int) -> End:
    (state,) = end.space.moves.unpack(tree.states.take(np.array([number])))
    return replace(end, state=state, approach=tree.word_to(number))


METHOD = Method(
    "hub",
    "Sparse trees from both ends, joined by cycle intersection",
    one_task(_run),
    HubOptions,
    vulkan=True,
)
