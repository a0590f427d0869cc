"""What every device can do. All give the same output, but for the ties that a beam breaks."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from cayleyd.arrays import Indices, Keys, State, Word
from cayleyd.compute.beams import Beam, Stride, TableLayout, Widths
from cayleyd.compute.lessons import Learner, Lessons
from cayleyd.memory import Memory
from cayleyd.native.budget import Budget
from cayleyd.native.moves import MoveSet
from cayleyd.puzzles.puzzle import Puzzle

Distances: TypeAlias = NDArray[np.uint32]

Codes: TypeAlias = NDArray[np.uint64]
"""A distance in the high half and a column in the low half, so that ties go to the first."""

MetricName: TypeAlias = Literal["manhattan", "hamming", "breakpoints"]
METRICS: tuple[MetricName, ...] = get_args(MetricName)


def is_ring(puzzle: Puzzle) -> bool:
    """Whether some move turns the whole row by one cell, so that its two ends are neighbours."""
    turn = np.roll(np.arange(puzzle.cells), 1)
    likely = puzzle.generators[np.isin(puzzle.generators[:, 0], (1, puzzle.cells - 1))]
    return any(
        (move == turn).all() or (turn[move] == np.arange(len(move))).all() for move in likely
    )


@dataclass(frozen=True)
class Metric:
    """A distance between states.

    Breakpoints are the unordered pairs of neighbouring labels in one state that are left over once
    each is matched with an equal pair in the other. With repeated labels, a pair that one state
    has three times and the other once makes two.
    """

    name: MetricName
    ring: bool = False
    """Whether the last cell is a neighbour of the first."""
    permutations: bool = False
    """A promise that every state holds each label once, which allows a quicker count."""

    @property
    def code(self) -> int:
        """The number by which kernels and shaders know it."""
        return METRICS.index(self.name)

    def pairs(self, cells: int) -> int:
        """How many pairs of neighbours a state has."""
        return cells if self.ring and cells > 2 else cells - 1


@dataclass(frozen=True, eq=False)
class Space:
    """The states whose labels are below `labels`, with a puzzle's moves or else their undoing."""

    puzzle: Puzzle
    labels: int
    backward: bool = False

    @property
    def moves(self) -> MoveSet:
        return self.puzzle.compiled(self.labels, self.backward)

    def blank(self, count: int, memory: Memory) -> Keys:
        """Room on the host for `count` keys, which counts against `memory` while it lives."""
        return memory.zeros((count, self.moves.words), np.uint64)

    @property
    def width(self) -> int:
        """The bits that a cell takes in a key."""
        return 16 if self.labels > 256 else max(1, (self.labels - 1).bit_length())


class Batch(Protocol):
    """States that lie on the device that made them, and that only it may be handed."""

    @property
    def space(self) -> Space: ...

    @property
    def keys(self) -> Keys:
        """All the states, on the host. No search needs them there."""

    def __len__(self) -> int: ...

    def take(self, rows: Indices, budget: Budget) -> Keys:
        """Some of the states, on the host."""

    def select(self, rows: Indices, budget: Budget) -> "Batch":
        """Some of the states, left where they are. `rows` must rise."""

    def rows_of(self, key: Keys, budget: Budget) -> Indices:
        """Where one state is, in rising order."""


class StateSet(Protocol):
    """A set of states that lies on a device, and remembers where each came from."""

    def __len__(self) -> int: ...

    def add(self, batch: Batch, budget: Budget) -> None: ...

    def among(self, batch: Batch, budget: Budget) -> Keys:
        """The states of the batch that it holds, in the batch's order."""

    def origin(self, key: Keys, budget: Budget) -> tuple[int, int] | None:
        """Which call of `add` first brought one state, and in which row."""


class Sizer(Protocol):
    """Measures the cycles that repeated words trace from one state, each cut off at a limit."""

    def moves(self, words: Word) -> Indices: ...

    def sizes(self, words: Word) -> tuple[Indices, Indices]:
        """The moves and the distinct states in each."""


class Placements(NamedTuple):
    """The graph of a pattern table. `native/patterns.pyi` says how it is numbered."""

    homes: Indices
    high: NDArray[np.uint32]
    low: NDArray[np.uint32]


class Assignment(NamedTuple):
    """The device for one piece of work."""

    compute: "Compute"
    record: Callable[[int, float], None]
    """To be told how many units of the work took how many seconds."""


class Nearest(NamedTuple):
    """For each query, its closest states: closest first, and in the batch's order among equals."""

    columns: Indices
    distances: Distances

    @classmethod
    def decode(cls, codes: Codes) -> "Nearest":
        return cls((codes & 0xFFFFFFFF).astype(np.int64), (codes >> 32).astype(np.uint32))


class Compute(ABC):
    """A device. Any thread may call it."""

    name: str
    required = False
    """Whether the user asked for it in place of the CPU. Work that it cannot do is then refused."""

    @property
    def builder(self) -> "Compute":
        """Where to build tables that are chosen by the time that they take."""
        return self

    def assign(self, kind: Hashable, size: int, budget: Budget) -> Assignment:
        """Where work of that kind, and of that many units, is to be done."""
        return Assignment(self, lambda units, seconds: None)

    def cards(self, seconds: float) -> "Sequence[Card]":
        """Those that can work beside the cores for so long."""
        return ()

    def recover(self) -> "tuple[Compute, str]":
        """After `DeviceLost`: the device to go on with, and a few words that say so."""
        return self, "the work goes on"

    @abstractmethod
    def beam(
        self,
        layout: TableLayout,
        start: NDArray[np.uint8],
        widths: Widths,
        seed: int,
        budget: Budget,
    ) -> Beam: ...

    @abstractmethod
    def learner(self, lessons: Lessons, budget: Budget) -> Learner: ...

    @abstractmethod
    def growth(self, space: Space, origins: State, budget: Budget) -> Iterator[int]:
        """The size of each breadth-first layer after that of the origins, which are one a row."""

    @abstractmethod
    def measure(self, distances: NDArray[np.uint8], graph: Placements, budget: Budget) -> None:
        """Fills in each placement's distance from the homes, or 255 if it is at least that."""

    @abstractmethod
    def state_set(self, space: Space, budget: Budget) -> StateSet: ...

    @abstractmethod
    def common(self, ours: Batch, theirs: Batch, budget: Budget) -> Keys:
        """The states of `theirs` that are also in `ours`, in their order."""

    @abstractmethod
    def sizer(self, space: Space, origin: State, limit: int, budget: Budget) -> Sizer: ...

    @abstractmethod
    def upload(self, space: Space, keys: Keys, budget: Budget) -> Batch: ...

    @abstractmethod
    def children(self, batch: Batch, budget: Budget) -> Batch:
        """State `i * moves + move` is `move` applied to state `i`."""

    @abstractmethod
    def cycles(
        self, space: Space, origin: State, words: Word, counts: Indices, budget: Budget
    ) -> Batch:
        """The first `counts[i]` states that repeating `words[i]` shows, the origin among them."""

    @abstractmethod
    def matrix(self, metric: Metric, queries: State, batch: Batch, budget: Budget) -> Distances:
        """A row for each query, and a column for each state."""

    @abstractmethod
    def paired(self, metric: Metric, queries: State, batch: Batch, budget: Budget) -> Distances:
        """From each query to the state of the same number."""

    @abstractmethod
    def nearest(
        self, metric: Metric, queries: State, batch: Batch, count: int, budget: Budget
    ) -> Nearest:
        """The `count` closest states, or all of them if the batch has no more."""


class Card(Compute):
    """A device that is not the CPU."""

    label: str
    """Tells it from the machine's others."""

    @abstractmethod
    def rate(self, layout: TableLayout, budget: Budget) -> float:
        """The states a second that its beams have lately expanded, all together."""

    @abstractmethod
    def advance(self, strides: Sequence[Stride], budget: Budget) -> None:
        """Advances its beams in shared dispatches. One that lacks memory is left behind."""
