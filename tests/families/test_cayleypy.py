"""CayleyPy's families, against their definitions and the mathematics that is known of them."""

from math import comb, factorial

import numpy as np
import pytest

from cayleyd.errors import BadInput, PastLimit
from cayleyd.families.recognise import FORMS, member_name, named
from cayleyd.puzzles.group import order
from helpers import budget, plain_distances, scrambled, solve


@pytest.mark.parametrize(
    ("name", "move", "entries"),
    [
        ("lx_4", "L", [1, 2, 3, 0]),
        ("lrx_5/3", "X", [3, 1, 2, 0, 4]),
        ("top_spin_5", "3,2,1,0,4", [3, 2, 1, 0, 4]),
        ("larx_4", "(0 2 3 1)", [0, 2, 3, 1]),
        ("lsl_cycles_4", "S_inv", [0, 3, 1, 2]),
        ("rapaport_m1_6", "M1_1_2", [0, 2, 1, 4, 3, 5]),
        ("rapaport_m2_5", "EvenDisjTrans", [1, 0, 3, 2, 4]),
        ("kaggle_rapaport_m2_5", "K", [0, 2, 1, 4, 3]),
        ("koltsov3_6", "S", [0, 4, 3, 2, 1, 5]),
        ("koltsov3_6/1/1/3", "S", [0, 4, 2, 3, 1, 5]),
        ("sheveleva2_8/2", "A", [1, 0, 2, 5, 4, 3, 7, 6]),
        ("sheveleva2_8/2", "S", [0, 2, 3, 4, 1, 6, 5, 7]),
        ("transposons_6", "T[1,2,5]", [0, 3, 4, 5, 1, 2]),
        ("block_interchange_6", "I[0,1,3,5]", [3, 4, 5, 2, 0, 1]),
        ("full_reversals_4", "R[1,3]", [0, 3, 2, 1]),
        ("signed_reversals_3", "R[1,2]", [0, 5, 4, 3, 2, 1]),
        ("coxeter_b_2", "(0,2)", [2, 1, 0, 3]),
        ("coxeter_d_2", "(0,3)(1,2)", [3, 2, 1, 0]),
        ("wrapped_k_cycles_4/3", "(3 0 1)", [1, 3, 2, 0]),
        ("generalized_stars_4/2", "S1-3", [0, 3, 2, 1]),
        ("derangements_3", "D4", [2, 0, 1]),
        ("involutive_derangements_4", "ID3", [3, 2, 1, 0]),
        ("conjugacy_classes_4/2", "(2,1,1)_2", [0, 2, 1, 3]),
        ("all_cycles_3", "cycle_5", [2, 0, 1]),
    ],
)
def test_a_move_is_as_defined(name, move, entries):
    puzzle = named(name)
    assert puzzle.rows(puzzle.word([move])).tolist() == [entries]


@pytest.mark.parametrize(
    ("name", "moves", "states", "diameter"),
    [
        ("coxeter_6", 5, 720, comb(6, 2)),
        ("cyclic_coxeter_6", 6, 720, 6**2 // 4),
        ("coxeter_b_4", 4, 2**4 * 24, 4**2),
        ("coxeter_d_4", 4, 2**3 * 24, 4 * 3),
        ("all_transpositions_6", 15, 720, 5),
        ("stars_7", 6, 5040, 3 * 6 // 2),
        ("three_cycles_6", 40, 360, 3),
        ("all_cycles_5", 84, 120, 2),
        ("derangements_5", 44, 120, 2),
        ("block_interchange_6", comb(8, 4), 720, 3),
        ("transposons_6", comb(7, 3), 720, 4),
        ("full_reversals_6", 15, 720, 5),
        ("signed_reversals_4", 10, 2**4 * 24, 5),
        ("lx_7", 2, 5040, (3 * 49 - 56 + 9) // 4),
        ("lx_6", 2, 720, (3 * 36 - 48 + 12) // 4),
        ("conjugacy_classes_4/2/2", 3, 4, 1),
        ("conjugacy_classes_4/2/2/0/3", 11, 12, 1),
        ("down_cycles_5", 10, 120, 4),
    ],
)
def test_known_orders_and_diameters(name, moves, states, diameter):
    puzzle = named(name)
    distances = plain_distances(puzzle, np.arange(puzzle.cells))
    assert (puzzle.moves, len(distances), max(distances.values())) == (moves, states, diameter)


@pytest.mark.parametrize("form", FORMS, ids=str)
def test_each_example_is_a_puzzle_that_is_solved(form):
    puzzle = named(name := form.spelled(form.example))
    assert form.summary and len(set(puzzle.move_names)) == puzzle.moves
    assert (np.sort(puzzle.generators) == np.arange(puzzle.cells)).all()
    assert named(member_name(puzzle)).cells <= puzzle.cells
    others = "".join(f"/{it}" for it in form.example[1:])
    open_name = f"{form.name}_n{others}" if form.sizes else name
    assert named(open_name, puzzle.cells) is named(name.upper().replace("_", " "))
    problem = scrambled(puzzle, 1, 3, puzzle.goal)
    assert problem.solved_by(solve(problem, work=0.02).path)


@pytest.mark.parametrize("form", FORMS, ids=str)
def test_any_small_sizes_give_a_puzzle_or_a_refusal(form):
    random = np.random.default_rng(0)
    for _ in range(60):
        sizes = random.integers(7, size=random.integers(1, 5)).tolist()
        try:
            puzzle = named(form.spelled(sizes))
        except BadInput:
            continue
        assert len(set(puzzle.move_names)) == puzzle.moves == len(puzzle.generators) > 0
        assert (np.sort(puzzle.generators) == np.arange(puzzle.cells)).all()


@pytest.mark.parametrize("form", [it for it in FORMS if it.sizes], ids=str)
def test_a_huge_size_is_refused(form):
    with pytest.raises(PastLimit):
        named(form.spelled([10**25, *form.example[1:]]))


@pytest.mark.parametrize(
    "name",
    [
        "increasing_k_cycles_60000/30000",
        "conjugacy_classes_60000/30000",
        "involutive_derangements_40",
        "three_cycles_1000",
        "transposons_3000",
        "rand_generators_30/999999999",
    ],
)
def test_too_many_moves_are_refused(name):
    with pytest.raises(PastLimit):
        named(name)


def test_random_generators_follow_their_seed():
    one, other = named("rand_generators_9/3"), named("rand_generators_9/3/1")
    assert one.move_names == named("rand_generators_9/3/0").move_names != other.move_names
    assert order(one, budget()) >= factorial(9) // 2


@pytest.mark.parametrize(
    ("name", "family"),
    [("top_spin_20", "topspin_20/4"), ("full_reversals_9", "reversals_9"), ("down_cycles_8",) * 2],
)
def test_a_member_of_another_family_is_recognised_only_as_a_whole(name, family):
    assert member_name(named(name)) == family
