"""Inserts 3-cycles into a path, for an orbit of any size.

Each step draws some 3-cycles that would solve pieces, and follows their cells along the path. The
few gaps where they look cheapest get real words, and the one that adds least goes in.
"""

cimport cython
from libc.stdint cimport int16_t, int64_t, uint16_t, uint64_t
from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

from cayleyd.native.axes cimport Axes
from cayleyd.native.budget cimport Budget
from cayleyd.native.random cimport draw, draw_below
from cayleyd.native.routes cimport Routes, Triple, after

import numpy as np

cdef enum:
    PLACES = 3          # gaps that are kept for each 3-cycle that is drawn
    FIRST_LIMIT = 2000  # triples in the search for a word, doubled whenever all fail
    LAST_LIMIT = 1 << 21
    DRAWS = 8           # in vain, before right pieces are moved too, and then before one is lost
    # Work, in ticks.
    GAP_WORK = 2
    ESTIMATE_WORK = 12
    NODE_WORK = 80

cdef double TICK = 1.5e-9


cdef struct Place:
    int rank, gain, gap
    Triple pieces, cells


cdef inline bint by_rank(const Place& a, const Place& b) noexcept nogil:
    return a.rank < b.rank if a.rank != b.rank else a.gap < b.gap


@cython.final
cdef class Router:
    """A piece is named by the cell where it starts, and one that twists by each of its flags."""

    cdef Routes routes
    cdef Axes axes
    cdef vector[int16_t] local
    cdef vector[int] spelled, path, word, window
    cdef vector[uint16_t] have, want
    cdef vector[vector[int]] holders  # by label
    cdef vector[int] wrong
    cdef vector[Place] places
    cdef int twists
    cdef uint64_t random
    cdef int64_t work

    def __init__(self, Routes routes, Axes axes, local, spelled, have, int twists, uint64_t seed):
        self.routes, self.axes, self.local, self.spelled = routes, axes, local, spelled
        self.have, self.twists, self.random = have, twists, seed
        self.holders.resize(max(have) + 1)
        for piece, label in enumerate(have):
            self.holders[label].push_back(piece)

    def solve(self, path, want, int allowed, int draws, Budget budget):
        cdef int limit = FIRST_LIMIT, steps = 2 * self.have.size()
        self.path, self.want, self.work = path.tolist(), want, 0
        with nogil:
            while self.count_wrong() > allowed and steps and limit < LAST_LIMIT and not budget.over():
                if self.step(draws, limit):
                    steps -= 1
                else:
                    limit *= 2
        budget.check()
        return np.array(self.path, np.int32), self.count_wrong(), TICK * self.work

    cdef int count_wrong(self) noexcept nogil:
        cdef size_t piece
        self.wrong.clear()
        for piece in range(self.have.size()):
            if self.have[piece] != self.want[piece]:
                self.wrong.push_back(piece)
        return self.wrong.size() // self.twists

    cdef bint step(self, int draws, int limit) noexcept nogil:
        cdef Place place, best
        cdef vector[int] best_word
        cdef int64_t nodes = 0
        cdef int tries = 0, least_gain
        self.places.clear()
        while tries < draws or (self.places.empty() and tries < 4 * DRAWS):
            least_gain = 2 if tries < max(draws, DRAWS) else 1 if tries < 3 * DRAWS else -1
            self.follow(self.draw_cycle(tries >= max(draws, 2 * DRAWS)), least_gain)
            tries += 1
        sort(self.places.begin(), self.places.end(), &by_rank)
        self.places.resize(min(<int>self.places.size(), 2 + draws // 2))
        for place in self.places:
            if self.routes.spell(place.cells, limit, self.word, &nodes):
                place.rank = 6 * self.added(place.gap) // max(1, place.gain)
                if best_word.empty() or place.rank < best.rank:
                    best, best_word = place, self.word
        self.work += NODE_WORK * nodes + self.have.size() + self.path.size()
        if best_word.empty():
            return False
        self.word.swap(best_word)
        self.splice(0, best.gap, self.path.size())
        self.path.swap(self.window)
        self.trade(best.pieces)
        return True

    cdef int pick(self, const vector[int]& pieces) noexcept nogil:
        return pieces[draw_below(&self.random, pieces.size())]

    cdef int holder(self, int label, bint any) noexcept nogil:
        """A piece with that label: a wrong one, unless `any` will do."""
        cdef const vector[int]* holders = &self.holders[label]
        cdef int first = draw_below(&self.random, holders.size()), piece = 0, i
        for i in range(<int>holders.size()):
            piece = holders[0][(first + i) % holders.size()]
            if any or self.have[piece] != self.want[piece]:
                break
        return piece

    cdef Triple draw_cycle(self, bint any) noexcept nogil:
        """Its b takes over the want of a, and c that of b. Both are then right, if that can be."""
        cdef int a = self.pick(self.wrong), b = self.holder(self.want[a], any)
        if b // self.twists == a // self.twists:
            b = self.pick(self.wrong)
        cdef int c = self.holder(self.want[b], False)
        if c // self.twists in (a // self.twists, b // self.twists):
            c = draw_below(&self.random, self.have.size()) if any else self.pick(self.wrong)
        return Triple(c, b, a)

    cdef inline int gained(self, int piece, int other) noexcept nogil:
        return (self.have[piece] == self.want[other]) - (self.have[piece] == self.want[piece])

    cdef void follow(self, Triple pieces, int least_gain) noexcept nogil:
        """Lists the best gap in each of a few stretches of the path."""
        cdef int a = pieces.a // self.twists, b = pieces.b // self.twists, c = pieces.c // self.twists
        cdef int gain = self.gained(pieces.a, pieces.b) + self.gained(pieces.b, pieces.c)
        gain += self.gained(pieces.c, pieces.a)
        if a == b or b == c or c == a or gain < least_gain:
            return
        cdef Place place = Place(0, gain, 0, pieces, pieces), best = place
        cdef Triple cells
        cdef int size = self.path.size(), stretch, move, end
        place.rank = self.rank(pieces, gain)
        for stretch in range(PLACES):
            best, end = place, <int64_t>size * (stretch + 1) // PLACES
            while place.gap < end:
                move = self.local[self.path[place.gap]]
                place.gap += 1
                if move >= 0:
                    cells = after(self.routes, place.cells, move)
                    if (cells.a ^ place.cells.a) | (cells.b ^ place.cells.b) | (cells.c ^ place.cells.c):
                        place.cells, place.rank = cells, self.rank(cells, gain)
                        if place.rank < best.rank:
                            best = place
            if stretch == 0 or best.gap > self.places.back().gap:
                self.places.push_back(best)
        self.work += GAP_WORK * size

    cdef inline int rank(self, Triple cells, int gain) noexcept nogil:
        """With ties broken at random."""
        self.work += ESTIMATE_WORK
        return (6 * self.routes.estimate(cells) // max(1, gain)) << 8 | draw(&self.random) >> 56

    cdef int added(self, int gap) noexcept nogil:
        cdef int reach = self.word.size()
        cdef int begin = max(0, gap - reach), end = min(<int>self.path.size(), gap + reach)
        self.window.assign(self.path.data() + begin, self.path.data() + end)
        cdef int before = self.axes.count(self.window)
        self.splice(begin, gap, end)
        self.work += ESTIMATE_WORK * reach
        return self.axes.count(self.window) - before

    cdef void splice(self, int begin, int gap, int end) noexcept nogil:
        """Sets the window to that part of the path, with the word in the gap."""
        cdef int move
        self.window.assign(self.path.data() + begin, self.path.data() + gap)
        for move in self.word:
            self.axes.push(self.window, self.spelled[move])
        self.axes.extend(self.window, self.path.data() + gap, end - gap)

    cdef void trade(self, Triple pieces) noexcept nogil:
        cdef int twists = self.twists, twist, a, b, c
        for twist in range(twists):
            a = pieces.a - pieces.a % twists + (pieces.a + twist) % twists
            b = pieces.b - pieces.b % twists + (pieces.b + twist) % twists
            c = pieces.c - pieces.c % twists + (pieces.c + twist) % twists
            self.want[a], self.want[b], self.want[c] = self.want[b], self.want[c], self.want[a]
