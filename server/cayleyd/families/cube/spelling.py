"""Writes a cube's words in a user's moves, with the cube held whichever way is cheapest.

Outer blocks turn a slice only by turning the rest the other way. That leaves the cube rotated, so
later runs are renamed to suit, and the last must bring it back.
"""

from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Word
from cayleyd.families.cube.layout import AXES, QUARTERS
from cayleyd.families.cube.moves import CUBE
from cayleyd.families.runs import MemberAxes, Runs
from cayleyd.families.spelling import Spelling
from cayleyd.memo import memoised
from cayleyd.puzzles.cubes import rotations
from cayleyd.puzzles.metric import Metric


class Frames(NamedTuple):
    """By the word's axis, and by each of the 24 ways in which the user's cube may be held."""

    views: Indices
    """Twice the user's axis, and one more if that is seen from its other end."""
    before: Indices
    """By the quarters of a rotation about the axis, the way that it came from."""


@memoised
def _frames() -> Frames:
    axes = MemberAxes(cube := CUBE.member(2))
    ways = rotations(cube.cells)
    numbers = {way.tobytes(): number for number, way in enumerate(ways)}
    views, before = (
        np.zeros((AXES, len(ways)), np.int64),
        np.zeros((AXES, len(ways), QUARTERS), np.int64),
    )
    for (number, axis), (held, way) in product(enumerate(axes.axes), enumerate(ways)):
        renamed = way.argsort().astype(np.uint16)[cube.generators[axis.layers[0]][way]]
        views[number, held] = cube.moves_like(renamed[None])[0] // 2
        for quarters in range(QUARTERS):
            after = axis.permutation(np.full(2, quarters))[way]
            before[number, numbers[after.tobytes()], quarters] = held
    return Frames(views, before)


def _seen(amounts: Indices, view: int) -> Indices:
    return -amounts[..., ::-1] % QUARTERS if view % 2 else amounts % QUARTERS


class CubeSpelling(Spelling):
    def has_layers(self) -> bool:
        layers = np.eye(self.axes.widest, dtype=np.int64)
        return bool(self._lengths_by_view(layers).min(axis=2).max() < np.inf)

    @cached_property
    def metric(self) -> Metric | None:
        """By single layers or by outer blocks, whichever makes a slice cheaper."""
        size, orders = self.axes.widest, np.full(AXES * self.axes.widest, QUARTERS)
        layers, blocks = self._costs(np.eye(size)), self._costs(np.tri(size))
        inner = np.arange(AXES * size) % size % (size - 1) > 0
        if size > 2 and layers[inner, 1].min() > 1 and np.isfinite(blocks).all():
            return Metric(blocks.astype(np.int64), orders, blocks=True)
        if self.one_to_one or not np.isfinite(layers).all():
            return None
        return Metric(layers.astype(np.int64), orders)

    def _costs(self, runs: NDArray[np.float64]) -> NDArray[np.float64]:
        """Of each amount of each run on each axis, with the whole cube rotated as is best."""
        amounts = (runs[:, None] * np.arange(QUARTERS)[:, None]).reshape(-1, runs.shape[1])
        lengths = self._lengths_by_view(amounts.astype(np.int64))[:, ::2].min(axis=2)
        return np.asarray(lengths.T.reshape(-1, QUARTERS))

    def _lengths_by_view(self, amounts: Indices) -> NDArray[np.float64]:
        """By run, view, and the quarters by which all layers turn besides."""
        lengths = np.empty((len(amounts), 2 * AXES, QUARTERS))
        for view, quarters in product(range(2 * AXES), range(QUARTERS)):
            lengths[:, view, quarters] = self.lengths(view // 2, _seen(amounts + quarters, view))
        return lengths

    def spell(self, word: Word) -> Word | None:
        if self.one_to_one:
            return super().spell(word)
        axes, amounts = self.axes.runs(word)
        axes = np.append(axes, np.arange(AXES))  # empty runs, which can rotate the cube back
        amounts = np.vstack([amounts, np.zeros((AXES, amounts.shape[1]), np.int64)])
        if (choices := self._cheapest(axes, amounts)) is None:
            return None
        views, quarters = choices
        amounts += quarters[:, None]
        for view in range(2 * AXES):
            amounts[views == view] = _seen(amounts[views == view], view)
        return self.written(Runs(views // 2, amounts))

    def _cheapest(self, axes: Indices, amounts: Indices) -> Indices | None:
        """The view of each run, and the quarters that it rotates, by dynamic programming."""
        views, before = _frames()
        rows = amounts.astype(np.uint8).view(f"V{amounts.shape[1]}").ravel()
        _, firsts, kinds = np.unique(rows, return_index=True, return_inverse=True)
        lengths = self._lengths_by_view(amounts[firsts]).reshape(len(firsts), -1)
        entries = [views[it][before[it]] * QUARTERS + np.arange(QUARTERS) for it in range(AXES)]
        best = np.where(np.arange(views.shape[1]) == 0, 0, np.inf)
        chosen = np.empty((len(axes), len(best)), np.uint8)
        for run, (axis, kind) in enumerate(zip(axes.tolist(), kinds.tolist(), strict=True)):
            totals = best[before[axis]] + lengths[kind][entries[axis]]
            chosen[run], best = totals.argmin(axis=1), totals.min(axis=1)
        if np.isinf(best[held := 0]):
            return None
        choices = np.empty((2, len(axes)), np.int64)
        for run in reversed(range(len(axes))):
            held = before[axes[run], held, quarters := chosen[run, held]]
            choices[:, run] = views[axes[run], held], quarters
        return choices
