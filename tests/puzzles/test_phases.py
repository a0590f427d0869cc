"""Canonical sequences, the subgroups of subsets of the moves, and the chains among them."""

import itertools
import math

import numpy as np
import pytest

from cayleyd.puzzles.phases import chains
from cayleyd.puzzles.sequences import canonical_sequences
from disguises import built_in, of_rows, shuffled
from helpers import budget, lattice_of, moves_named


def closure(generators):
    found = {tuple(range(generators.shape[1]))}
    waiting = list(found)
    for element in waiting:
        fresh = set(map(tuple, np.array(element)[generators].tolist())) - found
        found |= fresh
        waiting += fresh
    return found


@pytest.mark.parametrize("seed", range(10))
def test_a_sequence_is_allowed_if_no_earlier_one_does_the_same(seed):
    random = np.random.default_rng(seed)
    generators = np.array([random.permutation(5) for _ in range(4)], np.uint16)
    allowed, seen = canonical_sequences(generators).allowed, {tuple(range(5))}
    for word in (it for size in (1, 2, 3) for it in itertools.product(range(4), repeat=size)):
        element = np.arange(5)
        for move in word:
            element = element[generators[move]]
        assert allowed[(4, 4, *word)[-3:]] == (tuple(element) not in seen)
        seen.add(tuple(element))


@pytest.mark.parametrize(("name", "known"), [("cube_3:htm", 13.348), ("cube_3:qtm", 9.374)])
def test_the_cubes_branching_factors_are_the_known_ones(name, known):
    assert canonical_sequences(built_in(name).generators).branching == pytest.approx(known, 0.002)


@pytest.mark.parametrize("seed", range(10))
def test_a_subgroup_has_the_elements_that_its_moves_reach(seed):
    random = np.random.default_rng(seed)
    rows = [np.r_[random.permutation(size), size:6] for size in (3, 4, 6)]
    lattice = lattice_of(of_rows(rows))
    moves = lattice.every_move[:2]
    group, reached = lattice.subgroup(moves, budget()), closure(lattice.generators[list(moves)])
    assert group.nats == pytest.approx(math.log(len(reached)), abs=1e-5)
    every = itertools.permutations(range(6))
    assert {it for it in every if group.contains(np.array(it, np.uint16))} == reached
    assert set(map(tuple, group.elements(50).tolist())) <= reached


def test_like_labels_change_places_freely():
    lattice = lattice_of("cube_4:htm", np.arange(96) // 16)
    outer = lattice.subgroup(moves_named(lattice, "[UDRLFB][2']?"), budget())
    solved = lattice.subgroup((), budget())
    assert solved.nats == pytest.approx(6 * math.log(24), abs=1e-5)
    assert outer.nats - solved.nats == pytest.approx(math.log(43_252_003_274_489_856_000), abs=1e-4)


@pytest.mark.parametrize("disguise", [lambda it: it, shuffled])
def test_kociembas_two_phases_are_the_first_chain_on_a_cube(disguise):
    lattice = lattice_of(disguise(built_in("cube_3:htm")))
    _, second = next(it for it in chains(lattice, budget()) if len(it) > 1)
    assert lattice.subgroup(second, budget()).nats == pytest.approx(math.log(19_508_428_800))
    assert len(second) == 10


def test_reduction_is_among_the_first_chains_on_a_4x4x4():
    lattice = lattice_of("cube_4:htm", np.arange(96) // 16)
    outer = moves_named(lattice, "[UDRLFB][2']?")
    assert any(it[-1] == outer for it in chains(lattice, budget())[:3])


def test_every_chain_descends():
    lattice = lattice_of("cube_3")
    found = chains(lattice, budget())
    assert (lattice.every_move,) in found
    assert len(found) > 3
    for phases in found:
        assert all(set(later) < set(earlier) for earlier, later in itertools.pairwise(phases))
