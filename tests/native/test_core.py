"""The moves, the store and the layers, each against a plain version."""

import numpy as np
import pytest

from cayleyd.errors import OutOfMemory, OutOfTime
from cayleyd.families.recognise import named
from cayleyd.native.moves import MoveSet, replay
from cayleyd.native.store import Store
from helpers import budget


@pytest.mark.parametrize("portable", [False, True])
@pytest.mark.parametrize("cells", [1, 2, 15, 16, 17, 32, 33, 64, 65, 255, 256, 257, 300, 1000])
def test_packed_moves_agree_with_indexing(cells, portable, monkeypatch):
    if portable:
        monkeypatch.setenv("CAYLEY_PORTABLE", "1")
    random = np.random.default_rng(cells)
    shuffles = [random.permutation(cells), np.roll(np.arange(cells), 1), np.arange(cells)]
    generators = np.array(shuffles, np.uint16)
    for labels in {1, 2, min(5, cells), cells}:
        moves = MoveSet(generators, labels)
        states = random.integers(labels, size=(9, cells), dtype=np.uint16)
        assert np.array_equal(moves.unpack(moves.pack(states)), states)
        children = moves.unpack(moves.children(moves.pack(states)))
        assert np.array_equal(children, states[:, generators].reshape(-1, cells))
        word, state = random.integers(3, size=20, dtype=np.int32), states[0]
        for move in word:
            state = state[generators[move]]
        assert np.array_equal(replay(moves, states[0], word), state)


@pytest.mark.parametrize("threads", [1, 4])
@pytest.mark.parametrize("words", [1, 3])
def test_a_store_numbers_keys_by_first_arrival(words, threads):
    keys = np.random.default_rng(words).integers(40, size=(150_000, words), dtype=np.uint64)
    allowance = budget(threads)
    store, numbers = Store(words, allowance.memory), {}
    for key in map(tuple, keys.tolist()):
        numbers.setdefault(key, len(numbers))
    new = store.add(keys, allowance)
    assert [tuple(key) for key in keys[new].tolist()] == list(numbers)
    assert store.find(keys, allowance).tolist() == [numbers[tuple(key)] for key in keys.tolist()]
    assert (store.find(keys + np.uint64(40), allowance) == -1).all()


def test_a_store_stays_within_the_budget_and_gives_its_memory_back():
    allowance = budget(memory=4 << 20)
    store = Store(1, allowance.memory)
    with pytest.raises(OutOfMemory, match="memory budget"):
        store.add(np.arange(1 << 20, dtype=np.uint64)[:, None], allowance)
    del store
    assert allowance.memory.used == 0


@pytest.mark.parametrize("length", [0, 255, 256, 257, 512, 1000])
def test_a_word_played_in_slices_ends_where_it_would_whole(length):
    puzzle = named("lrx_65535")  # whose slices are 256 moves
    word = np.random.default_rng(length).integers(3, size=length, dtype=np.int32)
    start, allowance = np.arange(puzzle.cells, dtype=np.uint16), budget()
    assert np.array_equal(puzzle.play(start, word, allowance), puzzle.play(start, word))
    if length > 256:
        allowance.cancel()
        with pytest.raises(OutOfTime):
            puzzle.play(start, word, allowance)
