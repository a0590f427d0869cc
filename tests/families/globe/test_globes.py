"""The globe's plan and kernels, each held to a plain replay of the words that it makes."""

from itertools import product

import numpy as np
import pytest

from cayleyd.engine import Engine
from cayleyd.families.globe import neighbours, sliding
from cayleyd.families.globe.blocks import Part, merged
from cayleyd.families.globe.geometry import Globe
from cayleyd.families.globe.plan import seeds
from cayleyd.families.recognise import named
from cayleyd.native.beam import Beam
from cayleyd.native.slides import Slides
from cayleyd.puzzles.problem import Problem
from helpers import effect, scrambled, shared_engine, solve


def colours(puzzle, run):
    """Runs of like cells along each row, in other colours for each hemisphere."""
    rows, columns = np.divmod(np.arange(puzzle.cells), 2 * puzzle.sizes[1])
    return 3 * (columns // run) + np.sign(2 * rows - puzzle.sizes[0]) + 1


def random_part(random, width, steps):
    part = Part()
    for _ in range(steps):
        part.ending += random.integers(-2, 3, 2)
        part.add(int(random.integers(width)), random.integers(-2, 3, 2))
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
    word = merged(
        globe, parts, random.permutation(globe.pairs).tolist(), shared_engine().budget(10)
    )
    assert np.array_equal(effect(puzzle, word), effect(puzzle, plain))
    assert len(word) <= len(plain)


def test_pairs_with_the_same_blocks_share_every_flip():
    globe = Globe(named("globe_5/6"))
    part = Part()
    for column in 1, 4, 9, 2:
        part.add(column, np.array([1, 0]))
    assert len(merged(globe, [part] * 3, [0, 1, 2], shared_engine().budget(10))) == 4 * (2 + 3)


@pytest.mark.parametrize(("half", "run", "flips"), list(product([2, 5, 8], [1, 2], [False, True])))
def test_the_beam_reaches_the_state_and_score_that_its_word_does(half, run, flips):
    puzzle = named(f"globe_1/{half}")
    problem, budget = scrambled(puzzle, half, goal=colours(puzzle, run)), shared_engine().budget(10)
    have, want = (state.astype(np.uint8).reshape(2, -1) for state in (problem.start, problem.goal))
    guide = neighbours.guide_to(want, 0, flips)
    beam = Beam(guide, guide.row(neighbours.rings(have)), 20, 0, budget)
    beam.advance(2**62, 40, 40, budget)
    word = neighbours.spelled(beam.actions()).word(Globe(puzzle), 0)
    reached = puzzle.play(problem.start, word).astype(np.uint8).reshape(2, -1)
    measured = guide.row(neighbours.rings(reached))
    assert 0 < len(word) <= beam.best_cost
    assert np.array_equal(beam.row()[: puzzle.cells], measured[: puzzle.cells])
    assert beam.best_score == measured[-8:-4].view(np.int32)[0]


@pytest.mark.parametrize(("rows", "half"), [(1, 1), (1, 9), (4, 3), (5, 8), (13, 2), (2, 64)])
def test_annealed_words_are_as_long_and_as_wrong_as_they_say(rows, half):
    puzzle = named(f"globe_{rows}/{half}")
    globe, budget = Globe(puzzle), shared_engine().budget(10)
    problem = scrambled(puzzle, rows, goal=colours(puzzle, 2))
    pairs = np.arange(globe.pairs)
    cells = np.array([globe.cells(pair) for pair in pairs])
    labels, wanted = (state[cells].astype(np.uint8) for state in (problem.start, problem.goal))
    wanted[:, 0] = np.roll(wanted[:, 0], 1, axis=1)
    words = Slides(labels, wanted, np.tile([1, 0], (globe.pairs, 1)), 3, 0, budget)
    before = words.energies(6)
    for heat in 1, 0.5, 0:
        words.anneal(1_000_003, heat, 6, budget)
        words.replace(np.array([2]), np.array([0]))
        for index in range(3):
            word = sliding.spelled(globe, pairs, *words.flips(index))
            wrong = puzzle.play(problem.start, word)[cells] != problem.goal[cells]
            assert words.energies(0)[index] == len(word)
            assert words.energies(1)[index] == len(word) + wrong.sum()
    assert half == 1 or words.energies(6).min() < before.min()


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


@pytest.mark.parametrize(("size", "most"), [("1/8", 85), ("5/5", 125), ("3/20", 600)])
def test_openings_shorten_paths_alike_on_any_number_of_threads(size, most):
    problem = scrambled(named(f"globe_{size}"), 0)
    one, two = (
        solve(problem, "insertion", engine=Engine(memory=1 << 30, threads=n), effort=0.3).path
        for n in (1, 2)
    )
    assert np.array_equal(one, two)
    assert len(one) <= most
