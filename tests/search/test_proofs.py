"""Whatever is called proved agrees with plain breadth-first search."""

import itertools
from collections import Counter

import numpy as np
import pytest

from cayleyd.engine import Engine
from cayleyd.events import Bound
from cayleyd.families.recognise import named
from cayleyd.puzzles.problem import Problem
from cayleyd.search.exact import bidirectional as exact
from cayleyd.search.exact.provers import Meeting
from disguises import of_rows
from helpers import (
    events,
    plain_distance,
    plain_distances,
    scrambled,
    small_problem,
    solve,
)


def check_against(distance, heard):
    result = heard[-1]
    if distance is None:
        assert result.outcome == "unreachable" and result.reason
        return
    assert (result.outcome, len(result.path)) == ("optimal", distance)
    bounds = [event.length for event in heard if isinstance(event, Bound)]
    assert bounds == sorted(set(bounds)) and all(bound <= distance for bound in bounds)


@pytest.fixture
def only_ida(monkeypatch):
    """Small puzzles would otherwise be settled before IDA* has its turn."""
    monkeypatch.setattr(exact, "GLANCE", 0)
    monkeypatch.setattr(exact, "GLANCE_PART", 0)
    monkeypatch.setattr(Meeting, "work_to", lambda *_: 5.0)
    monkeypatch.setattr("cayleyd.engine.portfolio.first_paths", lambda _: ())
    monkeypatch.setattr("cayleyd.engine.portfolio.improvers", lambda _: ())
    return Engine(memory=1 << 30)


@pytest.mark.parametrize("method", ["bfs", "bidirectional", "optimal", "auto"])
def test_small_problems_are_settled_exactly(method):
    for seed in range(150):
        problem = small_problem(seed)
        check_against(plain_distance(problem), events(problem, method))


def test_ida_agrees_on_small_problems(only_ida):
    searched = 0
    for seed in range(300):
        problem = small_problem(seed)
        if (distance := plain_distance(problem)) is not None:
            heard = events(problem, "optimal", engine=only_ida)
            check_against(distance, heard)
            searched += any("IDA*" in getattr(event, "phase", "") for event in heard)
    assert searched > 20


@pytest.mark.parametrize(
    ("name", "goal"),
    [
        ("topspin_10/4", None),
        ("lrx_9", None),
        ("lrx_14", [0] * 5 + [1] * 5 + [2] * 4),
        ("wreath_7/7", None),
        ("globe_1/3", [0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5]),
        ("cube_2", None),
        ("cube_2", np.arange(24) // 4),
    ],
)
def test_ida_agrees_with_bidirectional_search(name, goal, only_ida):
    for seed in range(3):
        problem = scrambled(named(name), seed, 301, goal)
        distance = len(solve(problem, "bidirectional").path)
        heard = events(problem, "optimal", engine=only_ida)
        check_against(distance, heard)
        assert any("IDA*" in getattr(event, "phase", "") for event in heard)


def test_ida_finds_one_path_on_any_number_of_threads(only_ida, monkeypatch):
    monkeypatch.setattr("cayleyd.search.exact.pruning.TABLE_PART", 0)
    problem = scrambled(named("topspin_13/4"), 5, 5000)
    engines = [Engine(memory=1 << 30, threads=threads) for threads in (1, 2, 5)]
    paths = {tuple(solve(problem, "optimal", engine=engine).path) for engine in engines}
    assert len(paths) == 1


@pytest.mark.parametrize("wildcards", [2, 3, 5, 7])
def test_wildcards_shorten_the_proved_path(wildcards):
    for seed in range(3):
        problem = scrambled(named("topspin_8/4"), seed, wildcards=wildcards)
        for method in "bidirectional", "optimal":
            check_against(plain_distance(problem), events(problem, method))


def test_a_proof_out_of_reach_still_gives_a_path_and_a_bound():
    result = solve(scrambled(named("cube_3"), 1), "optimal", work=0.6)
    assert result.outcome == "solved"
    assert 6 < result.lower_bound < len(result.path)


def test_a_search_that_fills_the_memory_budget_ends_with_an_outcome():
    problem = scrambled(named("topspin_20/4"), 1, 5000)
    for method in "bfs", "bidirectional":
        result = solve(problem, method, engine=Engine(memory=16 << 20))
        assert result.outcome == "gave_up" and "memory budget" in result.reason
        assert result.lower_bound > 10
    assert solve(problem, work=0.3, engine=Engine(memory=16 << 20)).outcome == "solved"


def test_growth_agrees_with_plain_search():
    engine = Engine(memory=1 << 30)
    problems = [small_problem(seed) for seed in range(60)]
    for name in "topspin_8/4", "pancake_7", "topspin_9/4":
        cells = np.arange(named(name).cells, dtype=np.uint16)
        problems.append(Problem(named(name), cells, cells))
    for problem in problems:
        counts = Counter(plain_distances(problem.puzzle, problem.goal).values())
        *_, growth = engine.growth(problem.puzzle, problem.goal, engine.budget(60))
        assert growth.complete and list(growth.layers) == [counts[d] for d in sorted(counts)]


def test_costs_that_are_split_bound_swaps_closely():
    swaps = of_rows([np.r_[:it, it + 1, it, it + 2 : 16] for it in range(15)])
    problem = scrambled(swaps, 1, 5001)
    inversions = sum(a > b for a, b in itertools.combinations(problem.start.tolist(), 2))
    assert inversions - 6 <= solve(problem, "optimal", work=1).lower_bound <= inversions
