"""The portfolio that runs when no method is named: a valid path, shorter ones, and then a proof."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import TypeAlias

from cayleyd.events import Event, Progress
from cayleyd.methods import beam, chain, constructive, hub, insertion, optimal, polish
from cayleyd.methods.method import GIVEN, Method, Options, Search
from cayleyd.methods.portfolio import by_default, within

Step: TypeAlias = Callable[[Search], Iterable[Event]]

BEAM_CELLS = {"cube": 54, "globe": 18}
"""Larger members of these families are solved orbit by orbit."""
QUICK_PROOF_SHARE, PILOT_SHARE, PROOF_SHARE = 0.08, 0.03, 0.9
"""Of the time: for a proof that is easy, for a beam that gives a harder one a length to aim at,
and for that proof."""
TRIAL_SHARE = 0.03
"""Of a proof's time, what goes into finding out whether it is in reach."""


def _run(search: Search, _: Options) -> Iterator[Event]:
    if search.record.path is None:
        yield from _first_path(replace(search, hurry=True))
    elif search.record.method == GIVEN:
        yield from tidy_up(search)
    if search.record.path is None:
        yield from _last_resort(search)
    if search.record.path is not None and not search.hurry:
        yield from improve(search)


def _first_path(search: Search) -> Iterator[Event]:
    """Each step has a share of the time left, and the first path ends them."""
    steps: list[tuple[float, Step]] = [
        (0.5 * (search.compute.name != "cpu"), by_default(hub.METHOD)),
        (0.9 * _by_orbits(search), by_default(insertion.METHOD)),
        (0.8, by_default(constructive.METHOD)),
        (0.1, beam.first_path),
        (0.85, by_default(chain.METHOD)),
    ]
    for share, step in steps:
        if share and search.record.path is None:
            yield from _for(share, search, step)


def _last_resort(search: Search) -> Iterator[Event]:
    """No rule gave a path, but the state may still be near enough to be searched."""
    limit = search.record.limit
    yield from _for(0.5, replace(search, hurry=True), beam.improve)
    if search.record.path is None:
        yield from _for(1, search, optimal.prove)
        search.record.limit = limit or search.record.limit


def tidy_up(search: Search) -> Iterator[Event]:
    """What is quickly done for a path that may wander."""
    yield from _for(0.5, search, polish.cancel)
    yield from _for(0.05, search, polish.deepening_hops)
    yield from _for(0.1, search, polish.windows)


def improve(search: Search) -> Iterator[Event]:
    """Spends the time on shorter paths, or on a proof if one is in reach."""
    yield from _try_proof(QUICK_PROOF_SHARE, search)
    if _by_orbits(search):
        yield from by_default(insertion.METHOD)(search)
        return
    yield from _for(0.5, search, partial(beam.improve, share=PILOT_SHARE))
    yield from _try_proof(PROOF_SHARE, search)
    if search.record.method != beam.NAME:  # the beam may be of no use on this puzzle
        yield from _for(0.5, search, polish.cancel)
        yield from _for(1, search, partial(beam.improve, share=0.3))
    if search.record.method != beam.NAME:
        yield from _for(0.1, search, polish.deepening_hops)
        yield from _for(0.3, search, polish.windows)
    yield from _for(1, search, beam.improve)


def _try_proof(share: float, search: Search) -> Iterator[Event]:
    trial = TRIAL_SHARE * share * search.budget.remaining
    return _for(share, search, partial(optimal.prove, trial=trial))


def _for(share: float, search: Search, step: Step) -> Iterator[Event]:
    return within(share * search.budget.remaining, search, step)


def _by_orbits(search: Search) -> bool:
    puzzle = search.problem.puzzle
    small = puzzle.cells <= BEAM_CELLS.get(puzzle.family, 0)
    return not small and insertion.METHOD.objection(search.problem) is None


def _warm(search: Search) -> Iterator[Progress]:
    if not _by_orbits(search):
        yield from beam.warm(search)


METHOD = Method(
    "auto",
    "Chooses among the other methods: a valid path first, then shorter ones, then a proof.",
    _run,
    Options,
    vulkan=True,
    glances=True,
    anytime=True,
    warm=_warm,
)
