"""Problems in which some stickers may end up anywhere among themselves."""

import numpy as np
from numpy.typing import NDArray

from cayleyd.errors import BadInput
from cayleyd.puzzles.pieces import ranks, views
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.puzzle import Puzzle


def masked(problem: Problem, ignored: NDArray[np.bool_], whole: Puzzle) -> Problem:
    """The stickers that the goal has in the `ignored` cells become alike, wherever they are.

    They are known by the pieces of the `whole` puzzle, of which the problem may have fewer moves.
    """
    if len(ignored) != whole.cells:
        raise BadInput(f"the mask has {len(ignored):,} cells, but {whole.name} has {whole.cells:,}")
    start, goal = views(Problem(whole, problem.start, problem.goal))
    if not np.array_equal(np.sort(start), np.sort(goal)):
        raise BadInput("a mask needs a state that is made of the goal's pieces")
    if len(both := np.intersect1d(goal[ignored], goal[~ignored])):
        cells = ", ".join(map(str, np.flatnonzero(goal == both[0])[:8].tolist()))
        raise BadInput(f"the stickers of the cells {cells} look alike: ignore all of them, or none")
    ends = np.stack([problem.start, problem.goal]).astype(np.int64)
    ends[np.isin([start, goal], goal[ignored])] = problem.labels
    begin, end = ranks(ends.ravel()).reshape(2, -1).astype(np.uint16)
    return Problem(problem.puzzle, begin, end, problem.wildcards)
