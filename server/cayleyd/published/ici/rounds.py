"""The rounds of cycle intersection, from two ends to a path."""

import itertools
from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from cayleyd import events, limits
from cayleyd.arrays import Keys, State, Word
from cayleyd.compute import Cpu
from cayleyd.compute.interface import Metric, is_ring
from cayleyd.errors import Exhausted, OutOfMemory, PastLimit
from cayleyd.events import DeviceChange, Event, Intersection, Round, Solution
from cayleyd.native import metrics
from cayleyd.native.budget import Budget
from cayleyd.native.store import Store
from cayleyd.published.ici.options import IciOptions
from cayleyd.published.ici.side import End, Side
from cayleyd.published.ici.trail import Route
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.task import Search
from cayleyd.search.shorten.tidy import tidy

ROUND_WORK, STATE_WORK, CELL_WORK = 1e-3, 4e-8, 7e-9
"""A state that is swept also pays for the words that were ranked and dropped."""


def metric_of(problem: Problem, options: IciOptions) -> Metric:
    ring, name = is_ring(problem.puzzle), options.distance
    if name == "auto":
        name = "breakpoints" if ring else "hamming"
    return Metric(name, ring, problem.distinct)


def connect(
    search: Search, options: IciOptions, start: End, goal: End
) -> Generator[Event, None, Word]:
    """Reports rounds until the sides intersect, and returns the whole path."""
    size = options.kept * options.cycle_limit
    compute, record = search.compute.assign(
        (search.problem.puzzle.digest, options), size, search.budget
    )
    rounds = partial(_rounds, options, start, goal)
    try:
        return (yield from rounds(replace(search, compute=compute), partial(record, size)))
    except (OutOfMemory, PastLimit) as limit:
        if search.compute.required or compute.name == Cpu.name:
            raise
        reason = str(limit)
    compute, remedy = search.compute.recover()
    yield DeviceChange(compute.name, f"{reason}, and {remedy}")
    return (yield from rounds(replace(search, compute=compute), lambda seconds: None))


def _rounds(
    options: IciOptions, start: End, goal: End, search: Search, timed: Callable[[float], None]
) -> Generator[Event, None, Word]:
    forward, backward = Side(search, options, start), Side(search, options, goal)
    metric = metric_of(search.problem, options)
    a_state = STATE_WORK + CELL_WORK * search.problem.puzzle.cells
    if np.array_equal(start.state, goal.state):
        yield _intersection(0, forward.route, backward.route)
        return _join(forward.route, backward.route)

    def target(other: Side) -> State:
        return other.bridge if options.steering == "bridges" else other.end.state

    def report(number: int) -> Round:
        return Round(
            number,
            _summary(forward, target(backward), metric, search.budget),
            _summary(backward, target(forward), metric, search.budget),
        )

    for number in range(1, options.rounds + 1) if options.rounds else itertools.count(1):
        began = search.budget.elapsed
        forward.expand()
        backward.expand()
        shared = _shared(search, forward, backward)
        timed(search.budget.elapsed - began)
        search.work.spend(ROUND_WORK + a_state * (len(forward.batch) + len(backward.batch)))
        if len(shared):
            tried = search.random.choice(shared, min(options.ptr, len(shared)), replace=False)
            ways = [(forward.route_to(key), backward.route_to(key)) for key in tried[:, None]]
            best = int(np.argmin([there.length + back.length for there, back in ways]))
            forward.advance(tried[[best]])
            backward.advance(tried[[best]])
            yield report(number)
            yield from (_intersection(number, *way) for way in ways)
            return _join(*ways[best])
        if (solved := _within_wildcards(search, forward)) is not None:
            forward.advance(solved)
            yield report(number)
            stay = goal.counter.extend(None, goal.approach[:0])
            yield _intersection(number, forward.route, stay)
            return _join(forward.route, stay)
        forward.advance(forward.choose_bridge(metric, target(backward)))
        backward.advance(backward.choose_bridge(metric, target(forward)))
        yield report(number)
    raise Exhausted(f"the sides did not intersect within the limit of {options.rounds:,} rounds")


def finish(search: Search, options: IciOptions, path: Word, method: str) -> Iterator[Event]:
    yield Solution(path, method)
    if options.shorten:
        yield from tidy(search, path, method, depth=options.hop_depth)


def _within_wildcards(search: Search, forward: Side) -> Keys | None:
    """A state of the sweep that counts as solved, though the goal itself may be out of reach."""
    problem = search.problem
    if not problem.wildcards:
        return None
    goal = problem.goal[None]
    near = search.compute.nearest(Metric("hamming"), goal, forward.batch, 1, search.budget)
    if near.distances[0, 0] > problem.wildcards:
        return None
    return forward.batch.take(near.columns[0], search.budget)


def _shared(search: Search, forward: Side, backward: Side) -> Keys:
    """The distinct states that one side has just swept and that the other has seen."""
    ours, theirs, budget = forward.batch, backward.batch, search.budget
    fresh = search.compute.common(ours, theirs, budget)
    earlier = backward.seen.among(ours, budget), forward.seen.among(theirs, budget)
    keys = np.concatenate([fresh, *earlier])
    return keys[Store(keys.shape[1], budget.memory).add(keys, budget)] if len(keys) else keys


def _summary(side: Side, target: State, metric: Metric, budget: Budget) -> events.Side:
    moves = side.end.space.moves
    (distance,) = metrics.paired(moves, metric, target[None], moves.pack(side.bridge[None]), budget)
    return events.Side(len(side.seen), int(distance), side.route.counts)


def _intersection(number: int, there: Route, back: Route) -> Intersection:
    return Intersection(number, there.length + back.length, there.counts, back.counts)


def _join(there: Route, back: Route) -> Word:
    length, limit = there.length + back.length, limits.PATH_MOVES.value
    if length > limit:
        raise Exhausted(f"the path of {length:,} moves is past the limit of {limit:,}")
    return np.concatenate([there.word(), back.word()[::-1]])
