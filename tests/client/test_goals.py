"""With several goals, `optimal` and `unreachable` speak of them all."""

import json
import random
from collections import Counter

import pytest

from cayley import Bound, Outcome, Solution


def distances(generators, start):
    found = {tuple(start): 0}
    for state in (queue := [tuple(start)]):
        for move in generators.values():
            if (child := tuple(state[cell] for cell in move)) not in found:
                found[child] = found[state] + 1
                queue.append(child)
    return found


@pytest.mark.parametrize("method", ["auto", "bfs", "bidirectional", "optimal"])
@pytest.mark.parametrize("puzzle", ["topspin_7/4", "a=(1,2,3,4,5,6,7); b=(1,2,3)"])
def test_against_plain_search(client, puzzle, method):
    start, draw = list("0123456"), random.Random(5)
    known = distances(client.definition(puzzle).generators, start)
    outcomes = set()
    for _ in range(12):
        goals = [tuple(draw.sample(start, 7)) for _ in range(draw.randint(2, 4))]
        *events, result = client.solve_stream(puzzle, start, goals=goals, method=method)
        best = min((known[goal] for goal in goals if goal in known), default=None)
        outcomes.add(result.outcome)
        assert result.length == best
        if best is not None:
            assert tuple(client.play(puzzle, result.moves, start)) in goals
            assert max(it.length for it in events if isinstance(it, Bound)) == best
            lengths = [it.length for it in events if isinstance(it, Solution)]
            assert lengths == sorted(set(lengths), reverse=True)
    assert outcomes == {Outcome.OPTIMAL, Outcome.UNREACHABLE}


def test_a_near_goal_is_found_and_proved_behind_a_far_one(client):
    start, far = client.scramble("topspin_40/4", count=2, seed=1)
    near = client.play("topspin_40/4", "L X L X", start)
    result = client.solve("topspin_40/4", start, goals=[far, near], time=60)
    assert (result.outcome, result.length) == (Outcome.OPTIMAL, 4)


def test_one_proof_does_not_speak_for_another_goal(client):
    start, far = client.scramble("topspin_41/4", count=2, seed=1)
    odd = [start[1], start[0], *start[2:]]
    assert client.solve("topspin_41/4", start, goal=odd).outcome is Outcome.UNREACHABLE
    result = client.solve("topspin_41/4", start, goals=[odd, far], method="bfs", time=0.2)
    assert result.outcome is Outcome.GAVE_UP
    result = client.solve("topspin_41/4", start, goals=[odd, far], method="constructive")
    assert result.outcome is Outcome.SOLVED


def test_shortening_may_change_the_goal(client):
    goals = ["0 1 2 3 4 5", "2 3 4 5 0 1"]
    result = client.shorten("lrx_6", "3 4 5 0 1 2", "L.L.L", goals=goals[::-1])
    assert (result.outcome, result.moves) == (Outcome.OPTIMAL, ["R"])


def test_a_cube_may_end_in_any_orientation(cayley):
    run = cayley("solve", "cube_3:htm", "--scramble", "M2 U", "--any-orientation")
    assert "optimal: 3 moves" in run.stdout
    goal = cayley("scramble", "cube_3", "--length", 0).stdout
    fixed = "solve", "cube_3:htm", "--scramble", "M2 U", "--goal", goal
    assert cayley(*fixed).returncode == 3
    assert "optimal: 3 moves" in cayley(*fixed, "--any-orientation").stdout


def test_growth_counts_from_the_nearest_goal(client, cayley):
    goals = [tuple("01234"), tuple("43210"), tuple("20413")]
    moves = client.definition("lrx_5").generators
    tables = [distances(moves, goal) for goal in goals]
    counts = Counter(min(table[state] for table in tables) for state in tables[0])
    layers = [counts[depth] for depth in range(len(counts))]
    assert client.growth("lrx_5", goal=goals[0], goals=goals[1:]).layers == layers
    run = cayley("growth", "lrx_5", *(f"--goal={' '.join(goal)}" for goal in goals), "--json")
    assert json.loads(run.stdout.splitlines()[-1])["layers"] == layers
