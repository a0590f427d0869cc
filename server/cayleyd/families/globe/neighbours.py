"""The beam for one pair of rows, which mends the links between neighbours."""

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Word
from cayleyd.families.globe.blocks import CELL_PRICE, Part, upturned
from cayleyd.families.globe.geometry import Globe
from cayleyd.native.beam import Beam
from cayleyd.native.links import Deed, Links, meaning
from cayleyd.schedule.task import Search
from cayleyd.schedule.work import Allowance
from cayleyd.search.insertion.inserter import NOTHING
from cayleyd.search.insertion.pieces import Pieces

BROKEN, DOUBTFUL = 16, 12
"""The score for a link that the goal lacks, and the most for one that it has."""
RARITY = 6
"""Weighs how often a link of the goal arises by chance. Less lets a ring run twice through its
colours; more gathers each colour and neglects their order."""
WRONG_ROW = 1
"""Without it, the rows are as often solved the wrong way up, which blocks cannot cheaply mend."""
LONGEST_TURN = 3
"""Of one action's block. Longer ones carry runs of like pieces whole, and slow every step."""
PATIENCE = 4
"""In moves for each cell of a row. The last links take longest."""
NARROWEST = 16


def solved_part(
    search: Search,
    globe: Globe,
    pieces: Pieces,
    pair: int,
    wildcards: int,
    width: int,
    allowance: Allowance,
) -> Part:
    """A word that leaves at most `wildcards` of the pair's cells wrong, or the nearest found.

    The beam narrows once its allowance is spent.
    """
    have, want = pieces.after(NOTHING)[pair].reshape(2, -1), pieces.goal[pair].reshape(2, -1)
    guide = guide_to(want, wildcards, flips=globe.pairs == 1)
    seed = int(search.random.integers(2**63))
    beam = Beam(guide, guide.row(rings(have)), width, seed, search.budget)
    while not beam.over:
        expanded = beam.expanded
        beam.advance(beam.width, 2**62, PATIENCE * globe.width, search.budget)
        search.work.spend((beam.expanded - expanded) * state_work(globe))
        if not allowance.left:
            beam.width = max(NARROWEST, beam.width * 3 // 4)
    parts = [spelled(beam.actions())]
    if any(step.inside is None for step in parts[0].steps):
        parts.append(_turned_over(globe, spelled(beam.actions())))
    for part in parts:
        _align(globe, pieces, pair, part, wildcards)
    return min(parts, key=lambda part: part.wrong)


def state_work(globe: Globe) -> float:
    return 0.3e-6 + 0.06e-6 * globe.half


def guide_to(want: NDArray[np.uint8], wildcards: int, flips: bool) -> Links:
    """Its goals are `want` with both rows shifted alike and, given single flips, turned over."""
    ways_up = [want, np.flip(want)] if flips else [want]
    turns = range(want.shape[1])
    goals = np.array([rings(np.roll(goal, turn, axis=1)) for goal in ways_up for turn in turns])
    sinking = _sides(want) * (0 if flips else WRONG_ROW)
    return Links(_link_scores(rings(want)), sinking, goals, wildcards, LONGEST_TURN, flips)


def rings(rows: NDArray[np.uint8]) -> NDArray[np.uint8]:
    return np.stack([rows[0], rows[1, ::-1]])


def _link_scores(goal: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """A link scores the less, the likelier it is that two pieces so labelled belong together."""
    counts = np.bincount(goal.ravel())
    links = np.zeros((len(counts), len(counts)))
    np.add.at(links, (goal, np.roll(goal, -1, axis=1)), 1)
    chances = links / np.maximum(1, np.outer(counts, counts) - np.diag(counts))
    doubt = RARITY * np.log(chances.max() / np.maximum(chances, 1e-9))
    return np.where(links > 0, np.minimum(doubt, DOUBTFUL), BROKEN).round().astype(np.uint8)


def _sides(want: NDArray[np.uint8]) -> Indices:
    """For each label, 1 if it belongs in the top row, -1 if in the bottom, and 0 if in both."""
    above, below = (np.bincount(row, minlength=int(want.max()) + 1) > 0 for row in want)
    return above.astype(np.int64) - below


def spelled(actions: Word) -> Part:
    part = Part()
    for deed, column, amount in map(meaning, actions.tolist()):
        shifts = np.array([amount, 0])
        if deed == Deed.SHIFT:
            part.ending[1] += amount
        elif deed == Deed.EXTEND:
            last = part.steps[-1]
            assert last.inside is not None
            last.inside += shifts if column == last.column else upturned(shifts)
        else:
            part.add(column, shifts if deed == Deed.OPEN else None)
    return part


def _turned_over(globe: Globe, part: Part) -> Part:
    """The part with its last single flip played on the other half, which turns the globe over."""
    last = max(index for index, step in enumerate(part.steps) if step.inside is None)
    mirror = 2 * part.steps[last].column
    part.steps[last].column += globe.half
    for step in part.steps[last + 1 :]:
        step.outside, step.column = upturned(step.outside), mirror - step.column
        step.inside = None if step.inside is None else upturned(step.inside)
    part.ending = upturned(part.ending)
    return part


def _align(globe: Globe, pieces: Pieces, pair: int, part: Part, wildcards: int) -> None:
    """Ends the part with the shifts that leave least to do, and none but 3-cycles."""
    word = part.word(globe, pair)
    have, want = pieces.after(word)[pair].reshape(2, -1), pieces.goal[pair].reshape(2, -1)
    turns = np.arange(globe.width)
    above, below = (have[:, (turns[:, None] + turns) % globe.width] != want[:, None]).sum(axis=2)
    wrong, apart = above[:, None] + below, globe.signed(turns[:, None] - turns)
    odd = (pieces.labels[pair] == want.size) & ((apart + pieces.odd(word)[pair]) % 2 == 1)
    costs = abs(apart) + CELL_PRICE * np.maximum(0, wrong - wildcards)
    best = np.argmin(np.where(odd & (wrong > wildcards), np.inf, costs))
    top, bottom = divmod(int(best), globe.width)
    part.ending += top, bottom
    part.wrong, part.odd = int(wrong[top, bottom]), bool(odd[top, bottom])
