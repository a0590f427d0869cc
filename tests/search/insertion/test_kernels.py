"""Each fast path of `orbits` and `insertion` against a slow, obvious one."""

from dataclasses import replace
from itertools import permutations, product

import numpy as np
import pytest

from cayleyd.compute import Devices
from cayleyd.families.cube.layout import core_layers, embedded_cells, layout
from cayleyd.families.recognise import named
from cayleyd.memory import Memory
from cayleyd.native.axes import Axes
from cayleyd.native.budget import Budget
from cayleyd.puzzles.group import is_odd
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.incumbent import Incumbent
from cayleyd.schedule.task import Search
from cayleyd.search.insertion import knapsack
from cayleyd.search.insertion.inserter import Inserter
from cayleyd.search.insertion.knapsack import Stop
from cayleyd.search.insertion.pieces import Pieces
from cayleyd.search.insertion.word_tables import word_table
from cayleyd.search.reduce import reduce
from cayleyd.tables.cache import Tables
from cayleyd.tables.disk import Disk
from helpers import scrambled

MEMORY = Memory(1 << 30)
TABLES = Tables(MEMORY, Disk(None))
CUBE = named("cube_9")
HOME = np.arange(CUBE.cells, dtype=np.uint16)
KINDS = {orbit.kind.name[1]: number for number, orbit in enumerate(layout(9).orbits)}


def budget():
    return Budget(60, 1, MEMORY)


def search(problem):
    random = np.random.default_rng(0)
    return Search(problem, budget(), random, TABLES, Devices().choose("cpu"), Incumbent())


def walk(random, puzzle, length):
    return random.integers(puzzle.moves, size=length, dtype=np.int32)


def spelled(orbit, local):
    return orbit.layers[local // 2] + local % 2


@pytest.mark.parametrize("size", range(1, 12))
def test_the_core_and_the_orbits_hold_each_cell_once(size):
    cells = [embedded_cells(size, core_layers(size))]
    cells += [orbit.cells.ravel() for orbit in layout(size).orbits]
    assert sorted(np.concatenate(cells)) == list(range(6 * size * size))


@pytest.mark.parametrize("kind", KINDS)
def test_every_seed_moves_three_pieces_and_nothing_else(kind):
    orbit = layout(9).orbits[KINDS[kind]]
    for seed in orbit.kind.seeds():
        word = [
            orbit.layers[layer] + (turns < 0) for layer, turns in seed for _ in range(abs(turns))
        ]
        moved = np.flatnonzero(CUBE.play(HOME, np.array(word, np.int32)) != HOME)
        assert len(moved) == orbit.cells[:3].size
        assert set(moved.tolist()) <= set(orbit.cells.ravel().tolist())


@pytest.mark.parametrize("kind", KINDS)
def test_a_table_spells_cycles_for_every_orbit_of_its_kind(kind):
    orbits = [orbit for orbit in layout(9).orbits if orbit.kind.name[1] == kind]
    three_cycles = word_table(search(scrambled(CUBE, 0)), layout(9), orbits[0]).three_cycles
    assert np.count_nonzero(three_cycles.lengths < 255) == 24 * 23 * 22
    for turn, (a, b, c) in enumerate(list(permutations(range(24), 3))[::5]):
        orbit, word = orbits[turn % len(orbits)], three_cycles.word(a, b, c)
        expected = HOME.copy()
        expected[orbit.cells[[b, c, a]]] = orbit.cells[[a, b, c]]
        assert np.array_equal(CUBE.play(HOME, spelled(orbit, word)), expected)
        assert len(word) == three_cycles.lengths[a, b, c]


def test_axes_cancel_as_much_as_the_reducer():
    puzzle, random = named("cube_2"), np.random.default_rng(0)
    axes = Axes(layout(2).axes, layout(2).orders, puzzle.inverses)
    home = HOME[: puzzle.cells]
    words = [random.integers(6, size=random.integers(40), dtype=np.int32) for _ in range(40)]
    tidy = [axes.tidy(word) for word in words]
    for word, short in zip(words, tidy, strict=True):
        assert np.array_equal(puzzle.play(home, word), puzzle.play(home, short))
        assert len(short) == len(reduce(puzzle, word))
    for (i, j), saving in np.ndenumerate(axes.savings(tidy, budget())):
        joined = np.concatenate([tidy[i], tidy[j]])
        assert saving == len(joined) - len(reduce(puzzle, joined))


@pytest.mark.parametrize("seed", range(5))
def test_a_survey_counts_wrong_cells_cycles_and_parity(seed):
    problem = scrambled(CUBE, seed, length=3 + 40 * seed)
    word = walk(np.random.default_rng(seed), CUBE, seed)
    state, survey = CUBE.play(problem.start, word), Pieces(problem, layout(9)).survey(word)
    for number, orbit in enumerate(layout(9).orbits):
        cells = orbit.cells[:, 0].tolist()
        images = [cells.index(label) for label in state[cells]]
        rings = {frozenset(ring(images, piece)) for piece in range(24)}
        assert survey.wrong[number] == np.count_nonzero(state[orbit.cells] != orbit.cells)
        assert survey.needs[number] == sum(len(members) // 2 for members in rings)
        assert survey.odd[number] == is_odd(np.array(images))


def ring(images, piece):
    members = [piece]
    while images[members[-1]] != piece:
        members.append(images[members[-1]])
    return members


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(4))
def test_an_insertion_is_as_cheap_as_the_table_word_at_any_place(kind, seed):
    random, number = np.random.default_rng(seed), KINDS[kind]
    orbit = layout(9).orbits[number]
    path = reduce(
        CUBE, spelled(orbit, random.integers(2 * len(orbit.layers), size=40)).astype(np.int32)
    )
    cycle = orbit.cells[random.choice(24, 3, replace=False)]
    goal = CUBE.play(HOME, path)
    goal[cycle] = goal[np.roll(cycle, 1, axis=0)]
    problem = Problem(CUBE, HOME, goal)
    inserter = Inserter(search(problem), layout(9))
    three_cycles = word_table(inserter.search, layout(9), orbit).three_cycles

    lengths = []
    for place in range(len(path) + 1):
        ahead = CUBE.play(HOME, path[:place])[orbit.cells[:, 0]]
        behind = CUBE.play(goal, path[place:][::-1] ^ 1)[orbit.cells[:, 0]]
        a = np.flatnonzero(ahead != behind)[0]
        b = np.flatnonzero(behind == ahead[a])[0]
        word = spelled(orbit, three_cycles.word(a, b, np.flatnonzero(behind == ahead[b])[0]))
        assert problem.solved_by(np.concatenate([path[:place], word, path[place:]]))
        lengths.append(len(path) + len(word))
    solved = inserter.greedily(inserter.axes.tidy(path), [0] * inserter.count, 1, 4.0)
    assert problem.solved_by(solved)
    assert len(solved) <= min(lengths)


@pytest.mark.parametrize("kind", KINDS)
def test_an_insertion_finds_the_seed_that_a_path_half_holds(kind):
    number = KINDS[kind]
    orbit = layout(9).orbits[number]
    short = [s for s in orbit.kind.seeds() if sum(abs(turns) for _, turns in s) == 8]
    for seed in short[::97]:
        word = np.array([orbit.layers[layer] + (turns < 0) for layer, turns in seed], np.int32)
        better = word[5:][::-1] ^ 1
        problem = Problem(CUBE, HOME, CUBE.play(HOME, better))
        inserter = Inserter(search(problem), layout(9))
        solved = inserter.greedily(word[:5], [0] * inserter.count, 1, 4.0)
        assert problem.solved_by(solved)
        assert len(solved) == 3


@pytest.mark.parametrize(("size", "wildcards"), [(6, 0), (7, 12), (9, 0), (12, 40)])
@pytest.mark.parametrize("coloured", [False, True])
def test_merged_reinsertions_are_valid_and_alike_on_any_threads(size, wildcards, coloured):
    puzzle, random = named(f"cube_{size}"), np.random.default_rng(size)
    goal = np.arange(puzzle.cells, dtype=np.uint16) // (size * size if coloured else 1)
    skeleton = walk(random, puzzle, 10 * size)
    end = goal.copy()
    for orbit in layout(size).orbits:
        for _ in range(3):
            cycle = orbit.cells[random.choice(24, 3, replace=False)]
            end[cycle] = end[np.roll(cycle, 1, axis=0)]
    problem = Problem(puzzle, puzzle.play(end, skeleton[::-1] ^ 1), goal, wildcards)
    paths = []
    for threads in 1, 7:
        inserter = Inserter(
            replace(search(problem), budget=Budget(60, threads, MEMORY)), layout(size)
        )
        first = inserter.greedily(inserter.axes.tidy(skeleton), [0] * inserter.count, 1, 4.3)
        reinserter = inserter.reinserter(first, 4.3)
        paths.append((reinserter.run(0.03, 32), reinserter.shortest_word().tolist()))
        assert problem.solved_by(reinserter.shortest_word())
    assert paths[0] == paths[1]
    assert len(paths[0][1]) < len(first)


@pytest.mark.parametrize("seed", range(40))
def test_the_knapsack_takes_the_best_of_all_choices(seed):
    random = np.random.default_rng(seed)
    orbits = [
        [
            Stop(int(wrong), np.zeros(random.integers(30), np.int32))
            for wrong in random.choice(9, random.integers(1, 5), replace=False)
        ]
        for _ in range(random.integers(5))
    ]
    wildcards = int(random.integers(-1, 16))
    allowed = [c for c in product(*orbits) if sum(stop.wrong for stop in c) <= wildcards]
    exact, greedy = (
        pack(orbits, wildcards, budget()) for pack in (knapsack.exact, knapsack.greedy)
    )
    if not allowed:
        assert exact is greedy is None
        return
    assert all(sum(stop.wrong for stop in choice) <= wildcards for choice in (exact, greedy))
    assert moves(exact) == min(map(moves, allowed)) <= moves(greedy)


def moves(choice):
    return sum(len(stop.word) for stop in choice)
