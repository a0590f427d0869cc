"""`orbits` and `insertion` on puzzles that are known only by their generators."""

import math
from dataclasses import replace

import numpy as np
import pytest

from cayleyd.engine import Engine
from cayleyd.errors import BadInput
from cayleyd.events import Outcome
from cayleyd.families.recognise import member_name, named
from cayleyd.puzzles.group import order
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.work import Allowance
from cayleyd.search.insertion.anatomy import anatomy_of
from cayleyd.search.insertion.general import GeneralPlan
from cayleyd.search.insertion.stages import stages_of
from cayleyd.search.insertion.turns import Turns
from disguises import beside, of_rows
from helpers import budget, effect, plain_distance, scrambled, search_of, small_problem, solve
from puzzle_makers import cuboid, edge_turning_cube, sparse, torus

PUZZLES = {
    "torus": torus(6, 7),
    "torus with all powers": torus(6, 6, range(1, 6)),
    "cuboid": cuboid(3, 3, 5),
    "cuboid of half turns": cuboid(3, 4, 5),
    "twisting pieces": sparse(16, 1, twists=3),
    "two kinds of piece": beside(*(sparse(13, it, twists=it).generators for it in (1, 2))),
    "deep cut": edge_turning_cube(),
}


def length(problem, method="insertion", effort=0.02, **settings):
    result = solve(problem, method, effort=effort, **settings)
    assert result.path is not None, result.reason
    assert problem.solved_by(result.path)
    return len(result.path)


def yardstick(puzzle):
    return math.log(order(puzzle, budget())) / math.log(puzzle.moves)


@pytest.mark.parametrize("name", PUZZLES)
def test_paths_are_within_a_few_yardsticks(name):
    problem = scrambled(PUZZLES[name], 1, 1001)
    assert length(problem, effort=0.1) < 5 * yardstick(problem.puzzle)
    assert length(problem, "orbits") < 10 * yardstick(problem.puzzle)


@pytest.mark.parametrize("name", PUZZLES)
def test_a_word_moves_only_its_own_orbit_and_those_of_later_stages(name):
    search = search_of(scrambled(PUZZLES[name], 0))
    turns = Turns(search.problem.puzzle, search.budget)
    anatomy, stages = anatomy_of(turns.puzzle), stages_of(turns, search)
    assert stages.numbers.max() >= 0
    for orbit, (flags, words) in enumerate(zip(anatomy.orbits, stages.words, strict=True)):
        others = (stages.numbers >= stages.numbers[orbit]) | (stages.numbers < 0)
        kept = anatomy.cells([it for it in np.flatnonzero(others) if it != orbit])
        for word in words.seeds + words.sparse:
            assert np.array_equal(effect(anatomy.marked, word)[kept], kept)
        for seed in words.seeds:
            moved = effect(turns.puzzle, seed)
            assert np.sum(moved[flags.cells] != flags.cells) == 3 * flags.twists
            assert np.array_equal(moved[moved[moved[flags.cells]]], flags.cells)


@pytest.mark.parametrize("seed", range(24))
def test_any_twists_labels_and_wildcards_are_solved_with_or_without_inverses(seed):
    random = np.random.default_rng(seed)
    puzzle = sparse(13, seed % 6, twists := 1 + seed % 6, inverses=seed % 4 > 0)
    kinds = random.integers(random.choice([3, 99]), size=(13, 1))
    periods = random.choice([1, twists, twists, twists], size=99)[kinds] if seed % 3 else twists
    goal = (twists * kinds + np.arange(twists) % periods).ravel()
    problem = scrambled(puzzle, seed, 300, goal, int(random.choice([0, 0, 7])))
    assert problem.solved_by(solve(problem, "insertion", effort=0.003).path)


@pytest.mark.parametrize("twists", [2, 3, 5])
@pytest.mark.parametrize("pieces", [13, 130])
def test_pieces_that_are_only_twisted_are_solved(twists, pieces):
    puzzle = sparse(pieces, 1, twists)
    goal = np.arange(puzzle.cells, dtype=np.uint16)
    start = goal.reshape(pieces, twists).copy()
    for piece, amount in (0, 1), (4, 1), (9, -2):
        start[piece] = np.roll(start[piece], amount)
    assert length(Problem(puzzle, start.ravel(), goal), effort=0.001)


def test_like_pieces_and_wildcards_save_moves():
    puzzle = sparse(40, 0)
    problem = scrambled(puzzle, 0)
    assert length(replace(problem, wildcards=16)) < length(problem)
    assert length(scrambled(puzzle, 0, goal=np.arange(40) % 3)) < length(problem)


def test_annealing_saves_moves():
    problem = scrambled(torus(6, 7), 2)
    assert length(problem, effort=0.3) < 0.8 * length(problem, effort=1e-6)


@pytest.mark.parametrize("amounts", [(1,), range(1, 7)])
def test_moves_are_counted_as_the_user_has_them(amounts):
    """Against the path for single steps either way, written in those moves."""
    problem, puzzle = scrambled(torus(7, 7), 1), torus(7, 7, amounts)
    turns = Turns(puzzle, budget())
    translated = turns.spell(solve(problem, "insertion", effort=0.2).path)
    assert (own := replace(problem, puzzle=puzzle)).solved_by(translated)
    assert length(own, effort=0.2) < len(translated)


@pytest.mark.parametrize("puzzle", [PUZZLES["cuboid"], PUZZLES["deep cut"], torus(17, 17)])
def test_a_path_repeats_on_any_threads(puzzle):
    problem = scrambled(puzzle, 3, 5000)
    one, seven = (solve(problem, "insertion", effort=0.1, engine=Engine(threads=n)) for n in (1, 7))
    assert np.array_equal(one.path, seven.path)


@pytest.mark.parametrize(
    ("puzzle", "wildcards"),
    [
        (torus(17, 17), 0),
        (torus(17, 17), 40),
        (named("globe_3/70"), 0),
        (named("globe_2/65"), 9),
        (named("rings_150/75/150/75"), 0),
        (named("rings_140/47/140/47"), 0),
    ],
)
@pytest.mark.parametrize("alike", [1, 5])
def test_orbits_too_large_for_a_word_table_beat_the_chain(puzzle, wildcards, alike):
    problem = scrambled(puzzle, 1, 50_000, np.arange(puzzle.cells) // alike, wildcards)
    assert len(solve(problem, work=0.6).path) < 0.6 * len(solve(problem, "chain").path)


def test_small_problems_are_solved_or_refused_with_a_reason():
    solved = 0
    for problem in map(small_problem, range(150)):
        if member_name(problem.puzzle):
            continue
        try:
            result = solve(problem, "insertion", effort=0.001)
        except BadInput as refusal:
            assert "no move does anything" in str(refusal)
            continue
        if result.path is None:
            assert plain_distance(problem) is None or "cycle any three" in result.reason
        else:
            assert len(result.path) >= plain_distance(problem)
            solved += 1
    assert solved > 20


def test_it_gives_up_where_nothing_cycles_three_pieces():
    ring = np.arange(31)
    result = solve(scrambled(of_rows([np.roll(ring, 1), ring[::-1]]), 1), "insertion")
    assert result.outcome == Outcome.GAVE_UP
    assert "cycle any three pieces" in result.reason


def test_it_shortens_the_path_of_another_method():
    problem = scrambled(sparse(40, 0), 2)
    path = solve(problem, "orbits", effort=0.001).path
    assert length(problem, effort=0.05, known=path) < len(path)


def test_auto_and_shorten_turn_to_it_where_it_wins():
    problem = scrambled(cuboid(4, 4, 6), 1, 1001)
    assert solve(problem, work=0.5).method == "insertion"
    path = solve(problem, "chain").path
    assert len(solve(problem, "shorten", work=0.5, known=path).path) < 0.6 * len(path)


def test_a_phase_that_the_beam_solves_in_fewer_moves_is_the_skeleton():
    search = search_of(scrambled(PUZZLES["cuboid of half turns"], 1, 1001))
    search.work.outlook = 100
    search.work.open(1, 0, None)
    plan = GeneralPlan(search)
    for stage in plan._stages[:-1]:
        word, phase = stage.phase.if_worthwhile(0.3), stage.phase
        start, goal = phase._ends
        assert (phase._puzzle.play(start.astype(np.uint16), word) == goal)[phase._cells].all()
    assert len(plan._stages) > 1 and plan.skeletons(Allowance(search.work, 0.05), plan.price)
    assert plan._stages[0].phase.leads is not None
