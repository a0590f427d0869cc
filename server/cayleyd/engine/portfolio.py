"""Which tasks a problem gets when no method is named."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice, takewhile

from cayleyd.engine.modelled import Posed, pose
from cayleyd.events import Bound, Event, Progress, Solution, Unreachable
from cayleyd.families.cube import CUBES, reduction
from cayleyd.families.globe import GLOBES
from cayleyd.families.recognise import UNKNOWN, family_of
from cayleyd.families.wreath import WREATHS
from cayleyd.families.wreath import fallback as wreath_fallback
from cayleyd.families.wreath import method as wreath
from cayleyd.native.budget import Budget
from cayleyd.puzzles.pieces import pieces
from cayleyd.puzzles.problem import Problem
from cayleyd.puzzles.reachability import obstacle
from cayleyd.schedule.task import PAUSE, Role, Search, Task, retrying
from cayleyd.search import beam, fitted, insertion, shorten, stabiliser
from cayleyd.search.beam import patterns
from cayleyd.search.exact import coset_choice
from cayleyd.search.exact.bidirectional import glance
from cayleyd.search.insertion.anatomy import anatomy_of
from cayleyd.search.insertion.plan import NoPlan
from cayleyd.search.insertion.rounds import Round, first_round, rounds
from cayleyd.tables.cache import Tables

RULE = "constructive"
BEAM_CELLS = {CUBES: 54, GLOBES: 18, WREATHS: 24, UNKNOWN: 30}
"""Up to these, the beam does better than annealing."""
CONTESTED_CELLS = {GLOBES: 36, WREATHS: 64}
"""Up to these, with repeated labels, it often does."""
CHAIN_CELLS = 128
"""Up to these, a beam or a chain has a first path sooner than insertion has its seeds."""
POLISH_ODDS, PROOF_ODDS = 0.25, 0.04
OBSTACLE_SECONDS = 2.0
"""The most that goes into ruling a problem out, which a search may also do."""


def auto(problem: Problem, proof_odds: float = PROOF_ODDS) -> list[Task]:
    proof = Task("proof", family_of(problem.puzzle).proof, Role.PROVE, proof_odds)
    if not problem.puzzle.listed:
        guide = family_of(problem.puzzle).guide
        widen = partial(beam.improve, guide=guide, general=beam.no_guide)
        return [first("rule", by_rule), Task("beam", widen), proof]
    return [GLANCE, *first_paths(problem), *improvers(problem), proof]


def first_paths(problem: Problem) -> Iterator[Task]:
    """In the order in which they are tried."""
    yield first("rule", by_rule)
    yield OBSTACLE
    yield from _in_model(problem, _family_first_paths)
    yield first("beam", partial(beam.first_path, guide=family_of(problem.puzzle).guide))
    yield CHAIN


def _family_first_paths(problem: Problem) -> Iterator[Task]:
    family = family_of(problem.puzzle)
    if _by_rings(problem):
        yield first("commutators", partial(wreath_fallback.first_path, name=RULE))
    elif (family is not UNKNOWN or problem.puzzle.cells > CHAIN_CELLS) and _anneals(problem):
        yield first("insertion", partial(first_round, prepare=_insertion(problem)))


def improvers(problem: Problem) -> Iterator[Task]:
    family, posed = family_of(problem.puzzle), _helpful(problem)
    if posed:
        yield from posed.tasks([*improvers(posed.problem), *_reduction(posed)])
    guides = fitted.Guides(family.guide)
    if _beams(problem):
        widen = partial(beam.improve, guide=family.guide, general=guides.configs)
        yield Task("beam", widen, on_cards=True)
        yield from guides.tasks(problem)
    if _beams(problem) or posed:
        yield Task("polish", partial(shorten.polish, guide=family.guide), odds=POLISH_ODDS)
    if _anneals(problem) and _by_rings(problem):
        yield Task("wreath", partial(rounds, prepare=wreath.Rings))
    elif _anneals(problem):
        insert = partial(rounds, prepare=_insertion(problem))
        yield Task("insertion", guides.unless_outdone(insert) if family is UNKNOWN else insert)


def shorteners(problem: Problem) -> Iterator[Task]:
    """What a path from elsewhere gets, beside the improvers."""
    family = family_of(problem.puzzle)
    yield Task("cancel", shorten.cancel, Role.ONCE)
    if posed := _helpful(problem):
        yield from posed.tasks(shorteners(posed.problem))
    elif not _beams(problem):
        yield Task("polish", partial(shorten.polish, guide=family.guide), odds=POLISH_ODDS)
    if _anneals(problem) and not _by_rings(problem):
        yield Task("reinsertion", partial(insertion.reinsertion, plan=family.plan), odds=0.5)


def cheapest(problem: Problem, tables: Tables, budget: Budget, pressed: bool) -> Solution | None:
    """By rule or, where there is no time for a search, from a stabiliser chain."""
    solved = posed.problem if (posed := pose(problem)) else problem
    family = family_of(solved.puzzle)
    if (path := family.by_rule(solved, tables, budget)) is not None:
        return posed.spelled(Solution(path, RULE)) if posed else Solution(path, RULE)
    if pressed and (family is UNKNOWN or not _anneals(solved)):
        return stabiliser.at_once(problem, tables, budget)
    return None


def warm(search: Search) -> Iterator[Progress]:
    """Builds the tables that the improvers use."""
    problem, family = search.problem, family_of(search.problem.puzzle)
    if posed := _helpful(problem):
        yield from warm(replace(search, problem=posed.problem))
        if _reduction(posed):
            yield from reduction.warm(search)
        if posed.exact:
            return
    if _anneals(problem) and not _by_rings(problem):
        yield Progress("word tables")
        with suppress(NoPlan):
            _insertion(problem)(search)
    if _beams(problem) and next(family.guide(search), None) is None:
        yield from patterns.warm(search)
        yield from coset_choice.warm(search)
        yield from fitted.warm(search)


def first(name: str, step: Callable[[Search], Iterable[Event]]) -> Task:
    return Task(f"first {name}", retrying(step), Role.FIRST)


def by_rule(search: Search) -> Iterator[Event]:
    if found := cheapest(search.problem, search.tables, search.budget, pressed=False):
        yield found


def first_bounds(search: Search) -> Iterator[Bound]:
    """That of the family's guide, and the first of its own proof."""
    family = family_of(search.problem.puzzle)
    if family.proof is not UNKNOWN.proof:
        steps = takewhile(lambda it: it is not PAUSE, family.proof(search))
        yield from islice((it for it in steps if isinstance(it, Bound)), 1)
    else:
        yield from (Bound(it.bound) for it in islice(family.guide(search), 1))


def _rule_out(search: Search) -> Iterator[Event]:
    seconds = min(OBSTACLE_SECONDS, search.work.slice.seconds_left / 3)
    if reason := obstacle(search.problem, search.budget.share(seconds)):
        yield Unreachable(reason)


def _insertion(problem: Problem) -> Callable[[Search], Round]:
    return partial(insertion.Insertion, plan=family_of(problem.puzzle).plan)


def _reduction(posed: Posed) -> list[Task]:
    cube = family_of(posed.problem.puzzle) is CUBES
    return reduction.tasks(posed.problem, posed.model.spelling.metric) if cube else []


def _helpful(problem: Problem) -> Posed | None:
    """The model's problem, unless it would only get a general beam that counts other moves."""
    if (posed := pose(problem)) is None:
        return None
    guided = family_of(posed.problem.puzzle).guide is not beam.no_guide
    return posed if posed.exact or guided or _anneals(posed.problem) else None


def _in_model(problem: Problem, tasks: Callable[[Problem], Iterable[Task]]) -> Iterable[Task]:
    posed = pose(problem)
    return posed.tasks(tasks(posed.problem)) if posed else tasks(problem)


def _leaves_to_model(problem: Problem) -> bool:
    posed = _helpful(problem)
    return posed is not None and posed.model.whole and not _beams(posed.problem)


def _by_rings(problem: Problem) -> bool:
    """Rings that cross at opposite points move their cells in pairs, and get the general plan."""
    return family_of(problem.puzzle) is WREATHS and pieces(problem.puzzle)[0].shape[1] == 1


def _anneals(problem: Problem) -> bool:
    puzzle, family = problem.puzzle, family_of(problem.puzzle)
    if puzzle.cells <= BEAM_CELLS.get(family, puzzle.cells) or _leaves_to_model(problem):
        return False
    if _by_rings(problem):
        return not wreath.objection(problem)
    if family.plan.objection(puzzle):
        return False
    return family is not UNKNOWN or bool(anatomy_of(puzzle).orbits)


def _beams(problem: Problem) -> bool:
    family = family_of(problem.puzzle)
    if family is UNKNOWN:
        return not _leaves_to_model(problem)
    contested = not problem.distinct and problem.puzzle.cells <= CONTESTED_CELLS.get(family, 0)
    return contested or not _anneals(problem)


GLANCE = Task("glance", glance, Role.ONCE)
OBSTACLE = Task("obstacle", _rule_out, Role.FIRST)
CHAIN = first("chain", partial(stabiliser.solve, options=stabiliser.ChainOptions()))
