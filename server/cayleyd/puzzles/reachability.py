"""Proofs that a problem has no path, cheapest first."""

from contextlib import suppress

import numpy as np

from cayleyd.arrays import Indices, Permutation
from cayleyd.errors import Exhausted
from cayleyd.native.budget import Budget
from cayleyd.native.permutations import block_roots, parities
from cayleyd.puzzles.group import group_of
from cayleyd.puzzles.pieces import distinguish, orbit_numbers, orbits, ranks, views
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.puzzle import Puzzle, per_puzzle

SYMMETRIC_FAMILIES = {"pancake", "reversals", "transposons"}
"""Their moves put the cells in any order."""
BLOCK_TRIALS = 8
"""Pairs of cells tried as the seed of a block: trades time for finding smaller blocks."""


def obstacle(problem: Problem, budget: Budget) -> str | None:
    """Why the problem has no path, if that can be proved within the budget."""
    if problem.puzzle.family in SYMMETRIC_FAMILIES:
        return None
    with suppress(Exhausted):
        if reason := _strays(problem):
            return reason
        if problem.wildcards > 1:  # with the same labels, two states never differ in just one cell
            return _outside_with_wildcards(problem, budget)
        if reason := _broken_piece(problem):
            return reason
        if problem.puzzle.family != "burnt_pancake":  # whose pieces can lie in any way
            return _parity(problem) or _blocks(problem) or _outside(problem, budget)
    return None


def _stray_counts(problem: Problem) -> Indices:
    """For each orbit, how many of its labels the goal has no place for in it."""
    orbit_of = orbit_numbers(problem.puzzle)
    kinds = ranks((orbit_of * problem.labels + np.stack([problem.start, problem.goal])).ravel())
    start, goal = np.split(kinds, 2)
    held, wanted = (np.bincount(state, minlength=len(kinds))[start] for state in (start, goal))
    surplus = np.bincount(orbit_of, np.maximum(held - wanted, 0) / held)
    return surplus.round().astype(np.int64)


def _strays(problem: Problem) -> str | None:
    strays = _stray_counts(problem)
    if strays.sum() <= problem.wildcards:
        return None
    cell = orbits(problem.puzzle)[strays.argmax()][0]
    return (
        f"no move takes a label out of its orbit, and the orbit of cell {cell} holds other labels "
        f"than in the goal: at least {strays.sum()} cells stay wrong"
    )


def _broken_piece(problem: Problem) -> str | None:
    start, goal = views(problem)
    held, wanted = (np.bincount(state, minlength=2 * len(start)) for state in (start, goal))
    if len(surplus := np.flatnonzero(held[start] > wanted[start])):
        return f"the goal has no place for the piece at cell {surplus[0]}, whose cells never part"
    return None


def _parity_vectors(puzzle: Puzzle, permutations: Permutation) -> set[int]:
    """Bit i of a vector says that a permutation is odd on orbit i."""
    odd = parities(permutations, orbit_numbers(puzzle), len(orbits(puzzle)))
    return {int.from_bytes(row.tobytes()) for row in np.packbits(odd, axis=1)}


def _residue(vector: int, basis: list[int]) -> int:
    for member in basis:
        vector = min(vector, vector ^ member)
    return vector


@per_puzzle
def _parity_basis(puzzle: Puzzle) -> list[int]:
    basis: list[int] = []
    for vector in _parity_vectors(puzzle, puzzle.generators):
        if residue := _residue(vector, basis):
            basis.append(residue)
    return basis


def _parity(problem: Problem) -> str | None:
    puzzle, plain = problem.puzzle, distinguish(problem)
    if plain is None:
        return None
    (vector,) = _parity_vectors(puzzle, plain.start[None])
    if not _residue(vector, _parity_basis(puzzle)):
        return None
    if not _parity_basis(puzzle) and len(orbits(puzzle)) == 1:
        return "wrong parity: the state is an odd permutation of the goal, and every move is even"
    return "wrong parity: no word is odd on just the orbits where the state is"


@per_puzzle
def _block_systems(puzzle: Puzzle) -> list[Indices]:
    """A few ways to cut the largest orbit into blocks that the moves keep whole."""
    orbit = max(orbits(puzzle), key=len)
    seeds = np.random.default_rng(0).permutation(orbit[1:])[:BLOCK_TRIALS]
    systems = (ranks(block_roots(puzzle.generators, orbit[0], seed)) for seed in seeds)
    return list({blocks.tobytes(): blocks for blocks in systems if np.ptp(blocks[orbit])}.values())


def _blocks(problem: Problem) -> str | None:
    # Blocks with the same labels have the same sum of weights, so unequal sums are a proof.
    weights = np.arange(problem.labels) ** 2 % 1_000_003
    for blocks in _block_systems(problem.puzzle):
        start, goal = (np.bincount(blocks, weights[end]) for end in (problem.start, problem.goal))
        if not np.array_equal(np.sort(start), np.sort(goal)):
            return (
                f"the moves keep blocks of {np.bincount(blocks).max()} cells together, "
                "and the state's blocks hold other labels than the goal's"
            )
    return None


def _outside(problem: Problem, budget: Budget) -> str | None:
    if group_of(problem.puzzle, budget).carry(problem, budget) is None:
        return "a verified stabiliser chain shows that no word takes the state to the goal"
    return None


def _outside_with_wildcards(problem: Problem, budget: Budget) -> str | None:
    group = group_of(problem.puzzle, budget)
    with suppress(Exhausted):
        if group.carry(problem, budget.share(budget.remaining / 2)) is not None:
            return None
    strays = _stray_counts(problem)
    in_core = strays[np.unique(orbit_numbers(problem.puzzle)[group.core])].sum()
    if group.carry_core(problem, problem.wildcards - int(strays.sum() - in_core), budget) is None:
        return (
            "a verified stabiliser chain shows that every word leaves more than "
            f"{problem.wildcards} cells wrong"
        )
    return None
