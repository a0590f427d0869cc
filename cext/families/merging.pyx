"""Fits the blocks of one pair of a globe's rows among those of other pairs."""

from libc.stdlib cimport abs

import numpy as np

cdef enum:
    NEVER = 1 << 28
    FLIPS = 2  # of a block that is not shared


def fit(const long[:, ::1] outsides, const long[::1] columns, const long[::1] blocks, int half):
    cdef int steps = columns.shape[0], count = blocks.shape[0], width = 2 * half
    cdef int step, passed, turn, earlier, best, total
    cdef int[:, ::1] shifts = np.empty((steps + 1, 2 * width), np.int32)
    cdef int[:, ::1] places = np.empty((steps, 3), np.int32)
    # The fewest moves with so many steps played, blocks passed, and both rows turned that far:
    # before the step's outside shifts, and after them.
    cdef int[:, :, ::1] before = np.full((steps + 1, count + 1, width), NEVER, np.int32)
    cdef int[:, :, ::1] ready = np.empty_like(before)
    cdef const int* costs
    cdef const int* turning
    with nogil:
        before[0, :, 0] = 0
        for step in range(steps + 1):
            for turn in range(2 * width):
                shifts[step, turn] = (
                    way(outsides[step, 0] - turn, width) + way(outsides[step, 1] - turn, width)
                )
            for passed in range(count + 1):
                for turn in range(width):
                    costs, turning, best = &before[step, passed, 0], &shifts[step, width - turn], NEVER
                    for earlier in range(width):
                        best = min(best, costs[earlier] + turning[earlier])
                    ready[step, passed, turn] = best
            for passed in range(count + 1 if step < steps else 0):
                for turn in range(width):
                    best = ready[step, passed, turn] + FLIPS
                    if passed:
                        best = min(best, before[step + 1, passed - 1, turn])
                    if passed and (columns[step] - turn - blocks[passed - 1]) % half == 0:
                        best = min(best, ready[step, passed - 1, turn])
                    before[step + 1, passed, turn] = best

        total, passed, turn = ready[steps, count, 0], count, 0
        for step in range(steps - 1, -1, -1):
            costs, turning = &before[step + 1, passed, 0], &shifts[step + 1, width - turn]
            earlier = 0
            while costs[earlier] + turning[earlier] > ready[step + 1, passed, turn]:
                earlier += 1
            turn, best = earlier, costs[earlier]
            while passed and before[step + 1, passed - 1, turn] == best:
                passed -= 1
            places[step, 1] = ready[step, passed, turn] + FLIPS != best
            passed -= places[step, 1]
            places[step, 0], places[step, 2] = passed, turn
    return total, np.asarray(places)


cdef inline int way(long amount, int width) noexcept nogil:
    """The moves of a shift, the shorter way round."""
    amount = abs(amount % width)
    return min(amount, width - amount)
