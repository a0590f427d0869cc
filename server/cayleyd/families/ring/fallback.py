"""TopSpin of any size, in the moves L, R and X.

The ring is held still while the window travels. Flips bring the tokens near their homes, and
3-cycles finish. With an odd window on an even ring, flips keep the even cells apart from the odd
ones: there are then two *tracks*, and otherwise one. The 3-cycles make any permutation that is
even on each track.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cayleyd import limits
from cayleyd.arrays import Indices, State, Word
from cayleyd.descriptions import Description
from cayleyd.families.ring.lifts import placings
from cayleyd.families.ring.moves import sizes_of, topspin
from cayleyd.families.ring.shaker import shaken
from cayleyd.native.budget import Budget
from cayleyd.native.conjugation import Conjugator
from cayleyd.native.descent import descend
from cayleyd.puzzles.group import is_odd, matching, twins
from cayleyd.puzzles.problem import Problem
from cayleyd.search.stabiliser.alphabet import TooLong
from cayleyd.tables.cache import Key, Tables

L, R, X = range(3)
INVERSES = np.array([R, L, X], np.int32)
THREE_CYCLE = np.array([X, L, X, L, X, R, X, R], np.int32)
"""On a window of k, it carries the token in cell 0 to k + 1, that to k - 1, and that to 0."""
FEW_WRONG = 32
"""Up to this many wrong cells, 3-cycles alone are tried too: trades time for length."""
MOST_ALIGNED = 4096
"""The largest ring whose repeated labels are compared with every rotation of the goal."""


def by_rule(problem: Problem, tables: Tables, budget: Budget) -> Word | None:
    cells, width = sizes_of(problem.puzzle)
    if width == 2:
        if (tour := shaken(placings(problem.start, problem.goal), budget)) is None:
            raise TooLong
        return _spelled(tour.steps)
    path = Ring(cells, width, budget, tables).sort(problem) if cells >= width + 2 else None
    if path is not None and len(path) > limits.PATH_MOVES.value:
        raise TooLong
    return path


@dataclass(frozen=True)
class RingCycles:
    cycler: Conjugator
    description: Description

    @property
    def nbytes(self) -> int:
        return self.cycler.nbytes


@dataclass(frozen=True)
class Aim:
    """A rotation of the goal, and how far round the ring each cell's token must go to meet it."""

    rotation: int
    owed: Indices

    @property
    def effort(self) -> int:
        return int(self.owed @ self.owed)


@dataclass(frozen=True)
class Ring:
    cells: int
    width: int
    """Of the window. At least two cells lie outside it."""
    budget: Budget
    tables: Tables

    @property
    def tracks(self) -> int:
        return 2 if self.width % 2 and not self.cells % 2 else 1

    def sort(self, problem: Problem) -> Word | None:
        """None if the very goal cannot be reached."""
        aims = [aim for homes in self._homes(problem) for aim in self._aims(homes)]
        aims.sort(key=lambda aim: aim.effort)
        aim = next((aim for aim in aims if self._evened(aim.owed, 0) is not None), None)
        if aim is None:
            return None
        owed = aim.owed.astype(np.int32)
        flips = descend(owed, self.width, limits.PATH_MOVES.value, self.budget)
        paths = list(self._finish(flips, Aim(aim.rotation, owed.astype(np.int64))))
        if len(flips) and (np.count_nonzero(aim.owed) <= FEW_WRONG or self.width**2 > self.cells):
            paths += self._finish(flips[:0], aim)
        return min(paths, key=len)

    def _homes(self, problem: Problem) -> Iterator[Indices]:
        """Ways to give each token a home: one for each parity that repeated labels leave open."""
        start, tracks = problem.start, self.tracks
        if problem.distinct:
            yield problem.goal.argsort()[start]
            return
        agreement = self._agreement(start, problem.goal)
        for offset in range(tracks):
            shift = offset + tracks * int(agreement[offset::tracks].argmax())
            goal = np.roll(problem.goal, -shift)
            choices = [
                _matchings(start[track::tracks], goal[track::tracks]) for track in range(tracks)
            ]
            for chosen in product(*choices):
                homes = np.stack(chosen, axis=1) * tracks + np.arange(tracks)
                yield (homes.ravel() + shift) % self.cells

    def _agreement(self, start: State, goal: State) -> Indices:
        """For each rotation of the goal, how many cells are right already."""
        rotations = sliding_window_view(np.tile(goal, 2), self.cells)
        tried = self.cells if self.cells <= MOST_ALIGNED else self.tracks
        agreement: Indices = (rotations[:tried] == start).sum(axis=1)
        return agreement

    def _aims(self, homes: Indices) -> Iterator[Aim]:
        """The rotations that leave least to do, one of each parity.

        Flips keep the sum of what a track owes at zero. So the tokens that have furthest to go one
        way go the other way, and each one that does so turns the track's goal by a step.
        """
        cells, tracks = self.cells, self.tracks
        ahead = (homes - np.arange(cells)) % cells
        if np.ptp(ahead % tracks):
            return
        size = cells // tracks
        ahead = ahead.reshape(size, tracks)
        ranks = ahead.argsort(axis=0, kind="stable")
        ordered = np.take_along_axis(ahead, ranks, axis=0)
        # Row t of these is for the case that t tokens of a track go the other way.
        rotations = ahead.sum(axis=0) // size + tracks * np.arange(size)[:, None]
        added = cells * (2 * ordered + cells)
        squares = added.cumsum(axis=0) - added - size * rotations**2
        by_rotation = (rotations % cells).argsort(axis=0)
        totals = np.take_along_axis(squares, by_rotation, axis=0).sum(axis=1)
        for remainder in range(2):
            turned = by_rotation[remainder + 2 * totals[remainder::2].argmin()]
            chosen = rotations[turned, np.arange(tracks)]
            owed = ahead - chosen + cells * (ranks.argsort(axis=0) < turned)
            yield Aim(int(chosen[0]), owed.ravel())

    def _evened(self, owed: Indices, window: int) -> tuple[list[int], Indices] | None:
        """Flips by the window that leave each track even, and where the tokens then belong."""
        tracks, cells = self.tracks, self.cells
        if (owed % tracks).any():
            return None
        for flips in [], [window], [window + 1], [window, window + 1]:
            homes = (np.arange(cells) + owed) % cells
            for place in flips:
                inside = np.arange(place, place + self.width) % cells
                homes[inside] = homes[inside[::-1]]
            if not any(is_odd(homes[track::tracks] // tracks) for track in range(tracks)):
                return flips, homes
        return None

    def _finish(self, flips: Word, aim: Aim) -> Iterator[Word]:
        """Whole paths, which mend what the flips left in a lap from the window, either way."""
        cells, window = self.cells, int(flips[-1]) if len(flips) else 0
        evened = self._evened(aim.owed, window)
        assert evened is not None, "flips change parity only as the two by the window can"
        more, homes = evened
        places = np.array([*more, -aim.rotation], np.int32)
        path = self._travel(np.concatenate([flips, places]))
        homes = np.roll((homes + aim.rotation) % cells, aim.rotation)
        room = limits.PATH_MOVES.value - len(path)
        if room < 0 or np.array_equal(homes, np.arange(cells)):
            yield path
            return
        for step in 1, -1:
            order = (window + aim.rotation + step * (np.arange(cells) - self.width)) % cells
            mending, _ = self._cycler.sort(
                homes, np.arange(cells), order, room + cells, self.budget
            )
            yield self._joined(path, mending)

    def _travel(self, places: Word) -> Word:
        """The moves that flip at each place but the last, and end there."""
        steps = (np.diff(places, prepend=0) + self.cells // 2) % self.cells - self.cells // 2
        return _spelled(steps)

    def _joined(self, first: Word, second: Word) -> Word:
        """One word after the other, with the window going the shorter way from flip to flip."""
        path = np.concatenate([first, second, [X]])
        places = ((path == L).astype(np.int32) - (path == R)).cumsum(dtype=np.int32)
        return self._travel(places[path == X])

    @cached_property
    def _cycler(self) -> Conjugator:
        key = Key(RingCycles, (self.cells, self.width))
        return self.tables.get(key, self._build, self.budget).cycler

    def _build(self, budget: Budget) -> RingCycles:
        cells, width = self.cells, self.width
        generators, base = topspin(cells, width).generators, (0, width + 1, width - 1)
        cycler = Conjugator(
            generators, INVERSES, base, THREE_CYCLE, INVERSES[THREE_CYCLE[::-1]], budget
        )
        return RingCycles(cycler, Description(f"3-cycles of topspin_{cells}/{width}"))


def _spelled(steps: Indices | Word) -> Word:
    """The window travels so far, and flips after each stretch but the last."""
    moves = np.full((len(steps), 2), X, np.int32)
    moves[:, 0] = np.where(steps > 0, L, R)
    counts = np.ones((len(steps), 2), np.int64)
    counts[:, 0] = np.abs(steps)
    return moves.ravel().repeat(counts.ravel())[:-1]


def _matchings(start: State, goal: State) -> list[Indices]:
    """Homes for the tokens, of both parities if labels repeat. No homes if the labels differ."""
    homes = matching(goal, start)
    if not np.array_equal(goal[homes], start):
        return []
    if (pair := twins(start)) is None:
        return [homes]
    other = homes.copy()
    other[list(pair)] = homes[list(pair[::-1])]
    return [homes, other]
