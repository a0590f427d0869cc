"""Inserts 3-cycles into a path until it is solved, and then takes some out to insert them anew."""

from collections.abc import Iterator, Sequence

import numpy as np

from cayleyd.arrays import Word
from cayleyd.methods.orbitwise import knapsack
from cayleyd.methods.orbitwise.workshop import Workshop

NARROWEST_JOINT = 12
"""Orbits are mended together, so that the cheapest chances are taken first wherever they lie, as
long as that leaves the beam this wide."""
WIDEST = 20_000
LOOSENED, CUTS, PATCH_WIDTH = 3, 5, 6
"""How many orbits and how many 3-cycles of each are taken out at most, and the width of the beam
that puts them back. More escapes deeper ruts, in fewer tries."""


def scan_seconds(shop: Workshop, length: float) -> float:
    """About how long it takes to weigh every insertion for one orbit in a path."""
    return 15e-6 + 0.1e-6 * length + 3e-9 * int(shop.pieces.sizes.max(initial=0)) ** 2


def mended(shop: Workshop, openings: Sequence[Word], effort: float, price: float) -> Word | None:
    """A path made from one of the tidy openings, of which the first is the most promising."""
    needs = shop.pieces.needs(openings[0])
    steps, spare = int(needs.sum()), shop.spare(openings[0])
    scans = effort / (1 + steps) / scan_seconds(shop, len(openings[0]) + price * steps / 2)
    together = int(np.clip(scans / NARROWEST_JOINT, 1, max(1, shop.count)))
    width = int(np.clip(scans / together, 1, WIDEST))
    if together >= shop.count:
        alike = [opening for opening in openings if shop.spare(opening) == spare]
        return next(iter(shop.mend(alike, range(shop.count), spare, width, price)), None)

    shares = _shares(shop, openings[0], spare, price)
    if shares is None:
        return None
    paths = [openings[0]]
    for chosen in np.array_split(np.arange(shop.count), -(-shop.count // together)):
        allowance = sum(shares[orbit] for orbit in chosen)
        paths = shop.mend(paths, chosen.tolist(), allowance, width, price)
        if not paths:
            return None
    return paths[0]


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
