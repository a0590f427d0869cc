"""Where a turn by any amount is one move, the families' searches count it so."""

import pytest

from cayleyd.families.recognise import model_of
from disguises import built_in
from helpers import scrambled, solve


@pytest.mark.parametrize("name", ["topspin_40/4", "topspin_41/5", "wreath_50", "rings_30/7/40/11"])
def test_real_costs_beat_a_translation(name):
    model = model_of(puzzle := built_in(f"{name}:htm"))
    own = translated = 0
    for problem in (scrambled(puzzle, seed, 3000, puzzle.goal) for seed in range(2)):
        own += len(solve(problem, work=0.4).path)
        translated += len(model.spelling.spell(solve(model.pose(problem), work=0.4).path))
    assert own < 0.95 * translated
