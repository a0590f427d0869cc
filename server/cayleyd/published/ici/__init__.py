"""Iterative cycle intersection, after Baramykov, arXiv:2607.13219."""

from collections.abc import Iterator

from cayleyd.events import Event
from cayleyd.published.ici.options import IciOptions
from cayleyd.published.ici.rounds import connect, finish
from cayleyd.published.ici.side import ends
from cayleyd.schedule.task import Search
from cayleyd.search.method import Method, one_task


def _run(search: Search, options: IciOptions) -> Iterator[Event]:
    path = yield from connect(search, options, *ends(search.problem))
    yield from finish(search, options, path, METHOD.name)


METHOD = Method(
    "ici",
    "Cycles of random words from both ends, until they intersect",
    one_task(_run),
    IciOptions,
    vulkan=True,
)
