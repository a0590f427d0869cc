"""What a family may bring to the general searches."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from cayleyd.arrays import Word
from cayleyd.families.guessing import Generators, Guess
from cayleyd.families.members import Form
from cayleyd.families.spelling import Spelling
from cayleyd.native.budget import Budget
from cayleyd.puzzles.problem import Problem
from cayleyd.schedule.task import Search, Steps
from cayleyd.search.beam import no_guide
from cayleyd.search.beam.config import Configs
from cayleyd.search.exact.proof import prove
from cayleyd.search.insertion.general import GeneralPlan
from cayleyd.search.insertion.plan import Plan
from cayleyd.tables.cache import Tables


@dataclass(frozen=True, eq=False)
class Family:
    forms: tuple[Form, ...] = ()
    guesses: Callable[[Generators], Iterable[Guess]] = lambda _: ()
    """The members that a user's own generators might be, the likeliest first."""
    by_rule: Callable[[Problem, Tables, Budget], Word | None] = lambda *_: None
    """A path to the very goal, at once, or None if no rule gives one."""
    guide: Configs = no_guide
    proof: Callable[[Search], Steps] = prove
    plan: type[Plan] = GeneralPlan
    spelling: type[Spelling] = Spelling
