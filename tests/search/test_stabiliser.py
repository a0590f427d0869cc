import runpy
from pathlib import Path

import numpy as np
import pytest

from cayleyd.engine import Engine, portfolio
from cayleyd.events import Outcome, Progress
from cayleyd.families.recognise import named
from cayleyd.puzzles.definition import define
from cayleyd.puzzles.labels import ranked
from cayleyd.puzzles.pieces import pieces
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.scramble import uniform
from helpers import events, plain_distance, scrambled, shared_engine, small_problem, solve

SETS = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "generator_sets.py"))


def uniform_problem(puzzle, goal, seed=0):
    goal = np.unique(goal, return_inverse=True)[1].astype(np.uint16)
    random = np.random.default_rng(seed)
    return Problem(puzzle, uniform(puzzle, goal, 1, random, shared_engine().budget(30))[0], goal)


def rotations(lengths):
    """One generator with cycles of these lengths."""
    cycles = np.split(np.arange(sum(lengths)), np.cumsum(lengths)[:-1])
    return np.concatenate([np.roll(cycle, 1) for cycle in cycles])


def test_a_path_is_found_exactly_when_plain_search_finds_one():
    for seed in range(300):
        problem = small_problem(seed)
        result = solve(problem, "chain")
        if plain_distance(problem) is None:
            assert result.outcome == Outcome.UNREACHABLE, seed
        else:
            assert result.path is not None, seed


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("kind", SETS["KINDS"])
def test_groups_of_every_kind(kind, directed):
    for cells in 11, 40:
        random = np.random.default_rng([cells, directed])
        puzzle = define(kind, SETS["draw"](kind, cells, directed, random))
        for labels in 2, cells // 2, 1000:
            goal = random.permutation(puzzle.cells) % labels
            result = solve(uniform_problem(puzzle, goal), "chain")
            assert result.path is not None, result.reason
            assert len(result.path) < 100_000


@pytest.mark.parametrize(("name", "most"), [("cube_3", 120), ("cube_4", 450), ("globe_3/4", 300)])
def test_words_are_short_on_twisty_puzzles(name, most):
    puzzle = named(name)
    for goal in np.arange(puzzle.cells), np.arange(puzzle.cells) * 6 // puzzle.cells:
        assert len(solve(uniform_problem(puzzle, goal), "chain").path) < most


def test_an_inverse_that_is_a_high_power_is_spelled_in_full():
    puzzle = define("clock", {"tick": rotations([3, 4, 5, 7, 11, 13])})
    goal = np.arange(puzzle.cells, dtype=np.uint16)
    assert len(solve(Problem(puzzle, puzzle.generators[0], goal), "chain").path) == 60_059


def test_a_path_past_the_limit_is_given_up():
    puzzle = define("clock", {"tick": rotations([3, 5, 7, 11, 13, 17, 19, 23])})
    goal = np.arange(puzzle.cells, dtype=np.uint16)
    result = solve(Problem(puzzle, puzzle.generators[0], goal), "chain")
    assert result.outcome == Outcome.GAVE_UP
    assert "limit of 10,000,000 moves" in result.reason


def test_wildcards_are_spent_on_a_twisted_corner():
    puzzle = named("cube_4")
    goal = ranked(puzzle.goal)[1]
    corner = next(kind for kind in pieces(puzzle) if kind.shape == (8, 3))[0]
    twisted = goal.copy()
    twisted[corner] = np.roll(goal[corner], 1)
    start = scrambled(puzzle, 0, goal=twisted).start
    assert solve(Problem(puzzle, start, goal, 3), "chain").outcome == Outcome.SOLVED


def test_a_state_outside_the_group_is_not_taken_for_one_inside(monkeypatch):
    """The engine's own check may run out of time, so the method must not rely on it."""
    monkeypatch.setattr(portfolio, "obstacle", lambda problem, budget: None)
    puzzle = define("even", {"a": rotations([15, 1, 1]), "b": np.r_[1, 2, 0, 3:17]})
    goal = np.arange(17, dtype=np.uint16)
    for swap in [0, 1], [0, 16], [15, 16]:
        start = goal.copy()
        start[swap] = swap[::-1]
        start[[5, 6, 7]] = 6, 7, 5
        assert solve(Problem(puzzle, start, goal), "chain").outcome == Outcome.UNREACHABLE
        assert solve(Problem(puzzle, start, goal, 2), "chain").path is not None


def test_a_broken_piece_is_not_taken_for_a_whole_one(monkeypatch):
    monkeypatch.setattr(portfolio, "obstacle", lambda problem, budget: None)
    puzzle = named("cube_4")
    goal = np.arange(puzzle.cells, dtype=np.uint16)
    for kind in pieces(puzzle):
        start, cells = goal.copy(), kind[:3, -1]
        start[cells] = np.roll(cells, 1)
        assert (solve(Problem(puzzle, start, goal), "chain").path is None) == (kind.shape[1] > 1)


@pytest.mark.parametrize("labels", [3, 299, 300])
def test_an_orbit_too_large_for_a_table_of_triples(labels):
    random = np.random.default_rng(0)
    puzzle = define("large", SETS["draw"]("uniform", 300, False, random))
    assert solve(uniform_problem(puzzle, np.arange(300) % labels), "chain").path is not None


def test_the_table_stays_warm_and_is_counted():
    engine, puzzle = Engine(memory=1 << 28), named("cube_3")
    first, second = (events(scrambled(puzzle, 0), "chain", engine=engine) for _ in range(2))
    assert any(isinstance(event, Progress) for event in first)
    assert not any(isinstance(event, Progress) for event in second)
    assert first[-1].path.tolist() == second[-1].path.tolist()
    status = engine.status()
    assert [table.description for table in status.tables] == ["stabiliser chain of cube_3/3/3"]
    assert status.memory_used == status.tables[0].nbytes > 0


def test_the_limits_of_memory_and_time_are_named():
    problem = scrambled(named("wreath_100"), 0)
    small, fresh = Engine(memory=1 << 20), Engine(memory=1 << 28)
    assert "memory budget" in solve(problem, "chain", engine=small).reason
    assert small.status().memory_used == 0
    assert "time budget" in solve(problem, "chain", 1e-4, engine=fresh).reason
