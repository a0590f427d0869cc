"""The plan for cubes of any size."""
