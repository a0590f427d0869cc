"""The most alike of many pairs of states: the kernel of the greedy prefix."""

from libc.stdint cimport int64_t, uint8_t

from cayleyd.native.budget cimport Budget
from cayleyd.native.machine cimport share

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


cdef class Matching:
    cdef const uint8_t[:, ::1] rows, others
    cdef const int64_t[::1] row_kinds, kinds
    cdef int64_t[:, ::1] best
    cdef Budget budget
    cdef int parts

    cdef void match(self, int64_t row) noexcept nogil:
        cdef int64_t other, score, cells = self.others.shape[1], work = 0
        for other in range(self.others.shape[0]):
            if self.kinds[other] == self.row_kinds[row]:
                score = alike(&self.rows[row, 0], &self.others[other, 0], cells)
                if score > self.best[row, 0]:
                    self.best[row, 0], self.best[row, 1] = score, other
            work += cells
            if work > SLICE:
                work = 0
                if self.budget.over():
                    return

    cdef void match_part(self, int part) noexcept nogil:
        cdef int64_t count = self.rows.shape[0], row
        for row in range(share(count, part, self.parts), share(count, part + 1, self.parts)):
            if not self.budget.over():
                self.match(row)


cdef void match_part(void* matching, int part, int worker) noexcept nogil:
    (<Matching>matching).match_part(part)


def most_alike(rows, row_kinds, others, kinds, Budget budget not None):
    cdef Matching job = Matching()
    found = np.full((len(rows), 2), -1, np.int64)
    job.rows, job.row_kinds, job.others, job.kinds = rows, row_kinds, others, kinds
    job.best, job.budget, job.parts = found, budget, budget.parts(len(rows) * others.size, GRAIN)
    with nogil:
        budget.spread(job.parts, match_part, <void*>job)
    budget.check()
    return found[:, 0], found[:, 1]
