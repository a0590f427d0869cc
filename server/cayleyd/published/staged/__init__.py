"""Staged search: solve a few cells by bidirectional search, unmask some more, and go on."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from cayleyd.events import Event, Solution
from cayleyd.published.marking import mark, too_large
from cayleyd.published.staged.descent import QUICK, THOROUGH, Descent
from cayleyd.published.staged.order import Order, unmasking
from cayleyd.schedule.task import Search
from cayleyd.search.method import Method, Options, one_task
from cayleyd.search.shorten.tidy import tidy

GROWTH = 4
"""How many times more states each round gives a stage than the round before."""


class StagedOptions(Options, frozen=True, kw_only=True):
    states: Annotated[
        int, Meta(ge=1, description="States that a stage may generate in the first round.")
    ] = 25_000
    rounds: Annotated[
        int, Meta(ge=1, description=f"Passes, each with {GROWTH} times the states of the last.")
    ] = 5
    order: Annotated[
        Order,
        Meta(
            description="Of unmasking: `cells` by number, `blocks` to leave most moves free, or "
            "`auto`, which is `blocks` except on globes."
        ),
    ] = "auto"


def _run(search: Search, options: StagedOptions) -> Iterator[Event]:
    problem, budget = search.problem, search.budget
    marked = mark(problem, budget)
    cells, widths = unmasking(problem.puzzle, options.order, budget)
    needed = cells[widths[::-1].cumsum()[::-1] > marked.slack]
    for number in range(options.rounds):
        draws = QUICK if search.incumbent.path is None else THOROUGH
        descent = Descent(search, marked, needed, options.states * GROWTH**number, draws)
        path = yield from descent.run(f"stages, round {number + 1}")
        yield Solution(path, "staged")
        yield from tidy(search, path, "staged")


METHOD = Method(
    "staged",
    "Bidirectional search for a few cells at a time, with the others masked.",
    one_task(_run),
    StagedOptions,
    too_large,
    anytime=True,
)
