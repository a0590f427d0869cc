"""Breadth-first search of a coset space, in a table of two or four bits a state."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import State
from cayleyd.errors import Exhausted
from cayleyd.native.budget import Budget
from cayleyd.native.coset_tables import Bounds, Sweep
from cayleyd.puzzles.symmetry import Symmetry
from cayleyd.tables.cosets.space import Space


class Rows(Protocol):
    """A table's rows, in blocks. At most one is held for reading, and one for changing."""

    blocks: list[range]

    def read(self, block: range) -> NDArray[np.uint64]: ...

    def change(self, block: range) -> NDArray[np.uint64]: ...


class InMemory:
    def __init__(self, shape: tuple[int, int], budget: Budget) -> None:
        self.table, self.blocks = budget.memory.zeros(shape, np.uint64), [range(shape[0])]

    def read(self, block: range) -> NDArray[np.uint64]:
        return self.table

    change = read


class OnDisk:
    """In a file with no name, which goes when it is closed or the process ends."""

    def __init__(self, shape: tuple[int, int], room: int, folder: Path, budget: Budget) -> None:
        rows, words = shape
        step = max(1, room // (2 * 8 * words))
        self.blocks = [range(first, min(first + step, rows)) for first in range(0, rows, step)]
        self._source, self._target = (budget.memory.zeros((step, words), np.uint64) for _ in "st")
        self._changing = range(0)
        try:
            self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
            os.posix_fallocate(self._file.fileno(), 0, 8 * rows * words)
        except OSError as error:
            size = 8 * rows * words >> 20
            raise Exhausted(f"the disk cannot hold {size:,} MiB: {error.strerror}") from None

    def read(self, block: range) -> NDArray[np.uint64]:
        return self.change(block) if block == self._changing else self._load(block, self._source)

    def change(self, block: range) -> NDArray[np.uint64]:
        if block != self._changing:
            self._file.seek(self._changing.start * self._target[0].nbytes)
            self._file.write(self._target[: len(self._changing)].reshape(-1).data)
            self._changing = block
            self._load(block, self._target)
        return self._target[: len(block)]

    def close(self) -> None:
        self._file.close()

    def _load(self, block: range, room: NDArray[np.uint64]) -> NDArray[np.uint64]:
        self._file.seek(block.start * room[0].nbytes)
        self._file.readinto(room[: len(block)].data)
        return room[: len(block)]


class Search:
    """From some states of the space, which with symmetries must be a symmetric set."""

    def __init__(self, space: Space, bits: int, rows: Rows, sources: State, budget: Budget) -> None:
        self._space, self._bits, self._rows, self._code = space, bits, rows, 1
        self._class_sizes = space.cosets.base.class_sizes
        self._counts = budget.memory.zeros((3, len(self._class_sizes)), np.int32)
        self._sweep = Sweep(space.cosets, bits, self._counts, budget)
        self.sizes: list[int] = []
        self.exhausted = False

        self._bounds = bounds = Bounds(
            space.cosets, np.zeros((1, 1), np.uint64), bits, [], sources.shape[1]
        )
        cells = np.arange(sources.shape[1])
        space.add_view(bounds, Symmetry(cells[:0], cells), False, 0)
        places = np.unique(bounds.places(sources.astype(np.uint8), 0))
        classes, entries = np.divmod(places[places >= 0], space.cosets.row_entries)
        for block in rows.blocks:
            own = (classes >= block.start) & (classes < block.stop)
            words, shifts = np.divmod(entries[own] * bits, 64)
            ones = np.uint64(1) << shifts.astype(np.uint64)
            np.bitwise_or.at(rows.change(block), (classes[own] - block.start, words), ones)
        self._counts[1:] = np.bincount(classes, minlength=len(self._class_sizes))
        self._conclude()

    @staticmethod
    def nbytes(space: Space, budget: Budget) -> int:
        """What it holds beside the rows."""
        classes, words = space.shape(4)
        return 12 * classes + 8 * (words + 8) * budget.threads

    def layers(self) -> Iterator[int]:
        """The sizes of the further ones."""
        while not self.exhausted:
            self._grow()
            if not self.exhausted:
                yield self.sizes[-1]

    def last_layer(self) -> Iterator[NDArray[np.uint8]]:
        """Its states, a class of the base at a time, in the labels of the goal."""
        code, mask = self._code - self.exhausted, np.uint64((1 << self._bits) - 1)
        for block in self._rows.blocks:
            for row in np.flatnonzero(self._counts[0, block.start : block.stop]).tolist():
                states = self._space.fibre(block.start + row)
                entries = self._bounds.places(states, 0) % self._space.cosets.row_entries
                words, shifts = np.divmod(entries * self._bits, 64)
                codes = self._rows.read(block)[row, words] >> shifts.astype(np.uint64) & mask
                yield self._space.images(states[codes == code], block.start + row)

    @property
    def depths(self) -> list[int]:
        """For each code, the least distance of its states."""
        last = len(self.sizes) - 1 + self.exhausted
        later = range(last - self._code + 2, last - self._code + (1 << self._bits))
        return [len(self.sizes), 0, *later]

    def _grow(self) -> None:
        rows, sweep = self._rows, self._sweep
        if self._code + 1 == 1 << self._bits:
            for block in rows.blocks:
                sweep.age(rows.change(block), block.start)
            self._code -= 1
        sources = [it for it in rows.blocks if self._counts[0, it.start : it.stop].any()]
        for block in rows.blocks:
            target = rows.change(block)
            for source in sources:
                sweep.relax(target, block.start, rows.read(source), source.start, self._code)
        self._code += 1
        self._conclude()

    def _conclude(self) -> None:
        last, fresh, _ = self._counts
        if size := int(np.einsum("i,i", fresh, self._class_sizes, dtype=np.int64)):
            last[:], fresh[:] = fresh, 0
            self.sizes.append(size)
        self.exhausted = not size
