"""Wreaths and Hungarian rings: two rings that cross."""

from cayleyd.families.family import Family
from cayleyd.families.wreath.moves import RINGS, WREATH
from cayleyd.families.wreath.recognition import guesses

WREATHS = Family((WREATH, RINGS), guesses)
