"""Greedy sorting by reversals: close a gap where one move can, and else place one more token.

Tokens are 1 to n, between a 0 and an n + 1 that never move. A burnt pancake that lies upside down
is negative. Every step closes a gap or lengthens the sorted end, which no step shortens.
"""

cimport cython
from libc.stdint cimport int32_t
from libc.stdlib cimport abs
from libcpp.vector cimport vector

from cayleyd.native.budget cimport Budget

import numpy as np


@cython.final
cdef class Stack:
    cdef vector[int] tokens, places
    cdef vector[int32_t] spans  # the first and last cell of each reversal, from 0
    cdef int size
    cdef bint burnt

    def __init__(self, const int32_t[::1] tokens, bint burnt):
        cdef int place
        self.size, self.burnt = tokens.shape[0], burnt
        self.tokens.resize(self.size + 2)
        self.places.resize(self.size + 2)
        for place in range(self.size + 2):
            self.tokens[place] = tokens[place - 1] if 0 < place <= self.size else place
            self.places[abs(self.tokens[place])] = place

    def sort_by_prefixes(self, Budget budget not None):
        cdef int last = self.size
        with nogil:
            while last and not budget.over():
                if self.tokens[last] == last:
                    last -= 1
                else:
                    self.flip_once(last)
        budget.check()
        return np.array(self.spans, np.int32)[1::2] + 1

    def sort_by_reversals(self, Budget budget not None):
        cdef int first = 1
        with nogil:
            while first <= self.size and not budget.over():
                if self.tokens[first] == first:
                    first += 1
                else:
                    self.reverse_once(first)
        budget.check()
        return np.array(self.spans, np.int32).reshape(-1, 2)

    cdef inline bint follows(self, int upper, int lower) noexcept nogil:
        return lower - upper == 1 or (upper - lower == 1 and not self.burnt)

    cdef inline bint gap_after(self, int place) noexcept nogil:
        return not self.follows(self.tokens[place], self.tokens[place + 1])

    cdef inline int turned(self, int token) noexcept nogil:
        return -token if self.burnt else token

    cdef void reverse(self, int first, int last) noexcept nogil:
        self.spans.push_back(first - 1)
        self.spans.push_back(last - 1)
        while first <= last:
            self.tokens[first], self.tokens[last] = (
                self.turned(self.tokens[last]), self.turned(self.tokens[first])
            )
            self.places[abs(self.tokens[first])], self.places[abs(self.tokens[last])] = first, last
            first, last = first + 1, last - 1

    cdef int closing_flip(self, int before) noexcept nogil:
        """A flip that would close a gap once `before` pancakes were flipped, or 0."""
        cdef int top = self.turned(self.tokens[before]) if before else self.tokens[1]
        cdef int side, place, token
        for side in range(2):
            place = self.places[abs(top) + 1 - 2 * side]
            token = self.tokens[place]
            if place == 0 or not self.follows(self.turned(top), self.turned(token) if place < before else token):
                continue
            if place < before and self.gap_after(place):
                return before - place
            if place > before + 1 and self.gap_after(place - 1):
                return place - 1
        return 0

    cdef void flip_once(self, int last) noexcept nogil:
        cdef int before, count
        for before in range(last + 1):
            if before == 0 or self.gap_after(before):
                count = self.closing_flip(before)
                if count:
                    if before:
                        self.reverse(1, before)
                    self.reverse(1, count)
                    return
        if self.places[last] > 1:
            self.reverse(1, self.places[last])
        if self.burnt and self.tokens[1] > 0:
            self.reverse(1, 1)
        self.reverse(1, last)

    cdef void reverse_once(self, int first) noexcept nogil:
        cdef int low, high, side, closed
        cdef int best = 0, best_low = first, best_high = self.places[first]
        for low in range(first, self.size):
            if not self.gap_after(low - 1):
                continue
            for side in range(4):
                # The reversal brings a neighbour to the token before it, or its first to one.
                high = self.tokens[low - 1 + side // 2] + 2 * (side % 2) - 1
                high = self.places[high] - side // 2 if high >= 0 else 0
                if low < high <= self.size and self.gap_after(high):
                    closed = self.follows(self.tokens[low - 1], self.tokens[high])
                    closed += self.follows(self.tokens[low], self.tokens[high + 1])
                    if closed > best:
                        best, best_low, best_high = closed, low, high
        self.reverse(best_low, best_high)
