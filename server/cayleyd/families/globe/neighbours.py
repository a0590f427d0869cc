"""The beams that restore the links between neighbours: for one pair of rows, and for them all."""

import math

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Word
from cayleyd.families.globe.blocks import CELL_PRICE, Part, upturned
from cayleyd.families.globe.geometry import Globe
from cayleyd.native.beam import Beam
from cayleyd.native.links import BROKEN, Deed, Flips, Links, meaning
from cayleyd.schedule.task import Search
from cayleyd.search.insertion.pieces import Pieces

DOUBTFUL = 12
"""The highest score of a link that the goal has."""
RARITY = 6
"""Weighs how often a link of the goal arises by chance. Less lets a ring run twice through its
colours; more gathers each colour and neglects their order."""
LAYERS, PATIENCE = 4.5, 4
"""In moves for each cell of a row: about the length of a pair's word, and how long a beam may go
without progress."""
MOVE_SCORE = 14
"""About what a move of a merged word takes off the score at first. A single flip must do better."""
FLIPS_PATIENCE = 3
BEAM_WORK, LAYER_WORK = 2e-3, 15e-6
"""Beside the work of a beam's states."""


class PairBeam:
    """Looks for a word to follow `prefix` that leaves at most `wildcards` of a pair wrong."""

    def __init__(
        self, search: Search, globe: Globe, pieces: Pieces, prefix: Word, pair: int, wildcards: int
    ) -> None:
        self._globe, self._pieces, self._prefix, self._pair = globe, pieces, prefix, pair
        self._budget = search.budget
        self._guide = guide_to(pieces.goal[pair].reshape(2, -1), flips=globe.pairs == 1)
        self._guide.wildcards = wildcards
        start = self._guide.row(pieces.after(prefix)[pair].reshape(2, -1))
        self._beam = Beam(self._guide, start, 1, int(search.random.integers(2**63)), search.budget)
        search.work.spend(BEAM_WORK)

    @property
    def over(self) -> bool:
        return self._beam.over

    @property
    def work_a_width(self) -> float:
        """About what is left to do. The last links take longest, and gain most from width."""
        width = self._globe.width
        broken = np.clip((self._beam.best_score - self._guide.least) / (2 * width * BROKEN), 0, 1)
        return LAYERS * width * (0.12 + math.sqrt(broken)) * state_work(self._globe)

    def advance(self, width: int, layers: int) -> float:
        """Returns the work that it did."""
        beam, expanded, cost = self._beam, self._beam.expanded, self._beam.cost
        beam.width = width
        beam.advance(width * layers, 2**62, PATIENCE * self._globe.width, self._budget)
        states = beam.expanded - expanded
        return states * state_work(self._globe) + (beam.cost - cost) * LAYER_WORK

    def part(self) -> Part:
        """The word that arrived, or else the nearest."""
        parts = [spelled(self._beam.actions())]
        if any(step.inside is None for step in parts[0].steps):
            parts.append(_turned_over(self._globe, spelled(self._beam.actions())))
        for part in parts:
            self._align(part)
        return min(parts, key=lambda part: part.wrong)

    def _align(self, part: Part) -> None:
        """Ends the part with the shifts that leave least to do, and none but 3-cycles."""
        globe, pieces, pair, spare = self._globe, self._pieces, self._pair, self._guide.wildcards
        word = np.concatenate([self._prefix, part.word(globe, pair)])
        have, want = pieces.after(word)[pair].reshape(2, -1), pieces.goal[pair].reshape(2, -1)
        turns = np.arange(globe.width)
        above, below = (have[:, (turns[:, None] + turns) % globe.width] != want[:, None]).sum(2)
        wrong, apart = above[:, None] + below, globe.signed(turns[:, None] - turns)
        odd = (pieces.labels[pair] == want.size) & ((apart + pieces.odd(word)[pair]) % 2 == 1)
        costs = abs(apart) + CELL_PRICE * np.maximum(0, wrong - spare)
        best = np.argmin(np.where(odd & (wrong > spare), np.inf, costs))
        top, bottom = divmod(int(best), globe.width)
        part.ending += top, bottom
        part.wrong, part.odd = int(wrong[top, bottom]), bool(odd[top, bottom])


def state_work(globe: Globe) -> float:
    return 0.33e-6 + 0.022e-6 * globe.half


def with_single_flips(search: Search, globe: Globe, pieces: Pieces, word: Word, width: int) -> Word:
    """The word, and then as many flips as restore links, in all pairs, faster than blocks would."""
    guides = [guide_to(want.reshape(2, -1), flips=False) for want in pieces.goal]

    def states(word: Word) -> NDArray[np.uint8]:
        return pieces.after(word).reshape(globe.pairs, 2, -1)

    def outlook(word: Word) -> float:
        return len(word) + sum(map(Links.measure, guides, states(word))) / MOVE_SCORE

    guide, seed = Flips(guides), int(search.random.integers(2**63))
    beam = Beam(guide, guide.row(states(word)), width, seed, search.budget)
    least, columns = math.inf, []
    while not beam.over:
        beam.advance(1, 2**62, FLIPS_PATIENCE, search.budget)
        if (total := beam.best_cost + beam.best_score / MOVE_SCORE) < least:
            least, columns = total, [meaning(action)[1] for action in beam.actions().tolist()]
    search.work.spend(globe.pairs * (BEAM_WORK + beam.expanded * state_work(globe)) / 3)
    words = [word]
    for opposite in 0, globe.half:  # which way up the globe ends changes no link
        flips = [*columns[:-1], *(column + opposite for column in columns[-1:])]
        words.append(np.concatenate([word, *map(globe.flip, flips)]))
    return min(words, key=outlook)


def guide_to(want: NDArray[np.uint8], flips: bool) -> Links:
    """Its goals are `want` with both rows shifted alike and, given single flips, turned over.

    Without single flips a piece in the wrong row adds to the score, or the rows would as often be
    solved the wrong way up, which blocks cannot cheaply undo.
    """
    turns = np.arange(want.shape[1])
    ways_up = np.array([want, np.flip(want)] if flips else [want])
    goals = np.concatenate(ways_up[:, :, turns - turns[:, None]].swapaxes(1, 2))
    scores = _link_scores(np.stack([want[0], want[1, ::-1]]))
    return Links(scores, _sides(want) * (not flips), goals, flips)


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
