"""A greedy prefix, and then 3-cycles and double swaps from a database, best gain per move first."""

from collections.abc import Generator, Iterator
from typing import Annotated

import numpy as np
from msgspec import Meta

from cayleyd.arrays import State
from cayleyd.errors import BadInput, Exhausted
from cayleyd.events import Event, Progress, Solution
from cayleyd.published.commutator.database import commutators
from cayleyd.published.commutator.greedy import Orbit
from cayleyd.published.commutator.phases import Phases
from cayleyd.published.marking import mark, too_large
from cayleyd.puzzles.pieces import pieces
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.puzzle import Puzzle
from cayleyd.schedule.task import Search
from cayleyd.search.method import Method, Options, one_task
from cayleyd.search.shorten.tidy import tidy

MOST_CELLS = 4096
"""Beyond it, the balls in which seeds are looked for would be too shallow to hold any."""
RANDOM_MOVES = 2
"""Random moves that make each round after the first differ."""


class CommutatorOptions(Options, frozen=True, kw_only=True):
    depth: Annotated[
        Annotated[int, Meta(ge=0)] | None,
        Meta(description="Of the prefix's search. 0 plays no prefix. By default it fits the size."),
    ] = None
    swaps: Annotated[
        int, Meta(ge=0, le=1 << 31, description="Double swaps in the database of each orbit.")
    ] = 1_000_000
    hemispheres: Annotated[
        bool, Meta(description="On a globe, first send every piece to its own hemisphere.")
    ] = False
    rounds: Annotated[int, Meta(ge=1, description="Solves, of which the shortest is kept.")] = 3


def _run(search: Search, options: CommutatorOptions) -> Iterator[Event]:
    problem, budget = search.problem, search.budget
    if options.hemispheres and problem.puzzle.family != "globe":
        raise BadInput(f"option hemispheres needs a globe, and {problem.puzzle.name} is not one")
    marked = mark(problem, budget)
    orbits = yield from _orbits(search, options.swaps)
    for number in range(options.rounds):
        phases = Phases(problem, marked, orbits, search)
        if number or search.incumbent.path is not None:
            phases.play(
                search.random.integers(problem.puzzle.moves, size=RANDOM_MOVES, dtype=np.int32)
            )
        yield Progress("parity")
        phases.settle_parity()
        if options.hemispheres:
            sides = _hemispheres(problem.puzzle, marked.problem)
            yield from phases.approach("hemispheres", sides, options.depth)
        labels = np.arange(marked.problem.labels, dtype=np.uint16)
        yield from phases.approach("pieces", labels, options.depth)
        if (wrong := problem.wrong_cells(phases.path)) > problem.wildcards:
            raise Exhausted(
                f"no 3-cycle or double swap that was found solves the last {wrong} cells"
            )
        yield Solution(phases.path, "commutator")
        yield from tidy(search, phases.path, "commutator")


def _orbits(search: Search, swaps: int) -> Generator[Progress, None, list[Orbit]]:
    """The orbits of pieces that have 3-cycles, each with its database."""
    puzzle, orbits = search.problem.puzzle, []
    for number, kind in enumerate(pieces(puzzle)):
        if len(kind) > 2:
            yield Progress("database", number, len(pieces(puzzle)))
            database = commutators(puzzle, kind, swaps, search.tables, search.budget)
            if database.shapes:
                orbits.append(Orbit(kind, database))
    if not orbits:
        raise Exhausted("no short word was found that cycles just three pieces")
    return orbits


def _hemispheres(globe: Puzzle, marked: Problem) -> State:
    """A class for each label: north, south or both. The equator and parity keep their labels."""
    sides = np.sign(2 * (np.arange(globe.cells) // (2 * globe.sizes[1])) - globe.sizes[0])
    homes = np.zeros(marked.labels, np.uint16)
    homes[marked.goal[: globe.cells][sides < 0]] |= 1
    homes[marked.goal[: globe.cells][sides > 0]] |= 2
    return np.where(homes, homes, 3 + np.cumsum(homes == 0)).astype(np.uint16)


def _objection(problem: Problem) -> str | None:
    if (cells := problem.puzzle.cells) > MOST_CELLS:
        return f"the puzzle has {cells:,} cells, and the limit is {MOST_CELLS:,}"
    return too_large(problem)


METHOD = Method(
    "commutator",
    "A greedy prefix, then 3-cycles and double swaps from a warm database.",
    one_task(_run),
    CommutatorOptions,
    _objection,
    anytime=True,
)
