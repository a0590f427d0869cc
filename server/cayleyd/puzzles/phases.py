"""Chains of subgroups to solve through, found from the generators and ranked by an estimate."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from cayleyd.native.budget import Budget
from cayleyd.puzzles.subgroups import Lattice, Moves, Subgroup

Phases: TypeAlias = tuple[Moves, ...]
"""The moves of each phase. One ends in the group of the next, and the last at the goal."""

BREADTH = 6
"""Of the subgroups with equally many moves, how many are enlarged: the smallest."""
MOST_SUBGROUPS = 300
MOST_PHASES = 4
LEAST_NATS, LEAST_SHARE = 12.0, 0.15
"""A smaller phase does not make the others any easier."""
HARD_NATS = 250.0
"""A beam takes twice the moves that it should on a phase this large."""
JOIN_MOVES = 1.0
"""What is lost where two phases meet."""


class _Size(NamedTuple):
    nats: float
    branching: float


def chains(lattice: Lattice, budget: Budget) -> list[Phases]:
    """The most promising first, and none that is a symmetric copy of another."""
    whole, goal = lattice.subgroup(lattice.every_move, budget), lattice.subgroup((), budget)
    sizes = {it.moves: _size(it) for it in (whole, *_subgroups(lattice, whole, budget))}
    copies = {copy: size for moves, size in sizes.items() for copy in sorted(lattice.images(moves))}
    least = max(LEAST_NATS, LEAST_SHARE * (whole.nats - goal.nats))
    sets = {moves: frozenset(moves) for moves in copies}

    def estimate(phases: Phases) -> float:
        steps = pairwise([*map(copies.__getitem__, phases), _Size(goal.nats, 0)])
        return round(sum(_length(one, one.nats - other.nats) for one, other in steps), 6)

    found: list[Phases] = [(whole.moves,)]
    latest = found
    for _ in range(1, MOST_PHASES):
        longer = [
            (*phases, moves)
            for phases in latest
            for moves, size in copies.items()
            if goal.nats + least <= size.nats <= copies[phases[-1]].nats - least
            and sets[moves] < sets[phases[-1]]
        ]
        # Copies have one estimate, and chains that are not copies hardly ever do.
        alike = {estimate(phases): phases for phases in reversed(longer)}
        latest = [alike[length] for length in sorted(alike)[: 4 * BREADTH]]
        found += latest
        budget.check()
    return sorted(found, key=estimate)


def _length(group: _Size, nats: float) -> float:
    """The moves that a phase is likely to take."""
    return nats / math.log(max(1.1, group.branching)) * (1 + nats / HARD_NATS) + JOIN_MOVES


def _size(group: Subgroup) -> _Size:
    return _Size(group.nats, group.sequences.branching)


def _subgroups(lattice: Lattice, whole: Subgroup, budget: Budget) -> Iterator[Subgroup]:
    """Proper ones, each with all the moves that lie in it, by adding a move at a time."""
    seen: set[Moves] = set()
    waiting, tries = [lattice.subgroup((), budget)], MOST_SUBGROUPS
    while waiting:
        fewest = min(len(it.moves) for it in waiting)
        smallest = sorted((it for it in waiting if len(it.moves) == fewest), key=lambda it: it.nats)
        waiting = [it for it in waiting if len(it.moves) > fewest]
        # One that has many moves for its order is the likeliest to lie in a good one.
        for group in smallest[: BREADTH if tries > 0 else 1]:
            for moves in _enlarged(lattice, group.moves):
                if moves in seen:
                    continue
                tries -= 1
                larger = lattice.subgroup(moves, budget)
                closed = tuple(
                    m for m in lattice.every_move if larger.contains(lattice.generators[m])
                )
                new = closed not in seen and len(closed) < len(whole.moves)
                seen |= lattice.images(moves) | lattice.images(closed)
                if new:
                    waiting.append(lattice.subgroup(closed, budget) if closed != moves else larger)
                    yield waiting[-1]


def _enlarged(lattice: Lattice, moves: Moves) -> Iterator[Moves]:
    """By each other move and its inverse, and by all their copies that the subgroup cannot tell
    from them."""
    renamings = np.stack([it.moves for it in lattice.keeping(moves)])
    inverses = lattice.puzzle.inverses[lattice.moves]
    for move in sorted(set(lattice.every_move) - set(moves)):
        added = [move, *np.flatnonzero(lattice.moves == inverses[move]).tolist()]
        yield tuple(sorted({*moves, *added}))
        yield tuple(sorted({*moves, *renamings[:, added].ravel().tolist()}))
