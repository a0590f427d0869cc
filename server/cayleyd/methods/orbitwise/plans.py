"""The families that have plans of their own, and the general plan for any other puzzle."""

from collections.abc import Iterator

from cayleyd.events import Progress
from cayleyd.methods.method import Search
from cayleyd.methods.orbitwise.cube.plan import CubePlan
from cayleyd.methods.orbitwise.general import GeneralPlan
from cayleyd.methods.orbitwise.globe import GlobePlan
from cayleyd.methods.orbitwise.plan import Plan
from cayleyd.methods.orbitwise.workshop import Workshop
from cayleyd.puzzles.problem import Problem

PLANS: dict[str, type[Plan]] = {"cube": CubePlan, "globe": GlobePlan}


def objection(problem: Problem) -> str | None:
    return PLANS.get(problem.puzzle.family, GeneralPlan).objection(problem.puzzle)


def plan_for(search: Search) -> Plan:
    return PLANS.get(search.problem.puzzle.family, GeneralPlan)(search)


def warm(search: Search) -> Iterator[Progress]:
    yield Progress("word tables")
    Workshop(search, plan_for(search).layout)
