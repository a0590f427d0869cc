import pytest

from cayleyd.errors import BadInput
from cayleyd.families.recognise import named
from cayleyd.puzzles.definition import define
from cayleyd.puzzles.labels import pose, ranked
from cayleyd.puzzles.ranking import natural_order


@pytest.mark.parametrize(
    ("generators", "cause"),
    [
        ({}, "at least one generator"),
        ({"a": []}, "'a' is empty"),
        ({"a": [0, 0, 1]}, "repeats 0"),
        ({"a": [1, 2, 3]}, "holds 3"),
        ({"a": [0, -1]}, "holds -1"),
        ({"a": [0, 65537]}, "holds 65537"),
        ({"a": [0, 1], "b": [0]}, "'b' has 1 entries"),
        ({"a.b": [0, 1]}, "cannot name a move"),
        ({"\x1b[2J": [0, 1]}, "cannot name a move"),
        ({"Unsolved": [0, 1]}, "marks a row with no path"),
        ({"a": range(65_536)}, "65,535"),
    ],
)
def test_a_wrong_definition_names_the_cause(generators, cause):
    with pytest.raises(BadInput, match=cause):
        define("mine", generators)


def test_no_inverse_is_added():
    puzzle = define("mine", {"a": [1, 2, 0], "b": [1, 0, 2]})
    assert puzzle.inverses.tolist() == [-1, 1]


def test_natural_order():
    labels = ["-inf", "\u22124", "-3", "-.5", "1e-3", "0.25", "1/3", "0.5", "+2", "10", "1E2"]
    labels += ["9" * 30, "1" + "0" * 30, "1e999999999", "A", "N2", "N10", "nan"]
    assert natural_order(reversed(labels)) == labels


def goal_of(puzzle, start):
    table = ranked(start)[0]
    return [table[rank] for rank in pose(puzzle, start).goal]


def test_default_goals():
    assert goal_of(named("lrx_3"), ["10", "2", "1"]) == ["1", "2", "10"]
    assert goal_of(define("mine", {"a": [1, 2, 0]}, "bab"), "abb") == list("bab")
    assert goal_of(named("wreath_6"), "AAAABBBBCC") == list("CACAAABBBB")
    assert goal_of(named("wreath_6"), "ggrrrryyyy") == list("grgrrryyyy")
    with pytest.raises(BadInput, match="--goal"):
        pose(named("globe_1/2"), "AABBCCDD")


@pytest.mark.parametrize(
    ("start", "goal", "wildcards", "cause"),
    [
        ("ab", None, 0, "state has 2 labels"),
        ("abc", "abcd", 0, "goal has 4 labels"),
        ("abc", "abd", 0, "label 'c'"),
        ("abc", None, -1, "negative"),
    ],
)
def test_a_wrong_problem_names_the_cause(start, goal, wildcards, cause):
    with pytest.raises(BadInput, match=cause):
        pose(named("lrx_3"), start, goal, wildcards)
