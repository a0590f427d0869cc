"""The portfolio that runs when no method is named: a valid path, shorter ones, and then a proof."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from cayleyd.events import Event, Progress
from cayleyd.methods import beam, insertion, optimal, polish, wreath
from cayleyd.methods.constructive.shapes import shape_of
from cayleyd.methods.first import by_orbits, cheapest, first_path
from cayleyd.methods.method import GIVEN, Method, Options, Search
from cayleyd.methods.orbitwise.general import has_plain_orbit
from cayleyd.methods.portfolio import by_default, for_share
from cayleyd.puzzles.problem import Problem

QUICK_PROOF_SHARE, PILOT_SHARE, PROOF_SHARE = 0.08, 0.03, 0.9
"""Of the time: for a proof that is easy, for a beam that gives a harder one a length to aim at,
and for that proof."""
TRIAL_SHARE = 0.03
"""Of a proof's time, what goes into finding out whether it is in reach."""
INSERTION_TRIAL_SHARE, INSERTION_CELLS = 0.25, 30
"""Of the time, for a try of `insertion` on a user's own puzzle with more cells than this."""
SMALL_WREATH_CELLS = 24
"""Up to this, the beam does better than annealing."""
CONTESTED_CELLS = {"globe": 36, "wreath": 64, "rings": 64}
"""Up to these, with repeated labels, the beam often beats the family's own method."""


def _run(search: Search, _: Options) -> Iterator[Event]:
    yield from first_path(search)
    if search.record.path is None:
        yield from _last_resort(search)
    if search.record.path is not None and not search.hurry:
        yield from improve(search)


def _last_resort(search: Search) -> Iterator[Event]:
    """No rule gave a path, but the state may still be near enough to be searched."""
    limit = search.record.limit
    yield from for_share(0.5, replace(search, hurry=True), beam.improve)
    if search.record.path is None:
        yield from for_share(1, search, optimal.prove)
        search.record.limit = limit or search.record.limit


def improve(search: Search) -> Iterator[Event]:
    """Spends the time on shorter paths, or on a proof if one is in reach."""
    if search.record.method == GIVEN:
        yield from for_share(0.5, search, polish.cancel)
    yield from _try_proof(QUICK_PROOF_SHARE, search)
    if by_orbits(search.problem):
        yield from _by_insertion(search)
    elif _by_annealing(search.problem):
        yield from _by_wreath(search)
    else:
        yield from _by_beam(search)


def _by_insertion(search: Search) -> Iterator[Event]:
    if search.record.method in (GIVEN, polish.NAME):
        yield from for_share(0.05, search, polish.windows)
        yield from for_share(0.2, search, insertion.shorten)
    if _beam_competes(search.problem):
        yield from for_share(0.6, search, beam.improve)
    yield from by_default(insertion.METHOD)(search)


def _by_wreath(search: Search) -> Iterator[Event]:
    yield from for_share(PILOT_SHARE, search, by_default(wreath.METHOD))
    yield from _try_proof(PROOF_SHARE, search)
    if _beam_competes(search.problem):
        yield from for_share(0.5, search, beam.improve)
    yield from by_default(wreath.METHOD)(search)


def _by_annealing(problem: Problem) -> bool:
    return problem.puzzle.cells > SMALL_WREATH_CELLS and not wreath.METHOD.objection(problem)


def _beam_competes(problem: Problem) -> bool:
    puzzle = problem.puzzle
    return not problem.distinct and puzzle.cells <= CONTESTED_CELLS.get(puzzle.family, 0)


def _by_beam(search: Search) -> Iterator[Event]:
    yield from for_share(0.5, search, partial(beam.improve, share=PILOT_SHARE / 0.5))
    if _may_suit_insertion(search):
        yield from _try_insertion(search)
    yield from _try_proof(PROOF_SHARE, search)
    if search.record.method != beam.NAME:
        yield from for_share(0.5, search, partial(beam.improve, share=0.4))
    if search.record.method != beam.NAME:  # the beam may be of no use on this puzzle
        yield from for_share(0.5, search, polish.cancel)
        yield from for_share(0.1, search, polish.deepening_hops)
        yield from for_share(0.3, search, polish.windows)
    yield from for_share(1, search, beam.improve)
    yield from _try_proof(1, search)  # in what time the beam left


def _may_suit_insertion(search: Search) -> bool:
    puzzle = search.problem.puzzle
    if puzzle.family or puzzle.cells <= INSERTION_CELLS or search.record.settled:
        return False
    if insertion.METHOD.objection(search.problem) or shape_of(puzzle):
        return False
    return has_plain_orbit(puzzle)


def _try_insertion(search: Search) -> Iterator[Event]:
    """It goes on only if it beats the path in hand, and then a beam's pilot with as much time."""
    step = by_default(insertion.METHOD)
    yield from for_share(INSERTION_TRIAL_SHARE, search, step)
    if search.record.method == insertion.NAME:
        yield from for_share(INSERTION_TRIAL_SHARE, search, beam.improve)
    if search.record.method == insertion.NAME:
        yield from for_share(0.9, search, step)


def _try_proof(share: float, search: Search) -> Iterator[Event]:
    trial = TRIAL_SHARE * share * search.budget.remaining
    return for_share(share, search, partial(optimal.prove, trial=trial))


def _run_optimal(search: Search, _: Options) -> Iterator[Event]:
    """A proof that is not quick stops twice for shorter paths, in case it never ends."""
    yield from for_share(0.2, search, first_path)
    for proof, shortening in (0.04, 0.06), (0.92, 1):
        yield from for_share(proof, search, optimal.prove)
        if search.record.path is not None:
            yield from for_share(shortening, search, improve)


def _warm(search: Search) -> Iterator[Progress]:
    problem = search.problem
    if by_orbits(problem):
        yield from insertion.METHOD.warm(search)
    if _beam_competes(problem) or not (by_orbits(problem) or _by_annealing(problem)):
        yield from beam.warm(search)


METHOD = Method(
    "auto",
    "Chooses among the other methods: a valid path first, then shorter ones, then a proof.",
    _run,
    Options,
    vulkan=True,
    glances=True,
    anytime=True,
    cheapest=cheapest,
    warm=_warm,
)
OPTIMAL = Method(
    optimal.NAME,
    "A shortest path, by the cheapest proof: bidirectional search, the goal ball or IDA*.",
    _run_optimal,
    Options,
    glances=True,
    cheapest=cheapest,
    warm=beam.warm,
)
PROOF = replace(OPTIMAL, run=lambda search, _: optimal.prove(search))
"""For a caller who wants the distance, and has no use for a longer path."""
