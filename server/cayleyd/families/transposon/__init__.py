"""Transposons: each move exchanges two neighbouring blocks of a row."""

from cayleyd.families.family import Family
from cayleyd.families.transposon.guide import by_rule, configs, prove
from cayleyd.families.transposon.moves import TRANSPOSONS
from cayleyd.families.transposon.recognition import guesses

TRANSPOSITIONS = Family((TRANSPOSONS,), guesses, by_rule, configs, prove)
