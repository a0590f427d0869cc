"""The beam's guide for one pair of a globe's rows, by the links between neighbours.

Read the top row forward and the bottom row backward. A flip then trades two arcs and changes four
links, and a shift changes none. A *block* is a flip, shifts, and the same flip again. It turns a
ring made of half of each row, changes six links, and does nothing to the other rows.

Outside blocks only the bottom row is shifted, since shifting both alike only renames the flips.
A row of the beam holds the two rings of labels, and then a `Tail`.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.stdlib cimport abs
from libc.string cimport memcpy
from libcpp.vector cimport vector

from cayleyd.native.beam cimport Child, Guide

import numpy as np

cdef enum:
    WIDEST = 128
    LABELS = 256
    CLOSED = 255
    REACH = 64  # above any amount


cpdef enum Deed:
    SHIFT
    FLIP
    OPEN    # a new block, which shifts the top row
    EXTEND  # the same, from the last block's column or the opposite one, so that it needs no flips


cdef struct Tail:
    int32_t score
    uint8_t column  # of the last block, within the first half, while it can be extended


cdef struct Rings:
    # Each twice over, after its last label, so that no arc wraps.
    uint8_t[2 * WIDEST + 1] top, bottom


cdef struct Offers:
    Child* next
    uint32_t cutoff, parent


cdef inline int32_t action_of(Deed deed, int column, int amount) noexcept nogil:
    return deed << 16 | column << 8 | (amount + REACH)


def meaning(int32_t action):
    return Deed(action >> 16), action >> 8 & 255, (action & 255) - REACH


cdef inline void offer(Offers* offers, int score, int32_t action) noexcept nogil:
    offers.next[0] = Child(score, offers.parent, action)
    offers.next += <uint32_t>score <= offers.cutoff


cdef inline uint8_t before(const uint8_t* arc) noexcept nogil:
    return (arc - 1)[0]


@cython.final
cdef class Links(Guide):
    cdef int half, width, longest, wildcards
    cdef int near  # the highest score that a state within the wildcards can have
    cdef bint flips
    cdef uint8_t[LABELS][LABELS] links
    cdef int[LABELS] sinking
    cdef vector[uint8_t] goals

    def __init__(
        self, const uint8_t[:, ::1] links, const long[::1] sinking, goals, int wildcards,
        int longest, bint flips,
    ):
        cdef int label
        self.width, self.half = goals.shape[2], goals.shape[2] // 2
        self.longest, self.flips = min(longest, self.half - 1), flips
        self.wildcards = wildcards
        for label in range(links.shape[0]):
            memcpy(self.links[label], &links[label, 0], links.shape[1])
            self.sinking[label] = sinking[label]
        self.goals = goals.ravel().tolist()
        worst_cell = 2 * int(np.max(links)) + np.abs(sinking).max()
        self.near = self.measure(self.goals.data()) + worst_cell * wildcards

        self.identity = (2 * self.width + 7) // 8 * 8
        self.stride = self.identity + sizeof(Tail)
        self.span, self.branching, self.block = self.longest + 2, 5 * self.half + 6, 32

    def row(self, rings):
        row = np.zeros(self.stride, np.uint8)
        row[: rings.size] = rings.ravel()
        cdef uint8_t[::1] view = row
        self.tail(&view[0])[0] = Tail(self.measure(&view[0]), CLOSED)
        return row

    cdef int measure(self, const uint8_t* row) noexcept nogil:
        """The score of a state. A piece in the wrong row adds the size of its `sinking`."""
        cdef int i, score = 0
        cdef Rings rings
        self.unroll(row, &rings)
        for i in range(self.width):
            score += self.links[rings.top[i]][rings.top[i + 1]]
            score += self.links[rings.bottom[i]][rings.bottom[i + 1]]
            score += max(0, self.sinking[rings.bottom[i]]) - min(0, self.sinking[rings.top[i]])
        return score

    cdef inline Tail* tail(self, const uint8_t* row) noexcept nogil:
        return <Tail*>(row + self.identity)

    cdef inline void unroll(self, const uint8_t* row, Rings* rings) noexcept nogil:
        cdef int width = self.width
        memcpy(rings.top + 1, row, width)
        memcpy(rings.top + 1 + width, row, width)
        memcpy(rings.bottom + 1, row + width, width)
        memcpy(rings.bottom + 1 + width, row + width, width)
        rings.top[0], rings.bottom[0] = row[width - 1], row[2 * width - 1]

    cdef inline int top_arc(self, int column) noexcept nogil:
        """Where the half of the top row begins that a flip leaves alone."""
        return column + self.half if column < self.half else column - self.half

    cdef inline int bottom_arc(self, int column) noexcept nogil:
        """Where the half of the bottom row begins that a flip takes."""
        return self.half - column if column <= self.half else 3 * self.half - column

    cdef inline int crossing(self, const uint8_t* y, const uint8_t* u) noexcept nogil:
        """The change in score when those two arcs, `y` and `u`, leave their rows to form a ring."""
        cdef int c = self.half
        return (
            self.links[y[c - 1]][u[0]] + self.links[u[c - 1]][y[0]]
            - self.links[before(y)][y[0]] - self.links[y[c - 1]][y[c]]
            - self.links[before(u)][u[0]] - self.links[u[c - 1]][u[c]]
        )

    cdef inline int closing(self, const uint8_t* y, const uint8_t* u) noexcept nogil:
        """The further change when the other two arcs do so too, as in a flip."""
        return self.links[before(y)][u[self.half]] + self.links[before(u)][y[self.half]]

    cdef inline int turning(self, const uint8_t* y, const uint8_t* u, int amount) noexcept nogil:
        """The further change when the ring turns, is cut in two, and goes back into the rows."""
        cdef int i, c = self.half, cut = amount if amount > 0 else c + amount
        cdef const uint8_t* upper = y if amount > 0 else u
        cdef const uint8_t* lower = u if amount > 0 else y
        cdef int change = (
            self.links[before(y)][upper[cut]] + self.links[lower[cut - 1]][y[c]]
            + self.links[before(u)][lower[cut]] + self.links[upper[cut - 1]][u[c]]
            - self.links[y[cut - 1]][y[cut]] - self.links[u[cut - 1]][u[cut]]
        )
        for i in range(0 if amount > 0 else cut, cut if amount > 0 else c):
            change += self.sinking[y[i]] - self.sinking[u[i]]
        return change

    cdef inline void offer_blocks(
        self, Offers* offers, Rings* rings, int score, Deed deed, int column, int amount
    ) noexcept nogil:
        cdef const uint8_t* y = rings.top + 1 + self.top_arc(column)
        cdef const uint8_t* u = rings.bottom + 1 + self.bottom_arc(column)
        score += self.crossing(y, u)
        offer(offers, score + self.turning(y, u, amount), action_of(deed, column, amount))
        offer(offers, score + self.turning(y, u, -amount), action_of(deed, column, -amount))

    cdef inline void offer_moves(self, Offers* offers, Rings* rings, int score) noexcept nogil:
        cdef const uint8_t* y
        cdef const uint8_t* u
        cdef int column
        offer(offers, score, action_of(SHIFT, 0, 1))
        offer(offers, score, action_of(SHIFT, 0, -1))
        for column in range(self.half if self.flips else 0):
            y, u = rings.top + 1 + self.top_arc(column), rings.bottom + 1 + self.bottom_arc(column)
            offer(
                offers, score + self.crossing(y, u) + self.closing(y, u), action_of(FLIP, column, 0)
            )

    cdef int64_t score(
        self, const uint8_t* rows, int count, int cost, uint32_t cutoff, Child* children,
        uint8_t* scratch,
    ) noexcept nogil:
        cdef Offers offers = Offers(children, cutoff, 0)
        cdef Rings rings
        cdef Tail tail
        cdef int parent, column
        for parent in range(count):
            offers.parent, tail = parent, self.tail(rows + parent * self.stride)[0]
            self.unroll(rows + parent * self.stride, &rings)
            if cost == 1:
                self.offer_moves(&offers, &rings, tail.score)
            if tail.column != CLOSED and cost <= self.longest:
                column = tail.column
                self.offer_blocks(&offers, &rings, tail.score, EXTEND, column, cost)
                self.offer_blocks(&offers, &rings, tail.score, EXTEND, column + self.half, cost)
            for column in range(self.width if cost > 2 else 0):
                if column != tail.column and column != tail.column + self.half:
                    self.offer_blocks(&offers, &rings, tail.score, OPEN, column, cost - 2)
        return offers.next - children

    cdef int cost(self, int32_t action) noexcept nogil:
        return max(1, abs((action & 255) - REACH)) + 2 * (action >> 16 == OPEN)

    cdef void apply(self, const uint8_t* row, int32_t action, uint8_t* child) noexcept nogil:
        cdef int deed = action >> 16, column = action >> 8 & 255, amount = (action & 255) - REACH
        cdef int c = self.half, width = self.width
        cdef int top = self.top_arc(column), bottom = self.bottom_arc(column)
        cdef Rings rings
        cdef Tail* tail = self.tail(child)
        cdef uint8_t[2 * WIDEST] ring
        cdef const uint8_t* y = rings.top + 1 + top
        cdef const uint8_t* u = rings.bottom + 1 + bottom
        self.unroll(row, &rings)
        memcpy(child, row, self.stride)
        tail.column = CLOSED
        if deed == SHIFT:
            memcpy(child + width, rings.bottom + 1 - amount, width)
        elif deed == FLIP:
            tail.score += self.crossing(y, u) + self.closing(y, u)
            self.lay(child, column, u)
            self.lay(child + width, bottom, rings.top + 1 + column)
        else:
            tail.score += self.crossing(y, u) + self.turning(y, u, amount)
            tail.column = column if column < c else column - c
            memcpy(ring, y, c)
            memcpy(ring + c, u, c)
            memcpy(ring + width, ring, width)
            amount += width if amount < 0 else 0
            self.lay(child, top, ring + amount)
            self.lay(child + width, bottom, ring + amount + c)

    cdef inline void lay(self, uint8_t* ring, int place, const uint8_t* arc) noexcept nogil:
        cdef int unwrapped = min(self.half, self.width - place)
        memcpy(ring + place, arc, unwrapped)
        memcpy(ring, arc + unwrapped, self.half - unwrapped)

    cdef int remaining(self, const uint8_t* row, uint32_t score, uint8_t* scratch) noexcept nogil:
        cdef int goal, cells = 2 * self.width
        if self.tail(row).score <= self.near:
            for goal in range(<int>self.goals.size() // cells):
                if self.wrong(row, &self.goals[goal * cells]) <= self.wildcards:
                    return 0
        return -1

    cdef inline int wrong(self, const uint8_t* row, const uint8_t* goal) noexcept nogil:
        cdef int cell, wrong = 0
        for cell in range(2 * self.width):
            wrong += row[cell] != goal[cell]
        return wrong
