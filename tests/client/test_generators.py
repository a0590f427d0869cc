"""Generators mean the same in whichever program printed or holds them, or are refused."""

import json
import random
import re
from types import SimpleNamespace

import numpy as np
import pytest

from cayley import BadInput, Definition
from cayley.formats import cayleypy
from cayley.formats.definitions import parse_definition, resolve
from cayley.notation.cycles import written
from cayley.puzzles import names_of

MOVES = [[1, 2, 0, 4, 3], [0, 1, 3, 2, 4]]


def listed(definition):
    return [list(move) for move in definition.generators.values()]


@pytest.mark.parametrize(
    "text",
    [
        "[[(1,2,3),(4,5)], [(3,4)]]",
        "((1,2,3)(4,5), (3,4))",
        "[ (1,2,3)\n  (4,5), (3,4) ]",
        "a = (1,2,3)\n      (4,5)\nb = (3,4)",
        "a = [(1,2,3), (4,5)]\nb = [(3,4)]",
        "gens = [(1,2,3)(4,5), (3,4)]",
        "<a = (1,2,3)(4,5), b = (3,4)>",
        "Permutation Group with generators [(1,2,3)(4,5), (3,4)]",
        "sage: G = PermutationGroup([[(1,2,3),(4,5)],\n....: [(3,4)]])\nsage: G.order()\n120",
        "sage: G.gens()\n((1,2,3)(4,5), (3,4))",
        "PermutationGroup(['(1,2,3)(4,5)', '(3,4)'])",
        "PermutationGroup([[2,3,1,5,4], [1,2,4,3,5]])",
        "PermutationGroup([\n    (0 1 2)(3 4),\n    (4)(2 3)])",
        "[Permutation(0, 1, 2)(3, 4), Permutation(4)(2, 3)]",
        "from sympy.combinatorics import *\na = Permutation([1, 2, 0, 4, 3])\n"
        "b = Permutation(2, 3, size=5)\nc = a*b\nG = PermutationGroup(a, b)\nprint(G.order())",
        ">>> a = Permutation([[0, 1, 2], [3, 4]])\n>>> a\n(0 1 2)(3 4)\n>>> b = Cycle(2, 3)",
        "In[1]:= g = PermutationGroup[{Cycles[{{1, 2, 3}, {4, 5}}], Cycles[{{3, 4}}]}] (* S5 *)",
        "{Cycles[{{1,2,3},{4,5}}], Cycles[{{3,4}}]}",
        "Group([ (1,2,3)(4,\\\n5), (3,4) ], ())",
        "Group(PermList([2,3,1,5,4]), PermList([ 1, 2, 4, 3 ]));",
        "gap> G := Group((1,2,3)(4,5),\n> (3,4));\nGroup([ (1,2,3)(4,5), (3,4) ])\ngap> 1;\n1",
        "gap> GeneratorsOfGroup(G);\n[ (1,2,3)(4,5), (3,4) ]\ngap> ",
        "gap> a := (1,2,3)(4,5);\nb := (3,4);",
        'LoadPackage("grape");\na := (1,2,3)(4,5);; b := (3,4);;\nf := function(x) local a;\n'
        "a := x^2; return a; end;\nG := Group(a, b); b := (1,2);\n"
        'for i in [1..5] do Print(i^a, ");\\n"); od; Filtered(G, x -> Order(x) > 2);',
        "gens := [(1,2,3)(4,5), (3,4)];",
        "Size(Group((1,2,3)(4,5), (3,4)));  # :=",
        "a=(1,2,3)(4,5) b=(3,4)",
        "a := (1,2,3)(4,5); b := (3,4); n := Order(a*b);",
        "list(a = c(2,3,1,5,4), b = c(1L,2L,4L,3L,5L))",
        f"CayleyGraphDef(generators_type=<GeneratorType.PERMUTATION: 1>, "
        f"generators_permutations={MOVES}, generators_matrices=[], generator_names=['a', 'b'])",
        str({"generators": MOVES, "name": "a"}),
        str(MOVES),
        str(np.array(MOVES)),
        repr(np.array(MOVES, np.int8)),
        str(dict(zip("ab", MOVES, strict=True))),
        json.dumps(dict(zip("ab", MOVES, strict=True))),
    ],
)
def test_printed_generators(text):
    assert listed(parse_definition(text, "a")) == MOVES
    assert listed(resolve(text))[:2] == MOVES


def test_random_generators_read_back_however_they_are_wrapped():
    rng = random.Random(3)
    for cells in range(5, 60, 3):
        moves = [[*range(1, cells), 0], *(rng.sample(range(cells), cells) for _ in range(2))]
        text = f"[ {', '.join(map(written, moves))} ]"
        wrapped = re.sub("[,)]", lambda it: it[0] + "\n   " * (rng.random() < 0.2), text)
        for form in "{}", "G := Group({});", "G = PermutationGroup({})":
            assert listed(parse_definition(form.format(wrapped), "a")) == moves


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(1234), (12)", "as in (1,2,3,4)"),
        ("(1,2,3), (12)", "as in (1,2)"),
        ("gens = [(1,2,3), (4,5)]", "one generator or 2"),
        ("(1,2,3)\n   (4,5), (1,4)", "line 2 may go on with a generator or begin one"),
        ("[(1, 2, 0), (1, 0, 2)]", "a list of images or a cycle"),
        ("[[1,2,3], [1,2]]", "differ in length"),
        ("[[1,2,3], [4,5,6]]", "is no permutation"),
        ("[(1,2,3), (1,2)", "stray '['"),
        ("PermutationGroup([(1,2)], domain=[2,1,5])", "the group's 'domain'"),
        ("g := [(1,2)]; Add(g, (2,3)); G := Group(g);", "'g' must be written out"),
        ("g := [(1,2)]; g[2] := (2,3); G := Group(g);", "'g' must be written out"),
        ("a := (1,2); if x then a := (1,3); fi; Group(a);", "'a' must be written out"),
        ("a := (1,2); b := (2,3); G := Group(a*b);", "not as 'a*b'"),
        ("a := (1,2); b := (2,3); c := (a*b)^2;", "'c' must be written out"),
        ("a := (1,2); b := (2,3)^a;", "'b' must be written out"),
    ],
)
def test_text_that_is_broken_or_has_two_readings_is_refused(text, cause):
    with pytest.raises(BadInput, match=re.escape(cause)):
        resolve(text)


def test_generators_that_a_program_holds():
    permutations = [SimpleNamespace(array_form=MOVES[0]), SimpleNamespace(array_form=[0, 1, 3, 2])]
    for puzzle in (
        MOVES,
        tuple(map(tuple, MOVES)),
        np.array(MOVES, float),
        np.array(MOVES) + 1,
        dict(zip("ab", np.array(MOVES), strict=True)),
        {"generators": np.array(MOVES)},
        ["(1,2,3)(4,5)", "(3,4)"],
        [[(1, 2, 3), (4, 5)], [(3, 4)]],
        permutations,
        SimpleNamespace(generators=permutations),
        SimpleNamespace(generators_permutations=MOVES, generator_names=["a", "b"], name=""),
        Definition(MOVES),
        Definition(dict(zip("ab", permutations, strict=True))),
    ):
        assert listed(resolve(puzzle)) == MOVES


@pytest.mark.parametrize(
    "puzzle", [None, 4, [1, 0], [None], {"a": 1.5}, [[0.5, 1]], object(), b"x"]
)
def test_what_is_no_puzzle_is_refused(puzzle):
    with pytest.raises(BadInput):
        resolve(puzzle)


def test_cayleypy_s_ranges_are_named_with_commas():
    graph = {"generators_permutations": MOVES, "generator_names": ["R[0..3]", "T[0..1,3]"]}
    names = list(parse_definition(json.dumps(graph), "a").generators)
    assert names == ["R[0,3]", "T[0,1,3]"] == names_of("R[0..3].T[0..1,3]")
    assert names_of("(0 1 2)") == ["(0 1 2)"]


def test_graphs_by_size(tmp_path):
    file = tmp_path / "graphs_info.json"
    file.write_text(json.dumps({"5": {"generators": MOVES}, "1": {"generators": {"f": [1, 0]}}}))
    graphs = cayleypy.read_graphs(file)
    assert {cells: listed(it) for cells, it in graphs.items()} == {5: MOVES, 2: [[1, 0]]}
    with pytest.raises(BadInput, match="a puzzle for each size"):
        resolve(file)
