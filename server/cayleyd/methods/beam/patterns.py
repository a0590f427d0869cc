"""The guide for any puzzle: a sum over pattern tables, and a finish in the goal ball."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from cayleyd.arrays import Word
from cayleyd.compute.beams import MOST_CELLS, Beam, Terrain
from cayleyd.events import Progress
from cayleyd.methods.beam.course import Course
from cayleyd.methods.method import Search
from cayleyd.native.budget import Budget
from cayleyd.native.layers import Layers
from cayleyd.native.scorer import PatternGuide
from cayleyd.puzzles.problem import Problem
from cayleyd.tables import balls, patterns
from cayleyd.tables.patterns import PatternTables

TABLE_SHARE, BALL_SHARE = 0.2, 0.1
"""Of a search's time, what may go into tables that later searches will use too."""
WORTH_FINISHING = 0.25
"""A search with this many seconds has the largest tables built afterwards, at idle priority."""
FIXED_SECONDS = 0.4
"""The tables of a repeatable search are the largest that one core is reckoned to build in this."""
BALL_SAMPLE = 256
LEAST_PATIENCE = 24


def courses(search: Search, seconds: float) -> Iterator[Course]:
    """On the tables that such time allows. The first comes before they are built."""
    problem, budget, tables = patterns.refined(search.problem), search.budget, search.tables
    if problem is None or not (catalogue := patterns.catalogue(problem, tables, budget)).designs:
        return
    if search.repeatable:
        first, *larger = catalogue.designs
        design = [first, *(design for design in larger if design.seconds(1) <= FIXED_SECONDS)][-1]
        held = catalogue.get(design, tables, budget)
        yield from itertools.repeat(course(search, problem, held, 0))
    yield course(search, problem, catalogue.best(0, tables, budget), 0)
    held = catalogue.best(TABLE_SHARE * seconds, tables, budget, search.compute.builder)
    if seconds >= WORTH_FINISHING:
        catalogue.finish_later(tables, budget.threads)
    forward = course(search, problem, held, BALL_SHARE * seconds)
    yield from itertools.cycle([forward, _inverse(search, problem, forward)])


def warm(search: Search) -> Iterator[Progress]:
    """Builds the largest tables, and the largest goal ball, that the time allows."""
    problem, budget, tables = patterns.refined(search.problem), search.budget, search.tables
    if problem is None or not (catalogue := patterns.catalogue(problem, tables, budget)).designs:
        return
    yield Progress("pattern tables")
    catalogue.best(budget.remaining / 2, tables, budget)
    yield Progress("goal ball")
    balls.filled(problem, budget.remaining / 2, tables, budget)


def course(search: Search, problem: Problem, held: PatternTables, ball_seconds: float) -> Course:
    """`problem` is the search's own, refined."""
    tokens, given = held.design.tokens, search.problem
    if search.repeatable:
        ball = balls.fixed(problem, search.tables, search.budget)
    else:
        ball = balls.filled(problem, ball_seconds, search.tables, search.budget)
    ball_score = _ball_score(held, ball, search.budget)
    guide = PatternGuide(held.scorer, tokens.undoing, ball, ball_score)
    portable = given.wildcards <= 1 and problem.puzzle.cells <= MOST_CELLS
    terrain = Terrain(guide, held.scoring, ball, ball_score) if portable else None
    if given.wildcards > 1:
        shown = np.zeros(problem.labels, np.uint16)
        shown[problem.goal] = given.goal
        guide.allow(shown, given.goal, given.wildcards)

    def spell(beam: Beam) -> Word | None:
        if beam.remaining < 0:
            return None
        if beam.remaining == 0:
            return tokens.moves[beam.actions()]
        number = ball.number(ball.moves.pack(guide.state(beam.row())[None])[0])
        assert number is not None
        return np.concatenate([tokens.moves[beam.actions()], ball.trace(number)])

    patience = max(LEAST_PATIENCE, 2 * held.deepest)
    reach = 0 if given.wildcards > 1 else ball.depth
    return Course(
        guide,
        guide.row(problem.start),
        spell,
        patience,
        reach=reach,
        thorough=True,
        terrain=terrain,
    )


def _inverse(search: Search, problem: Problem, forward: Course) -> Course:
    """The course from the inverse state, where its path can be turned into one for the state."""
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
