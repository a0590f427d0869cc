"""Each card is one more lane of a timed epoch, which runs copies of the tasks that suit it.

Its time is cut among the problems as the cores' is, and by how well cards have done on their like.
Slices that are too short to fill it go in *waves*: their tasks take turns on the lane's one thread,
and the card takes their strides in the same dispatches.
"""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from time import monotonic

import numpy as np

from cayleyd import gil
from cayleyd.compute import Card
from cayleyd.compute.beams import Stride
from cayleyd.errors import DeviceError, DeviceLost, Exhausted, OutOfTime, PastLimit
from cayleyd.events import DeviceChange, Event
from cayleyd.native.budget import Budget
from cayleyd.schedule.gains import CARD, Gains
from cayleyd.schedule.slices import Epoch
from cayleyd.schedule.solving import MOST_LOSSES, Context, News, Run, Solving
from cayleyd.schedule.task import Pause, Search, Waiting

WAVE_SECONDS, MOST_MEMBERS = 0.25, 256
"""A wave is gathered until it has either."""
LEAST_SECONDS = 0.003
"""Of one problem's slice. The host takes about as long to begin and end a run."""

Claims = Sequence[tuple[Solving, float]]


class Cards:
    """One request's use of them."""

    def __init__(self, context: Context, budget: Budget) -> None:
        self._context, self._budget, self._losses = context, budget, 0
        self._suited: dict[Gains, bool] = {}

    def lanes(self, shares: Claims, epoch: Epoch) -> list[Iterator[News]]:
        claims = [
            (it, share * it.gains.lead(CARD))
            for it, share in shares
            if it.gains and self._suits(it) and (not it.copies or any(it.copies.values()))
        ]
        seconds = epoch.size / self._budget.threads
        cards = self._context.compute.cards(seconds) if claims else ()
        for gains, suits in self._suited.items():
            gains.on_cards = suits and bool(cards)
        end = monotonic() + seconds
        return [
            self._serve(card, claims[number % len(claims) :: len(cards)], end, epoch)
            for number, card in enumerate(cards)
        ]

    def _suits(self, problem: Solving) -> bool:
        assert problem.gains is not None
        if problem.gains not in self._suited:
            tasks = self._context.tasks(problem.problem, problem.incumbent)
            self._suited[problem.gains] = any(it.on_cards for it in tasks)
        return self._suited[problem.gains]

    def _serve(self, card: Card, claims: Claims, end: float, epoch: Epoch) -> Iterator[News]:
        waiting, still = deque(claims), sum(claim for _, claim in claims)
        outlook = min(epoch.left, 4 * epoch.size) / still
        gil.hurry(lane := object(), True)
        try:
            while waiting and (left := end - monotonic()) > 0 and not self._budget.expired:
                members: list[tuple[Solving, float]] = []
                seconds, a_claim = 0.0, left / max(still, 1e-12)
                while waiting and seconds < min(left, WAVE_SECONDS) and len(members) < MOST_MEMBERS:
                    problem, claim = waiting.popleft()
                    members.append((problem, own := max(LEAST_SECONDS, claim * a_claim)))
                    seconds, still = seconds + own, still - claim
                    for run in problem.copies_for(card.label, self._context):
                        run.work.outlook = claim * outlook
                yield from self._wave(card, members, min(left, seconds))
        except OutOfTime:
            pass
        except DeviceLost as loss:
            yield claims[0][0], self._recover(card, claims, loss)
        finally:
            gil.hurry(lane, False)

    def _wave(self, card: Card, members: Claims, seconds: float) -> Iterator[News]:
        whole = sum(own for _, own in members)
        going = [
            (problem, self._resume(problem, run, card, seconds, own / whole / len(runs)))
            for problem, own in members
            for runs in [problem.copies.get(card.label, [])]
            for run in runs
        ]
        while going:
            asked: list[Stride] = []
            turns, going = going, []
            for problem, steps in turns:
                for event in steps:
                    if isinstance(event, Waiting):
                        asked += event.strides
                        going.append((problem, steps))
                        break
                    yield problem, event
            if asked:
                self._context.carded = card.name
                card.advance(asked, self._budget)

    def _resume(
        self, problem: Solving, run: Run, card: Card, seconds: float, share: float
    ) -> Iterator[Event | Waiting]:
        """One task's slice, on that share of the card."""
        assert problem.gains is not None
        work, spent, paused = run.work, run.work.spent, False
        work.open(seconds * share, 0, share)
        work.sharers, work.crowd = problem.gains.open, problem.crowd
        run.steps = run.steps or iter(run.task.steps(self._search(problem, run, card)))
        try:
            while problem.open and not paused and (event := next(run.steps, None)) is not None:
                if isinstance(event, Waiting) or (
                    not isinstance(event, Pause) and problem.absorb(event, CARD)
                ):
                    yield event
                else:
                    paused = isinstance(event, Pause)
        except (OutOfTime, DeviceError):
            raise
        except (Exhausted, PastLimit, MemoryError):  # the cores' copy goes on, or meets it too
            pass
        except Exception as fault:
            problem.fault = fault
        finally:
            problem.work += work.spent - spent
        if not paused and run in (runs := problem.copies.get(card.label, [])):
            runs.remove(run)

    def _search(self, problem: Solving, run: Run, card: Card) -> Search:
        context = self._context
        random = np.random.default_rng([context.seed, run.number, *card.label.encode()])
        budget = self._budget.share(math.inf)
        return Search(
            problem.problem,
            budget,
            random,
            context.tables,
            card,
            problem.incumbent,
            run.work,
            card=card,
        )

    def _recover(self, card: Card, claims: Claims, loss: DeviceLost) -> DeviceChange:
        """Its tasks begin again, if it is to be used again."""
        if self._losses == MOST_LOSSES:
            raise loss
        self._losses += 1
        for problem, _ in claims:
            problem.copies.pop(card.label, None)
        self._context.compute, remedy = self._context.compute.recover()
        return DeviceChange(self._context.compute.name, f"{loss}, and {remedy}")
