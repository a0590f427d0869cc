"""Twisty puzzles under cubers' names, in their notation, with ignored pieces."""

import json
import random
from math import factorial

import pytest

from cayley import BadInput, plots
from cayley.notation.families import asking

ORDERS = {
    "3x3x3": 43_252_003_274_489_856_000,
    "megaminx": factorial(20) * 3**19 * factorial(30) * 2**27,
    "pyraminx": 75_582_720,
    "skewb": 3_149_280,
    "fto": 31_408_133_379_194_880_000_000 * 12 * (6**4 // 2) ** 2,
}
"""The FTO's states, the 12 ways to hold it, and the even swaps among its like centres."""

SCRAMBLES = {
    "2x2x2": "R' U2 F R2 U' F' R U2 F2 U R'",
    "3x3x3": "D2 F' L2 U2 B R2 F D2 B2 L' U' R B' D F2 L U2 B' R' D'",
    "4x4x4": "R2 U' F Rw2 D Fw' L2 Uw B' Rw U2 Fw2 R' Uw' D2 Rw' F2",
    "5x5x5": "Rw U2 Bw' L Dw2 F' Lw2 Uw R' Fw B2",
    "6x6x6": "3Rw U2 Bw' 3Fw2 L Dw2 3Uw' F'",
    "megaminx": "R++ D-- R-- D++ R++ D++ U\nR-- D-- R++ D-- R-- D-- U'",
    "pyraminx": "U L' B R' U' R L B' U R' B l' r u",
    "skewb": "R U' B L' U R' L B' U' R L'",
    "fto": "R U' BL D F' BR' L B U D' R'",
}
SUNE = "R U R' U R U2 R'"


def result(run):
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout.splitlines()[-1])


def has_plain_faces(state, faces):
    area = len(state) // faces
    return all(len(set(state[at : at + area])) == 1 for at in range(0, len(state), area))


@pytest.mark.parametrize("name", ORDERS)
def test_the_group_has_its_published_order(client, name):
    assert client.info(name).order == ORDERS[name]


@pytest.mark.parametrize(
    ("name", "farthest"), [("skewb", 11), ("pyraminx:given:U,L,R,B,U',L',R',B'", 11)]
)
def test_the_diameter_is_the_published_one(client, name, farthest):
    assert client.growth(name).diameter == farthest


@pytest.mark.parametrize(
    ("name", "move", "face", "colour"),
    [
        ("megaminx", "U", "F", "R"),
        ("megaminx", "R", "U", "F"),
        ("megaminx", "F", "U", "L"),
        ("pyraminx", "U", "F", "R"),
        ("pyraminx", "r", "F", "D"),
        ("pyraminx", "L", "F", "L"),
        ("pyraminx", "B", "L", "R"),
        ("skewb", "R", "R", "D"),
        ("skewb", "U", "U", "B"),
        ("skewb", "L", "F", "L"),
        ("skewb", "B", "L", "B"),
    ],
)
def test_a_move_turns_clockwise(client, name, move, face, colour):
    solved = client.play(name, "")
    shown = {now for was, now in zip(solved, client.play(name, move), strict=True) if was == face}
    assert shown == {face, colour}


@pytest.mark.parametrize("name", SCRAMBLES)
def test_a_pasted_scramble_is_undone_in_its_notation(cayley, client, name):
    run = cayley("solve", name, "--scramble", SCRAMBLES[name], "--work", 0.05)
    assert run.returncode == 0, run.stderr
    solution = run.stdout.splitlines()[0]
    assert "." not in solution
    faces = {"megaminx": 12, "pyraminx": 4, "fto": 8}.get(name, 6)
    assert not has_plain_faces(client.play(name, SCRAMBLES[name]), faces)
    assert has_plain_faces(client.play(name, f"{SCRAMBLES[name]} {solution}"), faces)


def test_a_wide_turn_of_the_megaminx_is_one_turn_of_the_face_that_stays(cayley):
    for scramble in "R++", "D--", "y R++":
        found = result(cayley("solve", "megaminx", "--scramble", scramble, "--json"))
        assert (found["outcome"], found["length"]) == ("optimal", 1)


@pytest.mark.parametrize(
    ("name", "scramble", "path"),
    [
        ("megaminx", "R++ D-- U", "U' D++ F F' R--"),
        ("skewb", "R x U", "U' x' y y' R'"),
        ("pyraminx", "U l y R", "R R y' l' U'"),
        ("fto", "R U", "Fw Fw' U' R'"),
    ],
)
def test_a_path_to_shorten_may_have_the_moves_of_a_scramble(client, name, scramble, path):
    state = client.play(name, scramble)
    assert client.shorten(name, state, path, options={"depth": 0}).length <= 3
    with pytest.raises(BadInput, match="Q"):
        client.shorten(name, state, f"{path} Q")


@pytest.mark.parametrize("name", ["2x2x2", "pyraminx", "skewb", "lx_6", "a=(1,2,3); b=(3,4)"])
def test_a_printed_sequence_leads_to_the_uniform_state(cayley, client, name):
    states = cayley("scramble", name, "--seed", 5, "--count", 2).stdout.splitlines()
    sequences = cayley("scramble", name, "--seed", 5, "--count", 2, "--moves").stdout.splitlines()
    assert len(states) == 2
    assert [" ".join(client.play(name, it)) for it in sequences] == states


def test_a_megaminx_scramble_has_the_form_of_the_regulations(cayley):
    moves = cayley("scramble", "megaminx", "--pochmann", "--seed", 1).stdout.split()
    assert "".join(it[0] for it in moves) == ("RD" * 5 + "U") * 7
    assert "--pochmann needs" in cayley("scramble", "skewb", "--pochmann").stderr


@pytest.mark.parametrize("name", ["3x3", "3X3X3", "3\N{MULTIPLICATION SIGN}3", "cube_3:htm"])
def test_a_cube_has_cubers_names(client, name):
    assert client.info(name).moves == client.info("3x3x3").moves
    assert len(client.info("33x33x33").moves) > len(client.info("3x3x3:qtm").moves) == 12


@pytest.mark.parametrize("name", ["megaminx", "pyraminx", "skewb", "fto"])
def test_a_picture_has_a_polygon_for_each_sticker(client, name):
    with asking(client.directory):
        picture = plots.state(name, state := client.scramble(name, seed=1)[0])
    (axes,) = picture.figure.axes
    assert sum(len(it.get_paths()) for it in axes.collections) == len(state)


def test_all_algorithms_of_a_case_are_found_in_chosen_moves(cayley):
    case = "3x3x3:htm:R,U", "--scramble", f"({SUNE})'"
    assert SUNE in cayley("solve", *case, "--stage", "oll", "--all").stdout.splitlines()
    assert result(cayley("solve", *case, "--stage", "f2l", "--json"))["length"] == 0


def test_a_stage_solves_just_its_stickers(client):
    draw, solved = random.Random(1), client.play("3x3x3", "")
    for _ in range(3):
        state = client.scramble("3x3x3", seed=draw.randrange(99))[0]
        found = client.solve("3x3x3", state, mask="cross", method="optimal")
        assert found.outcome == "optimal"
        assert 0 < found.length <= 8
        ended = client.play("3x3x3", found.moves, state)
        cross = [16, 25, 34, 43, 46, 48, 50, 52]
        assert [ended[it] for it in cross] == [solved[it] for it in cross]
        assert ended != solved


def test_a_mask_is_in_the_order_of_facelets(client):
    state, sides = client.play("3x3x3", f"{SUNE} U"), "xxx" + "o" * 6
    mask = " ".join(["o" * 9, sides, sides, "o" * 9, sides, sides])
    lengths = [client.solve("3x3x3:htm:R,U", state, mask=it).length for it in (mask, "OLL", None)]
    assert lengths[0] == lengths[1] <= lengths[2]
    assert client.solve("3x3x3", client.play("3x3x3", "U"), mask=mask).length == 0


def test_any_puzzle_takes_a_mask(client):
    assert client.solve("pancake_5", "2 1 0 4 3", mask="ooxxx").moves == ["R3"]


@pytest.mark.parametrize(
    ("puzzle", "mask", "cause"),
    [
        ("3x3x3", "pll", "cross, f2l, oll"),
        ("3x3x3", "xo", "the mask has 2 cells"),
        ("2x2x2", "cross", "needs a cube that has its pieces"),
        ("skewb", "oll", "needs a cube"),
        ("4x4x4", "o" * 5 + "x" + "o" * 90, "look alike"),
    ],
)
def test_a_wrong_mask_is_refused(client, puzzle, mask, cause):
    with pytest.raises(BadInput, match=cause):
        client.solve(puzzle, client.play(puzzle, "R"), mask=mask)
