"""The Vulkan instance, and the meaning of its errors."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeAlias

import vulkan as vk

from cayleyd.errors import DeviceError, DeviceLost, OutOfMemory

Handle: TypeAlias = Any
"""An object of the binding, which has no types."""

VERSION = vk.VK_MAKE_VERSION(1, 2, 0)
_PORTABILITY = "VK_KHR_portability_enumeration"
"""Without it, loaders hide MoltenVK."""

log = logging.getLogger(__name__)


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
    """None if there is no driver. With `validate`, Khronos's layer checks every call, and its
    complaints are logged."""
    application = vk.VkApplicationInfo(pApplicationName="cayleyd", apiVersion=VERSION)
    synchronisation = vk.VkValidationFeaturesEXT(
        enabledValidationFeatureCount=1,
        pEnabledValidationFeatures=[vk.VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT],
    )
    offered = [it.extensionName for it in vk.vkEnumerateInstanceExtensionProperties(None)]
    portable = _PORTABILITY in offered
    info = vk.VkInstanceCreateInfo(
        pNext=synchronisation if validate else None,
        flags=portable * vk.VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR,
        pApplicationInfo=application,
        ppEnabledLayerNames=validate * ["VK_LAYER_KHRONOS_validation"],
        ppEnabledExtensionNames=portable * [_PORTABILITY]
        + validate * ["VK_EXT_debug_utils", "VK_EXT_validation_features"],
    )
    try:
        instance = vk.vkCreateInstance(info, None)
    except vk.VkErrorIncompatibleDriver:
        return None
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
