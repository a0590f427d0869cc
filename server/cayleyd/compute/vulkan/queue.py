"""The one queue, which has one submission in flight at a time."""

import threading
from collections.abc import Sequence
from contextlib import ExitStack
from time import monotonic

import vulkan as vk

from cayleyd.compute.vulkan.driver import Handle
from cayleyd.compute.vulkan.recording import Recording
from cayleyd.errors import DeviceLost
from cayleyd.native.budget import Budget

POLL = 0.02
"""Seconds between a wait's looks at its budget."""
GRACE = 0.1
"""A submission that is younger is waited for even so, which frees its buffers at once."""
STUCK = 30.0
"""After so long, the device counts as lost."""


class Queue:
    """Whoever has the device's turn may submit. A wait that is given up leaves the submission in
    flight, with all that it uses, and the next one begins by waiting for it."""

    def __init__(self, device: Handle, family: int, cleanup: ExitStack) -> None:
        self._device, self._queue = device, vk.vkGetDeviceQueue(device, family, 0)
        fence_info = vk.VkFenceCreateInfo()
        self._fence = vk.vkCreateFence(device, fence_info, None)
        cleanup.callback(vk.vkDestroyFence, device, self._fence, None)
        self._flight: object = None
        self._since, self._lock = 0.0, threading.Lock()
        self.submissions = 0

    def submit(self, recordings: Sequence[Recording], used: object = None) -> None:
        """`used` holds the buffers that they know only by address."""
        handles = vk.ffi.new("VkCommandBuffer[]", [it.handle for it in recordings])
        fields = {
            "sType": vk.VK_STRUCTURE_TYPE_SUBMIT_INFO,
            "commandBufferCount": len(handles),
            "pCommandBuffers": handles,
        }
        with self._lock:
            vk.lib.vkResetFences(self._device, 1, [self._fence])
            vk.vkQueueSubmit(self._queue, 1, vk.ffi.new("VkSubmitInfo*", fields), self._fence)
            self._flight, self._since = (recordings, used), monotonic()
            self.submissions += 1

    def wait(self, budget: Budget) -> None:
        while not self.settle(POLL):
            if (waited := monotonic() - self._since) > STUCK:
                raise DeviceLost(f"the Vulkan device has not answered for {STUCK:g} s")
            if waited > GRACE:
                budget.check()

    def settle(self, seconds: float) -> bool:
        """Whether nothing is in flight, after waiting so long at most. Any thread may ask."""
        with self._lock:
            if self._flight is None:
                return True
            try:
                vk.vkWaitForFences(self._device, 1, [self._fence], True, int(seconds * 1e9))
            except vk.VkTimeout:
                return False
            except vk.VkErrorDeviceLost:
                self._flight = None
                raise
            self._flight = None
            return True
