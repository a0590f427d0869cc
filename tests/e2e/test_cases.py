"""Cases that trip other solvers, through the daemon and by the default method."""

import math

import pytest

from cayley import BadInput, Definition, Exhausted, Row

LX = Definition({"L": [1, 2, 3, 4, 0], "X": [1, 0, 2, 3, 4]})
AB = Definition({"a": [1, 2, 0, 3], "b": [0, 2, 3, 1]})


@pytest.mark.parametrize(
    ("puzzle", "state", "length"),
    [
        pytest.param("topspin_7/4", "1 0 2 3 4 5 6", None, id="a swap on an odd ring"),
        pytest.param("topspin_6/4", "1 0 2 3 4 5", 11, id="a swap on an even ring"),
        pytest.param("topspin_8/3", "1 2 0 3 4 5 6 7", None, id="even, but out of reach"),
        pytest.param("topspin_7/4", "0 0 2 1 3 4 5", 10, id="like labels make up for parity"),
        pytest.param(LX, "1 2 3 4 0", 4, id="no inverse is invented"),
        pytest.param(AB, "2 0 1 3", 1, id="a directed search from the goal runs backward"),
        pytest.param("lrx_5", "0 1 2 3 4", 0, id="the goal itself"),
    ],
)
def test_outcomes_are_proved(client, puzzle, state, length):
    result = client.solve(puzzle, state, time=60)
    assert (result.outcome, result.length) == (
        "unreachable" if length is None else "optimal",
        length,
    )
    assert bool(result.reason) == (length is None)


@pytest.mark.parametrize("cells", [16, 17, 64, 65, 256, 257, 300])
def test_every_packing_width(client, cells):
    state = [3, 2, *range(4, cells), 1, 0]
    assert client.verify([Row(f"lrx_{cells}", state, moves="X.R.R.X")]) == [None]
    result = client.solve(f"lrx_{cells}", state, time=60)
    assert (result.outcome, result.length) == ("optimal", 4)


@pytest.mark.parametrize("extra", [{}, {"I": range(6)}, {"Y": [1, 0, 2, 3, 4, 5]}])
def test_growth_ignores_an_identity_and_a_duplicate(client, extra):
    moves = {"L": [1, 2, 3, 4, 5, 0], "R": [5, 0, 1, 2, 3, 4], "X": [1, 0, 2, 3, 4, 5]}
    layers = client.growth(Definition(moves | extra), goal="0 0 0 1 1 1").layers
    assert layers == [1, 2, 3, 4, 4, 3, 2, 1]


def test_different_counts_name_the_label(client):
    with pytest.raises(BadInput, match="'red' occurs 2 times in the state but 1 in the goal"):
        client.solve("lrx_3", "red red blue", goal="red blue blue")


def test_an_order_past_64_bits(client):
    assert client.info("lrx_21").order == math.factorial(21)


@pytest.mark.parametrize("method", ["auto", "shorten"])
def test_shortening_takes_its_options_whether_or_not_its_method_is_named(client, method):
    def shortened(options):
        return client.shorten("lrx_6", "5 0 1 2 3 4", "X.X.L", method=method, options=options)

    assert shortened({"depth": 0}).moves == ["L"]
    with pytest.raises(BadInput, match="its options are depth"):
        shortened({"deep": 0})


def test_a_long_replay_ends_with_its_time(client):
    """Played to its end, this walk would take about a minute."""
    with pytest.raises(Exhausted, match="time"):
        client.scramble("lrx_65535", length=10_000_000, time=0.2)
