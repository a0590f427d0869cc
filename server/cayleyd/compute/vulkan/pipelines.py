"""The compiled shaders. All have one layout: a few storage buffers and some push constants."""

from collections import OrderedDict
from contextlib import ExitStack
from dataclasses import dataclass
from importlib import resources
from weakref import ReferenceType, ref

import numpy as np
import vulkan as vk

from cayleyd.compute.vulkan.adapters import BINDINGS
from cayleyd.compute.vulkan.commands import Shader
from cayleyd.compute.vulkan.driver import Handle

CONSTANT_BYTES = 128
"""The most that every device allows."""
MOST_PIPELINES = 256
"""That are kept while no recording uses them."""

STORAGE = vk.VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
STAGE = vk.VK_SHADER_STAGE_COMPUTE_BIT


@dataclass(frozen=True, eq=False)
class Pipeline:
    """Its handle stands for as long as this is held."""

    handle: Handle


class Pipelines:
    """The caller holds the device's lock."""

    def __init__(self, device: Handle, cleanup: ExitStack) -> None:
        self._device = device
        self._recent: OrderedDict[Shader, Pipeline] = OrderedDict()
        self._made: dict[Handle, ReferenceType[Pipeline]] = {}
        bindings = [vk.VkDescriptorSetLayoutBinding(i, STORAGE, 1, STAGE) for i in range(BINDINGS)]
        set_info = vk.VkDescriptorSetLayoutCreateInfo(pBindings=bindings)
        self.set_layout = vk.vkCreateDescriptorSetLayout(device, set_info, None)
        cleanup.callback(vk.vkDestroyDescriptorSetLayout, device, self.set_layout, None)

        constants = [vk.VkPushConstantRange(STAGE, 0, CONSTANT_BYTES)]
        info = vk.VkPipelineLayoutCreateInfo(
            pSetLayouts=[self.set_layout], pPushConstantRanges=constants
        )
        self.layout = vk.vkCreatePipelineLayout(device, info, None)
        cleanup.callback(vk.vkDestroyPipelineLayout, device, self.layout, None)
        cleanup.callback(lambda: self._destroy(list(self._made)))

    @property
    def names(self) -> set[str]:
        """Of the shaders that were used lately."""
        return {shader.name for shader in self._recent}

    def of(self, shader: Shader) -> Pipeline:
        if shader not in self._recent:
            self._recent[shader] = pipeline = Pipeline(self._compile(shader))
            self._made[pipeline.handle] = ref(pipeline)
        self._recent.move_to_end(shader)
        if len(self._recent) > MOST_PIPELINES:
            self._recent.popitem(last=False)
            self._destroy([handle for handle, held in self._made.items() if held() is None])
        return self._recent[shader]

    def _compile(self, shader: Shader) -> Handle:
        code = (resources.files("cayleyd") / "shaders" / f"{shader.name}.spv").read_bytes()
        source = vk.VkShaderModuleCreateInfo(codeSize=len(code), pCode=code)
        values = vk.ffi.from_buffer(np.array(shader.shape, np.uint32))
        entries = [vk.VkSpecializationMapEntry(i, 4 * i, 4) for i in range(len(shader.shape))]
        shape = vk.VkSpecializationInfo(pMapEntries=entries, dataSize=len(values), pData=values)
        module = vk.vkCreateShaderModule(self._device, source, None)
        try:
            stage = vk.VkPipelineShaderStageCreateInfo(
                stage=STAGE, module=module, pName="main", pSpecializationInfo=shape
            )
            info = vk.VkComputePipelineCreateInfo(stage=stage, layout=self.layout)
            return vk.vkCreateComputePipelines(self._device, vk.ffi.NULL, 1, info, None)[0]
        finally:
            vk.vkDestroyShaderModule(self._device, module, None)

    def _destroy(self, handles: list[Handle]) -> None:
        for handle in handles:
            vk.vkDestroyPipeline(self._device, handle, None)
            del self._made[handle]
