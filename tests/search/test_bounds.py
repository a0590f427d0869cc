"""IDA* on coset tables, additive tables and goal filters, against plain breadth-first search.

`python tests/search/test_bounds.py PROBLEMS` checks that many, with tests/ on the path.
"""

import itertools
import sys
from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from cayleyd.families.recognise import named
from cayleyd.puzzles import pieces
from cayleyd.puzzles.automata import shortlex
from cayleyd.puzzles.problem import Problem
from cayleyd.search.exact.goal_ball import GoalBall
from cayleyd.search.exact.pruning import Pruning
from cayleyd.tables import filters, patterns
from cayleyd.tables.cache import Tables
from cayleyd.tables.cosets import catalogue, table
from cayleyd.tables.cosets.design import Design
from cayleyd.tables.cosets.labellings import Labellings, meet
from cayleyd.tables.cosets.split import best_split
from cayleyd.tables.disk import Disk
from cayleyd.tables.patterns import additive
from cayleyd.tables.patterns.tokens import Tokens
from disguises import beside, of_rows
from helpers import budget, plain_distances, search_of, small_problem
from puzzle_makers import cuboid, sparse, torus

SYMMETRIC = [
    *map(named, ["topspin_7/4", "topspin_8/3", "lrx_7", "pancake_6", "burnt_pancake_4"]),
    *map(named, ["wreath_4/4", "globe_1/2", "reversals_6"]),
    torus(2, 3),
    torus(2, 4),
    torus(2, 3, [1]),
    cuboid(1, 2, 2),
    of_rows(named("lrx_7").generators[[0, 2]]),
]
STARTS = 40
TRAITS = ["symmetries", "inverses", "repeated labels", "directed moves", "wildcards", "twists"]
TRAITS += ["filters", "additive tables"]


def drawn(seed):
    """A puzzle and a goal, which may be symmetric, directed, twisting, coloured or wild."""
    random = np.random.default_rng(seed)
    match seed % 4:
        case 0:
            puzzle = small_problem(seed).puzzle
        case 1:
            puzzle = sparse(4, seed // 4, int(random.integers(2, 4)), inverses=seed % 8 == 1)
        case 2:
            puzzle = SYMMETRIC[random.integers(len(SYMMETRIC))]
        case _:
            halves = [random.permuted(np.tile(np.arange(it), (2, 1)), axis=1) for it in (3, 5)]
            puzzle = beside(*(np.vstack([it, it.argsort()]) for it in halves))
    cells = np.arange(puzzle.cells)
    labels = [cells, cells, cells // 2, cells % 3, random.integers(4, size=len(cells))]
    goal = pieces.ranks(labels[random.integers(len(labels))]).astype(np.uint16)
    return Problem(puzzle, goal, goal, int(random.choice([0, 0, 0, 2, 3]))), random


def distances_to_goals(problem):
    puzzle, goal = problem.puzzle, problem.goal
    undoing = of_rows(puzzle.backward).generators.tolist()
    wrong = lambda state: np.count_nonzero(goal != state)  # noqa: E731
    found = {it: 0 for it in plain_distances(puzzle, goal) if wrong(it) <= problem.wildcards}
    waiting = list(found)
    for state in waiting:
        for move in undoing:
            if (parent := tuple(state[cell] for cell in move)) not in found:
                found[parent] = found[state] + 1
                waiting.append(parent)
    return found


def random_table(problem, random):
    """Of a random pattern, and often of one that some symmetries keep."""
    labellings = Labellings(problem.puzzle, problem.goal, not problem.wildcards, budget(1))
    pattern, features = labellings.blank, labellings.features
    for number in random.permutation(len(features))[: random.integers(2, 6)]:
        pattern = meet(pattern, features[number])
    if features and random.random() < 0.6:
        group = labellings.keeping(features[random.integers(len(features))])
        pattern = labellings.symmetrised(pattern, group)
    if (split := best_split(labellings, pattern, features, budget(1))) is None:
        return None
    design, sources = (
        Design(split, int(random.choice([2, 4])), 0),
        catalogue._sources(problem, budget(1)),
    )
    return table.build(labellings, design, sources, Disk(None), budget(1))


def check(seed):
    """Counts the problems that it proved, by what they and their table had."""
    problem, random = drawn(seed)
    problem = problem.canonical if problem.wildcards else patterns.refined(problem)
    pruning = Pruning(search := search_of(problem), problem, not problem.wildcards)
    if not (pruning.applies and pruning.cosets.applies):
        return Counter()
    if (large := random_table(problem, random)) is None:
        return Counter()
    puzzle, distances = problem.puzzle, distances_to_goals(problem)
    states, truth = np.array(list(distances), np.uint16), np.array(list(distances.values()))
    assert (large.least_distances(states) <= truth).all()

    pruning.cosets.held, ball = large, GoalBall(problem, search).layers
    if random.random() < 0.3:
        layers = GoalBall(problem, search)
        for _ in range(random.integers(3)):
            layers.grow()
        steps, tables = int(random.integers(1, 4)), Tables(search.budget.memory, Disk(None))
        pruning.filter.held = filters.goal_filter(
            problem, layers.layers, steps, tables, search.budget
        )
    if not problem.wildcards and random.random() < 0.5:
        tokens, size = Tokens(puzzle, problem.goal), int(random.integers(1, 4))
        pruning.additive = additive._build(tokens, size, search.budget)
    automaton = shortlex(puzzle.generators[pruning.moves], int(random.choice([0, 300, 3000])))
    tree, near = pruning.tree(automaton), np.flatnonzero((truth > 0) & (truth <= reach(automaton)))
    chosen = random.permutation(near)[:STARTS]
    for start, distance in zip(states[chosen], truth[chosen].tolist(), strict=True):
        key = puzzle.compiled(problem.labels).pack(start[None])[0]
        for length in range(max(1, distance - 1), distance + 1):
            tree.begin(key, 0, length, 0, False, search.budget)
            assert len(paths := tree.advance(ball, search.budget)) == (length == distance)
        assert replace(problem, start=start).solved_by(pruning.moves[paths[0]])
    traits = {
        "all": True,
        "filters": pruning.filter.held,
        "additive tables": pruning.additive,
        "symmetries": len(large.design.split.group) > 1,
        "inverses": puzzle.undirected and problem.distinct,
        "repeated labels": not problem.distinct,
        "directed moves": not puzzle.undirected,
        "wildcards": problem.wildcards > 0,
        "twists": any(kind.shape[1] > 1 for kind in pieces.pieces(puzzle)),
    }
    return Counter({trait: len(chosen) for trait, has in traits.items() if has})


def reach(automaton):
    """The greatest length at which a search with no pruning would still be quick."""
    words = np.eye(len(automaton))[0]
    for length in range(60):
        contexts, moves = np.nonzero(automaton >= 0)
        words = np.bincount(automaton[contexts, moves], words[contexts], len(automaton))
        if words.sum() > 200_000:
            return length
    return 60


@cache
def counted():
    return sum(map(check, range(160)), Counter())


@pytest.mark.parametrize("trait", TRAITS)
def test_bounds_never_pass_the_distance_and_lose_no_shortest_path(trait):
    assert counted()[trait] >= 200


if __name__ == "__main__":
    total = Counter()
    for seed in itertools.count(int(sys.argv[2]) if sys.argv[2:] else 0):
        if (total := total + check(seed))["all"] >= int(sys.argv[1]):
            break
    print(f"Up to seed {seed}:", dict(total))
