"""Inserts 3-cycles into a path until it is solved, and then takes some out to insert them anew."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from cayleyd.arrays import Word
from cayleyd.schedule.work import Allowance
from cayleyd.search.insertion import knapsack
from cayleyd.search.insertion.inserter import Inserter

NARROWEST_JOINT = 12
"""Orbits are mended together, so that the cheapest chances are taken first wherever they lie, as
long as that leaves the beam this wide."""
WIDEST = 20_000
QUICK_WORK = 0.2
"""About the most that a quick path should take."""
MOST_PARTS = 100
LOOSENED, CUTS, PATCH_WIDTH = 3, 5, 6
"""How many orbits and how many 3-cycles of each are taken out at most, and the width of the beam
that puts them back. More escapes deeper ruts, in fewer tries."""


def greedy_work(inserter: Inserter, length: int, price: float) -> float:
    """About what it takes to make a path of that length by inserting 3-cycles greedily."""
    return length / price * inserter.scan_work(length / 2)


def mended(
    inserter: Inserter, skeletons: Sequence[Word], effort: float, price: float
) -> Iterator[Word]:
    """A quick path, and then a better one if the effort allows.

    The skeletons are tidy, and the first is the most promising.
    """
    skeleton = skeletons[0]
    steps, spare = int(inserter.pieces.needs(skeleton).sum()), inserter.spare(skeleton)
    greedy = (1 + steps) * inserter.scan_work(len(skeleton) + price * steps / 2)
    together = int(np.clip(effort / greedy / NARROWEST_JOINT, 1, max(1, inserter.count)))
    width = int(np.clip(effort / greedy / together, 1, WIDEST))
    if (shares := _shares(inserter, skeleton, spare, price)) is not None:
        parts = min(math.ceil(greedy / max(effort, QUICK_WORK)), MOST_PARTS)
        yield from _by_parts(inserter, np.array_split(skeleton, parts), shares, price)
    if together >= inserter.count:
        alike = [skeleton for skeleton in skeletons if inserter.spare(skeleton) == spare]
        yield from inserter.mend(alike, range(inserter.count), spare, width, price)[:1]
    elif width > 1 and shares is not None:
        groups = np.array_split(np.arange(inserter.count), math.ceil(inserter.count / together))
        yield from _in_turn(
            inserter, skeleton, [group.tolist() for group in groups], shares, width, price
        )


def _in_turn(
    inserter: Inserter,
    path: Word,
    groups: list[list[int]],
    shares: list[int],
    width: int,
    price: float,
) -> list[Word]:
    """The path with each group of orbits mended in its turn, or nothing if one cannot be."""
    paths = [path]
    for group in groups:
        allowance = sum(shares[orbit] for orbit in group)
        if not (paths := inserter.mend(paths, group, allowance, width, price)):
            break
    return paths[:1]


def _by_parts(inserter: Inserter, parts: list[Word], shares: list[int], price: float) -> list[Word]:
    """Each orbit looks at one part of the path alone, which spares a huge puzzle most scans."""
    words = []
    for number, part in enumerate(inserter.parts(parts)):
        groups = [[orbit] for orbit in range(number, inserter.count, len(parts))]
        words += _in_turn(part, parts[number], groups, shares, 1, price)
    return [inserter.axes.tidy(np.concatenate(words))] if len(words) == len(parts) else []


def _shares(inserter: Inserter, skeleton: Word, spare: int, price: float) -> list[int] | None:
    """The wildcards of each orbit, by what they would save if its 3-cycles came at the end."""
    if spare == 0:
        return [0] * inserter.count
    stops = knapsack.exact(inserter.stops(skeleton, 1, price), spare, inserter.search.budget)
    return None if stops is None else [stop.wrong for stop in stops]


def reinserted(
    inserter: Inserter, path: Word, allowance: Allowance, price: float
) -> Iterator[Word]:
    """Ever shorter paths, from any that solves the problem."""
    problem, random = inserter.search.problem, inserter.search.random
    path = inserter.axes.tidy(path)
    while allowance.left and inserter.count:
        count = random.integers(min(LOOSENED, inserter.count)) + 1
        chosen = random.choice(inserter.count, count, replace=False).tolist()
        loose = path
        for orbit in chosen:
            loose = inserter.loosen(loose, orbit, int(random.integers(CUTS)) + 1)
        patched = inserter.mend(
            [loose], chosen, _allowance(inserter, path, chosen), PATCH_WIDTH, price
        )
        if patched and len(patched[0]) <= len(path) and problem.solved_by(patched[0]):
            if len(patched[0]) < len(path):
                yield patched[0]
            path = patched[0]


def _allowance(inserter: Inserter, path: Word, chosen: list[int]) -> int:
    """The cells that the chosen orbits leave wrong now, and the wildcards that nothing uses."""
    if not inserter.search.problem.wildcards:
        return 0
    wrong = inserter.pieces.survey(path).wrong
    return int(wrong[chosen].sum() + max(0, inserter.spare(path) - wrong.sum()))
