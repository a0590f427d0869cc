"""The compiled shaders. All have one layout: a few storage buffers and some push constants."""

from collections.abc import Sequence
from contextlib import ExitStack
from importlib import resources

import vulkan as vk

from cayleyd.compute.vulkan.buffers import DeviceBuffer
from cayleyd.compute.vulkan.driver import BINDINGS, Handle

GROUP = 64
"""The threads of a workgroup, as dispatch.glsl declares."""
CONSTANT_BYTES = 128
"""The most that every device allows."""
SETS = 64
"""The different lists of buffers in one submission."""

_STORAGE = vk.VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
_STAGE = vk.VK_SHADER_STAGE_COMPUTE_BIT


class Pipelines:
    """The caller holds the device's lock."""

    def __init__(self, device: Handle, cleanup: ExitStack) -> None:
        self._device = device
        self._compiled: dict[str, Handle] = {}
        cleanup.callback(self._destroy)
        bindings = [
            vk.VkDescriptorSetLayoutBinding(i, _STORAGE, 1, _STAGE) for i in range(BINDINGS)
        ]
        set_info = vk.VkDescriptorSetLayoutCreateInfo(pBindings=bindings)
        set_layout = vk.vkCreateDescriptorSetLayout(device, set_info, None)
        cleanup.callback(vk.vkDestroyDescriptorSetLayout, device, set_layout, None)

        constants = [vk.VkPushConstantRange(_STAGE, 0, CONSTANT_BYTES)]
        info = vk.VkPipelineLayoutCreateInfo(
            pSetLayouts=[set_layout], pPushConstantRanges=constants
        )
        self.layout = vk.vkCreatePipelineLayout(device, info, None)
        cleanup.callback(vk.vkDestroyPipelineLayout, device, self.layout, None)

        sizes = [vk.VkDescriptorPoolSize(_STORAGE, SETS * BINDINGS)]
        pool_info = vk.VkDescriptorPoolCreateInfo(maxSets=SETS, pPoolSizes=sizes)
        pool = vk.vkCreateDescriptorPool(device, pool_info, None)
        cleanup.callback(vk.vkDestroyDescriptorPool, device, pool, None)
        sets = vk.VkDescriptorSetAllocateInfo(descriptorPool=pool, pSetLayouts=[set_layout] * SETS)
        self._sets = vk.vkAllocateDescriptorSets(device, sets)

    @property
    def names(self) -> set[str]:
        """Those compiled so far."""
        return set(self._compiled)

    def named(self, shader: str) -> Handle:
        if shader not in self._compiled:
            self._compiled[shader] = self._compile(shader)
        return self._compiled[shader]

    def descriptors(self, slot: int, buffers: Sequence[DeviceBuffer]) -> Handle:
        """Points one of the sets at `buffers`. No submission may be using it."""
        views = [vk.VkDescriptorBufferInfo(one.allocation.buffer, 0, one.size) for one in buffers]
        views += views[:1] * (BINDINGS - len(views))  # lavapipe touches even unused, stale ones
        # A write that is longer than its binding runs on into the next ones.
        write = vk.VkWriteDescriptorSet(
            dstSet=self._sets[slot],
            descriptorCount=len(views),
            descriptorType=_STORAGE,
            pBufferInfo=views,
        )
        vk.vkUpdateDescriptorSets(self._device, 1, write, 0, None)
        return self._sets[slot]

    def _compile(self, shader: str) -> Handle:
        code = (resources.files("cayleyd") / "shaders" / f"{shader}.spv").read_bytes()
        source = vk.VkShaderModuleCreateInfo(codeSize=len(code), pCode=code)
        module = vk.vkCreateShaderModule(self._device, source, None)
        try:
            stage = vk.VkPipelineShaderStageCreateInfo(stage=_STAGE, module=module, pName="main")
            info = vk.VkComputePipelineCreateInfo(stage=stage, layout=self.layout)
            return vk.vkCreateComputePipelines(self._device, vk.ffi.NULL, 1, info, None)[0]
        finally:
            vk.vkDestroyShaderModule(self._device, module, None)

    def _destroy(self) -> None:
        for pipeline in self._compiled.values():
            vk.vkDestroyPipeline(self._device, pipeline, None)
