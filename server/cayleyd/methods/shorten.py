"""The method `shorten`: makes a given path shorter, and solves nothing that has none."""

from collections.abc import Iterator
from typing import Annotated

import msgspec

from cayleyd.errors import BadInput, Exhausted
from cayleyd.events import Event
from cayleyd.methods import auto, exact, polish
from cayleyd.methods.method import Method, Options, Search
from cayleyd.shorten import hops


class ShortenOptions(Options, frozen=True):
    depth: Annotated[
        int | None,
        msgspec.Meta(description="only cancel, remove loops and hop to this depth, with no solver"),
    ] = None


def _run(search: Search, options: ShortenOptions) -> Iterator[Event]:
    if search.record.path is None:
        raise Exhausted("there is no path to shorten")
    if options.depth is None:
        yield from polish.cancel(search)
        yield from exact.glance(search)
        yield from auto.improve(search)
        return
    deepest = hops.deepest(search.problem, search.budget, options.depth)
    if not 0 <= options.depth <= deepest:
        raise BadInput(f"the depth must be from 0 to {deepest} here, but is {options.depth}")
    yield from polish.hop(search, options.depth)


METHOD = Method(
    polish.NAME,
    "Shortens a given path: cancellation, loops, hops, windows, and then solving it again.",
    _run,
    ShortenOptions,
    anytime=True,
    warm=auto.METHOD.warm,
)
