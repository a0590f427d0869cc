"""Runs the parts of one step side by side, on the pool of threads that the kernels use."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from cayleyd.native.budget import Budget

Item = TypeVar("Item")
Value = TypeVar("Value")


def parallel_map(
    function: Callable[[Item], Value], items: Sequence[Item], budget: Budget
) -> list[Value]:
    """Items begin in order, and none after a failure. The earliest item's failure is raised."""
    values: dict[int, Value] = {}
    failures: dict[int, BaseException] = {}

    def call(index: int) -> None:
        try:
            if not any(failed < index for failed in list(failures)):
                values[index] = function(items[index])
        except BaseException as failure:
            failures[index] = failure

    budget.call_each(call, len(items))
    try:
        if failures:
            raise failures[min(failures)]
        return [values[index] for index in range(len(items))]
    finally:
        failures.clear()  # or their tracebacks would hold the items' memory in a cycle
