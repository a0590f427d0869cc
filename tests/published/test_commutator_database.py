import heapq

import numpy as np
import pytest

from cayleyd.families.recognise import named
from cayleyd.memory import Memory
from cayleyd.native.budget import Budget
from cayleyd.published.commutator.database import commutators
from cayleyd.puzzles.pieces import pieces
from cayleyd.tables.cache import Tables
from cayleyd.tables.disk import Disk
from helpers import effect


@pytest.fixture(scope="module")
def tables():
    return Tables(Memory(1 << 30), Disk(None))


def every_entries(name, tables):
    puzzle, budget = named(name), Budget(60, 2, tables.memory)
    for kind in pieces(puzzle):
        for entries in commutators(puzzle, kind, 10**6, tables, budget).shapes:
            yield puzzle, kind, entries, budget


def plain_lengths(puzzle, seeds):
    """The fewest moves of any conjugate of a seed, by whole permutations."""
    waiting = sorted((len(word), tuple(effect(puzzle, word).tolist())) for word in seeds)
    lengths = {}
    while waiting:
        length, element = heapq.heappop(waiting)
        if element not in lengths:
            lengths[element] = length
            inner = np.array(element)[puzzle.backward]
            for conjugate in np.take_along_axis(puzzle.generators, inner, axis=1).tolist():
                heapq.heappush(waiting, (length + 2, tuple(conjugate)))
    return lengths


@pytest.mark.parametrize("name", ["globe_1/3", "cube_2", "burnt_pancake_5", "topspin_10/4"])
def test_entries_are_all_the_conjugates_at_their_least_lengths(name, tables):
    shapes = list(every_entries(name, tables))
    assert len(shapes[0][2].conjugates)
    for puzzle, kind, entries, _ in shapes:
        table = entries.conjugates
        words = [entries.word(number) for number in range(len(table))]
        assert [len(word) for word in words] == [table.length(n) for n in range(len(table))]
        lengths = {tuple(effect(puzzle, word).tolist()): len(word) for word in words}
        assert len(lengths) == len(table)
        assert lengths == plain_lengths(puzzle, entries.seeds.values())
        for element in lengths:
            moved = np.flatnonzero(np.array(element) != np.arange(puzzle.cells))
            assert len(moved) == table.shape.size * kind.shape[1]


@pytest.mark.parametrize("name", ["globe_1/3", "cube_2"])
def test_the_best_entry_is_that_of_a_plain_replay(name, tables):
    for puzzle, kind, entries, budget in every_entries(name, tables):
        table, goal = entries.conjugates, np.arange(puzzle.cells, dtype=np.uint16)
        state = effect(puzzle, np.random.default_rng(0).integers(puzzle.moves, size=50))
        right = [np.sum(puzzle.play(state, entries.word(n)) == goal) for n in range(len(table))]
        gains = (np.array(right) - np.sum(state == goal)) // kind.shape[1]
        for length in np.flatnonzero(table.sizes):
            first = sum(table.sizes[:length])
            layer = gains[first : first + table.sizes[length]]
            assert table.best(length, state, goal, budget) == (first + layer.argmax(), layer.max())


def test_a_globes_eight_move_cycles_are_found_for_every_flip(tables):
    puzzle, _, cycles, _ = next(every_entries("globe_1/5", tables))
    shortest = sum(cycles.conjugates.sizes[:9])
    found = {effect(puzzle, cycles.word(number)).tobytes() for number in range(shortest)}
    for flip in (f"f{column}" for column in range(10)):
        known = puzzle.word([flip, "r0", flip, "r1", flip, "-r1", flip, "-r0"])
        assert effect(puzzle, known).tobytes() in found


def test_the_database_is_warm_capped_and_counted():
    tables = Tables(Memory(1 << 30), Disk(None))
    puzzle, budget = named("globe_1/12"), Budget(60, 1, tables.memory)
    database = commutators(puzzle, pieces(puzzle)[0], 100_000, tables, budget)
    assert commutators(puzzle, pieces(puzzle)[0], 100_000, tables, budget) is database
    assert 100_000 <= len(database.shapes[1].conjugates) < 170_000
    assert tables.memory.used >= database.nbytes > 800_000
    del database
    while tables.held():
        assert tables.memory.evict()
    assert tables.memory.used == 0
