"""Cubes of any size."""

from cayleyd.families.cube.moves import CUBE
from cayleyd.families.cube.plan import CubePlan
from cayleyd.families.cube.recognition import guesses
from cayleyd.families.cube.spelling import CubeSpelling
from cayleyd.families.family import Family

CUBES = Family((CUBE,), guesses, plan=CubePlan, spelling=CubeSpelling)
