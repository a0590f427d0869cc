"""What a device is asked to stay within. Lavapipe enforces none of its own limits."""

import os
from dataclasses import dataclass

from cayleyd import machine
from cayleyd.compute.vulkan.adapters import Adapter
from cayleyd.compute.vulkan.buffers import shares_memory
from cayleyd.errors import DeviceError

HEAP_SHARE, HOST_SHARE = 0.8, 0.25
"""The device's budget by default: that much of its memory, and of the host's where that is it."""


@dataclass(frozen=True)
class Limits:
    binding_bytes: int
    groups: int
    first_work: int
    """The loop trips of all threads in a submission, before any has been timed."""
    work: int
    """And the most, however fast the last ones were."""
    staged: bool
    """Whether bytes reach the device's buffers by way of a mapped one."""
    ball_states: int
    trips: int = 1 << 14
    """The loop trips of one thread. Lavapipe silently ends loops at four times as many."""
    staging_bytes: int = 1 << 26

    @staticmethod
    def of(adapter: Adapter) -> "Limits":
        return Limits(
            binding_bytes=min(adapter.binding_bytes, 1 << (31 if adapter.discrete else 30)),
            groups=adapter.groups,
            first_work=1 << (28 if adapter.discrete else 22 if adapter.software else 24),
            work=1 << (38 if adapter.discrete else 23 if adapter.software else 32),
            staged=not shares_memory(adapter),
            ball_states=1 << (18 if adapter.software else 26),
        )


def memory_limit(adapter: Adapter) -> int:
    if asked := os.environ.get("CAYLEY_DEVICE_MEMORY", "").strip():
        if not asked.isdecimal():
            raise DeviceError(f"CAYLEY_DEVICE_MEMORY must be a number of MiB, but is {asked!r}")
        return int(asked) << 20
    own = int(HEAP_SHARE * adapter.memory_bytes)
    return own if adapter.discrete else min(own, int(HOST_SHARE * machine.usable_memory()))
