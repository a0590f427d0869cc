"""The protocol-free facade: solve, shorten, scramble, distances and growth."""

from cayleyd.engine.batch import Row, RowResult
from cayleyd.engine.distances import Comparison, DistanceBlock, Kind
from cayleyd.engine.facade import Engine, Info, Status, TableStatus
from cayleyd.engine.growth import Growth
from cayleyd.engine.layers import Shell, Wanted
from cayleyd.engine.listing import Alternatives, Listing
from cayleyd.engine.solver import Request

__all__ = [
    "Alternatives",
    "Comparison",
    "DistanceBlock",
    "Engine",
    "Growth",
    "Info",
    "Kind",
    "Listing",
    "Request",
    "Row",
    "RowResult",
    "Shell",
    "Status",
    "TableStatus",
    "Wanted",
]
