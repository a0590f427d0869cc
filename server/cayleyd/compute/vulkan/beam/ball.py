"""A goal ball as it lies on a device: the hashes of its states, as ball.glsl has them."""

from functools import partial
from typing import NamedTuple

import numpy as np

from cayleyd.compute.beams import TableLayout
from cayleyd.compute.vulkan.beam.control import DEPTHS
from cayleyd.compute.vulkan.beam.tokens import zobrist
from cayleyd.compute.vulkan.commands import NONE, Job, fill
from cayleyd.compute.vulkan.device import Device
from cayleyd.compute.vulkan.pages import ALIGNMENT, Arena, page_bits
from cayleyd.compute.vulkan.residents import Resident
from cayleyd.descriptions import Description
from cayleyd.native.budget import Budget

SLOTS_A_STATE = 3
MEMORY_SHARE = 0.1
MOST_KEY_BYTES = 320 << 20
"""More would save a step or two of a run, and take seconds to upload."""


class Ball(NamedTuple):
    arena: Arena
    pages: list[int]
    slots: int
    depth: int
    """It has the host's layers up to this one: all that are within the device's limits."""


def resident(device: Device, layout: TableLayout, budget: Budget) -> Resident[Ball]:
    room = min(device.limits.ball_states, MEMORY_SHARE * device.memory.limit / (8 * SLOTS_A_STATE))
    room = min(room, MOST_KEY_BYTES / (8 * layout.ball.moves.words))
    depth = max(0, int(np.cumsum(layout.ball.sizes).searchsorted(room, "right")) - 1)
    upload = partial(_upload, device, layout, depth, budget)
    return device.residents.get(("ball", layout.scoring.problem, depth), upload, budget)


def _upload(device: Device, layout: TableLayout, depth: int, budget: Budget) -> Resident[Ball]:
    layers, goal = layout.ball, layout.scoring.goal
    count, *inner = np.cumsum(layers.sizes[: depth + 1])[::-1].tolist() + [0] * DEPTHS
    slots, labels, words = SLOTS_A_STATE * count, int(goal.max()) + 1, 2 * layers.moves.words
    arena = Arena(device, 8 * slots + ALIGNMENT)
    pages = arena.array(slots, 8)
    addresses = device.upload(np.array(pages, np.uint64), budget)
    keys = device.upload(zobrist()[:labels, : len(goal)], budget)
    shape = len(goal), max(1, (labels - 1).bit_length()), words, page_bits(device), slots
    jobs = [fill(buffer, NONE) for buffer in arena.buffers]
    step = min(device.limits.staging_bytes, device.limits.binding_bytes) // (4 * words)
    for first in range(0, count, step):
        states = layers.store.take(np.arange(first, min(first + step, count)))
        buffers = addresses, device.upload(states, budget), keys
        constants = *shape, first, *inner[: DEPTHS - 1]
        device.run(
            [*jobs, Job("ball_enter", buffers, constants, len(states), len(goal))], budget, arena
        )
        jobs = []
    template = f"goal ball of {{}}: depth {depth}, {count:,} states"
    return Resident(
        Ball(arena, pages, slots, depth),
        Description(template, layout.scoring.description.puzzle),
        arena.nbytes,
    )
