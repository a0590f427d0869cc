"""Sequences with powers and brackets, their limits, and their way into a cube's metrics."""

import json
import random

import pytest

from cayley import BadInput, Definition, Exhausted, Row, calls
from cayley.notation import algorithms, cube, reading
from cayley.notation.cube_metrics import counted_moves
from cayley.notation.metrics import in_metric

UPS, FRONTS = ("", "x", "x2", "x'", "z", "z'"), ("", "y", "y2", "y'")
GROUP = Definition({"a": [1, 2, 3, 4, 0, 5], "b": [0, 1, 3, 2, 5, 4], "c2": [5, 0, 1, 2, 3, 4]})


def random_sequence(draw, names, depth):
    """A text, and the same as a list of (move, 1 or -1)."""

    def undone(turns):
        return [(move, -sign) for move, sign in reversed(turns)]

    if not depth:
        text, turns = (move := draw.choice(names)), [(move, 1)]
    else:
        (a, first), (b, second) = (random_sequence(draw, names, depth - 1) for _ in range(2))
        text, turns = draw.choice(
            [
                (f"({a}{draw.choice([' ', '*', ' * ', '.'])}{b})", first + second),
                (f"[{a}, {b}]", first + second + undone(first) + undone(second)),
                (f"[{a}: {b}]", first + second + undone(first)),
            ]
        )
    amount = draw.randint(-3, 3)
    text += draw.choice(["^{}", "**{}", "^({})", " ^ {}", "^{{{}}}"]).format(amount)
    return text, (turns if amount > 0 else undone(turns)) * abs(amount)


@pytest.mark.parametrize("puzzle", [GROUP, "reversals_5", "wreath_7", "lrx_6", "cube_4:htm"])
def test_brackets_and_powers_agree_with_playing_each_move(client, puzzle):
    moves, draw = client.definition(puzzle).generators, random.Random(3)
    cells = [str(it) for it in range(len(next(iter(moves.values()))))]
    for _ in range(25):
        text, turns = random_sequence(draw, list(moves), draw.randrange(4))
        expected = list(algorithms.play([algorithms.Turn(*it) for it in turns], moves, cells))
        assert client.play(puzzle, text, cells) == expected, text
        spelled = algorithms.turns_among(text, moves)
        assert list(algorithms.play(spelled, moves, cells)) == expected, text


@pytest.mark.parametrize("prime", "\u02bc\u02b9\u2019\u2032\u00b4\uff07`")
def test_primes_as_keyboards_make_them(client, prime):
    assert client.play("cube_3", f"R{prime} (U F){prime}") == client.play("cube_3", "R' F' U'")
    assert client.play(GROUP, f"a{prime}") == client.play(GROUP, "a^4")


@pytest.mark.parametrize("name", ["R++", "R_PLUSPLUS_"])
def test_a_megaminx_scramble(client, name):
    puzzle = Definition({name: GROUP.generators["a"], "U": GROUP.generators["b"]})
    assert client.play(puzzle, "R++ U' R-- R2++") == client.play(GROUP, "a b' a' a2")


def test_a_move_may_have_any_signs_in_its_name(client):
    puzzle = Definition({"(1 2)": [1, 0, 2], "a*b": [0, 2, 1]})
    assert client.play(puzzle, "(1 2).a*b") == ["1", "2", "0"]
    assert client.play(puzzle, ["(1 2)"]) == ["1", "0", "2"]


def test_a_range_in_a_name_is_no_dot_between_moves(client):
    assert client.play("reversals_4", "(R[0..2].R[1..3])2") == client.play(
        "reversals_4", "R[0,2] R[1,3] R[0,2] R[1,3]"
    )


def test_a_great_power_of_a_great_cube_is_not_spelled_out(client):
    assert client.play("cube_40", "(R U)4999995 F") == client.play("cube_40", "(R U)315 F")


def test_a_scramble_ends_with_its_time(client):
    """Played to its end, it would take about a minute."""
    with pytest.raises(Exhausted, match="time"):
        client.play("cube_40", "x y " * 500_000, time=0.1)


@pytest.mark.parametrize(
    ("puzzle", "text"),
    [
        ("lrx_5", "L." * 100 + "X"),
        ("lrx_5", "c(" + '"1", ' * 100 + '"3")'),
        ("reversals_5", "R[0,1] " * 101),
        ("cube_3", "RU'" * 50 + "F"),
        ("cube_3", "x2 " * 17),
        ("cube_3:htm", "R U2\n" * 51),
        ("cube_3", "[R, U]26"),
        ("cube_3", "[R, U] " * 26),
        (GROUP, "a*b*" * 50 + "a"),
        (GROUP, "a^101"),
    ],
)
def test_a_path_past_the_limit_is_refused_before_it_is_sent(monkeypatch, puzzle, text):
    monkeypatch.setattr(algorithms, "MOST_TURNS", 100)
    with pytest.raises(BadInput, match="limit"):
        calls.shorten(puzzle, "0 1 2 3 4", text)
    monkeypatch.setattr(algorithms, "MOST_TURNS", 104)
    assert len(reading.read_moves(puzzle, text)) > 100


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(a b]", "cannot read"),
        ("[a b]", "cannot read"),
        ("a b)", "cannot read"),
        ("[a, b, a]", "cannot read"),
        ("a^b", "no move 'a\\^b'"),
        ("(" * 300 + "a" + ")" * 300, "nested"),
        ("((a b)5000)5000", "limit"),
    ],
)
def test_wrong_sequences(client, text, cause):
    with pytest.raises(BadInput, match=cause):
        client.play(GROUP, text)


@pytest.mark.parametrize("metric", ["qtm", "htm", "stm"])
@pytest.mark.parametrize("size", [1, 2, 3, 4, 5])
def test_a_path_of_layers_is_rewritten_in_any_metric(client, size, metric):
    puzzle, cells = f"cube_{size}:{metric}", range(6 * size * size)
    layers, counted = client.definition(f"cube_{size}"), client.definition(puzzle).generators
    assert {it: tuple(move) for it, move in counted.items()} == in_metric(layers, metric).generators
    assert list(counted_moves(size, metric, ())) == list(counted)
    path = random.Random(size).choices(list(layers.generators), k=60)
    for text in ".".join(path), " ".join(cube.spell(path, size)):
        written = reading.read_moves(puzzle, text)
        assert set(written) <= set(counted)
        ends = [client.play(puzzle, text, cells)]
        if size in (3, 5) and metric != "stm":
            ends = [client.play(puzzle, f"{a} {b}", ends[0]) for a in UPS for b in FRONTS]
        assert client.play(puzzle, written, cells) in ends


@pytest.mark.parametrize(
    ("puzzle", "scramble", "path", "length"),
    [
        ("cube_4:htm", "2R F", "-f0.-r1", 3),
        ("cube_3:qtm", "R U", "y F F' U' F'", 2),
        ("cube_3:htm", "M U", "U' M'", 3),
        ("cube_2:htm:R,U,F", "L D", "D' L'", 2),
    ],
)
def test_shorten_takes_any_notation_in_any_metric(cayley, puzzle, scramble, path, length):
    run = cayley("shorten", puzzle, "--scramble", scramble, path, "--json")
    assert json.loads(run.stdout.splitlines()[-1])["length"] == length


def test_a_turn_that_the_chosen_moves_cannot_make_is_named():
    with pytest.raises(BadInput, match="cannot make F"):
        reading.read_moves("cube_3:htm:R,U", "R F")


def test_a_word_of_a_group_can_be_shortened(client):
    state = client.play(puzzle := "a=(1,2,3,4); b=(1,2):qtm", "a*b")
    assert client.shorten(puzzle, state, "b^3*a^-5").length == 2


@pytest.mark.parametrize(
    ("puzzle", "state"),
    [
        ("cube_3", "R U R' U'"),
        ("cube_3", "RUF"),
        ("cube_2", "R U' " * 12),
        ("cube_4:htm", "f0.-r1"),
        ("lrx_5", "L X R"),
        ("reversals_4", "R[0,1].R[1,2]"),
        ("a=(1,2,3); b=(3,4)", "a*b*a^-1"),
        ("a=(1,2,3); b=(3,4):qtm", "(a b')2"),
    ],
)
def test_a_scramble_given_as_the_state_is_pointed_to_its_flag(cayley, puzzle, state):
    run = cayley("solve", puzzle, state)
    assert run.returncode == 2
    assert "--scramble" in run.stderr


@pytest.mark.parametrize(
    ("puzzle", "text"),
    [
        ("lrx_6", "(L X)2 R2 L^-3*X'"),
        ("topspin_7/4", "LLXRX"),
        ("pancake_12", "(R2 R12)^-2 R3^3"),
        ("reversals_5", "(R[0,2] R[1,4])'"),
        ("wreath_7", "(l -r)^-2*r^2"),
        ("globe_2/3", "[r0: f1] -r2^-1 f2'"),
        ("pancake_5", "['R2', 'R5']"),
        ("cube_3:htm", """['R', "U'"]"""),
        (GROUP, '["a", "c2"]'),
    ],
)
def test_a_path_is_spelled_out_as_its_text_is_played(client, puzzle, text):
    moves, solved = reading.read_moves(puzzle, text), client.scramble(puzzle, length=0)[0]
    assert (played := client.play(puzzle, text)) != solved
    assert client.verify([Row(puzzle, solved, played, moves=moves)]) == [None]
