"""The total length of a few fixed problems of each family, at a small fixed work.

A commit changes these only on purpose, and then says why. To write them anew:

    PYTHONPATH=tests python tests/engine/test_signature.py
"""

import tomllib
from pathlib import Path

import pytest

from helpers import posed, scrambled, solve
from puzzle_makers import cuboid, torus

FILE = Path(__file__).with_name("signature.toml")
WORK = 0.2
MADE = {"torus": torus(6, 7), "cuboid": cuboid(4, 4, 6)}
PUZZLES = {
    "cube": ["cube_3", "cube_5", "cube_8"],
    "globe": ["globe_1/4", "globe_3/6", "globe_6/10"],
    "wreath": ["wreath_21", "wreath_40"],
    "ring": ["topspin_16/4", "topspin_30/4", "lrx_30"],
    "stack": ["pancake_90", "burnt_pancake_40", "reversals_80"],
    "file": ["file of globe_2/8", "cube_5:htm"],
    "general": ["torus", "cuboid"],
}


def signature(family):
    problems = (scrambled(MADE[it], 0) if it in MADE else posed(it) for it in PUZZLES[family])
    return sum(len(solve(problem, work=WORK).path) for problem in problems)


@pytest.mark.parametrize("family", PUZZLES)
def test_the_signature_stands(family):
    assert signature(family) == tomllib.loads(FILE.read_text())[family], __doc__


if __name__ == "__main__":
    # Blank lines let commits that change different families merge.
    FILE.write_text(text := "\n".join(f"{family} = {signature(family)}\n" for family in PUZZLES))
    print(text)
