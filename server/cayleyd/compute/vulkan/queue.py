"""The one queue. A submission is finished when its block ends, so no buffer is ever in flight."""

import struct
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

import vulkan as vk

from cayleyd.compute.vulkan.buffers import DeviceBuffer
from cayleyd.compute.vulkan.driver import Handle

_FOR_EVER = 2**64 - 1
_WORKING = vk.VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | vk.VK_PIPELINE_STAGE_TRANSFER_BIT
_WRITES = vk.VK_ACCESS_SHADER_WRITE_BIT | vk.VK_ACCESS_TRANSFER_WRITE_BIT
_READS = vk.VK_ACCESS_SHADER_READ_BIT | vk.VK_ACCESS_TRANSFER_READ_BIT


class Queue:
    """The caller holds the device's lock. Each command sees all that earlier ones wrote."""

    def __init__(self, device: Handle, family: int, cleanup: ExitStack) -> None:
        self._device = device
        self._queue = vk.vkGetDeviceQueue(device, family, 0)
        pool_info = vk.VkCommandPoolCreateInfo(queueFamilyIndex=family)
        self._pool = vk.vkCreateCommandPool(device, pool_info, None)
        cleanup.callback(vk.vkDestroyCommandPool, device, self._pool, None)
        request = vk.VkCommandBufferAllocateInfo(commandPool=self._pool, commandBufferCount=1)
        self._commands = vk.vkAllocateCommandBuffers(device, request)[0]
        fence_info = vk.VkFenceCreateInfo()
        self._fence = vk.vkCreateFence(device, fence_info, None)
        cleanup.callback(vk.vkDestroyFence, device, self._fence, None)

        self._begin = vk.VkCommandBufferBeginInfo(
            flags=vk.VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT
        )
        self._submit = vk.VkSubmitInfo(pCommandBuffers=[self._commands])
        self._barrier = vk.VkMemoryBarrier(
            srcAccessMask=_WRITES, dstAccessMask=_READS | _WRITES | vk.VK_ACCESS_HOST_READ_BIT
        )

    @contextmanager
    def submission(self) -> Iterator[None]:
        vk.vkResetCommandPool(self._device, self._pool, 0)
        vk.vkBeginCommandBuffer(self._commands, self._begin)
        yield
        vk.vkEndCommandBuffer(self._commands)
        vk.vkResetFences(self._device, 1, [self._fence])
        vk.vkQueueSubmit(self._queue, 1, self._submit, self._fence)
        vk.vkWaitForFences(self._device, 1, [self._fence], vk.VK_TRUE, _FOR_EVER)

    def copy(
        self, source: DeviceBuffer, start: int, target: DeviceBuffer, offset: int, size: int
    ) -> None:
        region = vk.VkBufferCopy(start, offset, size)
        vk.vkCmdCopyBuffer(
            self._commands, source.allocation.buffer, target.allocation.buffer, 1, region
        )
        self._publish()

    def dispatch(
        self,
        pipeline: Handle,
        layout: Handle,
        descriptors: Handle,
        constants: Sequence[int],
        groups: int,
    ) -> None:
        commands, point = self._commands, vk.VK_PIPELINE_BIND_POINT_COMPUTE
        packed = vk.ffi.from_buffer(struct.pack(f"={len(constants)}I", *constants))
        vk.vkCmdBindPipeline(commands, point, pipeline)
        vk.vkCmdBindDescriptorSets(commands, point, layout, 0, 1, [descriptors], 0, None)
        vk.vkCmdPushConstants(
            commands, layout, vk.VK_SHADER_STAGE_COMPUTE_BIT, 0, len(packed), packed
        )
        vk.vkCmdDispatch(commands, groups, 1, 1)
        self._publish()

    def _publish(self) -> None:
        readers = _WORKING | vk.VK_PIPELINE_STAGE_HOST_BIT
        vk.vkCmdPipelineBarrier(
            self._commands, _WORKING, readers, 0, 1, self._barrier, 0, None, 0, None
        )
