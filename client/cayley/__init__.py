"""The library of cayleyd, which finds short paths in permutation puzzles."""

from cayley.client import AsyncClient, Client
from cayley.errors import BadInput, CayleyError, Exhausted, ServerError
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
from cayley.puzzles import Definition, Row
from cayley.reports import Distance, DistanceKind, Distances, Info, Method, Option, Status, Table
from cayley.version import __version__

__all__ = [
    "AsyncClient",
    "BadInput",
    "Bound",
    "CayleyError",
    "Client",
    "Definition",
    "Distance",
    "DistanceKind",
    "Distances",
    "Event",
    "Exhausted",
    "Growth",
    "Info",
    "Intersection",
    "Job",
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
    "Status",
    "Table",
    "__version__",
]
