"""Loop removal."""

from cayleyd.arrays import Word
from cayleyd.native import words
from cayleyd.native.budget import Budget
from cayleyd.native.layers import Near
from cayleyd.native.store import Store
from cayleyd.puzzles.problem import Problem


def remove_loops(problem: Problem, path: Word, budget: Budget) -> Word:
    """The path up to its first solved state, less each stretch that returns to where it began."""
    moves = problem.puzzle.compiled(problem.labels)
    goal = Near(moves, problem.goal, problem.wildcards)
    hashes = words.fingerprints(moves, problem.start, path, goal, budget)
    path = path[: len(hashes) - 1]
    seen = Store(1, budget.memory)
    seen.add(hashes, budget)
    if len(seen) == len(hashes):
        return path
    shorter = path[words.skip_loops(seen.find(hashes, budget))]
    return shorter if problem.solved_by(shorter) else path  # equal hashes are not yet equal states
