"""Iterative cycle intersection, after Baramykov, arXiv:2607.13219."""

from collections.abc import Iterator

from cayleyd.events import Event
from cayleyd.methods.ici.rounds import connect, finish
from cayleyd.methods.ici.settings import Settings
from cayleyd.methods.ici.side import ends
from cayleyd.methods.method import Method, Search


def _run(search: Search, settings: Settings) -> Iterator[Event]:
    path = yield from connect(search, settings, *ends(search.problem))
    yield from finish(search, settings, path, METHOD.name)


METHOD = Method(
    "ici",
    "Cycles of random words from both ends, until they intersect",
    _run,
    Settings,
    vulkan=True,
)
