"""Greedy sorting by reversals: close a gap where one move can, and else place one more token.

Tokens are 1 to n, between a 0 and an n + 1 that never move. A burnt pancake that lies upside down
is negative. Every step closes a gap or lengthens the sorted end, which no step shortens.
"""

cimport cython
from libc.stdint cimport int32_t, uint16_t
from libc.stdlib cimport abs
from libcpp.algorithm cimport sort
from libcpp.utility cimport pair
from libcpp.vector cimport vector

from cayleyd.native.budget cimport Budget

import numpy as np


@cython.final
cdef class Stack:
    cdef vector[int] tokens, places
    cdef vector[int32_t] moves  # as the family numbers them
    cdef int size
    cdef bint burnt, prefixes

    def __init__(self, const uint16_t[::1] start, const uint16_t[::1] goal):
        """Cells that are right stay put, and like labels keep their order."""
        cdef int place, home
        cdef vector[pair[int, int]] have, want
        self.size = start.shape[0]
        self.tokens.resize(self.size + 2)
        for place in range(self.size + 2):
            self.tokens[place] = place
            if 0 < place <= self.size and start[place - 1] != goal[place - 1]:
                have.push_back(pair[int, int](start[place - 1], place))
                want.push_back(pair[int, int](goal[place - 1], place))
        self.places = self.tokens
        sort(have.begin(), have.end())
        sort(want.begin(), want.end())
        for place in range(<int>have.size()):
            home = want[place].second
            self.tokens[have[place].second], self.places[home] = home, have[place].second

    def burn(self, const uint16_t[::1] tops, const uint16_t[::1] wanted):
        cdef int place
        self.burnt = True
        for place in range(1, self.size + 1):
            if tops[place - 1] != wanted[self.tokens[place] - 1]:
                self.tokens[place] *= -1

    def sort_by_prefixes(self, Budget budget not None):
        cdef int last = self.size
        self.prefixes = True
        with nogil:
            while last and not budget.over():
                if self.tokens[last] == last:
                    last -= 1
                else:
                    self.flip_once(last)
        return self.word(budget)

    def sort_by_reversals(self, Budget budget not None):
        cdef int first = 1
        with nogil:
            while first <= self.size and not budget.over():
                if self.tokens[first] == first:
                    first += 1
                else:
                    self.reverse_once(first)
        return self.word(budget)

    cdef word(self, Budget budget):
        budget.check()
        return np.array(self.moves, np.int32)

    cdef inline bint follows(self, int upper, int lower) noexcept nogil:
        return lower - upper == 1 or (upper - lower == 1 and not self.burnt)

    cdef inline bint gap_after(self, int place) noexcept nogil:
        return not self.follows(self.tokens[place], self.tokens[place + 1])

    cdef inline int turned(self, int token) noexcept nogil:
        return -token if self.burnt else token

    cdef void reverse(self, int first, int last) noexcept nogil:
        if self.prefixes:
            self.moves.push_back(last - 2 + self.burnt)
        else:
            self.moves.push_back((first - 1) * (2 * self.size - first) // 2 + last - first - 1)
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
