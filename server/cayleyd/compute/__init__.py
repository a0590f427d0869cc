"""Batch operations on states, behind one interface, on the CPU or through Vulkan."""

from cayleyd.compute.devices import Devices
from cayleyd.compute.interface import Compute

__all__ = ["Compute", "Devices"]
