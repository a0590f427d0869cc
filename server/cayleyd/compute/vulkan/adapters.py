"""The physical devices that can run the shaders, and what each offers."""

from contextlib import ExitStack
from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

import vulkan as vk

from cayleyd.compute.vulkan.driver import VERSION, Handle

GROUP = 256
"""The threads of a workgroup, as dispatch.glsl declares."""
BINDINGS, SHARED_BYTES = 8, 32 << 10
"""Of one shader. Like `GROUP`, they are twice what Vulkan promises, and what any GPU gives."""

_KINDS = {
    vk.VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: "discrete GPU",
    vk.VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: "integrated GPU",
    vk.VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU: "virtual GPU",
    vk.VK_PHYSICAL_DEVICE_TYPE_OTHER: "other",
    vk.VK_PHYSICAL_DEVICE_TYPE_CPU: "software",
}
"""Best first."""
_FEATURES = "bufferDeviceAddress", "shaderInt8", "storageBuffer8BitAccess"
_BUDGET, _BUS, _SUBSET = "VK_EXT_memory_budget", "VK_EXT_pci_bus_info", "VK_KHR_portability_subset"


class MemoryType(NamedTuple):
    flags: int
    heap: int


@dataclass(frozen=True)
class Adapter:
    handle: Handle
    name: str
    kind: str
    vendor: int
    uuid: UUID
    bus: tuple[int, ...]
    """Its PCI address, or nothing."""
    extensions: frozenset[str]
    queue_family: int
    binding_bytes: int
    groups: int
    """The most workgroups in a dispatch."""
    memory_types: tuple[MemoryType, ...]
    heap: int
    """The largest of its own."""
    memory_bytes: int
    lacks: str
    """What it would need to run the shaders."""

    @property
    def software(self) -> bool:
        return self.kind == "software"

    @property
    def discrete(self) -> bool:
        return self.kind == "discrete GPU"

    @property
    def rank(self) -> tuple[int, int, tuple[int, ...]]:
        """The best is least."""
        return list(_KINDS.values()).index(self.kind), -self.memory_bytes, self.bus

    def free_bytes(self) -> int:
        """What this process may still allocate, as other programs leave it."""
        if _BUDGET not in self.extensions:
            return self.memory_bytes
        budget = vk.VkPhysicalDeviceMemoryBudgetPropertiesEXT()
        whole = vk.VkPhysicalDeviceMemoryProperties2(pNext=budget)
        vk.vkGetPhysicalDeviceMemoryProperties2(self.handle, vk.ffi.addressof(whole))
        return max(0, int(budget.heapBudget[self.heap] - budget.heapUsage[self.heap]))

    def open(self, cleanup: ExitStack) -> Handle:
        queues = [
            vk.VkDeviceQueueCreateInfo(
                queueFamilyIndex=self.queue_family, queueCount=1, pQueuePriorities=[1.0]
            )
        ]
        robust = vk.VkPhysicalDeviceFeatures(robustBufferAccess=True)
        features = vk.VkPhysicalDeviceVulkan12Features(**dict.fromkeys(_FEATURES, True))
        info = vk.VkDeviceCreateInfo(
            pNext=features,
            pQueueCreateInfos=queues,
            ppEnabledExtensionNames=sorted(self.extensions & {_BUDGET, _SUBSET}),
            pEnabledFeatures=robust,
        )
        device = vk.vkCreateDevice(self.handle, info, None)
        cleanup.callback(vk.vkDestroyDevice, device, None)
        return device


def adapters(instance: Handle) -> list[Adapter]:
    """In the driver's order."""
    try:
        return list(map(_adapter, vk.vkEnumeratePhysicalDevices(instance)))
    except vk.VkErrorInitializationFailed:  # there are drivers, but none finds its hardware
        return []


def _adapter(handle: Handle) -> Adapter:
    extensions = frozenset(
        it.extensionName for it in vk.vkEnumerateDeviceExtensionProperties(handle, None)
    )
    properties = vk.vkGetPhysicalDeviceProperties(handle)
    bus, later = (
        vk.VkPhysicalDevicePCIBusInfoPropertiesEXT(),
        vk.VkPhysicalDeviceVulkan11Properties(),
    )
    features = vk.VkPhysicalDeviceVulkan12Features()
    if properties.apiVersion >= VERSION:
        later.pNext = vk.ffi.addressof(bus) if _BUS in extensions else vk.ffi.NULL
        all_properties = vk.VkPhysicalDeviceProperties2(pNext=later)
        vk.vkGetPhysicalDeviceProperties2(handle, vk.ffi.addressof(all_properties))
        all_features = vk.VkPhysicalDeviceFeatures2(pNext=features)
        vk.vkGetPhysicalDeviceFeatures2(handle, vk.ffi.addressof(all_features))
    family, limits = _queue_family(handle), properties.limits
    needs = {
        "Vulkan 1.2": properties.apiVersion >= VERSION,
        "a compute queue": family is not None,
        **{name: getattr(features, name) for name in _FEATURES},
        f"{BINDINGS} storage buffers": limits.maxPerStageDescriptorStorageBuffers >= BINDINGS,
        f"workgroups of {GROUP}": min(
            limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0]
        )
        >= GROUP,
        f"{SHARED_BYTES >> 10} KiB of shared memory": limits.maxComputeSharedMemorySize
        >= SHARED_BYTES,
    }
    memory = vk.vkGetPhysicalDeviceMemoryProperties(handle)
    types = [memory.memoryTypes[i] for i in range(memory.memoryTypeCount)]
    heaps = [memory.memoryHeaps[i] for i in range(memory.memoryHeapCount)]
    local = [i for i, it in enumerate(heaps) if it.flags & vk.VK_MEMORY_HEAP_DEVICE_LOCAL_BIT]
    heap = max(local, key=lambda i: heaps[i].size)
    return Adapter(
        handle,
        properties.deviceName,
        _KINDS[properties.deviceType],
        properties.vendorID,
        UUID(bytes=bytes(later.deviceUUID)),
        (bus.pciDomain, bus.pciBus, bus.pciDevice) if _BUS in extensions else (),
        extensions,
        family or 0,
        min(limits.maxStorageBufferRange, later.maxMemoryAllocationSize),
        limits.maxComputeWorkGroupCount[0],
        tuple(MemoryType(it.propertyFlags, it.heapIndex) for it in types),
        heap,
        heaps[heap].size,
        next((need for need, met in needs.items() if not met), ""),
    )


def _queue_family(handle: Handle) -> int | None:
    """One that does no graphics, if there is one, which spares a desktop."""
    flags = [it.queueFlags for it in vk.vkGetPhysicalDeviceQueueFamilyProperties(handle)]
    computing = [i for i, has in enumerate(flags) if has & vk.VK_QUEUE_COMPUTE_BIT]
    return min(computing, key=lambda i: flags[i] & vk.VK_QUEUE_GRAPHICS_BIT, default=None)
