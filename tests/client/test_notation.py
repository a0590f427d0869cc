"""Cube notation, facelets, cayleyR's moves, scrambles and metrics."""

import json
import random

import pytest

from cayley import BadInput
from cayley.notation import cube

SOLVED = "".join(face * 9 for face in "URFDLB")
AFTER_R = "UUFUUFUUFRRRRRRRRRFFDFFDFFDDDBDDBDDBLLLLLLLLLUBBUBBUBB"
SUPERFLIP = "UBULURUFURURFRBRDRFUFLFRFDFDFDLDRDBDLULBLFLDLBUBRBLBDB"


@pytest.mark.parametrize(
    ("moves", "facelets"),
    [
        ("R", AFTER_R),
        ("U R2 F B R B2 R U2 L B2 R U' D' R2 F R' L B2 U2 F2", SUPERFLIP),
        ("((M' U)4 x y')3", SUPERFLIP),
        ("[R, U]6", SOLVED),
    ],
)
def test_known_positions(client, moves, facelets):
    state = client.play("cube_3", moves)
    assert cube.to_facelets(state) == facelets
    assert cube.from_facelets(facelets, 3) == state
    assert cube.from_facelets(facelets.translate(str.maketrans("URFDLB", "wrgyob")), 3) == state


@pytest.mark.parametrize(
    ("size", "one", "other"),
    [
        (3, "x", "R M' L'"),
        (3, "y", "U E' D'"),
        (3, "z", "F S B'"),
        (3, "r u2'", "R M' Uw2"),
        (3, "RUR\u2019U\u2032 // a comment", "[R, U]"),
        (3, "[F: R U]'", "F U' R' F'"),
        (3, "r0.-d2", "R U"),
        (5, "3Rw", "R 2R 3R"),
        (5, "2-4r", "m'"),
        (5, "M", "3L"),
    ],
)
def test_spellings_agree(client, size, one, other):
    cells = range(6 * size * size)
    assert client.play(f"cube_{size}", one, cells) == client.play(f"cube_{size}", other, cells)


@pytest.mark.parametrize("size", [1, 2, 3, 4, 5, 8])
def test_written_moves_read_back(client, size):
    name, cells = f"cube_{size}", range(6 * size * size)
    names = client.info(name).moves
    path = random.Random(size).choices(names, [1 + 9 * ("r" in it) for it in names], k=400)
    written = " ".join(cube.spell(path, size))
    assert client.play(name, written, cells) == client.play(name, path, cells)


@pytest.mark.parametrize(
    ("moves", "cause"),
    [
        ("R Q", "'Q' is no move"),
        ("5R", "no layers 5R"),
        ("M", "no middle layer"),
        ("(R", "ends too soon"),
        ("r1 U", "names a layer"),
    ],
)
def test_wrong_moves(client, moves, cause):
    with pytest.raises(BadInput, match=cause):
        client.play("cube_4", moves)


@pytest.mark.parametrize(
    ("facelets", "cause"), [(SOLVED[1:], "54 letters, not 53"), ("R" + SOLVED[1:], "10 of 'R'")]
)
def test_wrong_facelets(client, facelets, cause):
    with pytest.raises(BadInput, match=cause):
        client.solve("cube_3", facelets)


@pytest.mark.parametrize(
    ("puzzle", "moves"),
    [
        ("cube_3", 18),
        ("cube_3:qtm", 12),
        ("cube_3:HTM", 18),
        ("cube_3:stm", 27),
        ("cube_5:htm", 36),
        ("lrx_6:htm", 6),
    ],
)
def test_a_metric_chooses_the_moves(cayley, puzzle, moves):
    facts = json.loads(cayley("info", puzzle, "--json", "--time", 0.05).stdout)
    assert len(facts["moves"]) == moves
    assert facts["metric"] == (puzzle.lower().partition(":")[2] or "given")


def test_the_two_generator_pocket_cube_has_its_known_size(client):
    assert sum(client.growth("cube_2:htm:R,U").layers) == 29_160


def test_a_path_comes_back_in_the_notation_that_came_in(cayley):
    assert cayley("solve", "cube_3", AFTER_R).stdout.startswith("R'\n")
    assert cayley("solve", "cube_3", AFTER_R, "--notation", "native").stdout.startswith("-r0\n")
    assert cayley("solve", "cube_3", "--scramble", "r0").stdout.startswith("-r0\n")
    run = cayley("solve", "cube_3:htm", "--scramble", "R U' F2")
    assert run.stdout.startswith("F2 U R'\noptimal: 3 moves in htm")
    result = json.loads(
        cayley("solve", "cube_3", "--scramble", "F2", "--json").stdout.splitlines()[-1]
    )
    assert (result["notation"], result["length"]) == ("F2", 2)
    assert cayley("shorten", "cube_3", "--scramble", "R", "U U' R2 R").stdout.startswith("R'\n")
    assert cayley("scramble", "cube_3", "--length", 0, "--facelets").stdout == SOLVED + "\n"


@pytest.mark.parametrize(
    "moves", ["1 3 1", "1,3,1", 'c("1", "3", "1")', '[1] "1" "3"\n[3] "1"', "L.X.L", [1, 3, 1]]
)
def test_cayleyr_moves(client, moves):
    assert client.play("topspin_6/4", moves) == ["3", "2", "1", "5", "0", "4"]


def test_cayleyr_moves_are_written(cayley):
    run = cayley("solve", "topspin_9/4", "--scramble", "1 3", "--notation", "cayleyr")
    assert run.stdout.startswith("3 2\n")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("solve lrx_4", "STATE or --scramble"),
        ("solve lrx_4 0,1,2,3 --scramble L", "STATE or --scramble"),
        ("shorten lrx_4 0,1,2,3", "MOVES"),
        ("solve lrx_4 --scramble Q", "no move 'Q'"),
        ("solve lrx_4 --scramble L --notation cube", "needs a cube"),
        ("solve lrx_4 --scramble L --any-orientation", "needs a cube"),
        ("solve lrx_4 0,1,2,3 --goal 0,1,3,2 --goal 0,1,2,2", "goal 2: label '3'"),
        ("info cube_3:xtm", "none of the metrics"),
        ("info a=(1,2,3", "stray '('"),
        ("info lrx_60000:htm", "limit"),
        ("scramble lrx_6 --facelets", "needs a cube"),
    ],
)
def test_wrong_commands(cayley, arguments, cause):
    run = cayley(*arguments.split())
    assert (run.returncode, run.stdout) == (2, "")
    assert cause in run.stderr
