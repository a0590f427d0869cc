"""The work on states that methods share, behind one interface, on the CPU or through Vulkan."""

from cayleyd.compute.beams import Beam
from cayleyd.compute.cpu import Cpu
from cayleyd.compute.devices import Devices
from cayleyd.compute.interface import Card, Compute

__all__ = ["Beam", "Card", "Compute", "Cpu", "Devices"]
