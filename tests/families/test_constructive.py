import numpy as np
import pytest

from cayleyd import limits
from cayleyd.errors import BadInput
from cayleyd.events import Outcome
from cayleyd.families.recognise import named
from cayleyd.puzzles.definition import define
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.reachability import obstacle
from helpers import budget, by_rule, scrambled, solve


def shuffled(puzzle, random, labels=None, wildcards=0):
    """A random state and goal, of which the one need not reach the other."""
    goal = random.permutation(puzzle.cells) % (labels or puzzle.cells)
    goal = goal.astype(np.uint16)
    return Problem(puzzle, random.permutation(goal), goal, wildcards)


@pytest.mark.parametrize("cells", range(4, 16))
def test_a_ring_is_sorted_exactly_when_it_can_be(cells):
    random = np.random.default_rng(cells)
    for width in range(2, cells - 1):
        puzzle = named(f"topspin_{cells}/{width}")
        for seed, labels in enumerate([None, None, 2, 3, cells - 1, cells - 2]):
            problem = shuffled(puzzle, random, labels)
            for posed in problem, scrambled(puzzle, seed, 300 + seed, problem.goal):
                path = by_rule(posed)
                assert (path is None) == bool(obstacle(posed, budget())), (width, labels)
                assert path is None or posed.solved_by(path)


@pytest.mark.parametrize("family", ["pancake", "burnt_pancake", "reversals"])
def test_a_stack_is_sorted_in_few_moves(family):
    random = np.random.default_rng(0)
    for size in [*range(2, 12)] * 8 + [100]:
        puzzle = named(f"{family}_{size}")
        for labels in None, 3:
            problem = scrambled(puzzle, size, 400, shuffled(puzzle, random, labels).goal)
            path = by_rule(problem)
            assert problem.solved_by(path)
            assert len(path) <= {"pancake": 2, "burnt_pancake": 3, "reversals": 1}[family] * size


@pytest.mark.parametrize("name", ["topspin_1000/4", "lrx_400", "topspin_402/151", "topspin_301/7"])
def test_a_large_ring(name):
    puzzle, random = named(name), np.random.default_rng(0)
    goal = np.arange(puzzle.cells, dtype=np.uint16)
    laps = random.integers(puzzle.cells, size=3000)
    word = np.concatenate([[0] * lap + [2] for lap in laps], dtype=np.int32)
    result = solve(Problem(puzzle, puzzle.play(goal, word), goal), "constructive")
    assert result.outcome == Outcome.SOLVED
    assert len(result.path) < puzzle.cells**2


@pytest.mark.parametrize("cells", [30, 100, 1000])
def test_a_nearly_solved_ring_gets_a_short_path(cells):
    puzzle, goal = named(f"topspin_{cells}/4"), np.arange(cells, dtype=np.uint16)
    start = goal.copy()
    start[[3, 4, 6]] = 4, 6, 3
    problem = Problem(puzzle, np.roll(start, 2), goal)
    path = by_rule(problem)
    assert problem.solved_by(path)
    assert len(path) < 120


@pytest.mark.parametrize(
    "name",
    [
        *("lrx_2", "lrx_3", "topspin_9/9", "topspin_200/199", "wreath_3", "wreath_6", "wreath_33"),
        *("rings_20/5/20/5", "rings_12/6/12/6", "rings_9/0/14/0", "rings_2/1/30/11", "wreath_140"),
    ],
)
def test_crossing_rings_and_small_groups(name):
    puzzle = named(name)
    for goal in np.arange(puzzle.cells), np.arange(puzzle.cells) % 3:
        result = solve(scrambled(puzzle, 1, 3001, goal), "constructive")
        assert result.path is not None
        assert result.method == "constructive"


@pytest.mark.parametrize("wildcards", [0, 6])
def test_commutators_do_most_of_a_coloured_wreath(wildcards):
    puzzle = named("wreath_50")
    problem = scrambled(puzzle, 0, 20_000, puzzle.goal, wildcards)
    assert 2 * len(solve(problem, "constructive").path) < len(solve(problem, "chain").path)


def test_rings_of_any_shape():
    random = np.random.default_rng(0)
    for seed in range(25):
        a, b = random.integers(2, 16, size=2)
        puzzle = named(f"rings_{a}/{random.integers(1, a)}/{b}/{random.integers(1, b)}")
        goal = shuffled(puzzle, random, [None, 2, 5][seed % 3]).goal
        assert solve(scrambled(puzzle, seed, 501, goal), "constructive").path is not None


def test_wildcards_excuse_what_no_rule_can_sort():
    puzzle, goal = named("topspin_21/4"), np.arange(21, dtype=np.uint16)
    start = scrambled(puzzle, 0, goal=[1, 0, *range(2, 21)]).start
    assert solve(Problem(puzzle, start, goal), "constructive").outcome == Outcome.UNREACHABLE
    assert solve(Problem(puzzle, start, goal, 2), "constructive").outcome == Outcome.SOLVED


@pytest.mark.parametrize("name", ["topspin_20/4", "pancake_9", "burnt_pancake_6", "reversals_7"])
def test_a_family_is_recognised_by_its_generators(name):
    rows = np.random.default_rng(0).permutation(named(name).generators)
    problem = scrambled(define("mine", {f"m{i}": row for i, row in enumerate(rows)}), 0)
    assert problem.solved_by(solve(problem, "constructive").path)


def test_other_puzzles_are_refused():
    with pytest.raises(BadInput, match="sorts only"):
        solve(scrambled(named("cube_2"), 0), "constructive")


def test_the_limit_on_a_path_is_named(monkeypatch):
    monkeypatch.setattr(limits, "PATH_MOVES", limits.Limit("moves in a path", 500))
    result = solve(shuffled(named("topspin_100/4"), np.random.default_rng(0)), "constructive")
    assert (result.outcome, result.reason) == (
        Outcome.GAVE_UP,
        "the path passed the limit of 500 moves",
    )
