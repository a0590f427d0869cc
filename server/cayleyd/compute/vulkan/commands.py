"""What a device can be told to do. Each command sees all that those before it wrote."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from cayleyd.compute.vulkan.buffers import DeviceBuffer

NONE = 0xFFFFFFFF
"""As dispatch.glsl has it."""


class Shader(NamedTuple):
    name: str
    shape: tuple[int, ...] = ()
    """Its specialisation constants. Each shape is compiled anew."""


class Job(NamedTuple):
    """A shader's threads, which are cut into as many dispatches as they need."""

    shader: str
    buffers: Sequence[DeviceBuffer]
    constants: Sequence[int]
    """Those that follow the range of threads."""
    threads: int
    trips: int
    """About how many loop trips a thread takes."""
    shape: tuple[int, ...] = ()


class Dispatch(NamedTuple):
    shader: Shader
    buffers: Sequence[DeviceBuffer]
    constants: Sequence[int]
    groups: int = 0
    rows: int = 1
    """Of so many workgroups each."""
    grid: int | None = None
    """In place of `groups`: where in its first buffer an earlier shader has written the counts."""


class Copy(NamedTuple):
    source: DeviceBuffer
    start: int
    target: DeviceBuffer
    offset: int
    size: int


Command: TypeAlias = Dispatch | Copy


def fill(buffer: DeviceBuffer, value: int) -> Job:
    return Job("fill", (buffer,), (value,), buffer.size // 4, 1)
