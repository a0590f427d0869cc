"""A 4x4x4 cube as reduction sees it: up to how it is held, so one wide turn serves each axis."""

from collections.abc import Callable, Iterator
from functools import cache, cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Permutation, Word
from cayleyd.families.cube.layout import AXES
from cayleyd.families.cube.moves import CUBE
from cayleyd.native import reduction as native
from cayleyd.native.permutations import orbit_roots
from cayleyd.puzzles.group import is_odd
from cayleyd.puzzles.pieces import pieces

SIZE = 4
FACE = SIZE * SIZE
WIDE, OTHER_WIDE, WHOLE = (0, 1), (2, 3), (0, 1, 2, 3)
BLOCKS = WIDE, (0,), (SIZE - 1,)


class Turn(NamedTuple):
    axis: int
    layers: tuple[int, ...]
    quarters: int

    @property
    def word(self) -> Word:
        moves = [2 * (SIZE * self.axis + it) + (self.quarters == 3) for it in self.layers]
        return np.array(moves * (2 - self.quarters % 2), np.int32)

    @property
    def phases(self) -> int:
        """How many of them, from the first, may make it."""
        if self.quarters == 2:
            return 3
        return 1 + (self.axis == 0) if self.layers == WIDE else 3 - (self.axis == 0)

    def follows(self, last: "Turn") -> bool:
        """Turns that commute are made in one order."""
        return self.axis != last.axis or BLOCKS.index(self.layers) > BLOCKS.index(last.layers)


TURNS = [Turn(*it) for it in product(range(AXES), BLOCKS, (1, 2, 3))]


class Frame:
    def __init__(self) -> None:
        self.cube = CUBE.member(SIZE)
        kinds = {it.shape[1]: it for it in pieces(self.cube)}
        self.corners, self.centres = kinds[3], kinds[1][:, 0]
        self.moves = np.stack([self.permutation(it.word) for it in TURNS])
        edges, wings = np.sort(kinds[2] // FACE) @ (6, 1), kinds[2][:, 0]
        last = self.moves[[it.phases == 3 for it in TURNS]]
        self.wings = wings[np.lexsort((edges, orbit_roots(last)[wings]))]
        """A cell of each. The last phase keeps the first twelve apart from their mates."""

    def permutation(self, word: Word) -> Permutation:
        return self.cube.play(np.arange(self.cube.cells, dtype=np.uint16), word)

    def sources(self, cells: Indices, homes: Permutation | Indices) -> Indices:
        """Which of these each one's token belongs in."""
        numbers = np.zeros(self.cube.cells, np.int64)
        numbers[cells.T] = np.arange(len(cells))
        return numbers[homes[..., cells if cells.ndim == 1 else cells[:, 0]]]

    @cached_property
    def rotations(self) -> dict[bytes, Word]:
        """A shortest word for each way to hold it."""
        turns = [Turn(axis, WHOLE, k).word for axis in range(AXES) for k in (1, 2, 3)]
        words = [np.empty(0, np.int32), *turns, *map(np.concatenate, product(turns, turns))]
        return {self.permutation(word).tobytes(): word for word in reversed(words)}

    @property
    def orientations(self) -> list[Permutation]:
        return [np.frombuffer(it, np.uint16) for it in self.rotations]

    @cached_property
    def views(self) -> list[tuple[Permutation, Permutation]]:
        """How the start is held, with each axis first, and the goal, with its axes in any order."""

        def held(*axes: int) -> Permutation:
            words = (Turn(axis, WHOLE, 1).word for axis in axes)
            return self.permutation(np.concatenate([np.empty(0, np.int32), *words]))

        starts = [held(), held(1), held(2)]
        return list(product(starts, [*starts, held(0), held(0, 1), held(1, 0)]))

    def starts(self, homes: Permutation) -> NDArray[np.void]:
        """For each of the views, a state that has the token of `homes[cell]` in each cell."""
        seen = np.stack([goal.argsort()[homes[start]] for start, goal in self.views])
        cubes = np.zeros(len(seen), native.CUBE)
        cubes["centres"], cubes["wings"] = (
            seen[:, self.centres] // FACE,
            self.sources(self.wings, seen),
        )
        cubes["odd"] = list(map(is_odd, self.sources(self.corners, seen)))
        cubes["origin"] = np.arange(len(seen))
        return cubes

    def spelled(
        self,
        turns: list[Turn],
        first: Permutation,
        last: Permutation,
        cost: Callable[[Word], float],
    ) -> Word:
        """The cheapest word that does those turns to a cube that is seen as held by `first`, and
        leaves it seen as held by `last`. Either wide turn of an axis does, in another view."""
        best: dict[bytes, tuple[float, list[Word]]] = {first.tobytes(): (0, [])}
        for turn in turns:
            before, best = best, {}
            for view, (paid, words) in before.items():
                for word, after in self._ways(turn, np.frombuffer(view, np.uint16)):
                    if (total := paid + cost(word)) < best.get(after.tobytes(), (np.inf,))[0]:
                        best[after.tobytes()] = total, [*words, word]
        whole = (
            np.concatenate(
                [*words, self.rotations[np.frombuffer(view, np.uint16)[last.argsort()].tobytes()]]
            )
            for view, (_, words) in best.items()
        )
        return min(whole, key=cost)

    def _ways(self, turn: Turn, view: Permutation) -> Iterator[tuple[Word, Permutation]]:
        def made(layers: tuple[int, ...], quarters: int) -> Word:
            move = self._blocks[turn._replace(layers=layers, quarters=quarters)]
            return self._words[view[move[view.argsort()]].tobytes()]

        yield made(turn.layers, turn.quarters), view
        if turn.layers == WIDE:
            yield (
                made(OTHER_WIDE, 4 - turn.quarters),
                view[self._blocks[turn._replace(layers=WHOLE)]],
            )

    @cached_property
    def _blocks(self) -> dict[Turn, Permutation]:
        blocks = product(range(AXES), (*BLOCKS, OTHER_WIDE, WHOLE), (1, 2, 3))
        return {Turn(*it): self.permutation(Turn(*it).word) for it in blocks}

    @cached_property
    def _words(self) -> dict[bytes, Word]:
        return {move.tobytes(): turn.word for turn, move in self._blocks.items()}


frame = cache(Frame)
