"""Proofs of the distances of pancakes, burnt pancakes and reversals."""

from collections.abc import Iterator
from itertools import count

from cayleyd.events import Bound, Event, Solution
from cayleyd.families.stack import guide
from cayleyd.families.stack.tokens import Sorter, Tokens, bounds_hold, inverse, sorter_of, tokens_of
from cayleyd.native.breakpoints import Signs
from cayleyd.native.gaps import Descent
from cayleyd.schedule.task import PAUSE, Search, Steps
from cayleyd.search import beam
from cayleyd.search.exact import proof
from cayleyd.search.exact.provers import NAME

FIRST_ALLOWANCE = 4096
"""Nodes that a depth-first search may visit before it begins again with more."""
STACK_WORK, SIGN_WORK = 60e-9, 40e-9
"""Of a node: for pancakes, and for each piece of a row to be sorted by reversals."""
HURDLE_WIDTH, HURDLE_TRIES = 16, 12
"""When a proof turns signs into a path: the ways past a hurdle, and the signs, that it tries."""
PROOF_GROWTH = {"pancake": (59, 12), "burnt_pancake": (22, 2.7), "reversals": (59, 13)}
"""The gaps at which a proof for a random state takes about `PROOF_WORK`, and how many more make
it ten times longer."""
PROOF_WORK = 0.2


def prove(search: Search) -> Steps:
    """The general proof takes over where these do not hold, or where hurdles hide the path."""
    sorter = sorter_of(search.problem.puzzle)
    assert sorter is not None
    tokens = tokens_of(search.problem, sorter, search.random)
    if tokens is not None and bounds_hold(search.problem, sorter):
        own = _prove_reversals if sorter.reversals else _prove_pancakes
        yield from own(search, sorter, tokens)
    yield from proof.prove(search)


def _await(search: Search, step: float, sorter: Sorter, tokens: Tokens) -> Steps:
    """Pauses until the step is affordable. The forecast is a guess, from the gaps alone."""
    gaps = Descent(guide.on_plate(tokens), sorter.burnt).gaps
    easy, tenfold = PROOF_GROWTH[sorter.shape.family]
    forecast = 10 ** min((gaps - easy) / tenfold, 30) * PROOF_WORK
    while not search.work.affords(step, max(forecast, 2 * step)):
        yield PAUSE


def _prove_pancakes(search: Search, sorter: Sorter, tokens: Tokens) -> Steps:
    descents = [Descent(guide.on_plate(side), sorter.burnt) for side in (tokens, inverse(tokens))]
    for length in count(max(descents[0].gaps, search.incumbent.lower_bound)):
        yield Bound(length)
        # The two trees often differ in size a hundredfold, and either settles the question.
        for turn in count():
            descent, allowance = descents[turn % 2], FIRST_ALLOWANCE << turn
            yield from _await(search, work := allowance * STACK_WORK, sorter, tokens)
            found = descent.within(length, allowance, search.budget)
            search.work.spend(work if found is None else work / 2)
            if found is not None:
                break
        if found:
            yield Solution(sorter.spell(descent.flips(), inverted=turn % 2 == 1), NAME)
            return


def _prove_reversals(search: Search, sorter: Sorter, tokens: Tokens) -> Steps:
    signs, n = Signs(guide.framed(tokens)), sorter.pieces
    for length in count(max(n + 1 - signs.ceiling(), search.incumbent.lower_bound)):
        yield Bound(length)
        for turn in count():
            allowance = FIRST_ALLOWANCE // 16 * 4**turn
            yield from _await(search, allowance * n * SIGN_WORK, sorter, tokens)
            signed = signs.reaching(n + 1 - length, allowance, search.budget)
            search.work.spend((allowance - max(0, signs.allowance)) * n * SIGN_WORK)
            if signed is not None:
                yield from _past_hurdles(search, sorter, signed, length)
                return
            if signs.allowance >= 0:
                break


def _past_hurdles(search: Search, sorter: Sorter, signed: Tokens, bound: int) -> Iterator[Event]:
    """Sorts the row under these signs and, if hurdles cost a move, under others as good."""
    for _ in range(HURDLE_TRIES):
        for event in beam.run(search, guide.signed_config(sorter, signed, bound), HURDLE_WIDTH):
            yield Solution(event.path, NAME) if isinstance(event, Solution) else event
        signed = guide.annealed(search, signed, guide.FIRST_SWEEPS)
