"""Sorting by rule: a valid path at once for rings and stacks of any size."""

from collections.abc import Iterator

from cayleyd import limits
from cayleyd.arrays import Word
from cayleyd.events import Event, Solution
from cayleyd.methods import chain
from cayleyd.methods.chain.alphabet import TooLong
from cayleyd.methods.constructive import stacks
from cayleyd.methods.constructive.ring import Ring
from cayleyd.methods.constructive.shapes import Shape, shape_of
from cayleyd.methods.method import Method, Options, Search
from cayleyd.native.budget import Budget
from cayleyd.puzzles.problem import Problem
from cayleyd.tables.cache import Tables


def construct(problem: Problem, budget: Budget, tables: Tables | None = None) -> Word | None:
    """A path to the very goal of a TopSpin ring or a stack, or None if no rule gives one.

    A ring's 3-cycles stay warm in `tables`. Raises `Exhausted` at a limit.
    """
    shape = shape_of(problem.puzzle)
    if shape is None or (path := _sort(shape, problem, budget, tables)) is None:
        return None
    if len(path) > limits.PATH_MOVES.value:
        raise TooLong
    return shape.moves[path]


def _sort(shape: Shape, problem: Problem, budget: Budget, tables: Tables | None) -> Word | None:
    match shape.family, shape.sizes:
        case "pancake", _:
            return stacks.sort_pancakes(problem, budget)
        case "burnt_pancake", _:
            return stacks.sort_burnt_pancakes(problem, budget)
        case "reversals", _:
            return stacks.sort_by_reversals(problem, budget)
        case "lrx", [cells] if cells >= 4:
            return Ring(cells, 2, budget, tables).sort(problem)
        case "topspin", [cells, width] if cells >= width + 2:
            return Ring(cells, width, budget, tables).sort(problem)
    return None


def _run(search: Search, options: Options) -> Iterator[Event]:
    path = construct(search.problem, search.budget, search.tables)
    if path is not None:
        yield Solution(path, "constructive")
    else:  # for two crossing rings, the chain derives a 3-cycle and sorts by its conjugates
        yield from chain.solve(search, chain.ChainOptions(), "constructive")


def _objection(problem: Problem) -> str | None:
    if shape_of(problem.puzzle) is None:
        return "it sorts only TopSpin, LRX, pancakes, reversals, wreaths and Hungarian rings"
    return None


METHOD = Method(
    "constructive",
    "Sorts rings and stacks of any size by rule.",
    _run,
    Options,
    _objection,
)
