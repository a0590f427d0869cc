"""TopSpin and LRX: a ring of tokens, and a window that reverses some."""

from cayleyd.families.family import Family
from cayleyd.families.ring.fallback import by_rule
from cayleyd.families.ring.guide import configs
from cayleyd.families.ring.moves import LRX, TOPSPIN
from cayleyd.families.ring.recognition import guesses

RINGS = Family((TOPSPIN, LRX), guesses, by_rule, configs)
