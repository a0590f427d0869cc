"""A state means the same in whichever program printed it, or is refused."""

import random
import re
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cayley import BadInput, Definition
from cayley.formats.definitions import resolve
from cayley.notation import cycles, labels
from cayley.notation.states import read_problem, read_state, read_states, write_state
from cayley.puzzles import labels_of, plain_labels
from cayleyd.families.recognise import FORMS, named

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)


def r_print(items, width=7):
    lines = (
        f"[{at + 1}] ".rjust(6) + " ".join(items[at : at + width])
        for at in range(0, len(items), width)
    )
    return "\n".join(lines)


def gap_print(text, width=23):
    return "\\\n".join(text[at : at + width] for at in range(0, len(text), width))


def commas(numbers, form="{}"):
    return ", ".join(map(form.format, numbers))


PRINTERS = {
    "list": str,
    "strings": lambda it: str(list(map(str, it))),
    "quoted whole": lambda it: repr(commas(it)),
    "numpy repr": lambda it: repr(np.array(it, np.uint8)),
    "numpy str": lambda it: str(np.array(it)),
    "numpy floats": lambda it: str(np.array(it, float)),
    "numpy float32": lambda it: repr(np.array(it, np.float32)),
    "numpy strings": lambda it: repr(np.array(it).astype(str)),
    "numpy rows": lambda it: repr(np.array(it).reshape(2, -1)),
    "numpy column": lambda it: str(np.array(it).reshape(-1, 1)),
    "numpy items": lambda it: str(list(np.array(it))),
    "numpy string items": lambda it: str(list(np.array(it).astype(str))),
    "savetxt": lambda it: "\n".join(f"{number:.18e}" for number in it),
    "torch": lambda it: f"tensor([{commas(it)}], device='cuda:0',\n       dtype=torch.int8)",
    "torch grad": lambda it: f"tensor([[{commas(it, '{}.')}]], grad_fn=<AddBackward0>)",
    "torch items": lambda it: f"[{commas(it, 'tensor({})')}]",
    "assigned": lambda it: f"state = np.array({it})",
    "ipython": lambda it: f"In [4]: state\nOut[4]: {it}",
    "python session": lambda it: f">>> state\n{it}\n>>> ",
    "r": lambda it: f"x <- c({commas(it)})",
    "r dput": lambda it: f"c({commas(it, '{}L')})",
    "r print": lambda it: r_print(list(map(str, it))),
    "r strings": lambda it: "> x\n" + r_print([f'"{number}"' for number in it]),
    "mathematica": lambda it: f"Out[2]= {{{commas(it)}}}",
    "gap": lambda it: gap_print(f"[ {commas(it)} ]"),
    "gap session": lambda it: f"gap> s := [ {commas(it[:1])},\n> {commas(it[1:])} ];;",
}


@pytest.mark.parametrize("printer", PRINTERS)
def test_a_printed_list_reads_back(printer):
    rng = random.Random(printer)
    for cells in 4, 6, 14, 90:
        for state in rng.sample(range(cells), cells), rng.choices(range(3), k=cells):
            text = PRINTERS[printer](state)
            assert read_state(f"lrx_{cells}", text) == labels_of(text) == list(map(str, state))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.10 0.25 1e-3 -2", "0.10 0.25 1e-3 -2"),
        ("[1.  1.5 2.  0.5]", "1. 1.5 2. 0.5"),
        ("+2 \u22121 +3 -4", "+2 -1 +3 -4"),
        ("[ 4, 3 .. 1 ]", "4 3 2 1"),
        ("c(4L, 1:3)", "4 1 2 3"),
        ("1L 1R 2L 2R", "1L 1R 2L 2R"),
        ("[\u201ca\u201d, \u2018b\u2019, c, d]", "a b c d"),
        ("(2, 3, 0, 1)", "2 3 0 1"),
        ("(1,2,2,1)", "1 2 2 1"),
        ("(10,30,20,40)", "10 30 20 40"),
        ("('b', 'a', 'd', 'c')", "b a d c"),
        ("[[2, 1], [0, 3]]", "2 1 0 3"),
        ("[[0 1]\n [2 3]]", "0 1 2 3"),
    ],
)
def test_lists(text, expected):
    assert read_state("lrx_4", text) == expected.split()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[2, 1, 0, 3", "stray '['"),
        ("2, 1, 0, 3])", "stray ']'"),
        ("[2, 1, 0, 3)", "stray ')'"),
        ("<2, 1, 0, 3>", "stray '<'"),
        ("\u27e82, 1, 0, 3\u27e9", "stray '\u27e8'"),
        ("2 1 0 3'", "stray quote '"),
        ('"2 1 0 3', 'stray quote "'),
        ("a', 'b', 'c', 'd", "stray quote '"),
        ("`2 1 0 3`", "stray quote `"),
        ("deque([2, 1, 0, 3])", "stray '(' in 'deque("),
        ("2 1 [0] 3", "stray bracket"),
        ("{0:2,1:1,2:0,3:3}", "is a mapping"),
        ("matrix(c(2,1,0,3), nrow=2)", "cannot read 'nrow'"),
        (repr(np.arange(5000)), "left out"),
        (str(np.arange(5000).reshape(500, 10)), "left out"),
        ("[1] 2 1\n[4] 0 3", "some are missing"),
        ("(2,1,4,3)", "the list as [2,1,4,3], or the cycle as (2,1,4,3)()"),
        ("(0 2 1 3)", "a list or a cycle"),
        ("[(1,2),(3,4)]", "the labels as [1,2,3,4], or the cycles as (1,2)(3,4)"),
        ("[[0, 2], [1, 3]]", "rows of labels or cycles"),
        ("(1 2)", "write (1,2) to count from 1, or Permutation(1,2) to count from 0"),
        ("(12)(34)", "part a cycle's points by commas"),
        ("(1,5)", "past the puzzle's 4 cells"),
        ("(1,2)(2,3)", "point 2 of the state is in it twice"),
        ("[1..60000]," * 9, "limit of 65,535"),
        ("[1..999999999]", "limit of 65,535"),
    ],
)
def test_text_that_is_broken_or_has_two_readings_is_refused(text, cause):
    with pytest.raises(BadInput, match=re.escape(cause)):
        read_state("lrx_4", text)


def test_a_tuple_in_a_file_is_a_list_where_only_python_spaces_it_so():
    assert read_problem("lrx_3", "(1, 3, 2)", stored=True)[0] == labels_of("(1, 3, 2)")
    for read in labels_of, lambda text: read_problem("lrx_3", text, stored=True):
        with pytest.raises(BadInput, match="a list or a cycle"):
            read("(1,3,2)")
    with pytest.raises(BadInput, match="a list or a cycle"):
        read_state("burnt_pancake_3", "(1,3,2)")


def spellings(move):
    """As each program prints the permutation with these images."""
    zero = cycles.of_entries(move).points
    zero.sort(key=len)
    one = [[point + 1 for point in cycle] for cycle in zero if cycle[1:]]
    yield cycles.written(move) + "()"
    yield gap_print(
        "".join(f"({','.join(f'{point:2}' for point in cycle)})" for cycle in one) + "()"
    )
    yield f"PermList([ {commas(point + 1 for point in move)} ])"
    yield f"Cycles[{one}]".replace("[", "{").replace("]", "}").replace("s{", "s[")[:-1] + "]"
    yield f"Permutation({move})"
    yield f"Permutation({[point + 1 for point in move]})"
    yield f"Permutation({[it for it in zero if it[1:]]}, size={len(move)})"
    yield "Permutation" + "".join(f"({commas(cycle)})" for cycle in zero)
    yield f"Permutation('{cycles.written(move)}')"
    if zero[1:]:
        yield "".join(f"({' '.join(map(str, cycle))})" for cycle in zero)


def test_a_permutation_is_the_same_as_a_state_and_as_a_generator():
    rng = random.Random(1)
    for cells in [3, 4, 5, 9, 12, 40] * 8:
        move, goal = rng.sample(range(cells), cells), rng.choices("ABC", k=cells)
        for text in spellings(move):
            if text.startswith("(") and "," not in text and "(0 " not in text:
                continue  # where points count from is in doubt
            state, _ = read_problem(f"pancake_{cells}", text, [goal])
            assert state == [goal[cell] for cell in move], text
            puzzle = resolve(f"a = {text}\nb = Permutation({cells - 1})(0, 1)")
            if not text.startswith(("(", "Permutation('")):
                assert list(puzzle.generators["a"]) == move, text


@pytest.mark.parametrize(
    ("puzzle", "text", "expected"),
    [
        ("lrx_4", "(1,3)", "2 1 0 3"),
        ("lrx_4", "()", "0 1 2 3"),
        ("lrx_4", "(1 4)", "3 1 2 0"),
        ("[[1,2,0]]", "(1,2)", "1 0 2"),
        ("PermutationGroup([(3)(1 2), (2 3)])", "(1 2)", "0 2 1 3"),
        ("lrx_4", "(3)(1 2)", "0 2 1 3"),
        ("lrx_5", "[(1,2,3),(4,5)]", "1 2 0 4 3"),
        ("a=(0,1,2,3); b=(0,1)", "(1,3)", "0 3 2 1"),
        ("a=(1,2,3,4); b=(1,2)", "(1 3)", "2 1 0 3"),
        (Definition({"a": [1, 2, 0]}, "x y z"), "(1,2)", "y x z"),
    ],
)
def test_cycles_permute_the_solved_labels(puzzle, text, expected):
    assert read_state(resolve(puzzle), text) == expected.split()


def test_a_goal_in_cycles_starts_from_the_same_labels_as_the_state():
    assert read_problem("lrx_3", "(1,2)", ["(1,2)"]) == (["1", "0", "2"], [["1", "0", "2"]])
    assert read_problem("lrx_3", "30 4 5", ["(1,2)"])[1] == [["5", "4", "30"]]


@pytest.mark.parametrize("form", FORMS, ids=str)
def test_cycles_are_read_for_every_family(form):
    puzzle = named(name := form.spelled(form.example))
    first, second, *rest = puzzle.goal or map(str, range(puzzle.cells))
    assert read_problem(name, "(1,2)()")[0] == [second, first, *rest]


@seeded
@given(
    st.lists(
        st.text(max_size=4)
        | st.text("01.e-+:()[]'\"\\ ,=>L\n", max_size=5)
        | st.sampled_from(["1.0", "1.10", "1.1", "sage:", "...", "Permutation", "c", "\u2212"]),
        min_size=1,
        max_size=5,
    )
)
def test_any_labels_are_written_so_that_they_read_back(state):
    text = write_state(state)
    assert text.isprintable()
    assert read_state(f"lrx_{len(state)}", text) == state


@seeded
@given(st.text("012eE-:,; a[]\n_.", max_size=9))
def test_the_short_cut_agrees_with_the_grammar(text):
    if (plain := plain_labels(text)) is not None:
        assert labels.read(labels.parse(text)) == plain


def test_a_goal_s_own_labels_need_no_quotes():
    puzzle = Definition({"a": [1, 2, 0]}, ["U'", "f(1)", "0.50"])
    assert read_state(puzzle, "0.50 U' f(1)") == ["0.50", "U'", "f(1)"]


class Tensor:
    def __init__(self, value):
        self.tolist = lambda: value


def test_arrays_and_tensors():
    state = [2, 0, 3, 1]
    for value in (
        np.array(state, np.float32),
        np.array(state).reshape(2, 2),
        list(np.array(state)),
        Tensor([state]),
        map(Tensor, state),
        [2.0, 0.0, 3.0, 1.0],
    ):
        assert read_state("lrx_4", value) == list("2031")


@pytest.mark.parametrize("value", [None, 7, np.int64(7), {0, 1}, {0: 1}, object(), ["\ud800", 1.0]])
def test_what_is_no_state_is_refused(value):
    with pytest.raises(BadInput):
        read_state("lrx_4", value)


def test_a_file_of_states():
    rng = random.Random(2)
    array = np.array([rng.sample(range(40), 40) for _ in range(3)])
    expected = array.astype(str).tolist()
    for text in (
        repr(array),
        str(array),
        str(array.tolist()),
        "\n\n".join(map(repr, array)),
        "\r\n".join(f'"{commas(row)}",,' for row in array) + "\r\n,,\r\n",
        "\n".join(r_print(row) for row in expected),
        "\n".join(str(tuple(row)) for row in array.tolist()),
    ):
        assert read_states("lrx_40", text) == expected
    assert read_states("lrx_40", array) == expected
    with pytest.raises(BadInput, match="line 3: stray"):
        read_states("lrx_2", "0 1\n\n1 0]")


def test_reading_imports_no_numpy():
    code = (
        "import sys; from cayley.notation.states import read_state;"
        "from cayley.formats.definitions import resolve;"
        "read_state(resolve([[1, 0]]), 'array([1, 0])'); sys.exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_generator_s_cycles_are_the_state_that_it_scrambles_to(cayley, client):
    puzzle = "a=(1,2,3)(4,5); b=(3,4):qtm"
    assert cayley("solve", puzzle, "(1,2,3)(4,5)").stdout.startswith("a'\noptimal")
    shift = cayley("solve", "lrx_5", "(1,2,3,4,5)()", "--goal", "c('e','d','c','b','a')")
    assert shift.stdout.startswith("R\noptimal")
    turn = client.definition("cube_3").generators["r0"]
    assert client.solve("cube_3", cycles.written(turn)).moves == ["-r0"]
    assert client.solve([[1, 2, 0], [1, 0, 2]], np.array([1.0, 0.0, 2.0])).moves == ["1"]
