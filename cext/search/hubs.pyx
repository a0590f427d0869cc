"""The sparse tree of the hub method."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

from cayleyd.native.budget cimport Budget, Buffer
from cayleyd.native.moves cimport MoveSet
from cayleyd.native.random cimport draw, draw_below
from cayleyd.native.store cimport Store

import numpy as np

cdef enum:
    # The neighbours that one level may look at. A puzzle with many moves has more, and then a
    # level chooses among a random sample of the children: this trades choice for time.
    LOOKS = 1 << 14


@cython.final
cdef class SparseTree:
    cdef readonly Store states
    cdef MoveSet moves
    cdef Budget budget
    cdef uint64_t draws
    cdef int64_t level             # the number of the last level's first state
    cdef Buffer links              # for each state, its parent's number and the move from there
    cdef Store candidates          # the unseen children of the last level
    cdef vector[int32_t] sources   # their links
    cdef vector[uint64_t] ranks    # for each: 20 bits of seen neighbours, 20 of luck, its number
    cdef vector[uint8_t] rows
    cdef vector[uint64_t] key

    def __init__(self, MoveSet moves not None, root, uint64_t seed, Budget budget not None):
        self.moves, self.budget, self.draws = moves, budget, seed
        self.states = Store(moves.words, budget.memory)
        self.candidates = Store(moves.words, budget.memory)
        self.links = Buffer(budget.memory, 8)
        self.rows.resize(2 * moves.stride)
        self.key.resize(moves.words)
        self.states.add(moves.pack(root[None]), budget)

    cdef inline const uint64_t* child(self, int move) noexcept nogil:
        """The key of a child of the first of `rows`."""
        self.moves.apply(move, self.rows.data(), self.rows.data() + self.moves.stride)
        self.moves.pack_row(self.rows.data() + self.moves.stride, self.key.data())
        return self.key.data()

    cdef void gather(self, int64_t children, int64_t tries) noexcept nogil:
        cdef int64_t i, edge, parent
        cdef int move
        self.candidates.empty(self.budget)
        for i in range(tries):
            edge = i if tries == children else <int64_t>draw_below(&self.draws, children)
            parent, move = self.level + edge // self.moves.count, edge % self.moves.count
            self.moves.unpack_row(self.states.keys + parent * self.moves.words, self.rows.data())
            if self.states.number(self.child(move)) < 0:
                if self.candidates.insert(self.key.data(), 1, self.budget):
                    self.sources[2 * self.candidates.count - 2] = parent
                    self.sources[2 * self.candidates.count - 1] = move
            if i % 64 == 63 and self.budget.over():
                return

    cdef uint64_t seen_neighbours(self, int64_t candidate) noexcept nogil:
        cdef uint64_t seen = 0
        cdef int move
        self.moves.unpack_row(self.candidates.keys + candidate * self.moves.words, self.rows.data())
        for move in range(self.moves.count):
            if self.states.number(self.child(move)) >= 0:
                seen += 1
            elif self.candidates.number(self.key.data()) >= 0:
                seen += 1
            if move % 256 == 255 and self.budget.over():
                break
        return min(seen, 0xFFFFFULL)

    cdef void admit(self, int hubs, int randoms) noexcept nogil:
        cdef int64_t i, other, count = self.candidates.count
        cdef int32_t* link
        for i in range(count):
            if i % 16 == 15 and self.budget.over():
                return
            self.ranks[i] = self.seen_neighbours(i) << 44 | draw(&self.draws) >> 44 << 24 | <uint64_t>i
        sort(self.ranks.begin(), self.ranks.begin() + count)
        self.level = self.states.count
        for i in range(min(count, hubs + randoms)):
            if i >= hubs:
                other = i + <int64_t>draw_below(&self.draws, count - i)
                self.ranks[i], self.ranks[other] = self.ranks[other], self.ranks[i]
            other = self.ranks[i] & 0xFFFFFF
            link = <int32_t*>self.links.data + 2 * self.states.count
            link[0], link[1] = self.sources[2 * other], self.sources[2 * other + 1]
            self.states.insert(self.candidates.keys + other * self.moves.words, 1, self.budget)

    def grow(self, int levels, int hubs, int randoms):
        cdef int64_t children, tries, kept = hubs + randoms
        for _ in range(levels):
            children = (self.states.count - self.level) * self.moves.count
            if children == 0:
                break
            tries = min(children, max(2 * kept, LOOKS // self.moves.count))
            self.candidates.reserve(tries, 1, self.budget)
            self.states.reserve(self.states.count + kept, 1, self.budget)
            self.links.reserve(8 * (self.states.count + kept))
            self.sources.resize(2 * tries)
            self.ranks.resize(tries)
            with nogil:
                self.gather(children, tries)
                self.admit(hubs, randoms)
            self.budget.check()

    def word_to(self, int64_t number):
        if not 0 <= number < self.states.count:
            raise IndexError(f"the tree has no state number {number}")
        cdef const int32_t* links = <int32_t*>self.links.data
        word = []
        while number:
            word.append(links[2 * number + 1])
            number = links[2 * number]
        return np.array(word[::-1], np.int32)
