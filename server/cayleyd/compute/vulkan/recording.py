"""Command buffers, which are recorded once and may be submitted any number of times.

The binding's wrappers take some microseconds an argument, so commands go straight to the library.
"""

from collections import deque
from collections.abc import Sequence
from contextlib import ExitStack
from typing import NamedTuple

import vulkan as vk

from cayleyd.compute.vulkan.adapters import BINDINGS
from cayleyd.compute.vulkan.buffers import DeviceBuffer
from cayleyd.compute.vulkan.commands import Command, Copy, Dispatch
from cayleyd.compute.vulkan.driver import Handle
from cayleyd.compute.vulkan.pipelines import STAGE, STORAGE, Pipelines

SETS = 32
"""The different lists of buffers in one recording."""

_COMPUTE = vk.VK_PIPELINE_BIND_POINT_COMPUTE
_WRITERS = vk.VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | vk.VK_PIPELINE_STAGE_TRANSFER_BIT
_USERS = _WRITERS | vk.VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT
_WRITES = vk.VK_ACCESS_SHADER_WRITE_BIT | vk.VK_ACCESS_TRANSFER_WRITE_BIT
_USES = (
    _WRITES
    | vk.VK_ACCESS_SHADER_READ_BIT
    | vk.VK_ACCESS_TRANSFER_READ_BIT
    | vk.VK_ACCESS_INDIRECT_COMMAND_READ_BIT
)


class _Blank(NamedTuple):
    pool: Handle
    commands: Handle
    descriptors: Handle
    sets: list[Handle]


class Recording:
    """It keeps alive what its commands name."""

    def __init__(self, blank: _Blank, spare: deque[_Blank], commands: Sequence[Command]) -> None:
        self._blank, self._spare, self.handle = blank, spare, blank.commands
        self.dispatches = sum(isinstance(it, Dispatch) for it in commands)
        self.kept: list[object] = [commands]

    def __del__(self) -> None:
        self._spare.append(self._blank)


class Recorder:
    """The caller holds the device's lock."""

    def __init__(self, device: Handle, family: int, cleanup: ExitStack) -> None:
        self._device, self._family = device, family
        self.pipelines = Pipelines(device, cleanup)
        self._cleanup = cleanup.enter_context(ExitStack())
        self._spare: deque[_Blank] = deque()
        self._once, self._often = (
            vk.VkCommandBufferBeginInfo(flags=flags)
            for flags in (0, vk.VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT)
        )
        self._to_device = vk.VkMemoryBarrier(srcAccessMask=_WRITES, dstAccessMask=_USES)
        self._to_host = vk.VkMemoryBarrier(
            srcAccessMask=_WRITES, dstAccessMask=vk.VK_ACCESS_HOST_READ_BIT
        )

    def record(self, commands: Sequence[Command], repeated: bool = False) -> Recording:
        """`repeated` lets one submission have it several times."""
        blank = self._spare.pop() if self._spare else self._blank()
        recording = Recording(blank, self._spare, commands)
        sets: dict[tuple[DeviceBuffer, ...], Handle] = {}
        vk.vkResetCommandPool(self._device, blank.pool, 0)
        vk.vkBeginCommandBuffer(blank.commands, self._often if repeated else self._once)
        for command in commands:
            self._barrier(blank.commands, _USERS, self._to_device)
            if isinstance(command, Copy):
                self._copy(blank.commands, command)
                continue
            if (buffers := tuple(command.buffers)) not in sets:
                sets[buffers] = self._descriptors(blank, len(sets), buffers)
            recording.kept.append(pipeline := self.pipelines.of(command.shader))
            self._dispatch(blank.commands, pipeline.handle, sets[buffers], command)
        self._barrier(blank.commands, vk.VK_PIPELINE_STAGE_HOST_BIT, self._to_host)
        vk.vkEndCommandBuffer(blank.commands)
        return recording

    def _blank(self) -> _Blank:
        device, pool_info = self._device, vk.VkCommandPoolCreateInfo(queueFamilyIndex=self._family)
        pool = vk.vkCreateCommandPool(device, pool_info, None)
        self._cleanup.callback(vk.vkDestroyCommandPool, device, pool, None)
        request = vk.VkCommandBufferAllocateInfo(commandPool=pool, commandBufferCount=1)
        sizes = [vk.VkDescriptorPoolSize(STORAGE, SETS * BINDINGS)]
        info = vk.VkDescriptorPoolCreateInfo(maxSets=SETS, pPoolSizes=sizes)
        descriptors = vk.vkCreateDescriptorPool(device, info, None)
        self._cleanup.callback(vk.vkDestroyDescriptorPool, device, descriptors, None)
        return _Blank(pool, vk.vkAllocateCommandBuffers(device, request)[0], descriptors, [])

    def _descriptors(self, blank: _Blank, slot: int, buffers: Sequence[DeviceBuffer]) -> Handle:
        if slot == len(blank.sets):
            request = vk.VkDescriptorSetAllocateInfo(
                descriptorPool=blank.descriptors, pSetLayouts=[self.pipelines.set_layout]
            )
            blank.sets.append(vk.vkAllocateDescriptorSets(self._device, request)[0])
        ranges = [(one.allocation.buffer, 0, one.size) for one in buffers]
        ranges += ranges[:1] * (BINDINGS - len(ranges))  # lavapipe touches even unused, stale ones
        views = vk.ffi.new("VkDescriptorBufferInfo[]", ranges)
        fields = {
            "sType": vk.VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
            "dstSet": blank.sets[slot],
            "descriptorCount": BINDINGS,  # a write that is longer than its binding runs on
            "descriptorType": STORAGE,
            "pBufferInfo": views,
        }
        write = vk.ffi.new("VkWriteDescriptorSet*", fields)
        vk.lib.vkUpdateDescriptorSets(self._device, 1, write, 0, vk.ffi.NULL)
        return blank.sets[slot]

    def _copy(self, commands: Handle, copy: Copy) -> None:
        source, target = copy.source.allocation.buffer, copy.target.allocation.buffer
        region = vk.ffi.new("VkBufferCopy*", (copy.start, copy.offset, copy.size))
        vk.lib.vkCmdCopyBuffer(commands, source, target, 1, region)

    def _dispatch(self, commands: Handle, pipeline: Handle, buffers: Handle, it: Dispatch) -> None:
        layout, constants = (
            self.pipelines.layout,
            vk.ffi.new("uint32_t[]", list(map(int, it.constants))),
        )
        vk.lib.vkCmdBindPipeline(commands, _COMPUTE, pipeline)
        vk.lib.vkCmdBindDescriptorSets(commands, _COMPUTE, layout, 0, 1, [buffers], 0, vk.ffi.NULL)
        vk.lib.vkCmdPushConstants(commands, layout, STAGE, 0, 4 * len(constants), constants)
        if it.grid is None:
            vk.lib.vkCmdDispatch(commands, it.groups, it.rows, 1)
        else:
            vk.lib.vkCmdDispatchIndirect(commands, it.buffers[0].allocation.buffer, it.grid)

    def _barrier(self, commands: Handle, users: int, barrier: Handle) -> None:
        """It also orders the commands of other submissions."""
        memory, none = vk.ffi.addressof(barrier), vk.ffi.NULL
        vk.lib.vkCmdPipelineBarrier(commands, _USERS, users, 0, 1, memory, 0, none, 0, none)
