"""The methods that a request can name."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import msgspec

from cayleyd.engine import portfolio
from cayleyd.errors import BadInput
from cayleyd.events import Solution
from cayleyd.families.recognise import UNKNOWN, family_of
from cayleyd.families.wreath import WREATHS
from cayleyd.families.wreath import fallback as wreath_fallback
from cayleyd.families.wreath import method as wreath
from cayleyd.published import commutator, hub, ici, orbits, staged
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.task import Role, Search, Steps, Task
from cayleyd.search import beam, fitted, insertion, shorten, stabiliser
from cayleyd.search.beam import scored
from cayleyd.search.exact.bidirectional import bidirectional, breadth_first
from cayleyd.search.insertion.rounds import EffortOptions, rounds
from cayleyd.search.method import Method, Modelled, Options

OPTIMAL_ODDS = 7
"""Of the proof against shorter paths, which are wanted in case it never ends."""


class ShortenOptions(Options, frozen=True):
    depth: Annotated[
        int | None,
        msgspec.Meta(description="only cancel, remove loops and hop to this depth, with no solver"),
    ] = None


def _beam(problem: Problem, options: beam.BeamOptions) -> list[Task]:
    guides = fitted.Guides(own := family_of(problem.puzzle).guide)
    general = guides.for_one_run if options.width else guides.configs
    steps = partial(beam.with_options, guide=own, general=general, options=options)
    return [
        Task("beam", steps, on_cards=not options.width),
        *([] if options.tokens or options.width else guides.tasks(problem)),
    ]


def _shorten(problem: Problem, options: ShortenOptions) -> list[Task]:
    if options.depth is not None:
        return [Task("hops", partial(shorten.hop, depth=options.depth), Role.ONCE)]
    return portfolio.auto(problem)


def _constructive(problem: Problem, _: Options) -> list[Task]:
    if family_of(problem.puzzle) is WREATHS:
        finish = partial(wreath_fallback.first_path, name=portfolio.RULE)
    else:
        finish = partial(stabiliser.solve, options=stabiliser.ChainOptions(), name=portfolio.RULE)
    return [portfolio.first("rule", portfolio.by_rule), portfolio.first("chain", finish)]


def _sorted_by_rule(problem: Problem) -> str | None:
    family = family_of(problem.puzzle)
    if family.by_rule is UNKNOWN.by_rule and family is not WREATHS:
        return "it sorts only rings, stacks, rows and wreaths of the families that have a rule"
    return None


def _insertion(problem: Problem, options: EffortOptions) -> list[Task]:
    prepare = partial(insertion.Insertion, plan=family_of(problem.puzzle).plan)
    return [Task("insertion", partial(rounds, prepare=prepare, effort=options.effort))]


def _orbits(problem: Problem, options: orbits.OrbitsOptions) -> list[Task]:
    prepare = partial(orbits.Orbits, plan=family_of(problem.puzzle).plan, options=options)
    return [Task("orbits", partial(rounds, prepare=prepare, effort=options.effort))]


def _wreath(_: Problem, options: EffortOptions) -> list[Task]:
    return [Task("wreath", partial(rounds, prepare=wreath.Rings, effort=options.effort))]


def with_scorer(name: str, scorer: scored.Scorer) -> Method[Any]:
    if named(name).name not in (AUTO.name, beam.NAME):
        raise BadInput(f"method {name} takes no scorer: only the beam does")

    def steps(options: scored.ScoredOptions, search: Search) -> Steps:
        for step in scored.steps(search, scorer, options):
            yield step
            if options.shorten and isinstance(step, Solution):
                yield from shorten.briefly(search)

    def tasks(_: Problem, options: scored.ScoredOptions) -> list[Task]:
        return [Task(beam.NAME, partial(steps, options))]

    return Method(beam.NAME, "The beam, led by a user's scorer.", tasks, scored.ScoredOptions)


def _has_no_plan(problem: Problem) -> str | None:
    return family_of(problem.puzzle).plan.objection(problem.puzzle)


AUTO = Method(
    "auto",
    "Chooses among the other methods: a valid path first, then shorter ones, then a proof.",
    lambda problem, _: portfolio.auto(problem),
    Options,
    vulkan=True,
    anytime=True,
    modelled=Modelled.IF_EXACT,
    cheapest=portfolio.cheapest,
)
SHORTEN = Method(
    shorten.NAME,
    "Shortens a given path: cancellation, loops, hops, windows, and then solving it again.",
    _shorten,
    ShortenOptions,
    anytime=True,
    modelled=Modelled.IF_EXACT,
)
PROOF = Method(
    "optimal",
    "For a caller who wants the distance, and has no use for a longer path.",
    lambda it, _: [portfolio.GLANCE, Task("proof", family_of(it.puzzle).proof, Role.PROVE)],
    Options,
    modelled=Modelled.IF_EXACT,
)
LISTED: list[Method[Any]] = [
    AUTO,
    Method(
        beam.NAME,
        "A beam, guided by pattern tables or the family's own measure. Short paths on any puzzle.",
        _beam,
        beam.BeamOptions,
        vulkan=True,
        anytime=True,
        modelled=Modelled.IF_EXACT,
    ),
    Method(
        "optimal",
        "A shortest path, by the cheapest proof: bidirectional search, the goal ball or IDA*.",
        lambda problem, _: portfolio.auto(problem, OPTIMAL_ODDS),
        Options,
        modelled=Modelled.IF_EXACT,
        cheapest=portfolio.cheapest,
    ),
    Method(
        "bound",
        "Only the lower bounds that come at once: a family's own, and a glance at near states.",
        lambda *_: [portfolio.GLANCE, Task("bound", portfolio.first_bounds, Role.ONCE)],
        Options,
        modelled=Modelled.IF_EXACT,
    ),
    SHORTEN,
    stabiliser.METHOD,
    Method(
        portfolio.RULE,
        "Sorts rings, stacks and rows of any size by rule.",
        _constructive,
        Options,
        _sorted_by_rule,
        modelled=Modelled.ALWAYS,
        cheapest=lambda problem, tables, budget, _: portfolio.cheapest(
            problem, tables, budget, False
        ),
    ),
    Method(
        "bfs",
        "Breadth-first search from the start. Optimal.",
        lambda *_: [Task("bfs", breadth_first, Role.PROVE)],
        Options,
    ),
    Method(
        "bidirectional",
        "Breadth-first search from both ends, with the goal ball kept warm. Optimal.",
        lambda *_: [Task("bidirectional", bidirectional, Role.PROVE)],
        Options,
    ),
    ici.METHOD,
    hub.METHOD,
    staged.METHOD,
    commutator.METHOD,
    Method(
        orbits.NAME,
        "cubes, globes and any puzzle with 3-cycles: a prefix, then each orbit on its own",
        _orbits,
        orbits.OrbitsOptions,
        _has_no_plan,
        anytime=True,
        modelled=Modelled.ALWAYS,
    ),
    Method(
        insertion.NAME,
        "cubes, globes and any puzzle with 3-cycles: 3-cycles inserted where they cost least",
        _insertion,
        EffortOptions,
        _has_no_plan,
        anytime=True,
        modelled=Modelled.ALWAYS,
    ),
    Method(
        wreath.NAME,
        "Wreaths and Hungarian rings: commutators annealed into a path.",
        _wreath,
        EffortOptions,
        wreath.objection,
        anytime=True,
        modelled=Modelled.ALWAYS,
    ),
]
METHODS = {method.name: method for method in LISTED}


@dataclass(frozen=True)
class OptionInfo:
    name: str
    default: str
    description: str


@dataclass(frozen=True)
class MethodInfo:
    name: str
    summary: str
    options: tuple[OptionInfo, ...]


def named(name: str) -> Method[Any]:
    try:
        return METHODS[name.lower()]
    except KeyError:
        raise BadInput(f"unknown method {name!r}; choose from {', '.join(METHODS)}") from None


def read_options(method: Method[Any], texts: Mapping[str, str]) -> Options:
    known = method.options.__struct_fields__
    texts = {name.lower().replace("-", "_"): text for name, text in texts.items()}
    for name in texts:
        if name not in known:
            choices = f"its options are {', '.join(known)}" if known else "it has none"
            raise BadInput(f"method {method.name} has no option {name!r}; {choices}")
    try:
        options: Options = msgspec.convert(texts, method.options, strict=False)
    except msgspec.ValidationError as error:
        cause = str(error).replace(" - at `$.", " for option `")
        raise BadInput(f"method {method.name}: {cause}") from None
    return options


def describe(method: Method[Any]) -> MethodInfo:
    schema = msgspec.json.schema(method.options)["$defs"][method.options.__name__]
    options = tuple(
        OptionInfo(name, _as_typed(field.get("default")), field.get("description", ""))
        for name, field in schema["properties"].items()
    )
    return MethodInfo(method.name, method.summary, options)


def _as_typed(value: object) -> str:
    if value is None:
        return ""
    return str(value).lower() if isinstance(value, bool) else str(value)
