"""Runs the parts of one step side by side."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from cayleyd.native.budget import Budget

Item = TypeVar("Item")
Value = TypeVar("Value")


def parallel_map(
    function: Callable[[Item], Value], items: Sequence[Item], budget: Budget
) -> list[Value]:
    if (threads := min(budget.width, len(items))) <= 1:
        return [function(item) for item in items]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(function, items))
