"""Keeps puzzles, and what has been worked out about them, until their memory is needed."""

import math
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")

MOST_ENTRIES = 4096

_entries: OrderedDict[Hashable, tuple[float, Any]] = OrderedDict()
"""When each was last used, and its value. The coldest comes first."""
_lock = threading.RLock()


def recall(key: Hashable, derive: Callable[[], Value]) -> Value:
    """Threads that miss at once each derive the value, and all get the one that came first."""
    entry = _entries.get(key)
    value: Value = derive() if entry is None else entry[1]
    with _lock:
        value = _entries.pop(key, (0, value))[1]
        _entries[key] = time.monotonic(), value
    if len(_entries) > MOST_ENTRIES:
        evict()
    return value


def memoised(derive: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
    """Like `functools.cache`, for positional arguments, but what it keeps can be evicted."""

    @wraps(derive)
    def remembering(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Value:
        assert not kwargs
        return recall((derive, args), lambda: derive(*args, **kwargs))

    return remembering


def coldest_use() -> float:
    with _lock:
        return next(iter(_entries.values()), (math.inf,))[0]


def evict() -> bool:
    """Drops the coldest entry, and says whether there was one."""
    with _lock:
        coldest = _entries.popitem(last=False) if _entries else None
    return coldest is not None
