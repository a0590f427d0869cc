"""The shorteners that need no solver, cheapest first."""

from collections.abc import Iterator

from cayleyd.arrays import Word
from cayleyd.events import Solution
from cayleyd.native.budget import Budget
from cayleyd.puzzles.problem import Problem
from cayleyd.shorten.hops import hop
from cayleyd.shorten.loops import remove_loops
from cayleyd.shorten.reduce import reduce


def tidy(
    problem: Problem, path: Word, method: str, budget: Budget, depth: int = 0
) -> Iterator[Solution]:
    """Cancels moves, removes loops, and hops to `depth` if that is not zero, while moves are saved.

    Each shorter path is yielded under the name of `method`.
    """
    while True:
        before = len(path)
        for shorter in _one_pass(problem, path, budget, depth):
            if len(shorter) < len(path):
                path = shorter
                yield Solution(path, method)
        if len(path) == before or not depth:
            return


def _one_pass(problem: Problem, path: Word, budget: Budget, depth: int) -> Iterator[Word]:
    path = reduce(problem.puzzle, path)
    yield path
    path = remove_loops(problem, path, budget)
    yield path
    if depth:
        yield from hop(problem, path, depth, budget)
