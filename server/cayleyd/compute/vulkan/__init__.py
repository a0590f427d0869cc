"""Compute shaders through Vulkan. No other package imports the `vulkan` binding.

The binding frees whatever a struct points to once the struct is dropped, so every struct here has
a name for as long as Vulkan reads it, and results are copied out of theirs at once.
"""

from cayleyd.compute.vulkan.device import Device
from cayleyd.compute.vulkan.operations import Vulkan

__all__ = ["Device", "Vulkan"]
