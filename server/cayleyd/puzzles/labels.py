"""Problems posed in users' labels, and the goal that a state implies."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cayleyd.arrays import State, Word
from cayleyd.errors import BadInput
from cayleyd.native.budget import Budget
from cayleyd.puzzles import cubes
from cayleyd.puzzles.pieces import orbit_numbers
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.puzzle import Body, Puzzle
from cayleyd.puzzles.ranking import MINUS, Ranking, number, ranking, signed_ranking

WHOLE_NUMBERS = re.compile("-?[0-9]+( -?[0-9]+)*")


def ranked(labels: Sequence[str]) -> tuple[list[str], State]:
    """The different labels in natural order, and each cell's index into them."""
    ranks = ranking(labels)
    return ranks.table, ranks.of(labels)


def solved_labels(puzzle: Puzzle, goal: Sequence[str] | None = None) -> Sequence[str]:
    """What scrambles, growth and warming start from: `goal`, the puzzle's own, or 0 to n - 1."""
    if goal is None:
        return puzzle.goal or [str(cell) for cell in range(puzzle.cells)]
    return _cells(puzzle, goal, "goal")


def pose(
    puzzle: Puzzle,
    start: Sequence[str],
    goal: Sequence[str] | None = None,
    wildcards: int = 0,
    *,
    defined: Sequence[str] | None = None,
    member: Puzzle | None = None,
) -> Problem:
    """The problem of taking `start` to `goal`, or else to the default goal.

    That is the one that was `defined` with the puzzle, or the one that the labels imply in its
    family. A puzzle in another metric has the family of the `member` that it is made from.
    """
    member = member or puzzle
    tops_only, start = len(start) < member.cells, _cells(member, start, "state")
    if wildcards < 0:
        raise BadInput(f"wildcards cannot be negative, as {wildcards} is")
    wildcards = min(wildcards, len(start))
    if goal is not None:
        _, begin, end = _ranked_alike(start, _cells(member, goal, "goal"))
        return Problem(puzzle, begin, end, wildcards)
    if defined := defined or (None if member.family else member.goal):
        ranks, begin, end = _ranked_alike(start, defined)
        follow = cubes.following if cubes.size_of(member) else cubes.following_centres
        return Problem(puzzle, begin, follow(puzzle, begin, end), wildcards, ranks.table)
    if member.body and member.goal and sorted(start) == sorted(member.goal):
        ranks, begin, end = _ranked_alike(start, member.goal)
        return Problem(
            puzzle, begin, _as_held(member, member.body, begin, end), wildcards, ranks.table
        )
    if member.family == "burnt_pancake" and (tops_only or _is_signed_stack(start)):
        return _signed_stack(puzzle, start, wildcards)
    ranks = ranking(start, by_value=True)
    begin = ranks.of(start)
    if cubes.size_of(member):
        return _cube(puzzle, begin, ranks.table, wildcards)
    end = ranks.ascending if len(ranks.table) == len(begin) else _coloured_goal(member, begin)
    return Problem(puzzle, begin, end, wildcards, ranks.table)


def orientations(problem: Problem) -> list[Problem]:
    """A problem for each way to hold a cube's goal."""
    if not cubes.size_of(problem.puzzle):
        raise BadInput("--any-orientation needs a cube with the cells of cube_n")
    return [replace(problem, goal=problem.goal[it]) for it in cubes.rotations(len(problem.goal))]


def ended_by(problem: Problem, path: Word, budget: Budget | None = None) -> Problem:
    """The problem, with a goal that may be held any way held as the user's path leaves it."""
    if not problem.held_any_way:
        return problem
    goals = problem.goal[cubes.rotations(len(problem.goal))]
    wrong = (goals != problem.puzzle.play(problem.start, path, budget)).sum(axis=1)
    return replace(problem, goal=goals[wrong.argmin()].copy())


def both_sides(tops: Sequence[str]) -> list[str]:
    """The cells of burnt pancakes that are given as a signed list."""
    return [*tops, *map(_turned_over, tops)]


def _cells(puzzle: Puzzle, labels: Sequence[str], role: str) -> Sequence[str]:
    """A label for each cell. Of burnt pancakes, the signed tops are enough."""
    if len(labels) == puzzle.cells:
        return labels
    burnt = puzzle.family == "burnt_pancake"
    if burnt and 2 * len(labels) == puzzle.cells and are_numbers(labels):
        return both_sides(labels)
    held = f"{len(labels):,} label{'s' * (len(labels) != 1)}"
    refusal = f"the {role} has {held}, but {puzzle.name} has {puzzle.cells:,} cells"
    refusal += f", or {puzzle.cells // 2:,} signed numbers" * burnt
    if role == "state" and labels and _begins_with_move(puzzle, labels[0]):
        refusal += ". If these are moves, give them with --scramble"
    raise BadInput(refusal)


def _begins_with_move(puzzle: Puzzle, label: str) -> bool:
    word = re.split(r"[.*^',)\[]", label.lstrip("(["), maxsplit=1)[0]
    return number(word) is None and any(it.split("[")[0] == word for it in puzzle.move_names)


def _ranked_alike(start: Sequence[str], goal: Sequence[str]) -> tuple[Ranking, State, State]:
    """Labels are told apart as text, unless the two agree only in the values of their numbers."""
    for by_value in False, True:
        ranks = ranking([*start, *goal], by_value)
        if len(ranks.table) <= len(start):
            begin, end = ranks.of(start), ranks.of(goal)
            if np.sort(begin).tobytes() == np.sort(end).tobytes():
                return ranks, begin, end
    held, wanted = (Counter(map(ranks.rank.__getitem__, it)) for it in (start, goal))
    rank = min(held.keys() - wanted.keys() or held - wanted)
    raise BadInput(
        f"label {ranks.table[rank][:40]!r} occurs {held[rank]} time{'s' * (held[rank] != 1)} "
        f"in the state but {wanted[rank]} in the goal"
    )


def _as_held(member: Puzzle, body: Body, start: State, goal: State) -> State:
    """The goal in the first orientation in which each orbit has the labels that the start has."""
    orbits = orbit_numbers(member) * len(goal)
    held = (
        it for it in goal[body.rotations] if (np.sort(orbits + it) == np.sort(orbits + start)).all()
    )
    return next(held, goal).copy()


def _coloured_goal(puzzle: Puzzle, start: State) -> State:
    if puzzle.body:
        faces = ", ".join(puzzle.body.colours)
        raise BadInput(f"{puzzle.name} has the labels {faces}: for others, give a --goal")
    if puzzle.family == "globe":
        raise BadInput(f"a coloured {puzzle.name} has no default goal: give one with --goal")
    if puzzle.family == "wreath":
        counts, (_, pattern) = np.bincount(start), ranked(solved_labels(puzzle))
        if sorted(counts) == sorted(np.bincount(pattern)):
            # The colours of the rings and of the crossings are told apart by how often they occur.
            colours = np.empty(len(counts), np.uint16)
            colours[np.bincount(pattern).argsort(kind="stable")] = counts.argsort(kind="stable")
            return colours[pattern]
    return np.sort(start)


def are_numbers(labels: Sequence[str]) -> bool:
    return bool(WHOLE_NUMBERS.fullmatch(" ".join(labels))) or None not in map(number, labels)


def _turned_over(label: str) -> str:
    return label[1:] if label[:1] in MINUS else "-" + label.removeprefix("+")


def _is_signed_stack(labels: Sequence[str]) -> bool:
    """Whether the two sides of each pancake differ in just their signs."""
    sides = zip(labels, labels[len(labels) // 2 :], strict=False)
    return all(_turned_over(top) == bottom or _turned_over(bottom) == top for top, bottom in sides)


def _signed_stack(puzzle: Puzzle, labels: Sequence[str], wildcards: int) -> Problem:
    """Its goal has the smallest pancake on top, and every minus sign below."""
    ranks = signed_ranking(labels)
    start = ranks.of(labels)
    goal = ranks.ascending if len(ranks.table) == len(start) else np.sort(start)
    return Problem(puzzle, start, goal, wildcards, ranks.table)


def _cube(puzzle: Puzzle, start: State, names: Sequence[str], wildcards: int) -> Problem:
    """Labels that count, as A to F do, keep their order wherever the corners allow it."""
    in_order = np.sort(start)
    if cubes.is_coloured(start):
        if not wildcards and list(names) != list("ABCDEF"):
            start = cubes.in_cell_order(start, names)
        if not _count_up(names) or (len(start) > 6 and cubes.has_other_scheme(start, in_order)):
            goal = cubes.nearest_solved(puzzle, start)
            return Problem(puzzle, start, goal, wildcards, names, held_any_way=True)
    return Problem(puzzle, start, cubes.following(puzzle, start, in_order), wildcards, names)


def _count_up(names: Sequence[str]) -> bool:
    """Whether they are numbers, or run as A to F or c1 to c6 do."""
    if are_numbers(names):
        return True
    ends = [ord(name[-1]) for name in names if name and name[:-1] == names[0][:-1]]
    return len(ends) == len(names) == max(ends) - min(ends) + 1
