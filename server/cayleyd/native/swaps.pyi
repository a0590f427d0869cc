from cayleyd.arrays import Indices, Word

def bubble_sort(ends: Indices, most: int) -> Word | None:
    """The head only goes forward. None if it would take more than about `most` steps."""

def shaker_sort(ends: Indices, direction: int, most: int) -> Word | None:
    """The head goes to the nearest pair that is out of order, and keeps its direction if it can.

    None if its steps and swaps would be more than `most`.
    """
