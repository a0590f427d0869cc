"""Whatever a parser is given, it answers or raises `BadInput`, soon and in little memory."""

import json
import os
import re
import time
import tracemalloc
from contextlib import contextmanager, suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cayley import BadInput
from cayley.formats import twsearch
from cayley.formats.conversion import WRITERS, convert
from cayley.formats.definitions import parse_definition, resolve
from cayley.formats.problems import read_problems
from cayley.formats.references import read_reference
from cayley.formats.submissions import read_submission
from cayley.notation import reading
from cayley.notation.metrics import in_metric
from cayley.notation.states import read_state

MOST_SECONDS, MOST_BYTES = 10, 400 << 20
EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "100"))
fuzzed = settings(
    max_examples=EXAMPLES,
    derandomize="FUZZ_EXAMPLES" not in os.environ,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)

TWS = "Name a\nSet P 3 2\nSolved\nP\n1 2 2\n0 ? ?\nEnd\n"
TWS += "Move A\nP\n2 3 1\n1 0 0\nEnd\nMoveSequence B A2\n"
PATTERN = {"P": {"pieces": [0, 1, 1], "orientation": [0, 0, 1], "orientationMod": [0, 1, 1]}}
KPUZZLE = {
    "orbits": [{"orbitName": "P", "numPieces": 3, "numOrientations": 2}],
    "defaultPattern": PATTERN,
    "moves": {"A": {"P": {"permutation": [1, 2, 0], "orientationDelta": [1, 0, 0]}}},
    "derivedMoves": {"B": "[A: (A A')2]"},
}
CAYLEYPY = {
    "generators": [[1, 0, 2], [0, 2, 1]],
    "generator_names": ["a", 1],
    "central_state": [0, 0, 1],
}
DEFINITIONS = {
    "tws": TWS,
    "gap": "# c\nM_A:=(1,2,3)(4,5);\nM_B:=(1,4);\nGen:=[M_A,M_B];\nip:=[[1,2],[3]];\n",
    "group": "a:=(1,2); G:=Group([a,(2,3)]);",
    "cycles": "a = (1,2,3)(4 5); b: (1,4)\n",
    "kpuzzle": json.dumps(KPUZZLE),
    "cayleypy": json.dumps(CAYLEYPY),
}
PROBLEMS = 'id,puzzle_type,solution_state,initial_state,num_wildcards\n0,lrx_3,0;1;2,"1;0;2",0\n'
ODD = [
    "",
    "0",
    "-1",
    "9" * 9,
    "9" * 5000,
    "1.5",
    "\u00b2",
    "null",
    "true",
    "[]",
    "{}",
    '""',
    "\0",
    "\r",
    *"()[]?'\",;:",
]


@st.composite
def mutants(draw, sample):
    """The sample with a few of its words replaced, by others of its own or by odd ones."""
    words = re.findall(r'"\w*"|\w+|\W', sample)
    replacements = st.sampled_from(words) | st.sampled_from(ODD) | st.text(max_size=3)
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(words)))
        words[at : at + draw(st.sampled_from([1, 1, 1, 0, 2, 7]))] = [draw(replacements)]
    return "".join(words)


@contextmanager
def capped():
    began = time.process_time()
    tracemalloc.start()
    try:
        with suppress(BadInput):
            yield
        assert tracemalloc.get_traced_memory()[1] < MOST_BYTES
    finally:
        tracemalloc.stop()
    assert time.process_time() - began < MOST_SECONDS


@pytest.mark.parametrize("kind", DEFINITIONS)
@fuzzed
@given(data=st.data())
def test_definitions_and_their_conversions(kind, data):
    text = data.draw(mutants(DEFINITIONS[kind]))
    with capped():
        definition = in_metric(parse_definition(text, "a"), "qtm")
        for to in WRITERS:
            with suppress(BadInput):
                written = convert(definition, to).text
                try:
                    parse_definition(written, "a")
                except BadInput as error:
                    pytest.fail(f"{to} wrote what it cannot read: {error}")


@fuzzed
@given(
    mutants("Scramble a\nP\n2 1 2\n? 0 ?\nEnd\nScrambleAlg b\nA B'\nEnd\n"),
    mutants(json.dumps(PATTERN)),
    mutants("UUFF RRRR FDFD DBDB LLLL UBUB"),
)
def test_states(scrambles, pattern, facelets):
    puzzle = parse_definition(TWS, "a")
    with capped():
        twsearch.read_rows(scrambles, puzzle)
    with capped():
        read_state(puzzle, pattern)
    with capped():
        read_state("cube_2", facelets)


@fuzzed
@given(mutants("[R: (U 2-3Fw2')3] [M, x] r2 // a"), mutants("a=(1,2,3),b=(1,2):qtm:a2,b'"))
def test_moves_and_names(moves, name):
    with capped():
        reading.write_moves("cube_5", reading.read_moves("cube_5", moves), "cube")
    with capped():
        resolve(name)


@fuzzed
@given(mutants(PROBLEMS), mutants("id,moves\n0,X.L\n"), mutants("id,best\n0,12\n"))
def test_tables(tmp_path, problems, submission, reference):
    file = tmp_path / "a.csv"
    file.write_text(PROBLEMS)
    clean = read_problems(file)
    for text, read in (
        (problems, lambda: read_problems(file)),
        (submission, lambda: read_submission(file, clean)),
        (reference, lambda: read_reference(file, clean, None)),
    ):
        file.write_text(text)
        with capped():
            read()


@pytest.mark.parametrize("filler", ["(", "[", " ", "a", "1", "(1,", "a:=", "\n", '"', '"\\'])
def test_long_and_deep_texts(filler):
    text = filler * 10_000
    for kind in "gap", "tws", "json", "":
        with capped():
            parse_definition(text, "a", kind)
    with capped():
        read_state("lrx_4", text)
    with capped():
        reading.read_moves("cube_3", text + "R" + ")" * len(text))
