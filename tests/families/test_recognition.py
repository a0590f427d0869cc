"""A family is found in any definition, and what is solved in the model is solved for the user."""

import numpy as np
import pytest

from cayleyd.engine.modelled import pose
from cayleyd.events import Outcome
from cayleyd.families.recognise import member_name, model_of, named
from cayleyd.puzzles.pieces import orbits, pieces
from cayleyd.puzzles.problem import Problem
from disguises import beside, built_in, of_rows, on_cells, shuffled, with_moves
from helpers import effect, plain_distance, scrambled, solve

MEMBERS = """
    topspin_9/3 topspin_20/4 topspin_21/7 topspin_12/11 lrx_5 lrx_30 pancake_5 pancake_6 pancake_41
    burnt_pancake_3 burnt_pancake_20 reversals_5 reversals_6 reversals_21 wreath_6/6 wreath_33/33
    globe_1/3 globe_1/8 globe_2/2 globe_2/6 globe_3/4 globe_6/5 cube_2/2/2 cube_3/3/3 cube_4/4/4
    cube_5/5/5 cube_8/8/8 cube_9/9/9
""".split()  # noqa: SIM905


def layers(axis, numbers):
    return " ".join(f"{axis}{number}" for number in numbers)


def variants():
    """Each with the member that it should be recognised as."""
    for name in "topspin_20/4", "wreath_12/12", "globe_3/4", "cube_2/2/2", "cube_5/5/5":
        member = named(name)
        yield name, built_in(f"{name}:htm")
        yield name, with_moves(member, (it for it in member.move_names if it[0] not in "-R"))
        yield name, with_moves(member, [*member.move_names, " ".join(member.move_names[::2])])
        yield name, beside(member.generators, np.zeros((member.moves, 1), int), member.generators)
    for metric in "4:htm", "6:qtm", "7:htm", "6:stm", "7:stm", "2:htm:U,R,F":
        yield member_name(named(f"cube_{metric[0]}")), built_in(f"cube_{metric}")
    cube, globe = named("cube_5"), named("globe_4/5")
    for blocks in (
        [[0], [1], [3], [4]],
        [[0], [0, 1], [0, 1, 2], [0, 1, 2, 3]],
        [[0], [1], [2], [3], [4], [0, 1], [3, 4], range(5)],
    ):
        yield cube.name, with_moves(cube, (layers(axis, it) for axis in "frd" for it in blocks))
    no_middles = with_moves(cube, (layers(axis, [it]) for axis in "frd" for it in (0, 1, 3, 4)))
    moving = np.concatenate([orbit for orbit in orbits(no_middles) if len(orbit) > 1])
    yield cube.name, on_cells(no_middles, moving)
    yield cube.name, beside(*(_as_pieces(cube, kind) for kind in pieces(cube)))
    yield globe.name, with_moves(globe, [*(f"r{row}" for row in range(5)), "f3"])
    yield (
        globe.name,
        with_moves(globe, [*(layers("r", range(n + 1)) for n in range(5)), "f0", "f4"]),
    )
    yield (
        "pancake_9",
        with_moves(named("reversals_9"), [*(f"R[0,{it}]" for it in range(1, 9)), "R[3,4]"]),
    )


def _as_pieces(puzzle, kind):
    """What the moves do to the pieces' places, with no twists."""
    places = np.zeros(puzzle.cells, np.int64)
    places[kind] = np.arange(len(kind))[:, None]
    return places[puzzle.generators[:, kind[:, 0]]]


VARIANTS = list(variants())
NUMBERS = range(len(VARIANTS))


@pytest.mark.parametrize("name", MEMBERS)
def test_a_member_is_found_in_any_order_of_cells_and_moves(name):
    for seed in range(4):
        puzzle = shuffled(named(name), seed)
        assert member_name(puzzle) == name
        assert pose(scrambled(puzzle, seed)).exact


@pytest.mark.parametrize("name", ["rings_9/0/7/0", "rings_12/6/12/6", "rings_20/3/11/5"])
def test_rings_are_found_with_their_crossings(name):
    for seed in range(4):
        posed = pose(scrambled(shuffled(named(name), seed), seed))
        assert posed.exact
        assert sorted(posed.problem.puzzle.sizes[::2]) == sorted(named(name).sizes[::2])


@pytest.mark.parametrize("number", NUMBERS)
def test_other_moves_and_cells_are_followed_both_ways(number):
    name, puzzle = VARIANTS[number]
    for seed in range(3):
        puzzle = shuffled(puzzle, seed)
        assert member_name(puzzle) == name
        spelling, random = model_of(puzzle).spelling, np.random.default_rng(seed)
        moves = np.arange(puzzle.moves, dtype=np.int32)
        known = [move for move in moves if spelling.read(moves[[move]], 1000) is not None]
        path = random.choice(known, 60)
        word = spelling.read(path, 10_000)
        assert np.array_equal(effect(puzzle, spelling.spell(word)), effect(puzzle, path))
        goal = random.permutation(puzzle.cells).astype(np.uint16)
        posed = pose(Problem(puzzle, goal[effect(puzzle, path).argsort()], goal))
        assert posed.problem.solved_by(word)
        assert not posed.problem.solved_by(word[:-1])


@pytest.mark.parametrize("number", NUMBERS)
def test_each_variant_is_solved_for_its_own_labels(number):
    puzzle = shuffled(VARIANTS[number][1])
    problem = scrambled(puzzle, number, goal=puzzle.goal, wildcards=2 * (number % 3 == 0))
    result = solve(problem, work=0.05)
    assert problem.solved_by(result.path)


@pytest.mark.parametrize("name", ["topspin_30/4", "pancake_40", "wreath_40", "globe_3/6", "cube_5"])
def test_a_file_gets_the_methods_of_its_family(name):
    member = named(name)
    own, file = (
        [solve(scrambled(it, seed, 5000, it.goal), work=0.1) for seed in range(3)]
        for it in (member, shuffled(member))
    )
    assert {it.method for it in file} <= {it.method for it in own} | {"beam", "shorten"}
    assert sum(len(it.path) for it in file) < 1.25 * sum(len(it.path) for it in own)


def test_a_block_of_slices_costs_two_outer_blocks():
    puzzle = built_in("cube_9:htm")
    spelling, cube = model_of(puzzle).spelling, named("cube_9")
    block = spelling.read(puzzle.word(["4Rw", "R'"]), 100)
    assert len(block) == 5
    assert len(spelling.spell(block)) == 2
    assert spelling.spell(cube.word(["r4"])) is None  # which would shift the centres


@pytest.mark.parametrize("name", ["topspin_20/4", "pancake_12", "wreath_12", "globe_3/4", "cube_4"])
def test_a_near_miss_is_never_taken_for_the_member(name):
    member, random = named(name), np.random.default_rng(0)
    for _ in range(20):
        rows, move = member.generators.copy(), random.integers(member.moves)
        one, other = random.choice(member.cells, 2, replace=False)
        rows[move, [one, other]] = rows[move, [other, one]]
        problem = scrambled(shuffled(of_rows(rows)), 0, 6)
        posed = pose(problem)
        assert not (posed and posed.exact and posed.problem.puzzle is member)
        assert problem.solved_by(solve(problem, work=0.01).path)


@pytest.mark.parametrize("seed", range(40))
def test_proofs_hold_whatever_the_model_leaves_out(seed):
    random = np.random.default_rng(seed)
    member = named(random.choice(["pancake_6", "lrx_6", "topspin_7/4", "burnt_pancake_3"]))
    rows = [member.generators, np.vstack([member.generators, random.permutation(member.cells)])]
    rows = rows[seed % 2]
    extra = [np.zeros((len(rows), 1), int), rows][seed // 2 % 2]
    puzzle = shuffled(beside(rows, extra), seed)
    goal = np.unique(random.integers(5, size=puzzle.cells), return_inverse=True)[1]
    problem = scrambled(puzzle, seed, 50, goal, int(random.choice([0, 2, 3])))
    result = solve(problem)
    assert result.outcome is Outcome.OPTIMAL
    assert len(result.path) == plain_distance(problem)


@pytest.mark.parametrize("seed", range(200))
def test_any_generators_are_examined_without_a_fault(seed):
    random = np.random.default_rng(seed)
    member = named(
        random.choice(["cube_2", "cube_3", "cube_4", "globe_2/3", "wreath_6", "pancake_8"])
    )
    words = [random.integers(member.moves, size=random.integers(1, 3)) for _ in range(20)]
    puzzle = shuffled(of_rows(effect(member, it) for it in words[: random.integers(2, 20)]), seed)
    problem = scrambled(puzzle, seed, 30)
    if pose(problem):
        assert problem.solved_by(solve(problem, work=0.01).path)
    else:
        assert not model_of(puzzle) or not model_of(puzzle).whole


def test_centres_that_turn_have_a_model_only_while_their_labels_do_not_show_it():
    cube = built_in("cube_3:qtm")
    dials = np.tile(np.arange(4), (cube.moves, 1))
    dials[cube.word(["U", "U'"])] = [1, 2, 3, 0], [3, 0, 1, 2]
    puzzle = beside(cube.generators, dials)
    assert pose(scrambled(puzzle, 0, goal=[*cube.goal, *"AAAA"]))
    assert not pose(scrambled(puzzle, 0, goal=[*cube.goal, *"ABCD"]))
