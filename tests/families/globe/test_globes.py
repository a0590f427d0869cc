"""The globe's plan and kernels, each held to a plain replay of the words that it makes."""

from itertools import product

import numpy as np
import pytest

from cayleyd.engine import Engine
from cayleyd.families.globe import neighbours, sliding
from cayleyd.families.globe.blocks import Merge, Part
from cayleyd.families.globe.geometry import Globe
from cayleyd.families.globe.plan import seeds
from cayleyd.families.recognise import named
from cayleyd.native.beam import Beam
from cayleyd.native.links import Flips, meaning
from cayleyd.native.population import anneal
from cayleyd.native.slides import Slides
from cayleyd.puzzles.problem import Problem
from helpers import budget, effect, scrambled, solve


def colours(puzzle, run):
    """Runs of like cells along each row, in other colours for each hemisphere."""
    rows, columns = np.divmod(np.arange(puzzle.cells), 2 * puzzle.sizes[1])
    return 3 * (columns // run) + np.sign(2 * rows - puzzle.sizes[0]) + 1


def random_part(random, width, steps):
    part = Part()
    for _ in range(steps):
        part.ending += random.integers(-2, 3, 2)
        part.add(int(random.integers(width)), random.choice([-1, 1], 2))
    part.ending += random.integers(width, size=2)
    return part


@pytest.mark.parametrize("half", [1, 2, 3, 4, 7])
def test_every_seed_cycles_three_cells_of_its_own_pair(half):
    puzzle = named(f"globe_4/{half}")
    globe = Globe(puzzle)
    layers = globe.layers(1)
    for seed in seeds(half):
        word = [layers[layer] + (amount < 0) for layer, amount in seed]
        moved = np.flatnonzero(effect(puzzle, word) != np.arange(puzzle.cells))
        assert len(moved) == 3
        assert np.isin(moved, globe.cells(1)).all()


@pytest.mark.parametrize("seed", range(20))
def test_merging_keeps_the_outcome_and_adds_no_moves(seed):
    random = np.random.default_rng(seed)
    puzzle = named(f"globe_{random.integers(3, 8)}/{random.integers(1, 7)}")
    globe = Globe(puzzle)
    parts = [random_part(random, globe.width, random.integers(7)) for _ in range(globe.pairs)]
    plain = np.concatenate([part.word(globe, pair) for pair, part in enumerate(parts)])
    merge = Merge(globe, parts, random.permutation(globe.pairs).tolist())
    word = merge.word()
    assert np.array_equal(effect(puzzle, word), effect(puzzle, plain))
    assert len(word) == merge.length <= len(plain)


def test_pairs_with_the_same_blocks_share_every_flip():
    globe = Globe(named("globe_5/6"))
    part = Part()
    for column in 1, 4, 9, 2:
        part.add(column, np.array([1, 0]))
    assert len(Merge(globe, [part] * 3, [0, 1, 2]).word()) == 4 * (2 + 3)


def pairs_of(puzzle, run, seed):
    """A problem, and the labels of each pair in its start and goal. Run 0 colours at random."""
    goal = (
        colours(puzzle, run) if run else np.random.default_rng(seed).integers(6, size=puzzle.cells)
    )
    problem, globe = scrambled(puzzle, seed, goal=goal), Globe(puzzle)
    cells = np.array([globe.cells(pair) for pair in range(globe.pairs)])
    return problem, cells, *(it[cells].astype(np.uint8) for it in (problem.start, problem.goal))


@pytest.mark.parametrize("portable", [False, True])
@pytest.mark.parametrize("flips", [False, True])
@pytest.mark.parametrize(("half", "run"), list(product([2, 5, 8, 11, 16], [0, 1, 2])))
def test_the_beam_reaches_the_state_and_score_that_its_word_does(
    half, run, flips, portable, monkeypatch
):
    if portable:
        monkeypatch.setenv("CAYLEY_PORTABLE", "1")
    puzzle = named(f"globe_1/{half}")
    problem, _, (have,), (want,) = pairs_of(puzzle, run, half)
    guide = neighbours.guide_to(want, flips)
    beam = Beam(guide, guide.row(have), 20, 0, budget())
    beam.advance(2**62, 40, 40, budget())
    word = neighbours.spelled(beam.actions()).word(Globe(puzzle), 0)
    reached = puzzle.play(problem.start, word).astype(np.uint8)
    assert 0 < len(word) <= beam.best_cost
    assert np.array_equal(beam.row()[: puzzle.cells], reached)
    assert beam.best_score == guide.measure(reached.reshape(2, -1))


@pytest.mark.parametrize(("half", "run", "flips"), list(product([3, 10], [0, 1, 2], [False, True])))
def test_a_state_arrives_within_its_wildcards_of_the_goal_however_turned(half, run, flips):
    *_, (want,) = pairs_of(named(f"globe_1/{half}"), run, 0)
    guide, have = neighbours.guide_to(want, flips), np.roll(want, 2, axis=1)
    assert guide.least == guide.measure(have)
    have[0, 0] = next(label for label in want.ravel() if label != have[0, 0])
    for guide.wildcards in 0, 1:
        assert Beam(guide, guide.row(have), 1, 0, budget()).over == bool(guide.wildcards)


@pytest.mark.parametrize(("size", "run"), list(product(["3/3", "6/8", "9/12"], [0, 1, 2])))
def test_single_flips_change_the_links_of_all_pairs_as_they_say(size, run):
    puzzle = named(f"globe_{size}")
    problem, cells, have, want = pairs_of(puzzle, run, 0)
    guide = Flips([neighbours.guide_to(goal, flips=True) for goal in want])
    beam = Beam(guide, guide.row(have), 20, 0, budget())
    beam.advance(2**62, 6, 6, budget())
    word = np.concatenate([Globe(puzzle).flip(meaning(action)[1]) for action in beam.actions()])
    reached = puzzle.play(problem.start, word)[cells].astype(np.uint8)
    assert np.array_equal(beam.row()[:-4], guide.row(reached)[:-4])


@pytest.mark.parametrize(("rows", "half"), [(1, 9), (4, 11), (5, 8), (13, 10), (2, 64)])
def test_annealed_words_are_as_long_and_as_wrong_as_they_say(rows, half):
    puzzle = named(f"globe_{rows}/{half}")
    globe, (problem, cells, labels, wanted) = Globe(puzzle), pairs_of(puzzle, 2, rows)
    wanted[:, 0] = np.roll(wanted[:, 0], 1, axis=1)
    endings = np.tile([1, 0], (globe.pairs, 1))
    one, other = (Slides(labels, wanted, endings, seed, budget()) for seed in range(2))
    before = one.energy(6)
    for heat in 1, 0.5, 0:
        assert anneal([one], 0.001, heat, 6, budget()) >= 0.001
        other.imitate(one)
        one, other = other, one
        word = sliding.spelled(globe, np.arange(globe.pairs), *one.flips())
        wrong = puzzle.play(problem.start, word)[cells] != problem.goal[cells]
        assert (one.energy(0), one.energy(1)) == (len(word), len(word) + wrong.sum())
    assert one.energy(6) < before


@pytest.mark.parametrize(
    "size", ["1/1", "2/1", "3/1", "1/2", "4/2", "3/3", "1/7", "6/4", "5/9", "16/9", "2/17", "1/22"]
)
@pytest.mark.parametrize(("run", "wildcards"), [(None, 0), (None, 3), (2, 0), (3, 4)])
def test_globes_of_any_size_are_solved(size, run, wildcards):
    puzzle = named(f"globe_{size}")
    problem = scrambled(puzzle, 1, goal=run and colours(puzzle, run), wildcards=wildcards)
    assert problem.solved_by(solve(problem, "insertion", effort=0.02).path)


@pytest.mark.parametrize("seed", range(6))
def test_any_colouring_is_solved(seed):
    puzzle = named(f"globe_{2 + seed % 3}/{5 + seed}")
    goal = np.random.default_rng(seed).integers(2 + 10 * seed, size=puzzle.cells)
    problem = scrambled(puzzle, seed, goal=goal)
    assert problem.solved_by(solve(problem, "insertion", effort=0.02).path)


@pytest.mark.parametrize("cells", [(0, 9), (17, 18), (3, 20)])
def test_wildcards_pay_for_pieces_that_no_move_can_place(cells):
    puzzle = named("globe_4/4")
    problem = scrambled(puzzle, 0)
    goal = problem.goal.copy()
    goal[list(cells)] = goal[list(cells[::-1])]
    problem = Problem(puzzle, problem.start, goal, 2)
    assert problem.solved_by(solve(problem, "insertion", effort=0.05).path)


@pytest.mark.parametrize(("size", "most"), [("1/8", 85), ("5/3", 60), ("5/5", 125), ("3/20", 600)])
def test_skeletons_shorten_paths_alike_on_any_number_of_threads(size, most):
    problem = scrambled(named(f"globe_{size}"), 0)
    one, seven = (
        solve(problem, "insertion", engine=Engine(memory=1 << 30, threads=n), work=0.4).path
        for n in (1, 7)
    )
    assert np.array_equal(one, seven)
    assert len(one) <= most
