"""What a job reports while it runs, and how it ends."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import TypeAlias

from cayley import celestial
from cayley.formats.text import plain

MOVES_SHOWN = 2000
"""In a notebook."""

Counts: TypeAlias = tuple[int, int, int]
"""The running counts (nL, nR, nX) along a word."""


@dataclass(slots=True)
class Sequenced:
    sequence: int = field(default=0, kw_only=True, compare=False, repr=False)
    """Its place in its job, after which `watch` can resume. Zero for progress."""


@dataclass(slots=True)
class Job(Sequenced):
    """The first event of every stream."""

    id: str


@dataclass(slots=True)
class DeviceChange(Sequenced):
    """A device was lost, or had no room. The work goes on on `device`, and keeps its best path."""

    device: str
    reason: str


@dataclass(slots=True)
class Progress(Sequenced):
    """A glimpse of the work. `total` is zero where the end is not known."""

    phase: str
    done: int
    total: int
    seconds_left: float = 0.0
    """What a long proof is expected to take from here, or zero."""


@dataclass(slots=True)
class Side:
    """One side of a cycle intersection search: its states, and where its bridge stands."""

    states: int
    distance: int
    counts: Counts

    @property
    def celestial(self) -> celestial.Point:
        return celestial.from_counts(*self.counts)


@dataclass(slots=True)
class Round(Sequenced):
    """A round of cycle intersection has ended."""

    number: int
    start: Side
    goal: Side


@dataclass(slots=True)
class Intersection(Sequenced):
    """A state that both sides have seen, and the length of the path through it."""

    round: int
    length: int
    start_counts: Counts
    goal_counts: Counts

    @property
    def start_celestial(self) -> celestial.Point:
        return celestial.from_counts(*self.start_counts)

    @property
    def goal_celestial(self) -> celestial.Point:
        return celestial.from_counts(*self.goal_counts)


@dataclass(slots=True)
class Solution(Sequenced):
    """A valid path, shorter than every one before it."""

    moves: list[str]
    method: str
    seconds: float

    @property
    def length(self) -> int:
        return len(self.moves)


@dataclass(slots=True)
class Bound(Sequenced):
    """A proof that no path is shorter than `length`."""

    length: int


class Outcome(StrEnum):
    OPTIMAL = "optimal"
    SOLVED = "solved"
    UNREACHABLE = "unreachable"
    GAVE_UP = "gave_up"


@dataclass(slots=True)
class Result(Sequenced):
    """How a search ended. `moves` is None where there is no path, and `reason` says why."""

    outcome: Outcome
    moves: list[str] | None
    lower_bound: int
    method: str
    device: str
    seconds: float
    reason: str = ""
    work: float = 0.0
    """The units that were spent."""
    family: str = ""
    """The built-in puzzle that this one is, or is recognised as. Empty if none."""

    @property
    def length(self) -> int | None:
        return None if self.moves is None else len(self.moves)

    def _repr_html_(self) -> str:
        import html  # kept off the start-up path

        facts = {
            "outcome": self.outcome.value,
            "reason": self.reason,
            "length": "" if self.length is None else f"{self.length:,}",
            "lower bound": f"{self.lower_bound:,}",
            "moves": " ".join((self.moves or [])[:MOVES_SHOWN])
            + " ..." * ((self.length or 0) > MOVES_SHOWN),
            "method": f"{self.method}, on {self.device}",
            "seconds": f"{self.seconds:.3f}",
        }
        # MathJax leaves `code` alone, so a `$` in a name stays a dollar sign.
        cell = '<tr><th>{}</th><td style="text-align:left"><code>{}</code></td></tr>'
        rows = (cell.format(name, html.escape(plain(it))) for name, it in facts.items() if it)
        return f'<table class="tex2jax_ignore mathjax_ignore">{"".join(rows)}</table>'


@dataclass(slots=True)
class RowResult(Sequenced):
    """The best so far for the row at `index` of a batch. A row's last one stands."""

    index: int
    result: Result


@dataclass(slots=True)
class Growth(Sequenced):
    """How many states lie at each distance. If it is not complete, `reason` names the limit."""

    layers: list[int]
    complete: bool
    reason: str

    @property
    def states(self) -> int:
        return sum(self.layers)

    @property
    def diameter(self) -> int | None:
        """The greatest distance. None unless it is complete."""
        return len(self.layers) - 1 if self.complete else None

    @property
    def mean(self) -> float | None:
        """Of the distances of all states. None unless it is complete."""
        total = sum(distance * count for distance, count in enumerate(self.layers))
        return total / self.states if self.complete else None


@dataclass(slots=True)
class Layer:
    """Some of the states at one distance."""

    distance: int
    states: list[list[str]]


@dataclass(slots=True)
class Alternative(Sequenced):
    """The next of all the short paths."""

    moves: list[str]


@dataclass(slots=True)
class Listing(Sequenced):
    """How a list of paths ended. If it is not `complete`, the result's `reason` says why."""

    result: Result
    count: int
    complete: bool
    paths: list[list[str]] = field(default_factory=list)
    """Empty in a stream, which has given them one by one."""


Event: TypeAlias = (
    Job
    | DeviceChange
    | Progress
    | Round
    | Intersection
    | Solution
    | Bound
    | Result
    | RowResult
    | Growth
    | Alternative
    | Listing
)
