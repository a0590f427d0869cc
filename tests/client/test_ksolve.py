"""ksolve+'s files give the lengths that its own rules do."""

import random
from contextlib import suppress

import pytest

from cayley import BadInput
from cayley.formats import twsearch
from cayley.formats.definitions import parse_definition
from cayley.notation.metrics import in_metric
from cayley.notation.permutations import apply
from cayley.notation.states import read_problem

MOVES = {"A": ([1, 2, 0, 3], [1, 0, 0, 0]), "B": ([0, 1, 3, 2], [0, 0, 0, 0])}


def block(head, *rows):
    return "\n".join([head, "P", *(" ".join(map(str, row)) for row in rows), "End\n"])


def definition(solved=(1, 2, 3, 4), more=""):
    moves = (block(f"MoveTransformation {name}", *rows) for name, rows in MOVES.items())
    return parse_definition("Set P 4 2\n" + block("Solved", solved) + "".join(moves) + more, "a")


def distance(start, neighbours, is_solved):
    seen, layer, depth = {start}, {start}, 0
    while layer and not any(map(is_solved, layer)):
        layer = {it for state in layer for it in neighbours(state)} - seen
        seen, depth = seen | layer, depth + 1
    return depth if layer else None


def by_slots(state, solved, free_pieces, free_twists):
    """As ksolve+ has it: marked slots are not checked."""
    return distance(
        tuple(state),
        lambda it: (
            tuple((it[at][0], (it[at][1] + by) % 2) for at, by in zip(*move, strict=True))
            for move in MOVES.values()
        ),
        lambda it: all(
            (slot in free_pieces or piece == solved[slot]) and (slot in free_twists or not twist)
            for slot, (piece, twist) in enumerate(it)
        ),
    )


def by_labels(puzzle, text):
    state, goals = read_problem(puzzle, text)
    goal = tuple(goals[0] if goals else puzzle.goal)
    assert sorted(state) == sorted(goal)
    moves = puzzle.generators.values()
    return distance(tuple(state), lambda it: (apply(move, it) for move in moves), goal.__eq__)


@pytest.mark.parametrize("solved", [(1, 2, 3, 4), (3, 1, 4, 2), (1, 1, 2, 3)])
def test_ignored_slots_give_the_same_length_or_are_refused(solved):
    rng, compared = random.Random(1), 0
    for _ in range(150):
        state = [(piece, rng.randrange(2)) for piece in rng.sample(solved, 4)]
        free = [set(rng.sample(range(4), rng.choice([0, 1, 2, 4]))) for _ in range(2)]
        expected = by_slots(state, solved, *free)
        rows = list(zip(*state, strict=True))
        hinted = [
            [f"{'?' * (slot in marks)}{it}" for slot, it in enumerate(row)]
            for row, marks in zip(rows, free, strict=True)
        ]
        flags = [[int(slot in marks) for slot in range(4)] for marks in free]
        with suppress(BadInput):
            assert by_labels(definition(solved), block("Scramble", *hinted)) == expected
            ignoring = definition(solved, block("Ignore", *flags))
            assert by_labels(ignoring, block("Scramble", *rows)) == expected
            full = by_labels(ignoring, "Slack 0\n" + block("Scramble", *rows))
            assert full == by_slots(state, solved, (), ())
            compared += 1
    assert compared > 50


@pytest.mark.parametrize(
    ("pieces", "twists", "length"),
    [
        ("2 1 ? ?", "0 0 ? ?", by_slots([(2, 0), (1, 0), (0, 0), (0, 0)], (1, 2), {2, 3}, {2, 3})),
        ("1 2 ? ?", "0 0 0 0", 0),
        ("? ? 4 3", "? ? 0 0", 1),
        ("? 2 3 ?", "0 0 0 0", 0),
        ("1 ? 4 ?", "0 0 0 0", 1),
    ],
)
def test_unknown_pieces_are_those_that_the_scramble_does_not_list(pieces, twists, length):
    assert by_labels(definition(), block("Scramble", [pieces], [twists])) == length


def test_the_commands_of_a_scramble_file():
    puzzle, one = in_metric(definition(), "htm"), block("Scramble s", [2, 1, 3, 4])
    text = f"# a\nMaxDepth 9\nSlack 2\nMoveLimits\nEnd\n{one}QTM\n{one}HTM\n{one}"
    assert twsearch.holds_scrambles(text)
    rows = twsearch.read_rows(text, puzzle)
    assert ["A2" in row.puzzle.generators for row in rows] == [True, False, True]
    for head, cause in (
        ("QTM\n", "add :qtm"),
        ("MoveLimits\nA 1\nEnd\n", "MoveLimits cannot be kept"),
        ("RandomScramble\nEnd\n", "cayley scramble"),
    ):
        with pytest.raises(BadInput, match=cause):
            read_problem(puzzle, head + one)


def test_only_moves_that_commute_may_be_forbidden():
    assert definition(more="ParallelMoves\nA B\nEnd\nForbiddenGroups\nA A2\nEnd\n").generators
    with pytest.raises(BadInput, match="'B' may not follow 'A'"):
        definition(more="ForbiddenPairs\nA B\nEnd\n")
