"""Arrays of any size, as pages.glsl reads them."""

from cayleyd.compute.vulkan.buffers import DeviceBuffer
from cayleyd.compute.vulkan.device import Device

PAGE_BYTES, BUFFER_BYTES = 64 << 20, 512 << 20
"""Smaller pages waste less of a buffer, and larger buffers take fewer allocations."""
ALIGNMENT = 256


def page_bits(device: Device) -> int:
    return min(PAGE_BYTES, device.limits.binding_bytes).bit_length() - 1


def item_bits(item_bytes: int) -> int:
    return (item_bytes - 1).bit_length()


class Arena:
    """Cuts pages from a few buffers, which are freed together. More are added as needed."""

    def __init__(self, device: Device, expected: int) -> None:
        self._device, self._page_bits = device, page_bits(device)
        self._largest = min(BUFFER_BYTES, 1 << device.limits.binding_bytes.bit_length() - 1)
        self.buffers: list[DeviceBuffer] = []
        self._vacant: list[int] = []  # the bytes at the end of each
        self.nbytes = 0
        while self.nbytes < expected:
            self._add(expected - self.nbytes)

    def array(self, count: int, item_bytes: int) -> list[int]:
        """The addresses of its pages."""
        a_page = 1 << self._page_bits - item_bits(item_bytes)
        return [self._take(item_bytes * min(a_page, count - at)) for at in range(0, count, a_page)]

    def _take(self, size: int) -> int:
        size += -size % ALIGNMENT
        number = next((i for i, left in enumerate(self._vacant) if left >= size), -1)
        if number < 0:
            self._add(max(size, self.nbytes // 8))
        buffer = self.buffers[number]
        self._vacant[number] -= size
        return buffer.allocation.address + buffer.size - self._vacant[number] - size

    def _add(self, size: int) -> None:
        size = min(self._largest, size + -size % ALIGNMENT)
        self.buffers.append(self._device.buffer(size))
        self._vacant.append(size)
        self.nbytes += size
