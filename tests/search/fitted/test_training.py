"""Choosing tuples, fitting them, and the paths of the guides that come of it."""

import itertools
import math

import numpy as np
import pytest

from cayleyd.errors import OutOfTime
from cayleyd.native.beam import Beam
from cayleyd.puzzles.problem import Problem
from cayleyd.search.fitted.guide import FittedGuide
from cayleyd.search.fitted.training import Training
from cayleyd.tables import balls
from cayleyd.tables.fitted import tuples
from cayleyd.tables.fitted.network import Layout, Network
from disguises import built_in, with_moves
from helpers import budget, lattice_of, phase_of, scrambled

ROOM = 1 << 22


def layout_of(phase, variant=0):
    return Layout(phase, tuples.choose(phase, ROOM, variant, budget()))


def fitted(lattice, *subgroups, work=0.3):
    networks = []
    for source, target in itertools.pairwise([".*", *subgroups, ""]):
        layout = layout_of(phase_of(lattice, source, target))
        weights = Training(layout, work, False, budget()).finish(budget())
        networks.append(Network(layout, budget()).fill(weights, budget()))
    return FittedGuide(networks)


@pytest.mark.parametrize("variant", range(3))
@pytest.mark.parametrize("name", ["cube_3", "globe_2/6", "wreath_12/12", "cube_4:htm"])
def test_tuples_see_every_piece_and_keep_to_their_room(name, variant):
    layout = layout_of(phase := phase_of(lattice_of(name)), variant)
    seen = {piece for view in layout.views for piece in phase.pieces[view.tokens].tolist()}
    assert seen == set(phase.pieces.tolist()) - {-1}
    assert layout.nbytes <= 2 * ROOM


@pytest.mark.parametrize("by_beams", [False, True])
def test_training_owes_nothing_to_threads_or_interruptions(by_beams):
    layout = layout_of(phase_of(lattice_of("cube_3:htm")))
    alone = Training(layout, 0.3, by_beams, budget()).finish(budget(threads=1))
    training, seconds, weights, stops = Training(layout, 0.3, by_beams, budget()), 0, None, 0
    while weights is None:
        try:
            weights = training.finish(budget(threads=5).share(seconds))
        except OutOfTime:
            seconds, stops = seconds + 0.01, stops + 1
    assert stops
    assert all(map(np.array_equal, alone, weights))
    assert all(len(np.unique(it)) > 20 for it in weights)


@pytest.mark.parametrize(
    ("puzzle", "goal", "subgroups"),
    [
        (built_in("cube_3:htm"), None, []),
        (built_in("cube_3:htm"), None, ["[UD].?|.2"]),
        (built_in("cube_3:htm"), np.arange(54) // 9, ["[UDRL].?|.2", "[UD].?|.2"]),
        (built_in("globe_1/4"), np.arange(16) // 2, []),
        (with_moves(built_in("cube_2:qtm"), ["U", "R", "F"]), None, []),  # with no inverses
        (with_moves(built_in("cube_2:qtm"), ["U U'", "U", "U", "R", "U U U U U", "F"]), None, []),
    ],
)
def test_every_turn_of_a_guide_solves_the_state(puzzle, goal, subgroups):
    lattice = lattice_of(puzzle, goal)
    guide, start = fitted(lattice, *subgroups), scrambled(puzzle, 1, 500, lattice.goal).start
    problem, lengths = Problem(puzzle, start, lattice.goal), []
    ball = balls.around_goal(problem, budget())
    for turn in range(4):
        config = guide.config(start, ball, budget(), 0.05 * turn, 3 * turn, inverse=turn % 2 == 1)
        beam = Beam(config.guide, config.start, 8000, 0, budget())
        beam.advance(2**62, 100, config.patience, budget())
        path = config.spell(beam)
        assert problem.solved_by(path)
        assert config.bound == 0
        lengths.append(len(path))
        ball.grow(budget())
    depth = sum(it.layout.phase.depth for it in guide.networks)
    assert min(lengths) <= math.ceil(1.6 * depth) + 2
