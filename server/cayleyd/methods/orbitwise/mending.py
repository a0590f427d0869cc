"""Inserts 3-cycles into a path until it is solved, and then takes some out to insert them anew."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from cayleyd.arrays import Word
from cayleyd.methods.orbitwise import knapsack
from cayleyd.methods.orbitwise.workshop import Workshop

NARROWEST_JOINT = 12
"""Orbits are mended together, so that the cheapest chances are taken first wherever they lie, as
long as that leaves the beam this wide."""
WIDEST = 20_000
QUICK_SECONDS = 0.2
"""About the most that a quick path should take."""
MOST_PARTS = 100
LOOSENED, CUTS, PATCH_WIDTH = 3, 5, 6
"""How many orbits and how many 3-cycles of each are taken out at most, and the width of the beam
that puts them back. More escapes deeper ruts, in fewer tries."""


def scan_seconds(shop: Workshop, length: float) -> float:
    """About how long it takes to weigh every insertion for one orbit in a path."""
    return 15e-6 + 0.1e-6 * length + 3e-9 * int(shop.pieces.sizes.max(initial=0)) ** 2


def mended(shop: Workshop, openings: Sequence[Word], effort: float, price: float) -> Iterator[Word]:
    """A quick path, and then a better one if the effort allows.

    The openings are tidy, and the first is the most promising.
    """
    opening = openings[0]
    steps, spare = int(shop.pieces.needs(opening).sum()), shop.spare(opening)
    greedy = (1 + steps) * scan_seconds(shop, len(opening) + price * steps / 2)
    together = int(np.clip(effort / greedy / NARROWEST_JOINT, 1, max(1, shop.count)))
    width = int(np.clip(effort / greedy / together, 1, WIDEST))
    if (shares := _shares(shop, opening, spare, price)) is not None:
        parts = min(math.ceil(greedy / max(effort, QUICK_SECONDS)), MOST_PARTS)
        yield from _by_parts(shop, np.array_split(opening, parts), shares, price)
    if together >= shop.count:
        alike = [opening for opening in openings if shop.spare(opening) == spare]
        yield from shop.mend(alike, range(shop.count), spare, width, price)[:1]
    elif width > 1 and shares is not None:
        groups = np.array_split(np.arange(shop.count), math.ceil(shop.count / together))
        yield from _in_turn(
            shop, opening, [group.tolist() for group in groups], shares, width, price
        )


def _in_turn(
    shop: Workshop, path: Word, groups: list[list[int]], shares: list[int], width: int, price: float
) -> list[Word]:
    """The path with each group of orbits mended in its turn, or nothing if one cannot be."""
    paths = [path]
    for group in groups:
        allowance = sum(shares[orbit] for orbit in group)
        if not (paths := shop.mend(paths, group, allowance, width, price)):
            break
    return paths[:1]


def _by_parts(shop: Workshop, parts: list[Word], shares: list[int], price: float) -> list[Word]:
    """Each orbit looks at one part of the path alone, which spares a huge puzzle most scans."""
    words = []
    for number, part in enumerate(shop.parts(parts)):
        groups = [[orbit] for orbit in range(number, shop.count, len(parts))]
        words += _in_turn(part, parts[number], groups, shares, 1, price)
    return [shop.axes.tidy(np.concatenate(words))] if len(words) == len(parts) else []


def _shares(shop: Workshop, opening: Word, spare: int, price: float) -> list[int] | None:
    """The wildcards of each orbit, by what they would save if its 3-cycles came at the end."""
    if spare == 0:
        return [0] * shop.count
    stops = knapsack.exact(shop.stops(opening, 1, price), spare, shop.search.budget)
    return None if stops is None else [stop.wrong for stop in stops]


def reinserted(shop: Workshop, path: Word, effort: float, price: float) -> Iterator[Word]:
    """Ever shorter paths, from any that solves the problem."""
    problem, random = shop.search.problem, shop.search.random
    path = shop.axes.tidy(path)
    while effort > 0 and shop.count:
        count = random.integers(min(LOOSENED, shop.count)) + 1
        chosen = random.choice(shop.count, count, replace=False).tolist()
        loose = path
        for orbit in chosen:
            loose = shop.loosen(loose, orbit, int(random.integers(CUTS)) + 1)
        effort -= count * count * CUTS * PATCH_WIDTH / 3 * scan_seconds(shop, len(path))
        patched = shop.mend([loose], chosen, _allowance(shop, path, chosen), PATCH_WIDTH, price)
        if patched and len(patched[0]) <= len(path) and problem.solved_by(patched[0]):
            if len(patched[0]) < len(path):
                yield patched[0]
            path = patched[0]


def _allowance(shop: Workshop, path: Word, chosen: list[int]) -> int:
    """The cells that the chosen orbits leave wrong now, and the wildcards that nothing uses."""
    if not shop.search.problem.wildcards:
        return 0
    wrong = shop.pieces.survey(path).wrong
    return int(wrong[chosen].sum() + max(0, shop.spare(path) - wrong.sum()))
