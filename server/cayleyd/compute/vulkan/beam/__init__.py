"""Beams whose states never leave the device. shaders/beam.glsl describes a step."""

from cayleyd.compute.vulkan.beam.guide import resident_guide
from cayleyd.compute.vulkan.beam.run import ResidentBeam, advance_together

__all__ = ["ResidentBeam", "advance_together", "resident_guide"]
