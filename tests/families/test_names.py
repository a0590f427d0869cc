import math

import numpy as np
import pytest

from cayleyd.errors import BadInput, PastLimit
from cayleyd.families.recognise import named
from cayleyd.puzzles.group import order
from cayleyd.puzzles.pieces import orbits, pieces
from helpers import shared_engine

CUBE = 43_252_003_274_489_856_000


def after(name, moves):
    puzzle = named(name)
    return puzzle.play(np.arange(puzzle.cells, dtype=np.uint16), puzzle.word(moves.split()))


@pytest.mark.parametrize(
    ("name", "move", "state"),
    [
        ("topspin_6/4", "L", [1, 2, 3, 4, 5, 0]),
        ("topspin_6/4", "R", [5, 0, 1, 2, 3, 4]),
        ("topspin_6/4", "X", [3, 2, 1, 0, 4, 5]),
        ("lrx_4", "X", [1, 0, 2, 3]),
        ("pancake_5", "R3", [2, 1, 0, 3, 4]),
        ("burnt_pancake_3", "R1", [3, 1, 2, 0, 4, 5]),
        ("burnt_pancake_3", "R2", [4, 3, 2, 1, 0, 5]),
        ("reversals_5", "R[1,3]", [0, 3, 2, 1, 4]),
        ("rings_4/2/5/2", "l", [1, 2, 3, 0, 4, 5, 6]),
        ("rings_4/2/5/2", "r", [4, 1, 6, 3, 5, 2, 0]),
        ("rings_3/0/3/0", "r", [3, 1, 2, 4, 0]),
        ("globe_1/2", "r1", [0, 1, 2, 3, 5, 6, 7, 4]),
        ("globe_1/2", "f3", [7, 1, 2, 4, 3, 5, 6, 0]),
        ("globe_2/1", "f0", [4, 1, 2, 3, 0, 5]),
    ],
)
def test_a_move_is_as_defined(name, move, state):
    assert after(name, move).tolist() == state


@pytest.mark.parametrize(
    ("name", "cells", "moves", "size"),
    [
        ("topspin_21/4", 21, 3, math.factorial(21) // 2),
        ("topspin_20/4", 20, 3, math.factorial(20)),
        ("topspin_9/3", 9, 3, math.factorial(9)),
        ("topspin_10/3", 10, 3, math.factorial(10) // 126),
        ("topspin_5/4", 5, 3, 10),
        ("lrx_2000", 2000, 3, math.factorial(2000)),
        ("pancake_12", 12, 11, math.factorial(12)),
        ("burnt_pancake_10", 20, 10, 2**10 * math.factorial(10)),
        ("reversals_9", 9, 36, math.factorial(9)),
        ("cube_1", 6, 6, 24),
        ("cube_2", 24, 12, 24 * 3_674_160),
        ("cube_3", 54, 18, 24 * CUBE),
        ("wreath_12", 22, 4, math.factorial(22)),
        ("wreath_21", 40, 4, math.factorial(40) // 2),
        ("globe_3/4", 32, 24, math.factorial(16) ** 2),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_known_orders(name, cells, moves, size):
    puzzle = named(name)
    assert (puzzle.cells, puzzle.moves, puzzle.undirected) == (cells, moves, True)
    assert order(puzzle, shared_engine().budget(30)) == size


def test_a_cube_has_its_known_relations_and_pieces():
    assert (after("cube_3", "r0 d0 " * 105) == np.arange(54)).all()
    assert (after("cube_3", "r0 d0 " * 35) != np.arange(54)).any()
    assert (after("cube_4", "d3 f2 d2 -f2 -d3 f2 -d2 -f2") != np.arange(96)).sum() == 3
    assert sorted(kind.shape for kind in pieces(named("cube_3"))) == [(3, 2), (8, 3), (12, 2)]


def test_a_globe_pairs_its_rows():
    assert [len(orbit) for orbit in orbits(named("globe_4/3"))] == [12, 12, 6]
    assert (after("globe_3/4", "f0 r0 f0 r3 f0 -r3 f0 -r0") != np.arange(32)).sum() == 3


@pytest.mark.parametrize("name", ["cube_3", "CUBE_3/3/3", " cube 3x3x3 ", "Cube-3"])
def test_a_name_as_people_type_it(name):
    assert named(name).name == "cube_3/3/3"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("cubes_3", "unknown puzzle"),
        ("", "unknown puzzle"),
        ("topspin_20", "topspin_n/k"),
        ("topspin_4/5", "k <= n"),
        ("cube_2/3/3", "equal sizes"),
        ("rings_5/0/5/2", "i = j = 0"),
        ("pancake_1", "n >= 2"),
    ],
)
def test_a_wrong_name_says_what_is_wrong(name, cause):
    with pytest.raises(BadInput, match=cause):
        named(name)


@pytest.mark.parametrize(
    ("name", "limit"),
    [
        ("lrx_65536", "65,535"),
        ("cube_105", "65,535"),
        (f"globe_{10**25}/{10**25}", "65,535"),
        ("pancake_60000", "134,217,728"),
        ("reversals_60000", "30,000"),
    ],
)
def test_a_size_past_a_limit_is_refused_before_it_is_built(name, limit):
    with pytest.raises(PastLimit, match=limit):
        named(name)
