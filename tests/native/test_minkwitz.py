"""Chains with short words, and conjugates of a 3-cycle, each held to a replay."""

import numpy as np
import pytest

from cayleyd.families.recognise import named
from cayleyd.native.conjugation import Conjugator
from cayleyd.native.minkwitz import ShortChain
from cayleyd.native.straight_line import StraightLinePrograms
from helpers import budget, effect, scrambled


def empty_chain(puzzle):
    costs = np.ones(puzzle.moves)
    programs = StraightLinePrograms(puzzle.generators, puzzle.inverses, costs, puzzle.moves)
    return ShortChain(programs, budget().memory)


@pytest.mark.parametrize("name", ["lrx_2", "topspin_9/4", "cube_2", "globe_1/3"])
def test_a_restored_chain_spells_what_the_exported_one_does(name):
    puzzle = named(name)
    chain, restored = empty_chain(puzzle), empty_chain(puzzle)
    chain.improve(5000, False, budget())
    restored.restore(*chain.export())
    for seed in range(10):
        problem = scrambled(puzzle, seed, 100 + seed)
        (cost, word), again = (it.solve(problem.start, 4, seed, 1e6) for it in (chain, restored))
        assert problem.solved_by(word)
        assert (cost, word.tolist()) == (again[0], again[1].tolist())


@pytest.mark.parametrize("cells", [5, 30, 280])
def test_conjugates_sort_an_even_permutation(cells):
    """The largest has a table of pairs in place of one of triples."""
    puzzle = named(f"lrx_{cells}")
    cycle = puzzle.word("XLXR")
    sources = effect(puzzle, cycle)
    last = int(np.flatnonzero(sources != np.arange(cells))[0])
    base = sources[sources[last]], sources[last], last
    undone = puzzle.inverses[cycle[::-1]]
    conjugator = Conjugator(puzzle.generators, puzzle.inverses, base, cycle, undone, budget())
    shuffle, home = np.random.default_rng(1).permutation(cells), np.arange(cells)
    word, left = conjugator.sort(shuffle[shuffle], home, home, 10**7, budget())
    assert left.tolist() == home.tolist() == shuffle[shuffle][effect(puzzle, word)].tolist()
