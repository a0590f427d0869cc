"""The cube's annealer against a replay, its portable code, and itself on more threads."""

import numpy as np
import pytest

from cayleyd.families.cube import annealing
from cayleyd.families.cube.layout import core_layers, embedded_cells, layout
from cayleyd.families.recognise import model_of, named
from cayleyd.search.insertion.pieces import Pieces
from disguises import built_in
from helpers import budget, scrambled

PRICE = 4.0


def annealed(size, coloured=True, screened=False, threads=1, metric=None):
    puzzle = named(f"cube_{size}")
    problem = scrambled(puzzle, size, goal=puzzle.goal if coloured else None)
    pieces = Pieces(problem, layout(size))
    word = np.random.default_rng(0).integers(puzzle.moves, size=20, dtype=np.int32)
    chain = annealing.annealer(pieces, word, np.arange(1, size // 2), PRICE, 1, metric)
    tuning, own = annealing.tuning_for(size, metric), budget(threads)
    work = 0
    for done in np.linspace(0, 1, 10):
        now = annealing.parameters(tuning, PRICE, done, screened)
        work += chain.run(now._replace(singles=True, core_rate=0.3), 0.003, own)
    return pieces, word, chain, work


def outcome(*arguments, **options):
    *_, chain, work = annealed(*arguments, **options)
    return work, [word.tolist() for word in chain.best_words()]


@pytest.mark.parametrize("size", [4, 5, 8, 9])
@pytest.mark.parametrize("coloured", [False, True])
@pytest.mark.parametrize("screened", [False, True])
def test_annealing_lowers_the_energy_that_a_replay_shows(size, coloured, screened):
    pieces, word, chain, _ = annealed(size, coloured, screened)
    prices = PRICE / np.interp(pieces.labels, *annealing.PIECES_A_CYCLE)
    before, *after = (
        len(w) + prices @ (pieces.survey(w).wrong / pieces.stickers)
        for w in (word, *chain.best_words())
    )
    assert np.diff(after).min(initial=0) > -1e-3
    assert after[0] == pytest.approx(chain.least)
    assert after[0] < 0.95 * before

    puzzle, core = pieces.problem.puzzle, embedded_cells(size, core_layers(size))
    cells = np.arange(puzzle.cells, dtype=np.uint16)
    for best in chain.best_words():
        assert np.array_equal(puzzle.play(cells, word)[core], puzzle.play(cells, best)[core])
        assert np.array_equal(pieces.odd(word), pieces.odd(best))


@pytest.mark.parametrize("size", [6, 7, 12])
@pytest.mark.parametrize("moves", ["given", "htm", "qtm", "stm"])
def test_portable_annealing_gives_the_same_words(monkeypatch, instructions, size, moves):
    model = model_of(built_in(f"cube_{size}:{moves}"))
    vector = outcome(size, metric=(metric := model and model.spelling.metric))
    monkeypatch.setenv("CAYLEY_PORTABLE", "1")
    assert outcome(size, metric=metric) == vector


@pytest.mark.parametrize("moves", ["given", "htm"])
def test_no_turn_of_a_face_of_a_huge_solved_cube_seems_to_gain(instructions, moves):
    size, nothing = 50, np.empty(0, np.int32)
    model, puzzle = model_of(built_in(f"cube_{size}:{moves}")), named(f"cube_{size}")
    metric = model and model.spelling.metric
    pieces = Pieces(scrambled(puzzle, 0, 0, puzzle.goal), layout(size))
    chain = annealing.annealer(pieces, nothing, nothing, PRICE, 1, metric)
    now = annealing.parameters(annealing.tuning_for(size, metric), PRICE, 1, screened=False)
    for _ in range(10):
        chain.run(now._replace(singles=True, core_rate=1, toll=10), 0.002, budget())
        assert chain.length == 0


@pytest.mark.parametrize("size", [6, 15])
def test_screening_gives_the_same_words_on_any_threads(size):
    alone = outcome(size, screened=True)
    assert all(outcome(size, screened=True, threads=7) == alone for _ in range(8))
