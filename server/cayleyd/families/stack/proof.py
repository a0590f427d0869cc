"""Proofs of the distances of pancakes, burnt pancakes and reversals."""

import math
from collections.abc import Generator, Iterator
from itertools import count

from cayleyd.events import Bound, Event, Solution
from cayleyd.families.matching import Tokens
from cayleyd.families.stack import guide
from cayleyd.families.stack.tokens import Sorter, bounds_hold, tokens_of
from cayleyd.native.breakpoints import Signs
from cayleyd.native.gaps import Descent
from cayleyd.schedule.task import PAUSE, Pause, Search, Steps
from cayleyd.schedule.work import Work
from cayleyd.search import beam
from cayleyd.search.exact import pacing, proof
from cayleyd.search.exact.provers import NAME

FIRST_TURN = 0.00025
"""The work of a depth-first search's first turn. Each turn may be twice the last."""
STACK_WORK, SIGN_WORK = 180e-9, 40e-9
"""Of a node: for pancakes, and for each piece of a row to be sorted by reversals."""
HURDLE_WIDTH, HURDLE_TRIES = 16, 12
"""When a proof turns signs into a path: the ways past a hurdle, and the signs, that it tries."""
PROOF_GROWTH = {"pancake": (77, 12.5), "burnt_pancake": (22, 2.7), "reversals": (59, 13)}
"""The gaps at which a proof for a random state takes about `PROOF_WORK`, and how many more make
it ten times longer."""
PROOF_WORK = 0.2


def prove(search: Search) -> Steps:
    """The general proof takes over where these do not hold, or where hurdles hide the path."""
    sorter = Sorter(search.problem.puzzle)
    tokens = tokens_of(search.problem, sorter, search.random)
    if tokens is not None and bounds_hold(search.problem):
        own = _prove_reversals if sorter.reversals else _prove_pancakes
        yield from own(search, sorter, tokens)
    yield from proof.prove(search)


def _forecast(sorter: Sorter, tokens: Tokens) -> float:
    """A guess at the whole proof's work, from the gaps alone."""
    gaps = Descent(guide.on_plate(tokens), sorter.burnt).gaps
    easy, tenfold = PROOF_GROWTH[sorter.puzzle.family]
    return float(10 ** min((gaps - easy) / tenfold, 30) * PROOF_WORK)


def _allowance(work: Work, turn: int, a_node: float, guess: float) -> Generator[Pause, None, int]:
    step = FIRST_TURN * 2 ** min(turn, 40)
    rest = max(guess, work.spent, 2 * min(step, pacing.MOST_PORTION))
    while not pacing.worth_beginning(work, min(step, pacing.MOST_PORTION), rest):
        yield PAUSE
    allowed = yield from pacing.allowance(work, a_node, work.spent + rest)
    return min(allowed, math.ceil(step / a_node))


def _prove_pancakes(search: Search, sorter: Sorter, tokens: Tokens) -> Steps:
    descent = Descent(guide.on_plate(tokens), sorter.burnt)
    work, guess = search.work, _forecast(sorter, tokens)
    for length in count(max(descent.gaps, search.incumbent.lower_bound)):
        yield Bound(length)
        for turn in count():
            nodes = yield from _allowance(work, turn, STACK_WORK, guess)
            found = descent.within(length, nodes, search.budget)
            work.spend((nodes - descent.allowance) * STACK_WORK)
            if found is not None:
                break
        if found:
            yield Solution(sorter.spell(descent.flips()), NAME)
            return


def _prove_reversals(search: Search, sorter: Sorter, tokens: Tokens) -> Steps:
    signs, n = Signs(guide.framed(tokens)), sorter.pieces
    work, guess = search.work, _forecast(sorter, tokens)
    for length in count(max(n + 1 - signs.ceiling(), search.incumbent.lower_bound)):
        yield Bound(length)
        for turn in count():
            nodes = yield from _allowance(work, turn, n * SIGN_WORK, guess)
            signed = signs.reaching(n + 1 - length, nodes, search.budget)
            work.spend((nodes - signs.allowance) * n * SIGN_WORK)
            if signed is not None:
                yield from _past_hurdles(search, sorter, signed, length)
                return
            if not signs.paused:
                break


def _past_hurdles(search: Search, sorter: Sorter, signed: Tokens, bound: int) -> Iterator[Event]:
    """Sorts the row under these signs and, if hurdles cost a move, under others as good."""
    for _ in range(HURDLE_TRIES):
        for event in beam.run(search, guide.signed_config(sorter, signed, bound), HURDLE_WIDTH):
            yield Solution(event.path, NAME) if isinstance(event, Solution) else event
        signed = guide.annealed(search, signed, guide.FIRST_SWEEPS)
