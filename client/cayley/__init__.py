"""The library of cayleyd, which finds short paths in permutation puzzles."""

from cayley.client import AsyncClient, Client
from cayley.errors import BadInput, Busy, CayleyError, Denied, Disconnected, Exhausted, ServerError
from cayley.events import (
    Bound,
    Event,
    Growth,
    Intersection,
    Job,
    Outcome,
    Progress,
    Result,
    Round,
    RowResult,
    Side,
    Solution,
)
from cayley.notebook import State
from cayley.puzzles import Definition, Row
from cayley.reports import (
    Distance,
    DistanceKind,
    Distances,
    Info,
    JobInfo,
    JobState,
    Method,
    Option,
    Status,
    Table,
)
from cayley.version import __version__

__all__ = [
    "AsyncClient",
    "BadInput",
    "Bound",
    "Busy",
    "CayleyError",
    "Client",
    "Definition",
    "Denied",
    "Disconnected",
    "Distance",
    "DistanceKind",
    "Distances",
    "Event",
    "Exhausted",
    "Growth",
    "Info",
    "Intersection",
    "Job",
    "JobInfo",
    "JobState",
    "Method",
    "Option",
    "Outcome",
    "Progress",
    "Result",
    "Round",
    "Row",
    "RowResult",
    "ServerError",
    "Side",
    "Solution",
    "State",
    "Status",
    "Table",
    "__version__",
]
