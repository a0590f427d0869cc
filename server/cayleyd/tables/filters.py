"""Goal filters: Bloom filters of all states within a few moves more than a goal ball holds.

One takes a tenth of the room of a ball of its depth. It never stops a state that is that near, and
what it passes in error is soon caught by the ball, so it is safe in a proof.
"""

import math
from dataclasses import dataclass

from cayleyd.descriptions import Description
from cayleyd.native.bloom import BloomFilter
from cayleyd.native.budget import Budget
from cayleyd.native.layers import Layers
from cayleyd.puzzles.problem import Problem
from cayleyd.tables import balls
from cayleyd.tables.cache import Key, Tables

WORK_A_KEY, BYTES_A_STATE = 55e-9, 3
MOST_GROWTH = 50
"""From the ball to the filter. A state passed in error costs so many looks into the ball."""
MEMORY_SHARE = 0.15


@dataclass(frozen=True)
class GoalFilter:
    puzzle_name: str
    depth: int
    work: float
    bloom: BloomFilter
    ball: Layers

    @property
    def nbytes(self) -> int:
        return 2 * self.bloom.capacity

    @property
    def description(self) -> Description:
        return Description(f"goal filter of {{}}: depth {self.depth}", self.puzzle_name)


def likely_depth(ball: Layers, work: float) -> float:
    """That of a filter for so much work, by the growth of a small ball."""
    if ball.exhausted or (rate := _rate(ball)) <= 1:
        return 0
    return ball.depth + math.log(work / WORK_A_KEY / len(ball), rate)


def further(ball: Layers, work: float, budget: Budget) -> int:
    """How many moves past the ball a filter can reach for that work."""
    steps, room = 0, MEMORY_SHARE * budget.memory.limit
    while not ball.exhausted and _work(ball, steps + 1) <= work:
        states = _states(ball, steps + 1)
        if (steps and states > MOST_GROWTH * len(ball)) or BYTES_A_STATE * states > room:
            break
        steps += 1
    return steps


def warmest(problem: Problem, tables: Tables) -> GoalFilter | None:
    return tables.peek(_key(problem))


def goal_filter(
    problem: Problem, ball: Layers, steps: int, tables: Tables, budget: Budget
) -> GoalFilter:
    def build(budget: Budget) -> GoalFilter:
        warm = warmest(problem, tables)
        if warm and (warm.ball.depth, warm.depth) == (ball.depth, ball.depth + steps):
            return warm
        bloom = BloomFilter(int(_states(ball, steps) * 2 / 3), budget.memory)
        bloom.add_around(ball, steps, problem.puzzle.inverses, budget)
        made = GoalFilter(problem.puzzle.name, ball.depth + steps, _work(ball, steps), bloom, ball)
        if not (warm := warmest(problem, tables)) or warm.depth <= made.depth:
            tables.put(_key(problem), made)
        return made

    held = tables.get(key := _key(problem, ball.depth, steps), build, budget)
    tables.drop(key)
    return held


def _key(problem: Problem, *sizes: int) -> Key[GoalFilter]:
    """With no sizes, that of the deepest so far, which is the only one to be kept."""
    return Key(GoalFilter, (balls.key(problem), sizes))


def _rate(ball: Layers) -> float:
    return ball.sizes[-1] / ball.sizes[-2] if ball.depth else ball.moves.count


def _states(ball: Layers, steps: int) -> float:
    return len(ball) + sum(ball.sizes[-1] * _rate(ball) ** it for it in range(1, steps + 1))


def _work(ball: Layers, steps: int) -> float:
    moves = ball.moves.count
    children = moves + sum(_rate(ball) * max(1, moves - 1) ** it for it in range(steps))
    return float(len(ball) + ball.sizes[-1] * children) * WORK_A_KEY
