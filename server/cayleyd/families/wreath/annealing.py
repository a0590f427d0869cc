"""Words for two rings that cross twice, by annealing a staircase of turns.

A staircase turns the rings by one step each in turn. It carries every piece past a crossing, and
any two of its moves can trade places for free, which gives the annealing room to work.
"""

import math

import numpy as np

from cayleyd.families.wreath.fallback import rings_of, word_of
from cayleyd.native.rings import RingPath
from cayleyd.puzzles.group import is_odd, matching
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.task import Search
from cayleyd.search.annealing import Population, Stage

FIRST_HEAT, LAST_HEAT = 1.0, 0.72
"""Above one, idle turns go in faster than they come out."""
FIRST_PRICE = 2.0
"""What a wrong cell is worth at first. Less lets the staircase shrink away, and more freezes it."""
FROZEN_PRICE, FLUID_PART = 5.0, 0.8
"""For each bit that a cell holds, the price past which words hardly change, and the part of a cycle
that is spent below it. The rest forces the last cells."""
FORESIGHT = 1.7
"""Times a stage's price, that of selection."""
REHEATED = 0.12
MOVES_A_BIT, SPREAD = 1.0, 0.2
"""The length of a new staircase, and the spread of its logarithm."""
JUMPING = 0.3
"""Times heats and prices, where a turn by any amount is one move and so has more choices."""


def population(search: Search, last_price: float) -> Population[RingPath]:
    problem, random = search.problem, search.random
    rings, needed = rings_of(problem.puzzle), bits(problem)
    frozen = np.clip(FROZEN_PRICE * needed / problem.puzzle.cells, FROZEN_PRICE, last_price)

    jumps = _jumps(search)
    moves = MOVES_A_BIT / (math.log2(problem.puzzle.cells) if jumps else 1)

    def new_chain() -> RingPath:
        turns = staircase(problem, moves * needed, random, jumps)
        ends, seed = (problem.start, problem.goal), int(random.integers(2**63))
        return RingPath(rings, *ends, problem.wildcards, problem.distinct, turns, seed, jumps)

    def stage(done: float) -> Stage:
        prices = np.log([FIRST_PRICE, frozen, last_price])
        price = math.exp(np.interp(done, [0, FLUID_PART, 1], prices))
        heat = FIRST_HEAT + (LAST_HEAT - FIRST_HEAT) * done
        if jumps:
            heat, price = JUMPING * heat, JUMPING * price
        return Stage(heat, price, min(last_price, FORESIGHT * price))

    return Population(search, new_chain, stage, REHEATED, chain_work(problem))


def _jumps(search: Search) -> bool:
    return bool(search.metric and search.metric.jumps(0) and search.metric.jumps(1))


def chain_work(problem: Problem) -> float:
    """About the least in which one word settles."""
    return 3e-6 * math.sqrt(problem.puzzle.cells) * max(bits(problem), problem.puzzle.cells)


def bits(problem: Problem) -> float:
    """How much a path must settle: the base-two logarithm of the number of arrangements."""
    alike = sum(math.lgamma(count + 1) for count in np.bincount(problem.goal).tolist())
    return (math.lgamma(problem.puzzle.cells + 1) - alike) / math.log(2)


def staircase(
    problem: Problem, moves: float, random: np.random.Generator, jumps: bool = False
) -> list[tuple[int, int]]:
    """Of about so many moves, and one more if commutators could not solve what it leaves."""
    puzzle, (left, right) = problem.puzzle, random.choice([-1, 1], 2).tolist()
    turns = [(0, left), (1, right)] * round(moves * random.lognormal(0, SPREAD) / 2)
    if jumps:
        reach = min(map(len, rings_of(puzzle))) // 2
        turns = [(ring, sign * int(random.integers(1, reach + 1))) for ring, sign in turns]
    if problem.distinct and is_odd(
        matching(puzzle.play(problem.start, word_of(turns)), problem.goal)
    ):
        turns.append((len(rings_of(puzzle)[0]) % 2, 1))  # a ring of even size turns oddly
    return turns
