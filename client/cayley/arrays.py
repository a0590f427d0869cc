"""States and distances as NumPy arrays. Only the calls that need them import this.

An array holds a state's labels if all are whole numbers, and else their ranks in natural order.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from importlib.util import find_spec
from typing import Any, TypeAlias

from cayley.errors import BadInput, Exhausted
from cayley.v1 import puzzle_pb2

if not find_spec("numpy"):
    raise BadInput("arrays need NumPy: pip install numpy")

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array: TypeAlias = NDArray[Any]

WHOLE = re.compile("0|-?[1-9][0-9]{0,17}")
PART_CELLS = 1 << 19
MOST_LABELS = 65_535


def checked(dtype: DTypeLike) -> np.dtype[Any]:
    try:
        if (kind := np.dtype(dtype)).kind in "iuf":
            return kind
    except TypeError:
        pass
    raise BadInput(f"dtype must be a type of numbers, not {dtype!r}")


def _fill(target: Array, part: puzzle_pb2.States, packed: bytes) -> None:
    labels, indices = part.labels[:], np.frombuffer(packed, "u1" if part.narrow else "<u2")
    ranks = np.arange(len(labels))
    values = np.array(labels, np.int64) if all(map(WHOLE.fullmatch, labels)) else ranks
    if not np.array_equal(values.astype(target.dtype), values):
        raise BadInput(f"{target.dtype} cannot hold labels from {values.min()} to {values.max()}")
    if np.array_equal(values, ranks):
        target[:] = indices
    else:
        values.astype(target.dtype).take(indices, out=target, mode="clip")


def _cells_in(part: puzzle_pb2.States, packed: bytes) -> int:
    return len(packed) // (1 if part.narrow else 2)


def unpacked(part: puzzle_pb2.States, dtype: DTypeLike = np.int64) -> Array:
    """A state a row."""
    _fill(cells := np.empty(_cells_in(part, packed := part.packed), dtype), part, packed)
    return cells.reshape(-1, part.cells)


def gathered(parts: Iterable[puzzle_pb2.States], shape: Sequence[int], dtype: DTypeLike) -> Array:
    """Of just so many states, which are written where they belong as they come."""
    cells, done = np.empty(0, dtype), 0
    for part in parts:
        if not done:
            cells = np.empty(math.prod(shape) * part.cells, dtype)
        size = _cells_in(part, packed := part.packed)
        _fill(cells[done : done + size], part, packed)
        done += size
    return cells.reshape(*shape, len(cells) // max(1, math.prod(shape)))


def with_depths(states: Array) -> tuple[Array, Array]:
    count, steps, _ = states.shape
    return states, np.tile(np.arange(steps), (count, 1))


def layered(
    parts: Sequence[tuple[int, puzzle_pb2.States]], dtype: DTypeLike
) -> tuple[Array, Array]:
    """The states, and the distance of each."""
    counts = [_cells_in(part, part.packed) // part.cells for _, part in parts]
    states = gathered((part for _, part in parts), [sum(counts)], dtype)
    return states, np.repeat(np.array([distance for distance, _ in parts], np.int64), counts)


def packed(given: Any) -> Iterator[puzzle_pb2.States] | None:
    """The parts for an array or a tensor of whole numbers, with a state a row. None for others."""
    states = np.asarray(given.cpu() if hasattr(given, "cpu") else given)
    if states.ndim != 2 or states.dtype.kind not in "iu" or not states.size:
        return None
    step = max(1, PART_CELLS // states.shape[1])
    return (_packed(states[at : at + step]) for at in range(0, len(states), step))


def _packed(states: Array) -> puzzle_pb2.States:
    if len(labels := np.unique(states)) > MOST_LABELS:
        raise BadInput(f"the states have {len(labels):,} different labels")
    indices = labels.searchsorted(states).astype("<u2").tobytes()
    names = map(str, labels.tolist())
    return puzzle_pb2.States(cells=states.shape[1], labels=names, packed=indices)


def distances(parts: Iterable[bytes], rows: int, paired: bool) -> Array:
    values = np.frombuffer(b"".join(parts), "<i4").astype(np.int64)
    if unproved := np.count_nonzero(values < -1):
        raise Exhausted(
            f"the time ran out with {unproved:,} of {len(values):,} distances unproved: "
            "give more, or take their lower bounds from `distance`",
            "REASON_OUT_OF_TIME",
        )
    return values if paired else values.reshape(rows, -1)


def scores(answer: Any, count: int) -> bytes:
    """What a scorer returned for so many states. A column will do for a row."""
    if hasattr(answer, "detach"):  # a tensor, wherever it lies
        answer = answer.detach().cpu().float()
    try:
        values = np.asarray(answer)
    except ValueError:
        values = np.asarray(None)
    if values.dtype.kind not in "biuf":
        raise BadInput(f"the scorer must give numbers, and gave {type(answer).__name__}")
    if values.shape not in ((count,), (count, 1)):
        raise BadInput(
            f"the scorer gave the shape {values.shape} for {count} states, not ({count},)"
        )
    with np.errstate(over="ignore"):
        return values.astype("<f4").tobytes()
