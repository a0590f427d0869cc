"""Each format means what its own tool says it means."""

import json
import random
from pathlib import Path

import pytest

from cayley import BadInput
from cayley.formats.definitions import resolve
from cayley.formats.problems import read_problems
from cayley.formats.references import read_reference
from cayley.notation.states import read_state

GAP = """# a comment
M_M_A:=(1,2,3);
M_B:=(3,4)
  (5,6);
Gen:=[
M_M_A,M_B
];
ip:=[[2,4],[6,5]];
# Size(Group(Gen));
"""
TWS = """Name Twists
Set P 3 3
Set Q 2 2
Solved
P
1 2 3
Q
1 1
? ?
End
Move A
P
2 3 1
1 0 0
End
MoveTransformation B
P
1 0 2
2 0 0
Q
1 0
End
Move x
Q
2 1
End
"""
KPUZZLE = {
    "name": "twists",
    "orbits": [{"orbitName": "P", "numPieces": 3, "numOrientations": 4}],
    "defaultPattern": {
        "P": {"pieces": [0, 1, 2], "orientation": [0, 0, 0], "orientationMod": [0, 2, 1]}
    },
    "moves": {
        "A": {"P": {"permutation": [1, 0, 2], "orientationDelta": [1, 0, 0]}},
        "y": {"P": {"permutation": [1, 2, 0], "orientationDelta": [0, 0, 0]}},
    },
    "derivedMoves": {"C": "[y: B]", "B": "[y: A]", "Again": "A'"},
}


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        text = content if isinstance(content, str) else json.dumps(content)
        (tmp_path / name).write_bytes(text.encode())
        return str(tmp_path / name)

    return save


def moves(puzzle):
    return {name: list(move) for name, move in resolve(puzzle).generators.items()}


def test_gap_gets_missing_inverses_and_identical_pieces(saved):
    file = saved("a.gap", GAP)
    assert moves(file) == {
        "A": [1, 2, 0, 3, 4, 5],
        "B": [0, 1, 3, 2, 5, 4],
        "A'": [2, 0, 1, 3, 4, 5],
    }
    assert resolve(file).goal == [0, 1, 2, 1, 3, 3]
    assert list(moves(file + ":given")) == ["A", "B"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("a := (1,2,3);; b := (1,2);; unused := (1,3);\nG := Group(a, b);\nSize(G);", "a b a'"),
        ("G := Group([(1,2,3), (1,2)]);", "0 1 0'"),
        ("gens := [(1,2,3), (1,2)]; G := Group(gens);", "0 1 0'"),
        ("a := (1,2,3); b := (1,2);", "a b a'"),
    ],
)
def test_gap_as_written_by_hand(saved, text, names):
    assert moves(saved("a.g", text)) == dict(
        zip(names.split(), [[1, 2, 0], [1, 0, 2], [2, 0, 1]], strict=True)
    )


@pytest.mark.parametrize(
    "text",
    [
        "(1,2,3),(3,4)",
        "(0 1 2); (2 3)",
        "<(1, 2, 3), (3, 4)>",
        "[(1,2,3),(3,4)]",
        "0=(1 2 3)\n1: (3 4)(1)",
    ],
)
def test_typed_cycles_are_taken_as_given(text):
    assert moves(text) == {"0": [1, 2, 0, 3], "1": [0, 1, 3, 2]}


@pytest.mark.parametrize("central", ["0011", [[0, 0], [1, 1]], [0.0, 0, 1, 1]])
def test_cayleypy_central_states(saved, client, central):
    file = saved("a.json", {"generators": [[1, 2, 3, 0]], "central_state": central})
    assert client.play(file, "0") == ["0", "1", "1", "0"]


def test_tws_twists_by_the_slot_left_and_a_transformation_by_the_slot_reached(saved, client):
    puzzle = resolve(saved("a.tws", TWS))
    assert client.play(puzzle, "A")[:9:3] == ["P:1:0", "P:2:0", "P:0:1"]
    assert client.play(puzzle, "B")[:9:3] == ["P:1:2", "P:0:0", "P:2:0"]
    assert set(puzzle.goal[9:]) == {"Q:0:0"}


def test_tws_counts_powers_and_no_rotations(saved):
    file = saved("a.tws", TWS + "MoveAlias C A\nMoveSequence D A x\n")
    of_a = {name for name in moves(file) if name[0] == "A"}
    assert of_a == {"A", "A2", "A3", "A4", "A4'", "A3'", "A2'", "A'"}
    assert set(moves(file + ":qtm")) == {"A", "A'", "B", "B'", "D", "D'"}
    assert set(moves(file + ":htm:A3")) == {"A3", "A3'"}


def test_kpuzzle_follows_pieces_through_random_moves(saved, client):
    puzzle = resolve(saved("a.json", KPUZZLE) + ":given")
    assert list(puzzle.generators) == ["A", "C", "B"]
    word, slots = random.Random(1).choices("Ay", k=40), [(0, 0, 0), (1, 0, 2), (2, 0, 1)]
    for move in word:
        steps = zip(*KPUZZLE["moves"][move]["P"].values(), strict=True)
        slots = [(slots[at][0], (slots[at][1] + by) % 4, slots[at][2]) for at, by in steps]
    rows = zip(("pieces", "orientation", "orientationMod"), zip(*slots, strict=True), strict=True)
    assert client.play(puzzle, word) == read_state(puzzle, json.dumps({"P": dict(rows)}))
    assert client.play(puzzle, "C") == client.play(puzzle, "y2 A y2'")


def test_kpuzzle_is_as_lenient_as_cubing_js(saved):
    turn = KPUZZLE["moves"]["A"]
    lenient = {
        **KPUZZLE,
        "moves": {**KPUZZLE["moves"], "A": {**turn, "UNDECLARED": {"permutation": [0]}}},
        "derivedMoves": {**KPUZZLE["derivedMoves"], "A": "nothing known"},
    }
    assert moves(saved("a.json", {"definition": lenient})) == moves(saved("b.json", KPUZZLE))
    puzzle, pattern = resolve(saved("b.json", KPUZZLE)), KPUZZLE["defaultPattern"]
    wrapped = json.dumps({"experimentalPuzzleName": "twists", "patternData": pattern})
    assert read_state(puzzle, wrapped) == puzzle.goal
    with pytest.raises(BadInput, match="no set of pieces 'p'"):
        read_state(puzzle, json.dumps({"p": pattern["P"]}))


def test_scramble_files_are_solved_and_verified(saved, cayley, tmp_path):
    puzzle, output = saved("a.tws", TWS), tmp_path / "out.csv"
    one = "Scramble first\nP\n2 3 1\n0 0 1\nEnd\n"
    many = saved(
        "a.scr", one + "ScrambleState b\nP\n1 0 2\n2 0 0\nEnd\nScrambleAlg c\nA2 x\nA\nEnd"
    )
    assert cayley("solve", puzzle, "@" + saved("one.scr", one)).stdout.startswith(
        "A'\noptimal: 1 move in htm"
    )
    assert "3 scrambles" in cayley("solve", puzzle, "@" + many).stderr
    assert cayley("batch", many, "--puzzle", puzzle, "-o", output).returncode == 0
    assert output.read_text() == "id,moves\nfirst,A'\nb,B'\nc,A3'\n"
    assert cayley("verify", many, output, "--puzzle", puzzle).returncode == 0


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.gap", GAP),
        ("a.tws", TWS),
        ("a.txt", "a = (1,2,3)\nb = (3,4)\n"),
        ("a.json", json.dumps(KPUZZLE, indent=1)),
    ],
    ids=["gap", "tws", "cycles", "kpuzzle"],
)
def test_files_as_people_save_them(saved, name, text):
    clean = moves(saved(name, text))
    for variant in (
        "\ufeff" + text,
        text.replace("\n", "\r\n"),
        text.replace("\n", "\r"),
        text.replace("\n", " \t\n\n"),
    ):
        assert moves(saved(name.upper(), variant)) == moves(saved("no-suffix", variant)) == clean


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.gap", 'M_A:=(1,2);\nM_B:=Exec("touch x");', "'B' must be written out"),
        ("a.gap", "a:=(1,2);\nb:=a^2;", "line 2: generator 'b' must be written out"),
        ("a.gap", "M_A:=(1,2)(2,3);", "line 1: point 2 of generator 'A' is in it twice"),
        ("a.gap", "M_A:=(0,1);", "below 1"),
        ("a.gap", "M_A:=(1,2);M_A:=(1,3);", "given twice"),
        ("a.gap", "M_A:=(1,2,3);ip:=[[1,2],[2,3]];", "two sets"),
        ("a.gap", "M_A:=(1,2,3);ip:=[[1,2],[1,3]];", "two sets"),
        ("a.gap", "M_A:=(1,999999999);", "limit of 65,535"),
        ("a.txt", "a=(1,2)\n(3,4)", "line 2: give every generator a name"),
        ("a.txt", "(1,,2)", "line 1: a cycle lacks a point"),
        ("a.tws", TWS + "Illegal P 1 2\n", "line 27: Illegal"),
        ("a.tws", TWS.replace("2 3 1", "2 2 1"), "line 13: this is no permutation"),
        ("a.tws", TWS.replace("1 0 0", "1 0 3"), "line 14: P has no orientation 3"),
        ("a.tws", TWS.replace("1 0 0", "1 0"), "line 14: P has 3 pieces"),
        ("a.tws", TWS[:-4], "ends before"),
        ("a.tws", TWS + "MoveSequence C D\nMoveSequence D C\n", "defined by itself"),
        ("a.tws", "Set P 999999999 99\nSolved\nEnd\n", "limit of 65,535"),
        ("a.json", {**KPUZZLE, "derivedMoves": {"B": "((A)99999)99999"}}, "limit of 10,000,000"),
        ("a.json", {**KPUZZLE, "derivedMoves": {"B": "Z"}}, "move 'B': there is no move 'Z'"),
        ("a.json", json.dumps(KPUZZLE).replace("[0, 1, 2]", "[-1, 1, 2]"), "numbered from 0"),
        ("a.json", {**KPUZZLE, "orbits": [{"orbitName": "P"}]}, "'numPieces' must be given"),
    ],
    ids=lambda it: it if isinstance(it, str) and len(it) < 50 else "",
)
def test_a_wrong_file_is_refused_with_its_cause(saved, name, content, cause):
    with pytest.raises(BadInput, match=cause):
        resolve(saved(name, content))


def test_a_reference_may_lack_lengths_but_not_blur_them(saved):
    problems = read_problems(saved("a.csv", "id,permutation\n0,1 0\n"), "pancake")
    file = Path(saved("best.csv", "id,length\n0,12.0\n1,NaN\n2,\n"))
    assert read_reference(file, problems, None) == {"0": 12}
    with pytest.raises(BadInput, match="line 2: length must be a length in plain digits"):
        read_reference(Path(saved("best.csv", "id;length\n0;2.000\n")), problems, None)


def test_a_name_that_no_file_can_have():
    with pytest.raises(BadInput, match="cannot name a puzzle"):
        resolve("lrx_3\0")


def test_a_move_of_vast_order_is_refused_before_its_powers_are_made():
    points = iter(range(1, 999))
    cycles = "".join(str(tuple(next(points) for _ in range(n))) for n in (23, 29, 31, 37, 41, 43))
    with pytest.raises(BadInput, match="limit of 16,777,216"):
        resolve(cycles + ":htm")
