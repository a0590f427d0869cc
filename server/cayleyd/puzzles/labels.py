"""Labels as users write them, their ranks, and the goal that a state implies."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from cayleyd.arrays import State
from cayleyd.errors import BadInput
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.puzzle import Puzzle

DIGITS = re.compile("([0-9]+)")
INTEGER = re.compile("[+-]?[0-9]{1,18}")


def natural_order(labels: Iterable[str]) -> list[str]:
    """Integers by value, and then the rest with each run of digits read as a number."""
    return sorted(labels, key=_natural_key)


def _natural_key(label: str) -> tuple[int, int, list[tuple[int, str]], str]:
    if INTEGER.fullmatch(label):
        return 0, int(label), [], label
    parts = [(0, part) for part in DIGITS.split(label)]
    numbers = (digits.lstrip("0") for _, digits in parts[1::2])
    parts[1::2] = [(len(number), number) for number in numbers]
    return 1, 0, parts, label


def ranked(labels: Sequence[str]) -> tuple[list[str], State]:
    """The different labels in natural order, and each cell's index into them."""
    table = natural_order(set(labels))
    return table, _ranks(table, labels)


def _ranks(table: Sequence[str], labels: Sequence[str]) -> State:
    rank = {label: index for index, label in enumerate(table)}
    return np.fromiter(map(rank.__getitem__, labels), np.uint16, len(labels))


def solved_labels(puzzle: Puzzle, goal: Sequence[str] | None = None) -> Sequence[str]:
    """What scrambles, growth and warming start from: `goal`, the puzzle's own, or 0 to n - 1."""
    if goal is None:
        return puzzle.goal or [str(cell) for cell in range(puzzle.cells)]
    _check_length(puzzle, goal, "goal")
    return goal


def pose(
    puzzle: Puzzle, start: Sequence[str], goal: Sequence[str] | None = None, wildcards: int = 0
) -> Problem:
    """The problem of taking `start` to `goal`, or to the goal that its labels imply."""
    _check_length(puzzle, start, "state")
    if wildcards < 0:
        raise BadInput(f"wildcards cannot be negative, as {wildcards} is")
    wildcards = min(wildcards, puzzle.cells)
    table, ranks = ranked(start)
    if goal is None and not puzzle.family:
        goal = puzzle.goal
    if goal is None:
        return Problem(puzzle, ranks, _default_goal(puzzle, ranks), wildcards)
    _check_length(puzzle, goal, "goal")
    _check_counts(Counter(start), Counter(goal))
    return Problem(puzzle, ranks, _ranks(table, goal), wildcards)


def _default_goal(puzzle: Puzzle, start: State) -> State:
    counts = np.bincount(start)
    if puzzle.family == "globe" and len(counts) < puzzle.cells:
        raise BadInput(f"a coloured {puzzle.name} has no default goal: give one with --goal")
    if puzzle.family == "wreath":
        _, pattern = ranked(solved_labels(puzzle))
        if sorted(counts) == sorted(np.bincount(pattern)):
            # The colours of the rings and of the crossings are told apart by how often they occur.
            colours = np.empty(len(counts), np.uint16)
            colours[np.bincount(pattern).argsort(kind="stable")] = counts.argsort(kind="stable")
            return colours[pattern]
    return np.sort(start)


def _check_length(puzzle: Puzzle, labels: Sequence[str], role: str) -> None:
    if len(labels) != puzzle.cells:
        raise BadInput(
            f"the {role} has {len(labels):,} labels, but {puzzle.name} has {puzzle.cells:,} cells"
        )


def _check_counts(start: Counter[str], goal: Counter[str]) -> None:
    if start.items() != goal.items():
        label = natural_order(start.keys() - goal.keys() or start - goal)[0]
        raise BadInput(
            f"label {label[:40]!r} occurs {start[label]} time{'s' * (start[label] != 1)} "
            f"in the state but {goal[label]} in the goal"
        )
