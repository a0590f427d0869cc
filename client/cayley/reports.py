"""The answers to questions about puzzles and about the daemon."""

from enum import IntEnum, StrEnum
from typing import NamedTuple


class Info(NamedTuple):
    name: str
    cells: int
    moves: list[str]
    orbits: list[int]
    """The size of each set of cells that the moves mix."""
    order: int | None
    """Of the group. None where it could not be established in the time."""
    family: str = ""
    """The built-in puzzle that this one is, or is recognised as. Empty if none."""
    move_count: int = 0
    """`moves` has only the first million."""


class Family(NamedTuple):
    """One form of the names of built-in puzzles."""

    name: str
    sizes: str
    """Such as `n/k`. Those in square brackets may be left out."""
    summary: str
    example: str
    moves: list[str]
    """The first of the example's."""
    in_sets: str
    """The family with the names that Kaggle's submissions give to these moves, if they differ."""


class Outline(NamedTuple):
    """Of a built-in puzzle."""

    name: str
    cells: int
    goal: list[str] | None
    net: list[list[complex]]
    """The corners of each cell in a picture. Empty unless it is built from its geometry."""
    colours: dict[str, str]
    """Of the goal's labels, likewise."""


class DistanceKind(IntEnum):
    EXACT = 0
    AT_LEAST = 1
    UNREACHABLE = 2


class Distance(NamedTuple):
    """How far it is to the state at `column` of the second list."""

    column: int
    value: int
    kind: DistanceKind


class Distances(NamedTuple):
    """Many distances in four lists of one length, in the order of the first list's rows."""

    rows: list[int]
    columns: list[int]
    values: list[int]
    kinds: list[int]


class Option(NamedTuple):
    name: str
    default: str
    description: str


class Method(NamedTuple):
    name: str
    summary: str
    options: list[Option]


class Table(NamedTuple):
    description: str
    size: int
    """In bytes."""


class Usage(NamedTuple):
    user: str
    """Empty for all whom the caller may not see."""
    running: int
    queued: int
    cores: float
    """The most that the user may keep busy now."""
    memory: int


class Status(NamedTuple):
    version: str
    pid: int
    uptime_seconds: float
    jobs: int
    threads: int
    memory_used: int
    memory_limit: int
    tables: list[Table]
    devices: list[str]
    workers: int | None
    """Of its cluster, if it has one."""
    residents: list[Table]
    """What stays on its Vulkan devices."""
    users: list[Usage]
    """Those who have work."""
    cpu_seconds: float
    """What it has taken so far, on all cores."""


class Check(NamedTuple):
    subject: str
    passed: bool
    detail: str
    """What was found and, for a failure, how to mend it."""


class JobState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    CANCELLED = "cancelled"
    FAILED = "failed"


class JobInfo(NamedTuple):
    id: str
    user: str
    kind: str
    subject: str
    state: JobState
    created: float
    """In seconds since 1970."""
    seconds: float
    spent: float
    rows: int
    solved: int
    length: int
    """The moves in all its best paths."""
    error: str
    note: bytes
    """What a batch was given as its note. Lists leave it empty."""
