"""A ring of tokens, and a window that reverses some: TopSpin, LRX, LX and Rapaport's M2."""

from cayleyd.families.family import Family
from cayleyd.families.ring import belt, one_way
from cayleyd.families.ring.fallback import by_rule
from cayleyd.families.ring.guide import configs
from cayleyd.families.ring.moves import KAGGLE_RAPAPORT, LRX, LX, RAPAPORT, TOPSPIN
from cayleyd.families.ring.recognition import guesses

RINGS = Family((TOPSPIN, LRX), guesses, by_rule, configs)
ONE_WAY_RINGS = Family((LX,), one_way.guesses, one_way.by_rule, proof=one_way.prove)
BELTS = Family((RAPAPORT, KAGGLE_RAPAPORT), belt.guesses, belt.by_rule, belt.configs)
