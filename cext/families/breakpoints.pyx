"""Sorting by reversals, through the cycles of the breakpoint graph.

A row holds the tokens 1…n between a fixed 0 and n + 1. Give each token a sign, and so a lower and
an upper end. Black edges join ends that touch in the row, and grey edges ends that touch in the
goal. Together they fall into c cycles, and a reversal adds at most one, so the signed row needs at
least n + 1 − c reversals, and seldom more (Hannenhalli and Pevzner). A path for the plain row
sorts it under some signs, so the hard part is to find the signs with most cycles.

The left side of place i is numbered 2i − 1 and its right side 2i: a black edge joins s and s ^ 1.
"""

cimport cython
from libc.math cimport exp
from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport abs
from libc.string cimport memcpy, memset
from libcpp.vector cimport vector

from cayleyd.native.beam cimport Child, Guide
from cayleyd.native.budget cimport Budget
from cayleyd.native.random cimport draw

import numpy as np

# Annealing runs between these temperatures, in cycles. Above, all is noise; below, nothing moves.
cdef double HOT = 0.36, COLD = 0.16


cdef void join_grey(const int16_t* row, int n, int16_t* places, int16_t* grey) noexcept nogil:
    """Finds the place of each token, and for each side the far end of its grey edge."""
    cdef int token, upper, lower
    for token in range(n + 2):
        places[abs(row[token])] = token
    for token in range(n + 1):
        upper = 2 * places[token] - (row[places[token]] < 0)
        lower = 2 * places[token + 1] - (row[places[token + 1]] > 0)
        grey[upper], grey[lower] = lower, upper


cdef int count_cycles(const int16_t* grey, int n, uint8_t* seen) noexcept nogil:
    cdef int edge, side, cycles = 0
    memset(seen, 0, n + 1)
    for edge in range(n + 1):
        cycles += not seen[edge]
        side = 2 * edge
        while not seen[side // 2]:
            seen[side // 2] = True
            side = grey[side ^ 1]
    return cycles


cdef inline int cycles_gained(const int16_t* grey, int place) noexcept nogil:
    """By changing the sign at `place`: follows the cycle from its left side until it is back."""
    cdef int left = 2 * place - 1, right = 2 * place, side = left
    while True:
        if side ^ 1 == right:
            return 0
        side = grey[side ^ 1]
        if side == left or side == right:
            return 1 if side == right else -1


cdef inline void change_sign(int16_t* row, int16_t* grey, int place) noexcept nogil:
    cdef int left = 2 * place - 1, right = 2 * place
    row[place] = -row[place]
    grey[left], grey[right] = grey[right], grey[left]
    grey[grey[left]], grey[grey[right]] = left, right


def anneal_signs(const int16_t[::1] start, int64_t sweeps, uint64_t seed, Budget budget not None):
    cdef int n = start.shape[0] - 2, place, gain, cycles, most
    signed_row = np.array(start)
    cdef int16_t[::1] best = signed_row, row = signed_row.copy()
    cdef vector[int16_t] places = vector[int16_t](n + 2), grey = vector[int16_t](2 * n + 2)
    cdef vector[uint8_t] seen = vector[uint8_t](n + 1)
    cdef int64_t sweep
    cdef uint32_t[3] odds  # of taking a change, by its gain + 1, out of 2^31
    odds[1], odds[2] = 3U << 29, 1U << 31
    with nogil:
        join_grey(&row[0], n, places.data(), grey.data())
        most = cycles = count_cycles(grey.data(), n, seen.data())
        for sweep in range(sweeps):
            if sweep % 64 == 0 and budget.over():
                break
            odds[0] = <uint32_t>(exp(-1 / (HOT + (COLD - HOT) * sweep / sweeps)) * odds[2])
            for place in range(1, n + 1):
                gain = cycles_gained(grey.data(), place)
                if draw(&seed) >> 33 < odds[gain + 1]:
                    change_sign(&row[0], grey.data(), place)
                    cycles += gain
                    if cycles >= most:
                        most = cycles
                        memcpy(&best[0], &row[0], 2 * (n + 2))
    budget.check()
    return signed_row, most


@cython.final
cdef class Reversals(Guide):
    # A grey edge is oriented if its tokens differ in sign, and the reversal between its ends then
    # adds a cycle. The one that leaves most edges oriented is always safe (Bergeron), so it is the
    # only child. The beam branches only at a hurdle, where no edge is oriented.
    cdef int n

    def __init__(self, int n):
        self.n = n
        self.stride = self.identity = (2 * (n + 2) + 7) // 8 * 8
        self.span, self.branching, self.block, self.scratch = 1, n + 1, 1, 7 * (n + 2)

    cdef int64_t score(
        self, const uint8_t* rows, int count, int cost, uint32_t cutoff, Child* children,
        uint8_t* scratch,
    ) noexcept nogil:
        cdef const int16_t* row = <const int16_t*>rows
        cdef int16_t* places = <int16_t*>scratch
        cdef int16_t* grey = places + self.n + 2
        cdef int side, first, last, oriented, written = 0, most = -1
        join_grey(row, self.n, places, grey)
        cdef int needed = self.n + 1 - count_cycles(grey, self.n, scratch + 6 * (self.n + 2))
        for side in range(2 * self.n + 2):
            first, last = side // 2, grey[side] // 2
            if first >= last:
                continue
            if (side ^ grey[side]) & 1 == 0:
                oriented = self.oriented_after(grey, first, last)
                if oriented > most:
                    most, written = oriented, 1
                    children[0] = Child(needed - 1, 0, first * (self.n + 1) + last)
            elif most < 0:
                children[written] = Child(needed, 0, first * (self.n + 1) + last)
                written += 1
        return written

    cdef inline int oriented_after(self, const int16_t* grey, int first, int last) noexcept nogil:
        """Counts the ends of oriented edges after a reversal between two black edges."""
        cdef int16_t side, low = 2 * first, high = 2 * last, end = 2 * self.n + 2, ends = 0
        for side in range(end):
            ends += (
                1 ^ side ^ grey[side]
                ^ ((low < side) & (side <= high)) ^ ((low < grey[side]) & (grey[side] <= high))
            ) & 1
        return ends

    cdef void apply(self, const uint8_t* row, int32_t action, uint8_t* child) noexcept nogil:
        cdef int i, first = action // (self.n + 1) + 1, last = action % (self.n + 1)
        memcpy(child, row, self.stride)
        for i in range(first, last + 1):
            (<int16_t*>child)[i] = -(<const int16_t*>row)[first + last - i]

    cdef int remaining(self, const uint8_t* row, uint32_t score, uint8_t* scratch) noexcept nogil:
        cdef int i
        for i in range(1, self.n + 1):
            if abs((<const int16_t*>row)[i]) != i:
                return -1
        return 0


cdef enum:
    LEFT, RIGHT, LOWER, UPPER  # a token's four slots. Its sign ties each side to one of its ends
    WHOLE = 720720             # one cycle, in a unit that the short lengths divide


@cython.final
cdef class Signs:
    # Branch and bound. `mates` pairs the slots of tokens that have no sign yet, each pair being the
    # two ends of a chain of edges. Token 0 stands for both ends of the row.
    cdef int n, wanted
    cdef vector[int] mates, lengths, queue, shares
    cdef vector[int64_t] visits
    cdef int64_t visit
    cdef readonly int64_t allowance
    cdef readonly bint paused
    cdef vector[int] choices  # the free signs on the way to where it paused, the last first
    cdef vector[int16_t] row, signs
    cdef Budget budget

    def __init__(self, const int16_t[::1] row):
        cdef int i, n = row.shape[0] - 2
        self.n = n
        self.row.assign(&row[0], &row[0] + n + 2)
        self.signs.resize(n + 1)
        self.mates = self.lengths = self.shares = vector[int](4 * (n + 1))
        self.queue.resize(4 * (n + 1) + 1)
        self.visits.resize(4 * (n + 1))
        for i in range(n + 1):
            self.pair(4 * row[i] + RIGHT, 4 * (row[i + 1] % (n + 1)) + LEFT)
            self.pair(4 * i + UPPER, 4 * ((i + 1) % (n + 1)) + LOWER)

    def ceiling(self):
        cdef int token, cycles = self.tie(0, 1)
        cycles += self.cycles_left(&token)
        self.untie(0)
        return cycles

    def reaching(self, int cycles, int64_t allowance, Budget budget not None):
        cdef bint found
        if cycles != self.wanted:
            self.choices.clear()
        self.wanted, self.allowance, self.budget, self.paused = cycles, allowance, budget, False
        with nogil:
            found = self.follow(0, 1, 0)
        if found:
            return np.array(self.row, np.int16)
        budget.check()
        return None

    cdef inline void pair(self, int slot, int other) noexcept nogil:
        self.mates[slot], self.mates[other] = other, slot

    cdef inline int tie(self, int token, int sign) noexcept nogil:
        """Gives a token its sign. Returns how many cycles that closes."""
        cdef int side, slot, end, closed = 0
        self.signs[token] = sign
        for side in range(2):
            slot, end = 4 * token + side, 4 * token + LOWER + (side ^ (sign < 0))
            closed += self.mates[slot] == end
            self.pair(self.mates[slot], self.mates[end])
        return closed

    cdef inline void untie(self, int token) noexcept nogil:
        cdef int side, slot, end
        for side in range(1, -1, -1):
            slot, end = 4 * token + side, 4 * token + LOWER + (side ^ (self.signs[token] < 0))
            self.mates[self.mates[slot]] = slot
            self.mates[self.mates[end]] = end
        self.signs[token] = 0

    cdef int shortest_cycle(self, int start) noexcept nogil:
        """The fewest chains in a cycle through the one at `start`, whatever the signs."""
        cdef int slot, onward, taken = 0, queued = 1
        self.visit += 1
        self.queue[0], self.lengths[start] = start, 1
        while taken < queued:
            slot = self.queue[taken]
            taken += 1
            onward = (self.mates[slot] ^ 2) & ~1
            if onward == start & ~1:
                return self.lengths[slot]
            if self.visits[onward] != self.visit:
                self.visits[onward] = self.visit
                self.queue[queued], self.queue[queued + 1] = onward, onward + 1
                self.lengths[onward] = self.lengths[onward + 1] = self.lengths[slot] + 1
                queued += 2
        return 1

    cdef int cycles_left(self, int* tightest) noexcept nogil:
        """At most this many can still close: a chain whose shortest cycle has l counts for 1/l.

        Also finds the token without a sign whose cycles are shortest, or -1.
        """
        cdef int token, slot, share, weight, most = 0
        cdef int64_t total = 0
        tightest[0] = -1
        for token in range(self.n + 1):
            if self.signs[token]:
                continue
            weight = 0
            for slot in range(4 * token, 4 * token + 4):
                if slot < self.mates[slot]:
                    share = (WHOLE - 1) // self.shortest_cycle(slot) + 1
                    self.shares[self.mates[slot]] = self.shares[slot] = share
                    total += share
                weight += self.shares[slot]
            if weight > most:
                most, tightest[0] = weight, token
        return total // WHOLE

    cdef int forced_sign(self, int token) noexcept nogil:
        """The sign that is best because a chain runs from the token to itself, or else 0."""
        cdef int slot
        for slot in range(4 * token, 4 * token + 4):
            if self.mates[slot] // 4 == token:
                return -1 if slot ^ self.mates[slot] == 3 else 1
        return 0

    cdef bint complete(self, int cycles) noexcept nogil:
        """Whether the tokens left can be signed to reach the wanted cycles. If so, signs `row`."""
        cdef int token, place, sign = 1
        for token in range(self.n + 1):
            if not self.signs[token] and self.forced_sign(token):
                return self.follow(token, self.forced_sign(token), cycles)
        if not self.choices.empty():
            sign = self.choices.back()
            self.choices.pop_back()
        elif self.allowance <= 0 or self.budget.over():
            self.paused = True
            return False
        else:
            self.allowance -= 1
        if cycles + self.cycles_left(&token) < self.wanted:
            return False
        while token >= 0:
            if self.follow(token, sign, cycles):
                return True
            if self.paused:
                self.choices.push_back(sign)
            if self.paused or sign < 0:
                return False
            sign = -1
        for place in range(1, self.n + 1):
            self.row[place] = abs(self.row[place]) * self.signs[abs(self.row[place])]
        return True

    cdef bint follow(self, int token, int sign, int cycles) noexcept nogil:
        cdef bint found = self.complete(cycles + self.tie(token, sign))
        self.untie(token)
        return found
