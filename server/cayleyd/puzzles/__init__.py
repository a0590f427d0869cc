"""Definitions, families, orbits and pieces, group order and membership."""
