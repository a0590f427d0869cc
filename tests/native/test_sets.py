"""Sparse trees, Bloom filters and the likeness of rows."""

import numpy as np
import pytest

from cayleyd.families.recognise import named
from cayleyd.native.bloom import BloomFilter
from cayleyd.native.hubs import SparseTree
from cayleyd.native.likeness import most_alike
from helpers import budget

TOPSPIN = named("topspin_12/4")


def test_a_sparse_tree_keeps_a_few_states_a_level_and_knows_the_way_to_each():
    moves, root = TOPSPIN.move_set, np.arange(12, dtype=np.uint16)
    tree = SparseTree(moves, root, 1, budget())
    tree.grow(30, 4, 2)
    words = [tree.word_to(number) for number in range(len(tree.states))]
    states = moves.unpack(tree.states.take(np.arange(len(words))))
    assert np.array_equal([TOPSPIN.play(root, word) for word in words], states)
    assert np.bincount([len(word) for word in words]).tolist() == [1, 3] + [6] * 29


@pytest.mark.parametrize("words", [1, 3])
def test_a_bloom_filter_passes_all_that_it_saw_and_few_others(words):
    keys = np.random.default_rng(0).integers(2**56, size=(20_000, words), dtype=np.uint64)
    bloom = BloomFilter(10_000, budget().memory)
    bloom.add(keys[:10_000], budget())
    passed = bloom.passed(keys, budget())
    assert np.array_equal(passed[:10_000], np.arange(10_000))
    assert len(passed) < 10_500


@pytest.mark.parametrize("cells", [1, 16, 239, 241, 700])
def test_the_most_alike_rows_are_those_of_a_plain_count(cells):
    random = np.random.default_rng(cells)
    rows, others = (random.random((count, cells)) < 0.05 for count in (30, 200))
    row_kinds, kinds = random.integers(4, size=30), random.integers(3, size=200)
    plain = np.where(row_kinds[:, None] == kinds, (rows[:, None] == others).sum(axis=2), -1)
    scores, mates = most_alike(
        rows.astype(np.uint8), row_kinds, others.astype(np.uint8), kinds, budget()
    )
    assert np.array_equal(scores, plain.max(axis=1))
    assert np.array_equal(mates, np.where(scores < 0, -1, plain.argmax(axis=1)))
