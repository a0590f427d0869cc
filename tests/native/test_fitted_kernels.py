"""Cosets, scores and fitting, each against a slow and obvious version."""

import itertools

import numpy as np
import pytest

from cayleyd.compute.lessons import pulls
from cayleyd.native.beam import Beam
from cayleyd.native.fitting import Fitting, back_up
from cayleyd.native.phases import padded, row_bytes
from cayleyd.tables.fitted import tuples
from cayleyd.tables.fitted.network import Layout, Network, guide
from disguises import of_rows
from helpers import budget, lattice_of, phase_of

pytestmark = pytest.mark.usefixtures("instructions")


def small_layout(phase):
    return Layout(phase, tuples.choose(phase, 1 << 18, 0, budget()))


def random_network(phase):
    layout, random = small_layout(phase), np.random.default_rng(0)
    weights = [random.integers(256, size=size, dtype=np.uint8) for size in layout.sizes]
    return Network(layout, budget()).fill(weights, budget()), weights


def plain_entries(layout, places):
    """For each view, its table and the entry that it reads."""
    for table, tokens, radices, digits, _ in layout.views:
        yield table, np.ravel_multi_index(digits[range(len(tokens)), places[tokens]], radices)


def plain_score(layout, weights, places):
    return sum(int(weights[table][entry]) for table, entry in plain_entries(layout, places))


@pytest.mark.parametrize("goal", [None, [0, 0, 1, 2, 3, 4]])
@pytest.mark.parametrize("seed", range(4))
def test_two_states_have_one_hash_if_they_lie_in_one_coset(seed, goal):
    random = np.random.default_rng(seed)
    inner = [np.r_[1, 0, 2 + random.permutation(4)], [0, 1, 3, 4, 2, 5]]
    phase = phase_of(lattice_of(of_rows([*inner, np.roll(range(6), 1)]), goal), target="m[01]")
    every = np.array(list(itertools.permutations(range(6))), np.uint16)
    group = every[[phase.target.contains(it) for it in every]]
    hashes = phase.cosets.hashes(padded(every, row_bytes(6)))
    least = [min(places[group].tolist()) for places in every]
    pairs = {(one, tuple(other)) for one, other in zip(hashes, least, strict=True)}
    assert len(pairs) == len(set(hashes)) == len(every) // len(group)


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("topspin_20/4", ".*"),
        ("cube_3:htm", "[UD].?|.2"),
        ("cube_3:htm", ".*"),
        ("cube_4:htm", ".*"),  # more moves than a page
        ("cube_5", "-?[frd][04]"),  # more cells than one permute reaches
    ],
)
def test_a_childs_score_is_the_sum_of_its_weights(name, source):
    phase = phase_of(lattice_of(name), source)
    network, weights = random_network(phase)
    led, states = guide([network]), phase.scrambles.ends(150, 0, 1)
    found = led.scores(led.rows(states), budget()).min(axis=1)
    for at in (0, 17, 127, 149):
        scores = [plain_score(network.layout, weights, step[states[at]]) for step in phase.steps]
        assert found[at] == min(scores)


def test_walks_take_canonical_sequences_from_the_target():
    lattice = lattice_of("cube_3:htm")
    walks = phase_of(lattice).walks
    assert [len(np.unique(walks.ends(5000, it, 0), axis=0)) for it in (0, 1, 2)] == [1, 18, 243]
    phase = phase_of(lattice, target="[UD].?|.2")
    origins = phase.walks.ends(50, 0, 0).astype(np.uint16)
    assert all(map(phase.target.contains, origins))
    assert len(np.unique(origins, axis=0)) == 50


def fitting_of(layout):
    fitting = Fitting(len(layout.phase.lattice.goal))
    for table, tokens, radices, digits, _ in layout.views:
        fitting.add_view(layout.firsts[table], tokens, radices, digits)
    return fitting, np.zeros(sum(layout.sizes), np.float32)


def test_fitting_makes_the_value_rise_along_walks():
    layout = small_layout(phase := phase_of(lattice_of("cube_3:htm")))
    fitting, weights = fitting_of(layout)
    weights = weights.astype(np.int32)
    fitting.rise(weights, phase.walks, 0, 9, 300, pulls(0.005), 1)

    def value(places):
        return sum(weights[layout.firsts[it] + at] for it, at in plain_entries(layout, places))

    means = [np.mean([value(it) for it in phase.walks.ends(10, depth, 5)]) for depth in (0, 3, 8)]
    assert means == sorted(set(means))


def test_following_lowers_the_state_with_the_heaviest_subtree():
    layout = small_layout(phase := phase_of(lattice_of("cube_3:htm")))
    fitting, weights = fitting_of(layout)
    states, targets = phase.scrambles.ends(20, 0, 0), np.zeros(20, np.float32)
    targets[7] = 3
    fitting.follow(weights, padded(states, row_bytes(54)), targets, np.array([[0, 20]]), 0.01)
    entries = [[layout.firsts[it] + at for it, at in plain_entries(layout, row)] for row in states]
    assert weights[entries].sum(axis=1).argmin() == 7
    assert weights.sum() == pytest.approx(0, abs=1e-3)


def test_backing_up_sums_over_each_states_children():
    network, weights = random_network(phase := phase_of(lattice_of("cube_3:qtm")))
    led, nat = guide([network]), 300.0
    (start,) = led.rows(phase.scrambles.ends(1, 0, 0))
    beam = Beam(led, start, 10, 0, budget())
    beam.advance(10**9, 2, 10, budget())
    tree = beam.tree()
    rows, logarithms, layers = back_up(led, start, tree, nat, 0.0, budget())
    assert layers.tolist() == [0, 1, 11, len(tree)]
    for node in range(1, len(tree)):
        parent, action = tree[node]
        assert np.array_equal(rows[node, :54], phase.steps[action][rows[parent, :54]])
    kept = {tuple(it) for it in tree.tolist()}
    cutoff = max(plain_score(network.layout, weights, it[:54]) for it in rows[11:])
    for node in range(1, 11):
        total = 0
        for move, step in enumerate(phase.steps):
            if not phase.barred[tree[node, 1]] >> move & 1:
                lead = cutoff - plain_score(network.layout, weights, step[rows[node, :54]])
                total += np.exp(lead / nat) if (node, move) in kept or lead <= 0 else 0.5
        assert logarithms[node] == pytest.approx(np.log(total), abs=1e-3)
