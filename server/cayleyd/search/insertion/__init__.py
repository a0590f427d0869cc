"""Insertion: a skeleton, and then 3-cycles wherever in the path they come cheapest.

A wanted 3-cycle has another spelling at each place in the path. Somewhere it is short, and
cancels against its neighbours.
"""

from collections.abc import Iterator

from cayleyd.arrays import Word
from cayleyd.errors import Exhausted
from cayleyd.events import Event, Progress, Solution
from cayleyd.schedule.task import PAUSE, Search, Steps
from cayleyd.schedule.work import Allowance
from cayleyd.search.insertion.finishing import BEAM_PART, finisher
from cayleyd.search.insertion.plan import Plan, Reheating

NAME = "insertion"
LEAST_ROUND = 3
"""Times the work of inserting greedily. A smaller slice all goes to reinsertion."""


class Insertion:
    """One problem's plan and word tables. Calling it plays a round."""

    def __init__(self, search: Search, plan: type[Plan]) -> None:
        self._incumbent, self._plan = search.incumbent, plan(search)
        self._inserter = finisher(search, self._plan.layout)

    def __call__(self, allowance: Allowance) -> Iterator[Event]:
        inserter, length = self._inserter, self._incumbent.length
        price, reinserts = self._plan.price, self._plan.reinserts
        if not length or allowance.left >= LEAST_ROUND * inserter.least_work(length, price):
            yield Progress("skeleton")
            skeletons = self._skeletons(allowance.part(self._plan.share))
            yield Progress("insertion")
            ranked = inserter.ranked(skeletons, price)
            part = allowance.part(BEAM_PART if reinserts else 1)
            for path in inserter.paths(ranked, part, price):
                yield Solution(inserter.spell(path), NAME)
        if reinserts or self._incumbent.path is None:
            yield from self.reinsert(allowance)

    def _skeletons(self, allowance: Allowance) -> list[Word]:
        plan, inserter = self._plan, self._inserter
        if not (isinstance(plan, Reheating) and plan.draft and allowance.size):
            return plan.skeletons(allowance, plan.price)
        drafts = inserter.ranked(plan.skeletons(allowance.part(plan.draft), plan.price), plan.price)
        path = next(inserter.paths(drafts, allowance.part(0), plan.price), drafts[0])
        return drafts + plan.reheated(path, allowance.part(1), plan.price)

    def reinsert(self, allowance: Allowance) -> Iterator[Event]:
        if self._incumbent.path is None:
            raise Exhausted("the wildcards do not cover what 3-cycles leave wrong")
        yield Progress("reinsertion")
        inserter, price = self._inserter, self._plan.price
        for path in inserter.reinserted(inserter.read(self._incumbent.path), allowance, price):
            yield Solution(inserter.spell(path), NAME)


def reinsertion(search: Search, plan: type[Plan]) -> Steps:
    """Reinserts the 3-cycles of a path that came from elsewhere."""
    insertion = Insertion(search, plan)
    while True:
        yield from insertion.reinsert(search.work.slice)
        yield PAUSE
