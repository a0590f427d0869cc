"""The families that can be solved orbit by orbit."""

from collections.abc import Iterator

from cayleyd.events import Progress
from cayleyd.methods.method import Search
from cayleyd.methods.orbitwise.cube.plan import CubePlan
from cayleyd.methods.orbitwise.globe import GlobePlan
from cayleyd.methods.orbitwise.plan import Plan
from cayleyd.methods.orbitwise.workshop import Workshop
from cayleyd.puzzles.problem import Problem

PLANS: dict[str, type[Plan]] = {"cube": CubePlan, "globe": GlobePlan}


def objection(problem: Problem) -> str | None:
    puzzle = problem.puzzle
    if puzzle.family not in PLANS:
        return f"it solves cubes and globes, and {puzzle.name} is neither"
    return PLANS[puzzle.family].objection(puzzle)


def plan_for(search: Search) -> Plan:
    return PLANS[search.problem.puzzle.family](search)


def warm(search: Search) -> Iterator[Progress]:
    yield Progress("word tables")
    Workshop(search, plan_for(search).layout)
