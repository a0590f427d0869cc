"""Cases that trip other solvers, through the daemon and by the default method."""

import math

import pytest

from cayley import BadInput, Definition, Row

LX = Definition({"L": [1, 2, 3, 4, 0], "X": [1, 0, 2, 3, 4]})
AB = Definition({"a": [1, 2, 0, 3], "b": [0, 2, 3, 1]})


@pytest.mark.parametrize(
    ("puzzle", "state", "outcome", "length"),
    [
        ("topspin_7/4", "1 0 2 3 4 5 6", "unreachable", None),
        ("topspin_6/4", "1 0 2 3 4 5", "optimal", 11),
        ("topspin_8/3", "1 2 0 3 4 5 6 7", "unreachable", None),
        ("topspin_7/4", "0 0 2 1 3 4 5", "optimal", 10),
        (LX, "1 2 3 4 0", "optimal", 4),
        (AB, "2 0 1 3", "optimal", 1),
        ("lrx_5", "0 1 2 3 4", "optimal", 0),
    ],
)
def test_outcomes(client, puzzle, state, outcome, length):
    result = client.solve(puzzle, state)
    assert (result.outcome, result.length) == (outcome, length)


@pytest.mark.parametrize("cells", [16, 17, 64, 65, 256, 257, 300])
def test_every_packing_width(client, cells):
    state = [3, 2, *range(4, cells), 1, 0]
    assert client.verify([Row(f"lrx_{cells}", state, moves="X.R.R.X")]) == [None]
    assert client.solve(f"lrx_{cells}", state).length <= 4


def test_growth_ignores_an_identity_and_a_duplicate(client):
    moves = {"L": [1, 2, 3, 4, 5, 0], "R": [5, 0, 1, 2, 3, 4], "X": [1, 0, 2, 3, 4, 5]}
    for puzzle in "lrx_6", Definition({**moves, "Y": moves["X"], "I": range(6)}):
        assert client.growth(puzzle, goal="0 0 0 1 1 1").layers == [1, 2, 3, 4, 4, 3, 2, 1]


def test_different_counts_name_the_label(client):
    with pytest.raises(BadInput, match="'B'"):
        client.solve("lrx_4", "A B B C", goal="A B C C")


def test_an_order_past_64_bits(client):
    assert client.info("lrx_21").order == math.factorial(21)
