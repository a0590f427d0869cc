"""Pancakes, burnt pancakes and reversals."""

from cayleyd.families.family import Family
from cayleyd.families.stack.fallback import by_rule
from cayleyd.families.stack.guide import configs
from cayleyd.families.stack.moves import BURNT_PANCAKE, PANCAKE, REVERSALS, shape_of
from cayleyd.families.stack.proof import prove

STACKS = Family((PANCAKE, BURNT_PANCAKE, REVERSALS), shape_of, by_rule, configs, prove)
