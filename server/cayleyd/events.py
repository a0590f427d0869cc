"""What searches report while they run, and how they end."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TypeAlias

from cayleyd.arrays import Word


@dataclass(frozen=True)
class Progress:
    """A glimpse of the work. It may be dropped without loss."""

    phase: str
    done: int = 0
    total: int = 0
    """Zero where the end is not known."""
    seconds_left: float = 0.0
    """What a proof is expected to take from here. Zero where that is not known."""


@dataclass(frozen=True)
class Side:
    """One side of a cycle intersection search after a round."""

    states: int
    distance: int
    """From the bridge to the state that this side steers for."""
    counts: tuple[int, int, int]
    """The running counts (nL, nR, nX) of the moves that lead to the bridge."""


@dataclass(frozen=True)
class Round:
    number: int
    start: Side
    goal: Side


@dataclass(frozen=True)
class Intersection:
    """A state that both sides have seen, with the running counts by which each came to it."""

    round: int
    length: int
    start_counts: tuple[int, int, int]
    goal_counts: tuple[int, int, int]


@dataclass(frozen=True)
class Solution:
    """A path. The engine replays it, and passes it on only if it is the shortest so far."""

    path: Word
    method: str


@dataclass(frozen=True)
class Bound:
    """A proof that no path is shorter than `length`."""

    length: int


@dataclass(frozen=True)
class Unreachable:
    """A proof that there is no path."""

    reason: str


@dataclass(frozen=True)
class DeviceChange:
    """A device was lost, or had no room. The method starts anew on `device`, with its best path."""

    device: str
    reason: str


Event: TypeAlias = DeviceChange | Progress | Round | Intersection | Solution | Bound | Unreachable


class Outcome(StrEnum):
    OPTIMAL = "optimal"
    SOLVED = "solved"
    UNREACHABLE = "unreachable"
    GAVE_UP = "gave_up"


@dataclass(frozen=True)
class Result:
    outcome: Outcome
    path: Word | None
    lower_bound: int
    method: str
    device: str
    seconds: float
    reason: str = ""
    """Why the state is unreachable, or which limit the search gave up at."""
    work: float = 0.0
