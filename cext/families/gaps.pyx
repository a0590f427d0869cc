"""Pancakes by their gaps: a guide for the beam, and a depth-first search that proves distances.

A stack holds the sizes 1…n from the top down, then the plate n + 1. A burnt pancake that lies
upside down is negative. A gap parts two neighbours that are not neighbours in the sorted stack.
A flip changes one pair of neighbours, so it closes at most one gap. Action k flips k pancakes.
"""

cimport cython
from libc.math cimport log2f
from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint32_t
from libc.stdlib cimport abs
from libc.string cimport memcpy
from libcpp.vector cimport vector

from cayleyd.native.beam cimport Child, Guide
from cayleyd.native.budget cimport Budget

import numpy as np

cdef enum:
    POLL = 1024    # stacks between looks at the clock
    FORESIGHT = 5  # closing flips that the guide looks ahead: trades speed for judgement
    DOUBLING = 4   # the score that is worth twice as many ways to finish
    GAP = 12 * DOUBLING
    # With more gaps than this, a flip that closes none is tried only where none can close. Such a
    # flip helps as much late as early, and late there are fewer to score.
    LATE = 24

cdef float DEAD_END = 0.125  # a way that stops short, against one that goes on


cdef inline bint parted(int upper, int lower, bint burnt) noexcept nogil:
    return (lower - upper if burnt else abs(lower - upper)) != 1


cdef inline int turned(int size, bint burnt) noexcept nogil:
    return -size if burnt else size


cdef inline int count_gaps(const int16_t* stack, int n, bint burnt) noexcept nogil:
    cdef int i, gaps = 0
    for i in range(n):
        gaps += parted(stack[i], stack[i + 1], burnt)
    return gaps


cdef inline int gaps_added(const int16_t* stack, int k, bint burnt) noexcept nogil:
    return parted(turned(stack[0], burnt), stack[k], burnt) - parted(stack[k - 1], stack[k], burnt)


cdef struct Prospect:
    # A stack as it would be after some flips, read without making them.
    const int16_t* stack
    int16_t* places  # by size, before the flips
    bint burnt
    int[FORESIGHT + 1] flips


cdef inline int size_at(Prospect* prospect, int flips, int place) noexcept nogil:
    cdef int i, sign = 1
    for i in range(flips - 1, -1, -1):
        if place < prospect.flips[i]:
            place, sign = prospect.flips[i] - 1 - place, turned(sign, prospect.burnt)
    return sign * prospect.stack[place]


cdef inline int place_of(Prospect* prospect, int flips, int size) noexcept nogil:
    cdef int i, place = prospect.places[abs(size)]
    for i in range(flips):
        if place < prospect.flips[i]:
            place = prospect.flips[i] - 1 - place
    return place


cdef float promise(Prospect* prospect, int flips, int ahead) noexcept nogil:
    """Weighs the ways to close `ahead` more gaps in as many flips, after the first `flips`."""
    if ahead == 0:
        return 1
    cdef bint burnt = prospect.burnt
    cdef int side, size, k, lost, top = size_at(prospect, flips, 0)
    cdef float total = 0
    for side in range(2 - burnt):
        size = turned(top, burnt) + 1 - 2 * side
        if size == 0:
            continue
        k = place_of(prospect, flips, size)
        if burnt and size_at(prospect, flips, k) != size:
            continue
        if parted(size_at(prospect, flips, k - 1), size, burnt):
            prospect.flips[flips] = k
            lost = 1 if burnt else (
                parted(top, size_at(prospect, flips, 1), False)
                + parted(size, size_at(prospect, flips, k + 1), False)
            )
            total += promise(prospect, flips + 1, ahead - 1) * (4 >> lost) / 2
    return total or DEAD_END / (1 << ahead)


cdef struct Tally:
    int16_t gaps, singles
    int32_t spare  # flips that need not close a gap


cdef inline Tally tally_after(Tally tally, const int16_t* stack, int k, bint burnt) noexcept nogil:
    cdef int old = parted(stack[k - 1], stack[k], burnt)
    cdef int new = parted(turned(stack[0], burnt), stack[k], burnt)
    tally.gaps += new - old
    tally.spare -= 1 + new - old
    if not burnt:
        tally.singles += (
            parted(stack[0], stack[1], False) * (new - 1)
            + parted(stack[k - 2], stack[k - 1], False) * (1 - old)
            + parted(stack[k], stack[k + 1], False) * (new - old)
        )
    return tally


@cython.final
cdef class Flips(Guide):
    # Of stacks with equal gaps, the best has most ways to finish without a wasted flip. Each
    # single, a plain pancake with a gap on both sides, about doubles them. A row is a stack, a
    # second plate that keeps the first from counting as a single, padding, and a `Tally`.
    cdef int n
    cdef bint burnt

    def __init__(self, int n, bint burnt):
        self.n, self.burnt = n, burnt
        self.identity = (2 * (n + 2) + 7) // 8 * 8
        self.stride = self.identity + sizeof(Tally)
        self.span, self.branching, self.block, self.scratch = 1, n, 1, 2 * (n + 2)
        self.undoing = range(n + 1)

    def row(self, const int16_t[::1] stack, int longest):
        row = np.zeros(self.stride, np.uint8)
        cdef uint8_t[::1] view = row
        cdef int16_t* sizes = <int16_t*>&view[0]
        cdef int i, singles = 0, gaps = count_gaps(&stack[0], self.n, self.burnt)
        memcpy(sizes, &stack[0], 2 * (self.n + 1))
        sizes[self.n + 1] = self.n + 2
        for i in range(0 if self.burnt else self.n):
            singles += parted(sizes[i], sizes[i + 1], False) and (
                i == 0 or parted(sizes[i - 1], sizes[i], False)
            )
        self.tally(&view[0])[0] = Tally(gaps, singles, longest - gaps)
        return row

    cdef inline Tally* tally(self, const uint8_t* row) noexcept nogil:
        return <Tally*>(row + self.identity)

    cdef int64_t score(
        self, const uint8_t* rows, int count, int cost, uint32_t cutoff, Child* children,
        uint8_t* scratch,
    ) noexcept nogil:
        cdef Prospect prospect
        cdef const int16_t* stack = <const int16_t*>rows
        cdef Tally tally = self.tally(rows)[0]
        cdef int side, k, written = 0
        if tally.spare < 0:
            return 0
        prospect.stack, prospect.places, prospect.burnt = stack, <int16_t*>scratch, self.burnt
        for k in range(self.n + 1):
            prospect.places[abs(stack[k])] = k
        for side in range(2 - self.burnt):
            k = prospect.places[abs(turned(stack[0], self.burnt) + 1 - 2 * side)]
            if k and gaps_added(stack, k, self.burnt) < 0:
                written += self.offer(&prospect, tally, k, cutoff, children + written)
        if tally.spare > 0 and (written == 0 or tally.gaps <= LATE):
            for k in range(2 - self.burnt, self.n + 1):
                if gaps_added(stack, k, self.burnt) == 0:
                    written += self.offer(&prospect, tally, k, cutoff, children + written)
        return written

    cdef inline bint offer(
        self, Prospect* prospect, Tally tally, int k, uint32_t cutoff, Child* child
    ) noexcept nogil:
        tally = tally_after(tally, prospect.stack, k, self.burnt)
        cdef int ahead = min(<int>tally.gaps, <int>FORESIGHT)
        cdef uint32_t score = GAP * tally.gaps - DOUBLING * tally.singles
        if score - 2 * DOUBLING * ahead > cutoff:
            return False
        prospect.flips[0] = k
        child[0] = Child(score - <int>(DOUBLING * log2f(promise(prospect, 1, ahead))), 0, k)
        return True

    cdef void apply(self, const uint8_t* row, int32_t action, uint8_t* child) noexcept nogil:
        cdef const int16_t* stack = <const int16_t*>row
        cdef int i
        memcpy(child, row, self.identity)
        for i in range(action):
            (<int16_t*>child)[i] = turned(stack[action - 1 - i], self.burnt)
        self.tally(child)[0] = tally_after(self.tally(row)[0], stack, action, self.burnt)

    cdef int remaining(self, const uint8_t* row, uint32_t score, uint8_t* scratch) noexcept nogil:
        return -1 if self.tally(row).gaps else 0


cdef enum Verdict:
    NONE, FOUND, UNDECIDED


@cython.final
cdef class Descent:
    cdef readonly int gaps
    cdef int n
    cdef bint burnt
    cdef readonly int64_t allowance
    cdef int paused_length  # that of a search that stopped at the end of `path`, or -1
    cdef vector[int16_t] stack
    cdef vector[int32_t] path  # the last flip first
    cdef Budget budget

    def __init__(self, const int16_t[::1] stack, bint burnt):
        self.n, self.burnt = stack.shape[0] - 1, burnt
        self.stack.assign(&stack[0], &stack[0] + self.n + 1)
        self.gaps, self.paused_length = count_gaps(&stack[0], self.n, burnt), -1

    def within(self, int length, int64_t allowance, Budget budget not None):
        cdef Verdict verdict = NONE
        self.allowance, self.budget = allowance, budget
        if length != self.paused_length:
            self.path.clear()
        if length >= self.gaps:
            with nogil:
                verdict = self.descend(self.gaps, length - self.gaps, 0)
        self.paused_length = length if verdict == UNDECIDED else -1
        if verdict == UNDECIDED:
            budget.check()
            return None
        return verdict == FOUND

    def flips(self):
        return np.array(self.path, np.int32)[::-1].copy()

    cdef inline void turn(self, int k) noexcept nogil:
        cdef int16_t* stack = self.stack.data()
        cdef int i
        for i in range(k // 2):
            stack[i], stack[k - 1 - i] = stack[k - 1 - i], stack[i]
        if self.burnt:
            for i in range(k):
                stack[i] = -stack[i]

    cdef inline int find(self, int16_t size) noexcept nogil:
        """The place of `size`, or 0 if it is not there. It has no early exit, so it vectorises."""
        cdef const int16_t* stack = self.stack.data()
        cdef int16_t i, place = 0, end = self.n + 1
        for i in range(end):
            place |= i if stack[i] == size else 0
        return place

    cdef Verdict descend(self, int gaps, int spare, int last) noexcept nogil:
        """Tries every way on that takes at most `spare` flips more than there are gaps."""
        if gaps == 0:
            return FOUND
        if self.path.empty():  # or else it is on its way back to where it paused
            if self.allowance <= 0 or (self.allowance % POLL == 0 and self.budget.over()):
                return UNDECIDED
            self.allowance -= 1
        cdef const int16_t* stack = self.stack.data()
        cdef int side, k, added
        cdef Verdict verdict
        for side in range(2 - self.burnt):
            k = self.find(turned(stack[0], self.burnt) + 1 - 2 * side)
            if k and k != last and parted(stack[k - 1], stack[k], self.burnt):
                verdict = self.follow(k, gaps - 1, spare)
                if verdict != NONE:
                    return verdict
        for k in range(2 - self.burnt, self.n + 1 if spare else 0):
            added = gaps_added(stack, k, self.burnt)
            if k != last and 0 <= added < spare:
                verdict = self.follow(k, gaps + added, spare - 1 - added)
                if verdict != NONE:
                    return verdict
        return NONE

    cdef inline Verdict follow(self, int k, int gaps, int spare) noexcept nogil:
        if not self.path.empty():
            if k != self.path.back():
                return NONE
            self.path.pop_back()
        self.turn(k)
        cdef Verdict verdict = self.descend(gaps, spare, k)
        self.turn(k)
        if verdict != NONE:
            self.path.push_back(k)
        return verdict
