"""What the host and the beam's shaders tell each other, as beam.glsl has it."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cayleyd.compute.vulkan.commands import NONE

DEPTHS, FORGOTTEN = 8, 4096
LEAST_MEMORY, MEMORY_LAYERS, MOST_SURPLUS = 1 << 15, 2, 3
"""As beam_plan.comp has them."""

ARRAYS = "even", "odd", "scores", "winners", "tallies", "totals", "seen", "ball"
_COUNTERS = (
    "steps width room seed ball_score copies until cost_limit patience"
    " cost count expanded best_score best_cost cutoff wanted least fresh slots remembered age"
    f" start {' '.join(ARRAYS)} ball_slots trail trail_pages"
)
RUN = np.dtype(
    [
        *((name, np.uint32) for name in _COUNTERS.split()),
        ("arrivals", np.uint32, DEPTHS),
        ("surplus", np.float32),
    ]
)


class Grid(IntEnum):
    """Where the workgroup counts of each pass lie."""

    SCORE, TILES, TALLY, CUTOFF = range(0, 48, 12)


HEADER = np.dtype(
    [
        ("grids", np.uint32, 3 * len(Grid)),
        *((name, np.uint32) for name in ("members", "parts", "tile_size")),
    ]
)


class Capacity(NamedTuple):
    """How many states a run of some width may have in a layer, and its slots for those seen."""

    layer: int
    slots: int

    @staticmethod
    def of(width: int) -> "Capacity":
        """A layer has some slack, since how many of the chosen will be new is only guessed."""
        remembered = max(LEAST_MEMORY, MEMORY_LAYERS * width)
        return Capacity(width + width // 4 + 8, -(-(remembered + width) // 128) * 256)


def new_run(seed: int, ball_score: int, copies: int) -> NDArray[np.void]:
    run = np.zeros((), RUN)
    run["seed"], run["ball_score"] = (seed ^ seed >> 32) & NONE, min(ball_score, NONE)
    run["copies"], run["count"], run["surplus"] = copies, 1, 1
    run["best_score"] = run["least"] = run["fresh"] = run["arrivals"] = NONE
    return run
