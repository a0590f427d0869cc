"""Cubes of any size."""

from cayleyd.families.cube.moves import CUBE
from cayleyd.families.cube.plan import CubePlan
from cayleyd.families.family import Family

CUBES = Family((CUBE,), plan=CubePlan)
