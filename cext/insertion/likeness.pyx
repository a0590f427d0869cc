"""The most alike of many pairs of states: the kernel of the greedy prefix."""

from cython.parallel cimport prange
from libc.stdint cimport int64_t, uint8_t

from cayleyd.native.budget cimport Budget

import numpy as np

cdef enum:
    BLOCK = 240       # cells whose count fits a byte, which lets the compiler use vectors
    SLICE = 1 << 24   # cells compared between looks at the clock
    GRAIN = 1 << 20   # cells that pay for waking a thread


cdef inline int alike(const uint8_t* a, const uint8_t* b, int64_t cells) noexcept nogil:
    cdef int total = 0
    cdef int64_t cell, first = 0
    cdef uint8_t count
    while first < cells:
        count = 0
        for cell in range(first, min(first + BLOCK, cells)):
            count += a[cell] == b[cell]
        total += count
        first += BLOCK
    return total


cdef void match(
    const uint8_t* row, int64_t kind, const uint8_t[:, ::1] others, const int64_t[::1] kinds,
    int64_t* best, Budget budget,
) noexcept nogil:
    cdef int64_t other, score, cells = others.shape[1], work = 0
    for other in range(others.shape[0]):
        if kinds[other] == kind:
            score = alike(row, &others[other, 0], cells)
            if score > best[0]:
                best[0], best[1] = score, other
        work += cells
        if work > SLICE:
            work = 0
            if budget.over():
                return


def most_alike(
    const uint8_t[:, ::1] rows, const int64_t[::1] row_kinds,
    const uint8_t[:, ::1] others, const int64_t[::1] kinds, Budget budget not None,
):
    found = np.full((rows.shape[0], 2), -1, np.int64)
    cdef int64_t[:, ::1] best = found
    cdef int64_t row
    cdef int threads = budget.team(rows.shape[0] * others.shape[0] * others.shape[1], GRAIN)
    for row in prange(rows.shape[0], nogil=True, num_threads=threads, schedule="dynamic"):
        if not budget.over():
            match(&rows[row, 0], row_kinds[row], others, kinds, &best[row, 0], budget)
    budget.check()
    return found[:, 0], found[:, 1]
