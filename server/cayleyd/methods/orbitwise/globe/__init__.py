"""Globes. Rows `i` and `r - i` form one orbit, and orbits share only the flips."""

from cayleyd.methods.orbitwise.globe.plan import GlobePlan

__all__ = ["GlobePlan"]
