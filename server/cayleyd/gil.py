"""How long a thread may keep the GIL from another."""

import sys
import threading
from collections.abc import Hashable

USUAL, SHORT = 0.005, 0.0003
"""Seconds. A quick solve, or a card's lane, needs it back hundreds of times, while a lone batch
gains from fewer switches."""

_hurried: set[Hashable] = set()
_lock = threading.Lock()


def hurry(asker: Hashable, wanted: bool) -> None:
    """The interval is short for as long as anyone wants it so."""
    with _lock:
        (_hurried.add if wanted else _hurried.discard)(asker)
        sys.setswitchinterval(SHORT if _hurried else USUAL)
