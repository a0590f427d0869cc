"""`orbits` and `insertion` on puzzles that are known only by their generators."""

from dataclasses import replace

import numpy as np
import pytest

from cayleyd.engine import Request
from cayleyd.errors import BadInput
from cayleyd.events import Outcome
from cayleyd.families.recognise import member_name, named
from cayleyd.puzzles.definition import define
from helpers import plain_distance, scrambled, shared_engine, small_problem, solve


def disguised(name):
    """The puzzle with its cells and moves shuffled and renamed, and the old number of each cell."""
    puzzle, random = named(name), np.random.default_rng(0)
    old = random.permutation(puzzle.cells)
    rows = old.argsort()[puzzle.generators[random.permutation(puzzle.moves)][:, old]]
    return define("disguised", {f"m{i}": row.tolist() for i, row in enumerate(rows)}), old


def sparse(cells, seed):
    """Overlapping short cycles, with their inverses."""
    random, generators = np.random.default_rng(seed), {}
    for first in range(0, cells - 3, 3):
        ring = np.union1d(np.arange(first, first + 4), random.integers(cells, size=1))
        move = np.arange(cells)
        move[ring] = np.roll(ring, 1)
        generators |= {f"g{first}": move.tolist(), f"-g{first}": move.argsort().tolist()}
    return define("sparse", generators)


def length(problem, method="insertion", effort=0.02):
    result = solve(problem, method, effort=effort)
    assert result.path is not None, result.reason
    assert problem.solved_by(result.path)
    return len(result.path)


@pytest.mark.parametrize("method", ["orbits", "insertion"])
@pytest.mark.parametrize(
    ("name", "alike", "most"),
    [("cube_5", 25, 400), ("cube_5", 1, 500), ("cube_3", 9, 150), ("globe_2/6", 1, 250)],
)
def test_a_disguised_puzzle_is_solved(method, name, alike, most):
    puzzle, old = disguised(name)
    assert length(scrambled(puzzle, 1, 1001, old // alike), method) < most


def test_like_pieces_and_wildcards_save_moves():
    puzzle = sparse(40, 0)
    problem = scrambled(puzzle, 0)
    assert length(replace(problem, wildcards=16)) < length(problem)
    assert length(scrambled(puzzle, 0, goal=np.arange(40) % 3)) < length(problem)


def test_small_problems_are_solved_or_refused_with_a_reason():
    solved = 0
    for problem in map(small_problem, range(150)):
        if member_name(problem.puzzle):
            continue
        if not problem.puzzle.undirected:
            with pytest.raises(BadInput, match="no move undoes"):
                solve(problem, "insertion")
            continue
        result, distance = solve(problem, "insertion", effort=0.001), plain_distance(problem)
        if result.path is None:
            assert distance is None or "cycle any three" in result.reason
        else:
            assert len(result.path) >= distance
            solved += 1
    assert solved > 20


def test_it_gives_up_where_nothing_cycles_three_pieces():
    ring = np.arange(31)
    moves = {"l": np.roll(ring, 1), "r": np.roll(ring, -1), "mirror": ring[::-1]}
    puzzle = define("dihedral", {name: move.tolist() for name, move in moves.items()})
    result = solve(scrambled(puzzle, 1), "insertion")
    assert result.outcome == Outcome.GAVE_UP
    assert "cycle any three pieces" in result.reason


def test_it_shortens_the_path_of_another_method():
    problem, engine = scrambled(sparse(40, 0), 2), shared_engine()
    path = solve(problem, "orbits", effort=0.001).path
    request = Request("insertion", options={"effort": "0.05"})
    *_, result = engine.shorten(problem, path, request, engine.budget(60))
    assert len(result.path) < len(path)


def test_auto_and_shorten_turn_to_it_where_it_wins():
    puzzle, old = disguised("cube_5")
    problem = scrambled(puzzle, 1, 1001, old // 25)
    assert solve(problem, work=0.5).method == "insertion"
    path = solve(problem, "chain").path
    assert len(solve(problem, "shorten", work=0.5, known=path).path) < 0.6 * len(path)
