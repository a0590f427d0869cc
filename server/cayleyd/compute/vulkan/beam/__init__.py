"""Beams whose states never leave the device. shaders/beam.glsl describes a step."""

from cayleyd.compute.vulkan.beam.run import ResidentBeam, advance_together
from cayleyd.compute.vulkan.beam.stepper import resident_guide

__all__ = ["ResidentBeam", "advance_together", "resident_guide"]
