"""How far a long proof has come, kept beside the cached tables so that it outlasts the daemon.

A repeatable search has none, since it must do the same work every time.
"""

import hashlib
from typing import NamedTuple

import numpy as np

from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.task import Search

FORMAT = "proof 1"
"""One array: the length, and then the prefix."""


class Checkpoint(NamedTuple):
    """No path is shorter than `length`, and the earliest of that length is not before `prefix`."""

    length: int
    prefix: list[int]


def load(search: Search, problem: Problem) -> Checkpoint | None:
    if search.repeatable or not (
        arrays := search.tables.disk.stored(_name(problem), search.budget)
    ):
        return None
    length, *prefix = arrays[0].tolist()
    return Checkpoint(length, prefix)


def save(search: Search, problem: Problem, checkpoint: Checkpoint) -> None:
    if not search.repeatable:
        numbers = np.array([checkpoint.length, *checkpoint.prefix])
        search.tables.disk.store(_name(problem), [numbers], search.budget)


def _name(problem: Problem) -> str:
    ends = hashlib.sha256(problem.start.tobytes() + problem.goal.tobytes()).hexdigest()
    return f"{FORMAT} {problem.puzzle.digest} {ends} {problem.wildcards}"
