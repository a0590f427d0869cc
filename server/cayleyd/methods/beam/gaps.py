"""Pancakes, burnt pancakes and reversals: courses for the beam, and proofs of their distances."""

from collections.abc import Iterator
from itertools import count

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Word
from cayleyd.compute import Beam
from cayleyd.events import Bound, Event, Solution
from cayleyd.methods.beam.course import Course
from cayleyd.methods.beam.runs import ENDLESS
from cayleyd.methods.beam.sorters import Sorter, Tokens, bounds_hold, inverse, sorter_of, tokens_of
from cayleyd.methods.method import Search
from cayleyd.native import beam as native
from cayleyd.native.beam import Guide
from cayleyd.native.breakpoints import Reversals, Signs, anneal_signs
from cayleyd.native.gaps import Descent, Flips

PATIENCE = 24
"""Moves without progress after which a run is given up. A hard spot takes a handful."""

FIRST_SWEEPS, MOST_SWEEPS = 64, 1 << 15
"""Annealing doubles its length between these. Past the last, fresh starts find more."""

FIRST_ALLOWANCE = 4096
"""Stacks that a depth-first search may visit before the inverse state has its turn."""

HURDLE_WIDTH, HURDLE_TRIES = 16, 12
"""When a proof turns signs into a path: the ways past a hurdle, and the signs, that it tries."""

PROOF_GROWTH = {"pancake": (59, 12), "burnt_pancake": (22, 2.7), "reversals": (59, 13)}
"""The gaps at which a proof for a random state takes about `PROOF_SECONDS`, and how many more make
it ten times longer."""
PROOF_SECONDS = 0.2

PROOF = "optimal"
"""The method that a proof's path is credited to."""


def courses(search: Search) -> Iterator[Course]:
    sorter = sorter_of(search.problem.puzzle)
    if sorter is None:
        return
    plan = _reversal_course if sorter.reversals else _pancake_course
    for turn in count():
        tokens = tokens_of(search.problem, sorter, search.random)
        if tokens is None:
            return
        yield plan(search, sorter, tokens, turn)


def prove(search: Search) -> Iterator[Event]:
    """Yields rising bounds and, unless one is known or hurdles hide it, a path that meets them."""
    sorter = sorter_of(search.problem.puzzle)
    if sorter is None or not bounds_hold(search.problem, sorter):
        return
    tokens = tokens_of(search.problem, sorter, search.random)
    if tokens is not None:
        proof = _prove_reversals if sorter.reversals else _prove_pancakes
        yield from proof(search, sorter, tokens)


def in_reach(search: Search) -> bool:
    """Whether `prove` is likely to finish in the time left. It is a guess, from the gaps alone."""
    sorter = sorter_of(search.problem.puzzle)
    if sorter is None or (tokens := tokens_of(search.problem, sorter, search.random)) is None:
        return False
    gaps = Descent(_on_plate(tokens), sorter.burnt).gaps
    easy, tenfold = PROOF_GROWTH[sorter.shape.family]
    return 10 ** min((gaps - easy) / tenfold, 30) * PROOF_SECONDS <= search.budget.remaining


def _pancake_course(search: Search, sorter: Sorter, tokens: Tokens, turn: int) -> Course:
    burnt, inverted = sorter.burnt, turn % 2 == 1
    stack = _on_plate(inverse(tokens) if inverted else tokens)
    bound = Descent(stack, burnt).gaps if bounds_hold(search.problem, sorter) else 0
    known = search.record.path
    guide = Flips(sorter.pieces, burnt)
    row = guide.row(stack, 2**30 if known is None else len(known) - 1)
    return _course(guide, row, sorter, inverted, bound)


def _prove_pancakes(search: Search, sorter: Sorter, tokens: Tokens) -> Iterator[Event]:
    burnt = sorter.burnt
    descents = [Descent(_on_plate(side), burnt) for side in (tokens, inverse(tokens))]
    for length in count(max(descents[0].gaps, search.record.lower_bound)):
        yield Bound(length)
        if _known_within(search, length):
            return
        # The two trees often differ in size a hundredfold, and either settles the question.
        for turn in count():
            descent = descents[turn % 2]
            found = descent.within(length, FIRST_ALLOWANCE << turn, search.budget)
            if found is not None:
                break
        if found:
            yield Solution(sorter.spell(descent.flips(), inverted=turn % 2 == 1), PROOF)
            return


def _reversal_course(search: Search, sorter: Sorter, tokens: Tokens, turn: int) -> Course:
    row, n = _framed(tokens), sorter.pieces
    signed = _annealed(search, row, min(FIRST_SWEEPS << turn, MOST_SWEEPS))
    bound = n + 1 - Signs(row).ceiling() if bounds_hold(search.problem, sorter) else 0
    return _signed_course(sorter, signed, bound)


def _prove_reversals(search: Search, sorter: Sorter, tokens: Tokens) -> Iterator[Event]:
    signs, n = Signs(_framed(tokens)), sorter.pieces
    for length in count(max(n + 1 - signs.ceiling(), search.record.lower_bound)):
        yield Bound(length)
        if _known_within(search, length):
            return
        signed = signs.reaching(n + 1 - length, search.budget)
        if signed is not None:
            yield from _past_hurdles(search, sorter, signed, length)
            return


def _past_hurdles(search: Search, sorter: Sorter, signed: Tokens, bound: int) -> Iterator[Solution]:
    """Sorts the row under these signs and, if hurdles cost a move, under others as good."""
    for _ in range(HURDLE_TRIES):
        course = _signed_course(sorter, signed, bound)
        beam = native.Beam(course.guide, course.start, HURDLE_WIDTH, 0, search.budget)
        beam.advance(ENDLESS, ENDLESS, course.patience, search.budget)
        if (path := course.spell(beam)) is not None:
            yield Solution(path, PROOF)
            if len(path) == bound:
                return
        signed = _annealed(search, signed, FIRST_SWEEPS)


def _annealed(search: Search, row: Tokens, sweeps: int) -> Tokens:
    return anneal_signs(row, sweeps, int(search.random.integers(2**63)), search.budget)[0]


def _known_within(search: Search, length: int) -> bool:
    return search.record.path is not None and len(search.record.path) <= length


def _signed_course(sorter: Sorter, signed: Tokens, bound: int) -> Course:
    guide = Reversals(sorter.pieces)
    row = np.zeros(guide.stride, np.uint8)
    row[: signed.nbytes] = signed.view(np.uint8)
    return _course(guide, row, sorter, False, bound)


def _course(
    guide: Guide, row: NDArray[np.uint8], sorter: Sorter, inverted: bool, bound: int
) -> Course:
    def spell(beam: Beam) -> Word | None:
        return sorter.spell(beam.actions(), inverted) if beam.remaining == 0 else None

    return Course(guide, row, spell, PATIENCE, bound)


def _on_plate(tokens: Tokens) -> Tokens:
    return np.append(tokens, np.int16(len(tokens) + 1))


def _framed(tokens: Tokens) -> Tokens:
    return np.append(np.int16(0), _on_plate(tokens))
