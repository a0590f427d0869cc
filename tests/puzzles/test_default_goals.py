"""The goal that a state implies when the user gives none."""

import json
import random

import pytest

from cayley import BadInput, Definition, Outcome, Row
from cayley.notation import cube

COLOUR_NAMES = (
    list("WGRBOY"),
    list("UFRBLD"),
    ["yellow", "Orange", "blue", "red", "green", "white"],
    list("qkzamt"),
)


def solved_cube(size, colours):
    return [colour for colour in colours for _ in range(size * size)]


def is_solved(state):
    area = len(state) // 6
    return all(len(set(state[at : at + area])) == 1 for at in range(0, len(state), area))


def in_facelet_order(state):
    area = len(state) // 6
    return [it for face in (0, 2, 1, 5, 4, 3) for it in state[face * area :][:area]]


def test_numbers_end_in_the_order_of_their_values(client):
    draw = random.Random(1)
    for _ in range(20):
        spellings = draw.choices(["{:.2f}", "{:+.3f}", "{:.4e}", "{:g}"], k=6)
        state = [it.format(draw.randint(-9, 9) / 4) for it in spellings]
        end = client.play("pancake_6", client.solve("pancake_6", state).moves, state)
        assert list(map(float, end)) == sorted(map(float, state))


def test_spellings_of_one_number_are_alike_unless_the_goal_tells_them_apart(client):
    assert client.solve("pancake_3", ["1.0", "01", "1.5"]).length == 0
    assert client.solve("pancake_3", ["01", "1.0", "1.5"]).length == 0
    assert client.solve("pancake_3", ["2.50", "1.0", "3"], goal=["1", "2.5", "3e0"]).length == 1
    assert client.solve("pancake_3", ["01", "1", "2"], goal=["1", "01", "2"]).length == 1


@pytest.mark.parametrize("puzzle", ["burnt_pancake_4", "burnt_pancake_4:qtm"])
@pytest.mark.parametrize("sizes", ["1 2 3 4", "0 1 2 3", "0.5 2 2 10"])
def test_burnt_pancakes_are_signed_numbers(client, puzzle, sizes):
    def turned(stack):
        return [it[1:] if it[0] == "-" else f"-{it}" for it in stack]

    def flipped(stack, moves):
        for count in (int(move[1:]) for move in moves):
            stack = turned(stack[:count])[::-1] + stack[count:]
        return stack

    draw, goal = random.Random(sizes), sizes.split()
    for length in range(5):
        stack = flipped(goal, draw.choices(["R1", "R2", "R3", "R4"], k=length))
        results = [
            client.solve(puzzle, stack),
            client.solve(puzzle, stack + turned(stack)),
            client.solve(puzzle, stack + turned(stack), goal=goal),
            *client.batch([Row(puzzle, stack)], time=5),
        ]
        for result in results:
            assert flipped(stack, result.moves) == goal
            assert result.length <= length


@pytest.mark.parametrize("metric", ["", ":htm", ":qtm", ":stm"])
@pytest.mark.parametrize("size", [1, 2, 3, 4, 5])
def test_a_cube_in_any_colours_is_solved_in_its_own_scheme(client, size, metric):
    puzzle, draw = f"cube_{size}{metric}", random.Random(size)
    moves = client.definition(puzzle).generators
    for colours in COLOUR_NAMES:
        solved = solved_cube(size, draw.sample(colours, 6))
        assert client.solve(puzzle, solved).length == 0
        state = client.play(puzzle, draw.choices(list(moves), k=2), solved)
        result = client.solve(puzzle, state)
        assert result.length <= 2
        assert is_solved(client.play(puzzle, result.moves, state))


@pytest.mark.parametrize("colours", COLOUR_NAMES[:2])
@pytest.mark.parametrize(
    ("size", "moves"), [(2, "R U'"), (3, "F R"), (3, "M2 U M U2 M' U M2"), (4, "Rw U")]
)
def test_spaced_facelets_are_read_in_the_order_that_makes_a_cube(client, colours, size, moves):
    puzzle = f"cube_{size}:stm"
    state = client.play(puzzle, moves, solved_cube(size, colours))
    undone = cube.layer_moves(f"({moves})'", size)
    path = client.shorten(puzzle, state, undone, time=0.05).moves
    rows = [Row(puzzle, it, moves=path) for it in (state, in_facelet_order(state))]
    assert client.verify(rows) == [None, None]


@pytest.mark.parametrize("size", [2, 4])
def test_a_facelet_string_of_even_size_may_have_any_colours(client, size):
    state = client.play(f"cube_{size}", "R U2", solved_cube(size, "wgrboy"))
    result = client.solve(f"cube_{size}:htm", "".join(in_facelet_order(state)))
    assert result.length == 2
    assert is_solved(client.play(f"cube_{size}", result.moves, state))


@pytest.mark.parametrize("colours", ["ABCDEF", "012345", "uvwxyz"])
def test_labels_that_count_keep_their_order(client, colours):
    solved = solved_cube(3, colours)
    state = client.play("cube_3", "y", solved)
    result = client.solve("cube_3", state)
    assert (result.length, client.play("cube_3", result.moves, state)) == (3, solved)


@pytest.mark.parametrize(
    ("puzzle", "moves", "length"),
    [
        ("cube_3:htm", "z' F D", 2),
        ("cube_3:qtm", "S", 2),
        ("cube_5:htm", "x y 3Rw", 1),
        ("cube_2:htm:R,U,F", "L D2 B", 3),
        ("cube_4:htm:R,U,Rw", "z R U Rw", 3),
        ("cube_3:stm:M,U", "y2 M U", 2),
    ],
)
def test_the_goal_follows_what_no_move_shifts(client, puzzle, moves, length):
    state = client.play(puzzle, moves)
    result = client.solve(puzzle, state)
    assert (result.outcome, result.length) == (Outcome.OPTIMAL, length)
    assert is_solved(client.play(puzzle, result.moves, state))


def test_a_defined_cube_follows_its_centres_whatever_the_order_of_its_cells(client):
    faces, state = client.definition("cube_3:htm"), client.play("cube_3", "M U")
    assert client.solve(Definition(faces.generators, faces.goal), state).length == 3
    cells = random.Random(0).sample(range(54), 54)
    moves = {name: [cells.index(it[at]) for at in cells] for name, it in faces.generators.items()}
    shuffled = Definition(moves, [faces.goal[at] for at in cells])
    assert client.solve(shuffled, [state[at] for at in cells]).length == 3


def test_a_cube_from_a_file_takes_rotations_and_wide_moves(client, cayley, tmp_path):
    layers = client.definition("cube_3")
    content = {"generators": layers.generators, "central_state": layers.goal}
    (file := tmp_path / "mine.json").write_text(json.dumps(content))
    assert "optimal: 2 moves" in cayley("solve", f"{file}:htm", "--scramble", "x Fw D").stdout
    run = cayley("shorten", f"{file}:htm", "--scramble", "R", "r0.r0.r0")
    assert run.stdout.startswith("R'\n")


def test_a_file_of_pieces_follows_its_centres_by_its_own_rotations(client, tmp_path):
    (file := tmp_path / "wheel.tws").write_text(
        "Name wheel\nSet RIM 4 1\nSet HUB 2 1\nSolved\nRIM\n1 2 3 4\nHUB\n1 2\nEnd\n"
        "Move A\nRIM\n2 1 3 4\nEnd\nMove B\nRIM\n1 2 4 3\nEnd\n"
        "Move y\nRIM\n3 4 1 2\nHUB\n2 1\nEnd\n"
    )
    state = client.play(file, "A y")
    assert client.solve(file, state).moves == ["B"]
    assert client.solve(file, state, goal=client.play(file, "")).outcome is Outcome.UNREACHABLE


def test_a_broken_cube_stays_unreachable(client):
    for colours in "ABCDEF", "WGRBOY":
        state = solved_cube(3, colours)
        state[8], state[11] = state[11], state[8]
        assert client.solve("cube_3", state).outcome is Outcome.UNREACHABLE
        assert client.solve("cube_3", state, wildcards=2).length == 0


def test_a_path_may_leave_a_cube_in_colours_held_any_way(client):
    state = client.play("cube_2", "R", solved_cube(2, "WGRBOY"))
    for path in "R'", "L'", "R' y":
        assert is_solved(client.play("cube_2", client.shorten("cube_2", state, path).moves, state))
    with pytest.raises(BadInput, match="does not solve"):
        client.shorten("cube_2", state, "U")


def test_unreachable_shows_a_goal_that_the_user_did_not_give(client):
    state = "b a c d e f g"
    reasons = [
        client.solve("topspin_7/4", state).reason,
        client.batch([Row("topspin_7/4", state)], time=5)[0].reason,
    ]
    assert all(it.count('"a b c d e f g"') == it.count("--goal") == 1 for it in reasons)
    assert "--goal" not in client.solve("topspin_7/4", state, goal="a b c d e f g").reason
    assert '"y x x"' in client.solve(Definition({"a": [0, 2, 1]}, "y x x"), "x x y").reason
    reason = client.solve("topspin_1001/4", [1, 0, *range(2, 1001)]).reason
    assert '"0 1 2 ' in reason
    assert ' 999 1000"' in reason
    assert len(reason) < 500
