"""Words for permutations, as GAP and sympy evaluate them, and groups given back."""

import json
import random
import subprocess
import sys
from types import SimpleNamespace

import pytest
from sympy.combinatorics import Permutation, PermutationGroup

from cayley import BadInput, Definition

GROUPS = {
    "M12": "a := (1,2,3,4,5,6,7,8,9,10,11); b := (3,7,11,8)(4,10,5,6);"
    "c := (1,12)(2,11)(3,6)(4,8)(5,9)(7,10);",
    "S9": "long := (1,2,3,4,5,6,7,8,9); swap := (1,2);",
    "marked": "M_U := (1,2,3,4)(5,6); M_F := (3,4,5,6,7);",
}


def gap(script):
    done = subprocess.run(["gap", "-q", "-b"], input=script, capture_output=True, text=True)
    assert not done.stderr
    return done.stdout.replace("\\\n", "")


@pytest.mark.parametrize("metric", ["", ":given", ":htm"])
@pytest.mark.parametrize("group", GROUPS)
def test_gap_evaluates_the_word_to_the_permutation(cayley, tmp_path, group, metric):
    (file := tmp_path / "group.g").write_text(GROUPS[group])
    names = ",".join(it.partition(":=")[0] for it in GROUPS[group].split(";")[:-1])
    drawn = f'Read("{file}"); for i in [1..4] do Print(Random(Group({names})), ";"); od;'
    elements = [*gap(drawn).split(";")[:-1], "()"]
    words = [cayley("factor", f"{file}{metric}", it).stdout.strip() for it in elements]
    checks = "".join(
        f'Print({word} = {it}, " ");' for word, it in zip(words, elements, strict=True)
    )
    assert gap(f'Read("{file}");{checks}').split() == ["true"] * 5


@pytest.mark.parametrize("seed", range(10))
def test_sympy_evaluates_it_too(client, seed):
    draw = random.Random(seed)
    generators = {name: Permutation(draw.sample(range(8), 8)) for name in "xy"}
    element = Permutation(7)
    for _ in range(40):
        element *= draw.choice([*generators.values()])
    word = client.factor(generators, element)
    assert eval(str(word).replace("^", "**"), generators.copy()) == element
    assert sum(abs(power) for _, power in word.syllables) == word.length
    assert word.result.outcome == "optimal"
    assert client.factor(generators, element.array_form).length == word.length


@pytest.mark.parametrize("puzzle", ["cube_2", "coxeter_5", "lx_6", "cube_2:htm", "lsl_cycles_6"])
def test_the_generators_of_a_family(client, puzzle):
    definition = client.definition(puzzle)
    moves = {name: Permutation(it) for name, it in definition.generators.items()}
    first, *_, last = moves.values()
    word = client.factor(puzzle, element := first * last**-1 * first * list(moves.values())[1])
    names = {name: moves[move] for name, move in word.generators.items()}
    assert eval(str(word).replace("^", "**"), names) == element


def test_a_permutation_outside_the_group_is_unreachable(cayley):
    run = cayley("factor", "a=(1,2,3); b=(2,3,4)", "(1,2)")
    assert (run.returncode, run.stdout) == (3, "") and run.stderr.startswith("unreachable")
    answer = json.loads(cayley("factor", "a=(1,2,3); b=(2,3,4)", "[3,1,2]", "--json").stdout)
    assert (answer["word"], answer["syllables"]) == ("a^-1", [["a", -1]])


@pytest.mark.parametrize(
    ("text", "cause"), [("(1,9)", "past the puzzle's 4 cells"), ("a*b", "no permutation")]
)
def test_what_is_no_permutation_of_the_cells_is_refused(client, text, cause):
    with pytest.raises(BadInput, match=cause):
        client.factor("a=(1,2,3); b=(2,3,4)", text)


def test_a_group_of_sympy_comes_back(client):
    group = PermutationGroup(Permutation(5)(0, 1, 2), Permutation(2, 3, 4, 5))
    assert client.definition(group).to_sympy().generators == group.generators
    assert client.definition("cube_2").to_sympy().order() == 24 * 3_674_160


def test_a_graph_of_cayleypy_gets_its_own_names_and_numbered_labels(client, monkeypatch):
    graph = SimpleNamespace(create=lambda *fields: fields)
    monkeypatch.setitem(sys.modules, "cayleypy", SimpleNamespace(CayleyGraphDef=graph))
    for puzzle, name in ("transposons_2", "T[0..0,1]"), ("block_interchange_2", "I[0..0,1..1]"):
        assert client.definition(puzzle).to_cayleypy() == ([[1, 0]], [name], None, puzzle)
    assert Definition({"a": [1, 2, 0]}, "x y x").to_cayleypy()[2] == [0, 1, 0]
    monkeypatch.setitem(sys.modules, "cayleypy", None)
    with pytest.raises(BadInput, match="needs cayleypy"):
        Definition({"a": [1, 0]}).to_cayleypy()
