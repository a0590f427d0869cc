"""Blocks of distances as messages."""

import numpy as np

from cayley.v1.requests_pb2 import MeasureResponse
from cayleyd.engine.distances import Comparison, DistanceBlock, Kind

SPELLINGS = {Kind.EXACT: "{}", Kind.AT_LEAST: ">={}", Kind.UNREACHABLE: "unreachable"}
SMALL_VALUES = 100
"""Below it, spelling every value is quicker than finding those that occur."""


def listed(block: DistanceBlock) -> MeasureResponse:
    return MeasureResponse(
        rows=block.rows.tolist(),
        columns=block.columns.tolist(),
        values=block.values.tolist(),
        kinds=block.kinds.tolist(),
    )


def packed(block: DistanceBlock) -> MeasureResponse:
    values = block.values.astype(np.int64)
    coded = np.choose(block.kinds, [values, -2 - values, -1])
    return MeasureResponse(packed=coded.astype("<i4").tobytes())


def as_csv(block: DistanceBlock, asked: Comparison) -> MeasureResponse:
    """Each different field is spelled once, since a matrix may have millions."""
    if (most := block.values.max()) < SMALL_VALUES:
        values, places = np.arange(most + 1, dtype=np.uint32), block.values.astype(np.intp)
    else:
        values, places = np.unique(block.values, return_inverse=True)
    kinds = list(Kind)[: block.kinds.max() + 1]
    words = [SPELLINGS[kind].format(value) for value in values.tolist() for kind in kinds]
    places = places * len(kinds) + block.kinds
    if asked.nearest:
        entries = zip(block.rows.tolist(), block.columns.tolist(), places.tolist(), strict=True)
        lines = (f"{row},{column},{words[place]}\n" for row, column, place in entries)
        return MeasureResponse(csv="".join(lines).encode())
    fields = np.array([word + end for word in words for end in ",\n"], "S")
    last = asked.paired | (block.columns == len(asked.b) - 1)
    return MeasureResponse(csv=fields.take(2 * places + last).tobytes().translate(None, b"\0"))
