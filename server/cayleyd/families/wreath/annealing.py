"""Words for two rings that cross twice, by annealing a staircase of turns.

A staircase turns the rings by one step each in turn. It carries every piece past a crossing, and
any two of its moves can trade places for free, which gives the annealing room to work.
"""

import math
from dataclasses import dataclass

import numpy as np

from cayleyd.arrays import Word
from cayleyd.families.wreath.fallback import rings_of, word_of
from cayleyd.native.budget import Budget
from cayleyd.native.rings import RingPath
from cayleyd.puzzles.problem import Problem

STAGES = 40
HEATS = np.linspace(0.9, 0.75, STAGES)
"""Above one, idle turns go in faster than they come out."""
FIRST_PRICES = 1.5, 2.3
"""What a wrong cell is worth at first. Less lets the staircase shrink away, and more freezes it."""
TRIES_A_SECOND = 4e7
LEAST_TRIES = 300
"""For each move of the staircase, in each stage."""


@dataclass(frozen=True)
class Trial:
    """One annealing run."""

    turns: list[tuple[int, int]]
    first_price: float
    seed: int

    def run(self, problem: Problem, effort: float, last_price: float, budget: Budget) -> Word:
        """The shortest path that it met, or else the word that it ended with."""
        rings = rings_of(problem.puzzle)
        path = RingPath(
            rings, problem.start, problem.goal, problem.wildcards, self.turns, self.seed
        )
        tries = max(int(effort * TRIES_A_SECOND / STAGES), LEAST_TRIES * len(self.turns))
        prices = np.geomspace(self.first_price, last_price, STAGES)
        for heat, price in zip(HEATS, prices, strict=True):
            path.anneal(tries, heat, price, budget)
        path.anneal(tries, 0, last_price, budget)
        return word_of(path.turns if path.shortest is None else path.shortest)


def bits(problem: Problem) -> float:
    """How much a path must settle: the base-two logarithm of the number of arrangements."""
    alike = sum(math.lgamma(count + 1) for count in np.bincount(problem.goal).tolist())
    return (math.lgamma(problem.puzzle.cells + 1) - alike) / math.log(2)


def staircase(moves: float, random: np.random.Generator) -> list[tuple[int, int]]:
    left, right = random.choice([-1, 1], 2).tolist()
    return [(0, left), (1, right)] * round(moves / 2)
