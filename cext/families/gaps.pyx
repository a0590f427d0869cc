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
from cayleyd.native.machine cimport Instructions, best_instructions

import numpy as np

cdef extern from "closing.h" namespace "cayley" nogil:
    const int MOST_CLOSING "cayley::kMostClosing"
    const int CANNOT_CLOSE "cayley::Closing::kNo"
    const int TOO_LARGE "cayley::Closing::kTooLarge"

    cdef cppclass Closing:
        int64_t visited
        int decide(const int16_t* sizes, int n, int gaps, int64_t most, Instructions instructions) except +

cdef enum:
    FORESIGHT = 5  # closing flips that the guide looks ahead: trades speed for judgement
    DOUBLING = 4   # the score that is worth twice as many ways to finish
    GAP = 12 * DOUBLING
    # With more gaps than this, a flip that closes none is tried only where none can close. Such a
    # flip helps as much late as early, and late there are fewer to score.
    LATE = 24
    # `Closing` takes the trees of at least so many gaps, and cannot pause within so many stacks.
    # It does about so many in the time of one step of the descent.
    FEWEST_CLOSING = 24
    CLOSING_STACKS = 1 << 22
    CLOSING_SPEED = 24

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


cdef inline int16_t after_flip(int16_t place, int16_t k, bint burnt) noexcept nogil:
    """Where a pancake lies, from 1 and negative if upside down."""
    if burnt:
        return place if place > k or place < -k else place - (k + 1 if place > 0 else -k - 1)
    return place if place > k else k + 1 - place


cdef struct Glimpse:
    # A stack and its inverse, as they would be after k of the stack are flipped.
    const int16_t* stack
    const int16_t* inverse
    int k
    bint burnt


cdef inline int seen_at(Glimpse after, bint inverse, int place) noexcept nogil:
    if inverse:
        return after_flip(after.inverse[place], after.k, after.burnt)
    return after.stack[place] if place >= after.k else turned(after.stack[after.k - 1 - place], after.burnt)


cdef inline int closing_flips(Glimpse after, bint inverse, int* flips) noexcept nogil:
    """Writes them, and says how many."""
    cdef int side, size, k, count = 0, top = turned(seen_at(after, inverse, 0), after.burnt)
    for side in range(2 - after.burnt):
        size = top + 1 - 2 * side
        k = seen_at(after, not inverse, max(1, abs(size)) - 1) * (1 if size > 0 else -1 if size else 0) - 1
        flips[count] = k
        count += (k > 0) & parted(seen_at(after, inverse, max(1, k) - 1), size, after.burnt)
    return count


cdef inline int fewest_closing(Glimpse after) noexcept nogil:
    cdef int[2] flips
    return min(closing_flips(after, False, flips), closing_flips(after, True, flips))


@cython.final
cdef class Descent:
    # A flip of the inverse stack is a last move of the path. Either side's flips cover all paths,
    # so each step takes the side that has the fewer ways on.
    cdef readonly int gaps
    cdef int n
    cdef bint burnt
    cdef readonly int64_t allowance
    cdef int paused_length  # that of a search that stopped at the end of `path`, or -1
    cdef vector[int16_t] sides
    cdef vector[int32_t] path  # twice each flip, plus its side, and the last first
    cdef Budget budget
    cdef Closing closing
    cdef int handed  # the most gaps with which `closing` has always come to an end
    cdef Instructions instructions

    def __init__(self, const int16_t[::1] stack, bint burnt):
        self.n, self.burnt = stack.shape[0] - 1, burnt
        self.sides.assign(&stack[0], &stack[0] + self.n + 1)
        self.sides.resize(2 * (self.n + 1))
        cdef int place
        for place in range(self.n + 1):
            self.sides[self.n + abs(stack[place])] = place + 1 if stack[place] > 0 else -place - 1
        self.gaps, self.paused_length = count_gaps(&stack[0], self.n, burnt), -1
        self.handed = 0 if burnt or self.n > MOST_CLOSING else self.n
        self.instructions = best_instructions()

    def within(self, int length, int64_t allowance, Budget budget not None):
        cdef Verdict verdict = NONE
        self.allowance, self.budget = allowance, budget
        if length != self.paused_length:
            self.path.clear()
        if length >= self.gaps:
            with nogil:
                verdict = self.descend(self.gaps, length - self.gaps, 0, 0)
        self.paused_length = length if verdict == UNDECIDED else -1
        if verdict == UNDECIDED:
            budget.check()
            return None
        return verdict == FOUND

    def flips(self):
        flips, sides = np.divmod(np.array(self.path, np.int32), 2)
        return np.concatenate([flips[sides == 0][::-1], flips[sides == 1]])

    cdef inline Glimpse glimpse(self, int side, int k) noexcept nogil:
        cdef const int16_t* sides = self.sides.data()
        return Glimpse(sides + side * (self.n + 1), sides + (1 - side) * (self.n + 1), k, self.burnt)

    cdef inline void turn(self, int side, int k) noexcept nogil:
        cdef int16_t* stack = <int16_t*>self.glimpse(side, 0).stack
        cdef int16_t* inverse = <int16_t*>self.glimpse(side, 0).inverse
        cdef int i, n = self.n
        for i in range(k // 2):
            stack[i], stack[k - 1 - i] = stack[k - 1 - i], stack[i]
        if self.burnt:
            for i in range(k):
                stack[i] = -stack[i]
            for i in range(n):
                inverse[i] = after_flip(inverse[i], k, True)
        else:
            for i in range(n):
                inverse[i] = after_flip(inverse[i], k, False)

    cdef Verdict descend(self, int gaps, int spare, int last, int last_inverse) noexcept nogil:
        """Tries every way on that takes at most `spare` flips more than there are gaps."""
        if gaps == 0:
            return FOUND
        if self.path.empty():  # or else it is on its way back to where it paused
            if self.allowance <= 0 or (self.allowance % 1024 == 0 and self.budget.over()):
                return UNDECIDED
            self.allowance -= 1
            if not spare and FEWEST_CLOSING <= gaps <= self.handed and self.cannot_close(gaps):
                return NONE
        cdef int[2][2] flips, ways
        cdef int[2] counts, weights
        cdef int side, i, k, added
        cdef Verdict verdict
        for side in range(2):
            counts[side], weights[side] = closing_flips(self.glimpse(side, 0), False, flips[side]), 0
            for i in range(counts[side]):
                ways[side][i] = (spare > 0 or gaps == 1) + fewest_closing(self.glimpse(side, flips[side][i]))
                weights[side] += ways[side][i]
            if not (weights[side] or spare):
                return NONE
        side = weights[1] < weights[0]
        for i in range(counts[side]):
            if ways[side][i] and flips[side][i] != (last_inverse if side else last):
                verdict = self.follow(side, flips[side][i], gaps - 1, spare, last, last_inverse)
                if verdict != NONE:
                    return verdict
        for k in range(2 - self.burnt, self.n + 1 if spare else 0):
            added = gaps_added(self.glimpse(side, 0).stack, k, self.burnt)
            if k == (last_inverse if side else last) or not 0 <= added < spare:
                continue
            if added + 1 < spare or fewest_closing(self.glimpse(side, k)):
                verdict = self.follow(side, k, gaps + added, spare - 1 - added, last, last_inverse)
                if verdict != NONE:
                    return verdict
        return NONE

    cdef bint cannot_close(self, int gaps) noexcept nogil:
        cdef int verdict = self.closing.decide(self.sides.data(), self.n, gaps, CLOSING_STACKS, self.instructions)
        self.allowance -= self.closing.visited // CLOSING_SPEED
        if self.budget.over():
            self.allowance = 0
        if verdict == TOO_LARGE:
            self.handed = gaps - 2
        return verdict == CANNOT_CLOSE

    cdef inline Verdict follow(self, int side, int k, int gaps, int spare, int last, int last_inverse) noexcept nogil:
        if not self.path.empty():
            if 2 * k + side != self.path.back():
                return NONE
            self.path.pop_back()
        self.turn(side, k)
        cdef Verdict verdict = self.descend(gaps, spare, last if side else k, k if side else last_inverse)
        self.turn(side, k)
        if verdict != NONE:
            self.path.push_back(2 * k + side)
        return verdict
