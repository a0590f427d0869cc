"""TopSpin and LRX: a ring of tokens, and a window that reverses some."""

from cayleyd.families.family import Family
from cayleyd.families.ring.fallback import by_rule
from cayleyd.families.ring.guide import configs
from cayleyd.families.ring.moves import LRX, TOPSPIN, shape_of

RINGS = Family((TOPSPIN, LRX), shape_of, by_rule, configs)
