"""Pancakes, burnt pancakes and reversals."""

from cayleyd.families.family import Family
from cayleyd.families.stack.fallback import by_rule
from cayleyd.families.stack.guide import configs
from cayleyd.families.stack.moves import BURNT_PANCAKE, FULL_REVERSALS, PANCAKE, REVERSALS
from cayleyd.families.stack.proof import prove
from cayleyd.families.stack.recognition import guesses

STACKS = Family(
    (PANCAKE, BURNT_PANCAKE, REVERSALS, FULL_REVERSALS), guesses, by_rule, configs, prove
)
