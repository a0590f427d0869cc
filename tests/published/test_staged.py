import numpy as np
import pytest

from cayleyd.events import Outcome, Progress
from cayleyd.families.recognise import named
from cayleyd.published.staged.mask import solve_masked
from cayleyd.published.staged.order import unmasking
from cayleyd.puzzles.problem import Problem
from helpers import (
    budget,
    events,
    plain_distance,
    plain_distances,
    scrambled,
    search_of,
    small_problem,
    solve,
)


@pytest.mark.parametrize("states", [1, 1000])
def test_small_problems_are_solved_just_when_they_can_be(states):
    for seed in range(200):
        problem = small_problem(seed)
        distance = plain_distance(problem)
        result = solve(problem, "staged", states=states, rounds=1)
        assert (result.path is None) == (distance is None), (seed, result.reason)
        if distance is not None:
            assert problem.solved_by(result.path)
            assert result.lower_bound <= distance


@pytest.mark.parametrize("seed", range(40))
def test_a_stage_is_a_shortest_way_to_put_its_cells_right(seed):
    problem = small_problem(seed)
    puzzle, shown = problem.puzzle, np.arange(2)
    start = scrambled(puzzle, seed, 20).start
    goal = np.arange(puzzle.cells, dtype=np.uint16)
    moves = np.arange(puzzle.moves, dtype=np.int32)
    found = solve_masked(
        Problem(puzzle, start, goal), shown, moves, moves[:0], 1e6, search_of(problem)
    )
    distances = plain_distances(puzzle, start)
    assert len(found.word) == min(far for state, far in distances.items() if state[:2] == (0, 1))
    assert puzzle.play(start, found.word)[:2].tolist() == [0, 1]


def test_a_stage_may_replace_recent_moves():
    puzzle = named("lrx_8")
    goal, recent = np.arange(8, dtype=np.uint16), puzzle.word("XLLL")
    problem = Problem(puzzle, puzzle.play(goal, recent), goal)
    found = solve_masked(problem, np.arange(8), np.arange(3), recent[1:], 1e6, search_of(problem))
    assert (puzzle.spell(found.word), found.back) == (["X"], 3)


@pytest.mark.parametrize("order", ["auto", "blocks", "cells"])
@pytest.mark.parametrize("name", ["globe_2/3", "cube_3", "topspin_9/4"])
def test_every_order_covers_the_puzzle(name, order):
    puzzle = named(name)
    cells, widths = unmasking(puzzle, order, budget())
    assert len(set(cells.tolist())) == len(cells)
    assert widths.sum() == puzzle.cells


@pytest.mark.parametrize("name", ["globe_1/6", "globe_2/6", "globe_3/4", "topspin_16/4"])
@pytest.mark.parametrize("like", [1, 2])
def test_far_states_of_either_parity_are_solved(name, like):
    puzzle = named(name)
    for length in 1000, 1001:
        problem = scrambled(puzzle, 1, length, goal=np.arange(puzzle.cells) // like)
        path = solve(problem, "staged", states=10_000, rounds=1).path
        assert problem.solved_by(path)
        assert len(path) < 12 * puzzle.cells


def test_wildcards_leave_the_last_cells_unsolved():
    puzzle = named("globe_1/6")
    strict, wild = (
        solve(scrambled(puzzle, 2, wildcards=wildcards), "staged", states=10_000, rounds=1)
        for wildcards in (0, 10)
    )
    assert len(wild.path) < len(strict.path)


def test_phases_are_streamed_and_stages_shrink_with_their_states():
    problem = scrambled(named("globe_1/4"), 3)

    def stages(states):
        stream = events(problem, "staged", states=states, rounds=1)
        assert stream[-1].outcome == Outcome.SOLVED
        return [event.done for event in stream if isinstance(event, Progress)]

    small, large = stages(100), stages(30_000)
    assert small == sorted(small)
    assert len(set(small)) > len(set(large))
