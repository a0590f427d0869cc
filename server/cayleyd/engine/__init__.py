"""The protocol-free facade: solve, shorten, scramble, distances and growth."""

from cayleyd.engine.attempt import Request
from cayleyd.engine.batch import Row, RowResult
from cayleyd.engine.facade import Engine, Info, Status, TableStatus
from cayleyd.engine.growth import Growth

__all__ = ["Engine", "Growth", "Info", "Request", "Row", "RowResult", "Status", "TableStatus"]
