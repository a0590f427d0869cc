"""The guide for any puzzle: a sum over pattern tables, and a finish in the goal ball."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, State, Word
from cayleyd.compute.beams import MOST_CELLS, Beam, TableLayout
from cayleyd.events import Progress
from cayleyd.native.budget import Budget
from cayleyd.native.layers import Layers
from cayleyd.native.scorer import PatternGuide
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.task import Search
from cayleyd.search.beam.config import BeamConfig
from cayleyd.search.exact.goal_ball import GoalBall
from cayleyd.search.exact.table_choice import TableChoice
from cayleyd.tables import patterns
from cayleyd.tables.patterns import PatternTables

TABLE_PART, BALL_PART = 0.2, 0.06
"""Of the work that is in sight, what goes into tables. Later searches use them too."""
SIGHT = 4
"""Times the work that the task will have had by the end of its slice."""
WORTH_FINISHING, LATER = 0.05, 4.0
"""Once tables may take the first of these, those of the second are built at idle priority."""
BALL_SAMPLE = 256
LEAST_PATIENCE = 24
STATE_WORK, CHILD_WORK, VIEW_WORK = 100e-9, 10e-9, 7e-9


def configs(search: Search, allowed: Callable[[], float] | None = None) -> Iterator[BeamConfig]:
    """From the state and from its inverse in turn, each on the tables that are then `allowed`."""
    problem, budget, tables = patterns.refined(search.problem), search.budget, search.tables
    if problem is None or not (catalogue := patterns.catalogue(problem, tables, budget)).designs:
        return
    ball, choice = GoalBall(problem, search), TableChoice(search, catalogue)

    def made(turn: int) -> BeamConfig:
        work = allowed() if allowed else TABLE_PART * _in_sight(search) * (turn > 0)
        held = choice.tables(work, search.compute.builder)
        if work >= WORTH_FINISHING and not (allowed or search.repeatable):
            catalogue.finish_later(LATER * budget.threads / 2, tables, budget.threads)
        forward = config(search, problem, held, ball.filled(work * BALL_PART / TABLE_PART))
        return _inverse(search, problem, forward) if turn % 2 else forward

    yield from map(made, itertools.count())


def for_any_state(search: Search, work: float, ball: Layers) -> Callable[[State], BeamConfig]:
    """For states of a refined problem, on the tables that so much work builds."""
    catalogue = patterns.catalogue(search.problem, search.tables, search.budget)
    shared = config(search, search.problem, TableChoice(search, catalogue).tables(work), ball)
    guide = shared.guide
    assert isinstance(guide, PatternGuide)
    return lambda state: replace(shared, start=guide.row(state))


def ball_work(search: Search) -> float:
    return BALL_PART * _in_sight(search)


def _in_sight(search: Search) -> float:
    """Summed over the problems that share the tables. A first path does not wait for large ones."""
    work = search.work
    coming = 0 if search.incumbent.path is None else work.slice.left
    return work.sharers * min(work.outlook, SIGHT * (work.spent + coming))


def warm(search: Search) -> Iterator[Progress]:
    """Builds the tables and the goal ball that would suit a search of some minutes."""
    problem, budget, tables = patterns.refined(search.problem), search.budget, search.tables
    if problem is None or not (catalogue := patterns.catalogue(problem, tables, budget)).designs:
        return
    yield Progress("pattern tables")
    TableChoice(search, catalogue).tables(search.work.slice.left / 2)
    yield Progress("goal ball")
    GoalBall(problem, search).filled(search.work.slice.left / 4)


def config(search: Search, problem: Problem, held: PatternTables, ball: Layers) -> BeamConfig:
    """`problem` is the search's own, refined."""
    tokens, given = held.design.tokens, search.problem
    ball_score = _ball_score(held, ball, search.budget)
    guide = PatternGuide(held.scorer, tokens.undoing, ball, ball_score)
    portable = given.wildcards <= 1 and problem.puzzle.cells <= MOST_CELLS

    def places(row: NDArray[np.uint8]) -> tuple[Indices, int]:
        return guide.state(row).argsort(kind="stable")[tokens.numbers], 0

    layout = TableLayout(guide, held.scoring, places, ball, ball_score)
    if given.wildcards > 1:
        shown = np.zeros(problem.labels, np.uint16)
        shown[problem.goal] = given.goal
        guide.allow(shown, given.goal, given.wildcards)

    def spell(beam: Beam) -> Word | None:
        if beam.remaining < 0:
            return None
        return np.concatenate([tokens.moves[beam.actions()], layout.finish(beam)])

    patience = max(LEAST_PATIENCE, 2 * held.deepest)
    reach = 0 if given.wildcards > 1 else ball.depth
    return BeamConfig(
        guide,
        guide.row(problem.start),
        spell,
        patience,
        STATE_WORK + CHILD_WORK * len(tokens.moves) + VIEW_WORK * len(held.views),
        reach=reach,
        thorough=True,
        paired=False,
        layout=layout if portable else None,
    )


def _inverse(search: Search, problem: Problem, forward: BeamConfig) -> BeamConfig:
    """The config from the inverse state, where its path can be turned into one for the state."""
    if not (problem.distinct and problem.puzzle.undirected) or search.problem.wildcards > 1:
        return forward
    assert isinstance(forward.guide, PatternGuide)

    def spell(beam: Beam) -> Word | None:
        path = forward.spell(beam)
        return None if path is None else problem.puzzle.inverses[path[::-1]]

    start = forward.guide.row(problem.start.argsort().astype(np.uint16))
    return replace(forward, start=start, spell=spell)


def _ball_score(held: PatternTables, ball: Layers, budget: Budget) -> int:
    """About the highest score in the ball, from a sample. A look into it costs a cache miss."""
    inner = sum(ball.sizes[: max(1, ball.depth)])
    sample = ball.store.take(np.linspace(0, inner - 1, min(inner, BALL_SAMPLE)).astype(np.int64))
    return int(held.scorer.children(sample, False, budget).max())
