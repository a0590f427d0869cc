"""Globes. Rows `i` and `r - i` form one orbit, and orbits share only the flips."""

from cayleyd.families.family import Family
from cayleyd.families.globe.moves import GLOBE
from cayleyd.families.globe.plan import GlobePlan
from cayleyd.families.globe.recognition import guesses
from cayleyd.families.globe.spelling import GlobeSpelling

GLOBES = Family((GLOBE,), guesses, plan=GlobePlan, spelling=GlobeSpelling)
