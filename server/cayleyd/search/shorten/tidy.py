"""The shorteners that need no solver, cheapest first."""

from collections.abc import Iterator

from cayleyd.arrays import Word
from cayleyd.events import Progress, Solution
from cayleyd.schedule.task import Search
from cayleyd.search.reduce import reduce
from cayleyd.search.shorten.hops import hop
from cayleyd.search.shorten.loops import remove_loops

MOVE_WORK = 2e-7


def tidy(search: Search, path: Word, method: str, depth: int = 0) -> Iterator[Solution | Progress]:
    """Cancels moves, removes loops, and hops to `depth` if that is not zero, while moves are saved.

    Each shorter path is yielded under the name of `method`.
    """
    while True:
        before = len(path)
        for shorter in _one_pass(search, path, depth):
            if len(shorter) < len(path):
                yield Solution(path := shorter, method)
            elif depth:
                yield Progress(f"hops to depth {depth}")
        if len(path) == before or not depth:
            return


def _one_pass(search: Search, path: Word, depth: int) -> Iterator[Word]:
    search.work.spend(len(path) * MOVE_WORK)
    path = reduce(search.problem.puzzle, path)
    yield path
    path = remove_loops(search.problem, path, search.budget)
    yield path
    if depth:
        yield from hop(search, path, depth)
