"""The Vulkan instance, the choice among its adapters, and the meaning of its errors."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, TypeAlias

import vulkan as vk

from cayleyd.errors import DeviceError, DeviceLost, OutOfMemory

Handle: TypeAlias = Any
"""An object of the binding, which has no types."""

BINDINGS = 16
"""The storage buffers of one shader. Vulkan promises only 4, but desktop drivers give far more."""

log = logging.getLogger(__name__)

_KINDS = {
    vk.VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: "discrete GPU",
    vk.VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: "integrated GPU",
    vk.VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU: "virtual GPU",
    vk.VK_PHYSICAL_DEVICE_TYPE_OTHER: "other",
    vk.VK_PHYSICAL_DEVICE_TYPE_CPU: "software",
}
"""Best first."""
_NO_DRIVER = (
    "Vulkan has no device that computes: install your GPU's driver"
    " (on Debian, mesa-vulkan-drivers), or use the cpu device"
)


@dataclass(frozen=True)
class Adapter:
    """A physical device."""

    handle: Handle
    name: str
    kind: str
    queue_family: int
    binding_bytes: int
    groups: int
    """The most workgroups in a dispatch."""
    memory_types: tuple[int, ...]
    """The property flags of each."""
    memory_bytes: int
    """Those of its largest heap of its own."""

    @property
    def software(self) -> bool:
        return self.kind == "software"

    @property
    def discrete(self) -> bool:
        return self.kind == "discrete GPU"


@contextmanager
def translated_errors() -> Iterator[None]:
    try:
        yield
    except (vk.VkErrorOutOfDeviceMemory, vk.VkErrorOutOfHostMemory):
        raise OutOfMemory("the Vulkan device ran out of memory") from None
    except vk.VkErrorDeviceLost:
        raise DeviceLost("the Vulkan device was lost") from None
    except (vk.VkError, vk.VkException) as error:
        raise DeviceError(f"the Vulkan device failed with {type(error).__name__}") from error


def open_instance(cleanup: ExitStack, validate: bool) -> Handle:
    """With `validate`, Khronos's layer checks every call, and its complaints are logged."""
    application = vk.VkApplicationInfo(pApplicationName="cayleyd", apiVersion=vk.VK_API_VERSION_1_0)
    synchronisation = vk.VkValidationFeaturesEXT(
        enabledValidationFeatureCount=1,
        pEnabledValidationFeatures=[vk.VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT],
    )
    validation = {
        "pNext": synchronisation,
        "ppEnabledLayerNames": ["VK_LAYER_KHRONOS_validation"],
        "ppEnabledExtensionNames": ["VK_EXT_debug_utils", "VK_EXT_validation_features"],
    }
    info = vk.VkInstanceCreateInfo(pApplicationInfo=application, **(validation if validate else {}))
    try:
        instance = vk.vkCreateInstance(info, None)
    except vk.VkErrorIncompatibleDriver:
        raise DeviceError(_NO_DRIVER) from None
    cleanup.callback(vk.vkDestroyInstance, instance, None)
    if validate:
        _log_complaints(instance, cleanup)
    return instance


def _log_complaints(instance: Handle, cleanup: ExitStack) -> None:
    def complain(_severity: int, _kind: int, data: Handle, _user: Handle) -> int:
        log.error("%s", vk.ffi.string(data.pMessage).decode(errors="replace"))
        return 0

    info = vk.VkDebugUtilsMessengerCreateInfoEXT(
        messageSeverity=vk.VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT
        | vk.VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        messageType=vk.VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        pfnUserCallback=complain,
    )
    create = vk.vkGetInstanceProcAddr(instance, "vkCreateDebugUtilsMessengerEXT")
    destroy = vk.vkGetInstanceProcAddr(instance, "vkDestroyDebugUtilsMessengerEXT")
    cleanup.callback(destroy, instance, create(instance, info, None), None)


def adapters(instance: Handle) -> list[Adapter]:
    """Those that can run the shaders, best first."""
    try:
        handles = list(vk.vkEnumeratePhysicalDevices(instance))
    except vk.VkErrorInitializationFailed:  # there are drivers, but none finds its hardware
        handles = []
    found = [adapter for adapter in map(_adapter, handles) if adapter is not None]
    if not found:
        raise DeviceError(_NO_DRIVER)
    kinds = list(_KINDS.values())
    return sorted(found, key=lambda one: (kinds.index(one.kind), -one.memory_bytes))


def _adapter(handle: Handle) -> Adapter | None:
    families = vk.vkGetPhysicalDeviceQueueFamilyProperties(handle)
    computing = [i for i, one in enumerate(families) if one.queueFlags & vk.VK_QUEUE_COMPUTE_BIT]
    properties = vk.vkGetPhysicalDeviceProperties(handle)
    if not computing or properties.limits.maxPerStageDescriptorStorageBuffers < BINDINGS:
        return None
    memory = vk.vkGetPhysicalDeviceMemoryProperties(handle)
    heaps = [memory.memoryHeaps[i] for i in range(memory.memoryHeapCount)]
    return Adapter(
        handle,
        properties.deviceName,
        _KINDS[properties.deviceType],
        computing[0],
        properties.limits.maxStorageBufferRange,
        properties.limits.maxComputeWorkGroupCount[0],
        tuple(memory.memoryTypes[i].propertyFlags for i in range(memory.memoryTypeCount)),
        max(heap.size for heap in heaps if heap.flags & vk.VK_MEMORY_HEAP_DEVICE_LOCAL_BIT),
    )
