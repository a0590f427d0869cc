"""Fuzzes one of the client's parsers with atheris: `python benchmarks/fuzz.py TARGET [SECONDS]`.

A parser may answer or raise `BadInput`. Any other exception, a text that takes more than
`HANG_SECONDS`, or a result that does not read back is a fault, and its input is saved under
`build/fuzz/`. Needs `pip install atheris`.
"""

import importlib
import json
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

atheris = importlib.import_module("atheris")  # optional, and without types

with atheris.instrument_imports(include=["cayley"]):
    from cayley import BadInput
    from cayley.formats import twsearch
    from cayley.formats.conversion import WRITERS, convert
    from cayley.formats.definitions import parse_definition
    from cayley.formats.pieces import PiecePuzzle
    from cayley.formats.problems import read_problems
    from cayley.formats.references import read_reference
    from cayley.formats.submissions import read_submission
    from cayley.notation import reading
    from cayley.notation.metrics import all_moves
    from cayley.notation.states import read_problem, read_state, read_states, write_state
    from cayley.puzzles import labels_of

    for lazy in "cayleypy", "generators":
        importlib.import_module(f"cayley.formats.{lazy}")

FOLDER = Path("build/fuzz")
HANG_SECONDS, MOST_BYTES = 60, 2000
SMALL_ENTRIES = 200
"""Larger puzzles are not converted, which would spend the time on no new branch."""

TWS = (
    "Name a\nSet P 3 2\nSet Q 2 1\nSolved\nP\n1 2 3\n0 0 0\nEnd\nMove A\nP\n2 3 1\n1 0 0\nEnd\n"
    "MoveTransformation x\nQ\n1 0\nEnd\nMoveSequence B A2\nMoveAlias C A'\n"
    "Ignore\nP\n0 1 1\n0 1 1\nEnd\nForbiddenPairs\nA B\nEnd\n"
)
PATTERN = {"P": {"pieces": [0, 1, 1], "orientation": [0, 0, 1], "orientationMod": [0, 1, 1]}}
KPUZZLE = {
    "orbits": [{"orbitName": "P", "numPieces": 3, "numOrientations": 2}],
    "defaultPattern": PATTERN,
    "moves": {"A": {"P": {"permutation": [1, 2, 0], "orientationDelta": [1, 0, 0]}}},
    "derivedMoves": {"B": "[A: (A A')2]", "A_PLUSPLUS_": "A2"},
}
PROBLEMS = 'id,puzzle_type,solution_state,initial_state,num_wildcards\n0,lrx_3,0;1;2,"1;0;2",0\n'

PIECES = parse_definition(TWS, "a")
ORBITS = parse_definition(json.dumps(KPUZZLE), "a")
CYCLES = parse_definition("a=(0,1,2,3); b=(0,1)", "a")


def states(text: str) -> None:
    for puzzle in "lrx_4", "cube_2", CYCLES:
        with suppress(BadInput):
            state = read_state(puzzle, text)
            try:
                assert labels_of(write_state(state)) == state
            except BadInput as error:
                raise AssertionError("a written state is refused") from error
    with suppress(BadInput):
        read_problem("burnt_pancake_2", text, [text[::2]], stored=True)
    with suppress(BadInput):
        read_states("lrx_2", text)
    labels_of(text)


def definitions(kind: str) -> Callable[[str], None]:
    def read(text: str) -> None:
        definition = parse_definition(text, "a", kind)
        if sum(map(len, all_moves(definition).values())) > SMALL_ENTRIES:
            return
        for to in WRITERS:
            with suppress(BadInput):
                written = convert(definition, to).text
                try:
                    parse_definition(written, "a")
                except BadInput as error:
                    raise AssertionError(f"what {to} writes is refused") from error

    return read


def pieces(text: str) -> None:
    assert isinstance(PIECES, PiecePuzzle)
    with suppress(BadInput):
        twsearch.read_rows(text, PIECES)
    definitions("tws")(text)


def documents(text: str) -> None:
    with suppress(BadInput):
        read_state(ORBITS, text)
    definitions("json")(text)


def moves(text: str) -> None:
    for puzzle, notation in ("cube_5", "cube"), ("lrx_5", "cayleyr"):
        with suppress(BadInput):
            reading.write_moves(puzzle, reading.read_moves(puzzle, text), notation)
    reading.read_turns(ORBITS, text)


def tables(text: str) -> None:
    (file := FOLDER / "table.csv").write_text(PROBLEMS)
    clean = read_problems(file)
    file.write_text(text)
    for puzzle in None, "pancake", "burnt_pancake", CYCLES:
        with suppress(BadInput):
            read_problems(file, puzzle)
    with suppress(BadInput):
        read_submission(file, clean)
    read_reference(file, clean, None)


class Target(NamedTuple):
    read: Callable[[str], None]
    seeds: list[str]


TARGETS = {
    "states": Target(
        states,
        [
            "array([[3., 1.],\n [2., 0.]], dtype=float32)",
            "tensor([3, 1, 2, 0], device='cuda:0', grad_fn=<A>)",
            "[np.int64(3), np.str_('a\\x20b'), 1e-3, \"c\"]",
            '> x\n[1] "a" "b"\n[3] "c" "d"',
            "x <- c(3L, 0:2)",
            "gap> s := [ 4, 3 .. \\\n1 ];",
            "( 1, 3)(2 4)",
            "[(1,2),(3,4)]",
            "(0, 2, 1, 3)",
            "Permutation([[0, 1]], size=4)",
            "Out[1]= Cycles[{{1, 2}}]",
            "UUFF RRRR FDFD DBDB LLLL UBUB",
        ],
    ),
    "generators": Target(
        definitions(""),
        [
            "a = (1,2,3)\n  (4 5); b: (1,4)(8) # c\n",
            "sage: G = PermutationGroup([[(1,2,3),(4,5)],\n....: '(1,2)'])\n6",
            "p = Permutation(3)(0, 1)\nq = Permutation([1, 0], size=4)\nPermutationGroup(p, q)",
            "PermutationGroup[{Cycles[{{1,2,3}}], Cycles[{{1,2}}]}] (* c *)",
            "array([[1, 2, 0], [1, 0, 2]])",
            "{'R[0,1]': [1, 0]}",
            "CayleyGraphDef(generators_permutations=[[1, 0]], generator_names=['a'], name='')",
            "<a <- (1,2), b = (2,3)>",
        ],
    ),
    "gap": Target(
        definitions("gap"),
        [
            "# c\nM_A:=(1,2,3)(4,5);\nM_B:=(1,4);\nGen:=[M_A,M_B];\nip:=[[1,2],[3..4]];\n",
            "gap> a := PermList([2,1]);; G := Group([a,\n> (2,\\\n3)], ());\nGroup([ (1,2) ])",
            'g := [(1,2)]; for i in [1..3] do Add(g, i^a); od; Print("a\\n"); Size(Group(g));',
            "f := function(x) return x; end; a := (1,2); b := a*a;",
        ],
    ),
    "twsearch": Target(
        pieces,
        [
            TWS,
            "Slack 1\nQTM\nScramble a\nP\n1 ? ?\n0 ?1 ?\nEnd\nHTM\nScrambleAlg b\nA B'\nEnd\n",
            "MoveLimits\nEnd\nMaxDepth 3\nScrambleState\nP\n?1 ?0 2\nQ\n1 0\nEnd\n",
        ],
    ),
    "json": Target(
        documents,
        [
            json.dumps(KPUZZLE),
            json.dumps({"patternData": PATTERN}),
            '{"generators": {"a": [1, 0]}, "central_state": [["x"], ["y z"]], "name": "n"}',
            '{"generators_permutations": [[1, 0]], "generator_names": ["R[0..1]"]}',
            '{"2": {"generators": [[1.0, 0]], "central_state": "01"}}',
        ],
    ),
    "moves": Target(
        moves,
        ["[R: (U 2-3Fw2')3] [M, x] r2 // a", "f0.-r1", 'c("1", "3")', "A*B^-1*(A B)^2 A++"],
    ),
    "tables": Target(
        tables,
        [
            PROBLEMS,
            'initial_state_id;initial_state;state_size\n0;"[1, 0]";2\n',
            'n,permutation\n3,"1,0,2"\n',
            "id,moves,notes\n0,X.L,a\n",
            'n,permutation,solution\n3,"(1, 0, 2)",XL\n',
            "id,best\n0,12\n",
        ],
    ),
}


def main(name: str, seconds: str = "600") -> None:
    read, seeds = TARGETS[name]
    (corpus := FOLDER / name).mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (corpus / f"seed-{number}").write_text(seed)

    def run(data: bytes) -> None:
        with suppress(BadInput):
            read(data.decode(errors="replace"))

    options = {
        "max_total_time": seconds,
        "timeout": HANG_SECONDS,
        "max_len": MOST_BYTES,
        "artifact_prefix": f"{FOLDER}/{name}-",
        "print_final_stats": 1,
    }
    flags = [f"-{key}={value}" for key, value in options.items()]
    atheris.Setup([sys.argv[0], str(corpus), *flags], run)
    atheris.Fuzz()


if __name__ == "__main__":
    if not 1 < len(sys.argv) < 4 or sys.argv[1] not in TARGETS:
        sys.exit(f"usage: fuzz.py {'|'.join(TARGETS)} [SECONDS]")
    main(*sys.argv[1:])
