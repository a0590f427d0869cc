"""Any even permutation from one 3-cycle, by conjugation: set-up, 3-cycle, set-up undone.

A breadth-first table gives the shortest set-up for every set of three cells. Where those are too
many, it does so for every two, and the third cell is whichever that set-up brings along.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t
from libcpp.vector cimport vector

from cayleyd.native.budget cimport Budget, Buffer
from cayleyd.native.phrases cimport as_word

import numpy as np

cdef enum:
    # Trades the time to build the table for words that are three times shorter.
    MOST_TRIPLES = 3_000_000
    # Of the tokens with a wanted label, how many are tried: trades time for shorter set-ups.
    MOST_SOURCES = 24


cdef struct Cycle:
    # Carries the token at x to y, y to z and z to x.
    uint16_t x, y, z


cdef inline int carried(Cycle cycle, int cell) noexcept nogil:
    return cycle.y if cell == cycle.x else cycle.z if cell == cycle.y else cycle.x if cell == cycle.z else cell


cdef inline Cycle inverse(Cycle cycle) noexcept nogil:
    return Cycle(cycle.y, cycle.x, cycle.z)


@cython.final
cdef class Cycler:
    cdef const uint16_t[:, ::1] generators
    cdef const int32_t[::1] inverses
    cdef vector[int32_t] forward, backward  # words for `base` and for its inverse
    cdef Cycle base
    cdef bint by_pairs
    cdef Buffer buffer
    cdef uint32_t* depths  # one more than the length of the set-up; 0 where there is none

    def __init__(self, generators, inverses, cells, forward, backward, Budget budget not None):
        self.generators, self.inverses = generators, inverses
        self.forward, self.backward = forward.tolist(), backward.tolist()
        self.base = Cycle(cells[0], cells[1], cells[2])
        cdef int64_t size = self.generators.shape[1], pairs = size * (size - 1) // 2
        self.by_pairs = pairs * (size - 2) // 3 > MOST_TRIPLES
        cdef int64_t count = pairs if self.by_pairs else pairs * (size - 2) // 3
        cdef Buffer queue = Buffer(budget.memory, count * sizeof(Cycle))
        self.buffer = Buffer(budget.memory, count * sizeof(uint32_t))
        self.depths = <uint32_t*>self.buffer.data
        with nogil:
            self.fill(<Cycle*>queue.data, count, budget)
        budget.check()

    @property
    def nbytes(self):
        return self.buffer.size

    cdef inline uint32_t* depth(self, Cycle cycle) noexcept nogil:
        cdef int64_t low = min(cycle.x, cycle.y), high = max(cycle.x, cycle.y), middle
        if self.by_pairs:
            return self.depths + high * (high - 1) // 2 + low
        low, high = min(low, cycle.z), max(high, cycle.z)
        middle = <int64_t>cycle.x + cycle.y + cycle.z - low - high
        return self.depths + high * (high - 1) * (high - 2) // 6 + middle * (middle - 1) // 2 + low

    cdef inline Cycle before(self, Cycle cycle, int move) noexcept nogil:
        """Where the tokens in these cells were before `move`."""
        cdef const uint16_t* sources = &self.generators[move, 0]
        return Cycle(sources[cycle.x], sources[cycle.y], sources[cycle.z])

    cdef void fill(self, Cycle* queue, int64_t count, Budget budget) noexcept nogil:
        cdef int64_t done = 0, found = 1
        cdef int move
        cdef uint32_t depth
        queue[0] = self.base
        self.depth(self.base)[0] = 1
        while done < found < count and (done % 256 or not budget.over()):
            depth = self.depth(queue[done])[0] + 1
            for move in range(self.generators.shape[0]):
                queue[found] = self.before(queue[done], move)
                if not self.depth(queue[found])[0]:
                    self.depth(queue[found])[0] = depth
                    found += 1
                    if found == count:
                        break
            done += 1

    cdef Cycle set_up(self, Cycle cycle, vector[int32_t]& setup) noexcept nogil:
        """Finds the set-up of `cycle`, and returns where it takes those cells."""
        cdef int move
        cdef uint32_t depth = self.depth(cycle)[0]
        setup.clear()
        while depth > 1:
            move, depth = 0, depth - 1
            while self.depth(self.before(cycle, self.inverses[move]))[0] != depth:
                move += 1
            cycle = self.before(cycle, self.inverses[move])
            setup.push_back(move)
        return cycle

    cdef Cycle completed(self, int x, int y) noexcept nogil:
        """The 3-cycle from x to y that the table of pairs has."""
        cdef vector[int32_t] setup
        cdef Cycle cycle = self.base
        cdef int index
        self.set_up(Cycle(x, y, 0), setup)
        for index in reversed(range(<int>setup.size())):
            cycle = self.before(cycle, setup[index])
        return Cycle(x, y, cycle.z)

    cdef inline void push(self, vector[int32_t]& word, int move) noexcept nogil:
        if not word.empty() and word.back() == self.inverses[move]:
            word.pop_back()
        else:
            word.push_back(move)

    cdef void conjugate(self, Cycle cycle, vector[int32_t]& word) noexcept nogil:
        """Spells a 3-cycle that the table has."""
        cdef vector[int32_t] setup
        cdef int move, index
        cycle = self.set_up(cycle, setup)
        for move in setup:
            self.push(word, move)
        cdef vector[int32_t]* core = &self.forward if carried(self.base, cycle.x) == cycle.y else &self.backward
        for move in core[0]:
            self.push(word, move)
        for index in reversed(range(<int>setup.size())):
            self.push(word, self.inverses[setup[index]])

    cdef void spell(self, Cycle cycle, vector[int32_t]& word) noexcept nogil:
        cdef Cycle near = self.completed(cycle.x, cycle.y) if self.by_pairs else cycle
        if near.z == cycle.z:
            self.conjugate(cycle, word)
            return
        # A second 3-cycle exchanges the third cell that came along for the one that is wanted.
        cdef Cycle helper = self.completed(cycle.z, near.z)
        if helper.z == cycle.x:
            self.conjugate(near, word)
            self.conjugate(inverse(helper), word)
        elif helper.z == cycle.y:
            self.conjugate(helper, word)
            self.conjugate(near, word)
        else:
            self.conjugate(helper, word)
            self.conjugate(near, word)
            self.conjugate(inverse(helper), word)

    cdef Cycle mend(self, int cell, const int64_t* labels, const int64_t[::1] wanted) noexcept nogil:
        """The 3-cycle that makes this cell right, and gains most cells for each of its moves."""
        cdef Cycle cycle, best = Cycle(cell, cell, cell)
        cdef int source, third, gain, right, tried = 0, cells = wanted.shape[0]
        cdef double rate, best_rate = 0
        for right in range(2):
            for source in range(cells):
                if labels[source] != wanted[cell] or (labels[source] == wanted[source]) != right:
                    continue
                if tried >= MOST_SOURCES:
                    return best
                tried += 1
                for third in range(cells):
                    gain = (
                        1 + (labels[cell] == wanted[third]) + (labels[third] == wanted[source])
                        - right - (labels[third] == wanted[third])
                    )
                    cycle = Cycle(source, cell, third)
                    if gain > 0 and source != third != cell:
                        rate = gain * gain / self.cost(cycle)
                        if rate > best_rate:
                            best, best_rate = cycle, rate
        return best

    cdef double cost(self, Cycle cycle) noexcept nogil:
        """About how many moves it takes, or infinity if it is no conjugate."""
        cdef uint32_t depth = self.depth(cycle)[0], other = self.depth(Cycle(cycle.y, cycle.z, cycle.x))[0]
        return self.forward.size() + depth + other if depth and other else INFINITY

    def sort(self, start, const int64_t[::1] wanted, const int64_t[::1] order, size_t most_moves, Budget budget not None):
        cdef int64_t[::1] labels = np.array(start, np.int64)
        cdef vector[int32_t] word
        cdef Cycle cycle
        cdef int index
        cdef bint gained = True
        with nogil:
            while gained:
                gained = False
                for index in range(order.shape[0]):
                    if labels[order[index]] == wanted[order[index]] or word.size() > most_moves or budget.over():
                        continue
                    cycle = self.mend(order[index], &labels[0], wanted)
                    if cycle.x != cycle.y:
                        gained = True
                        self.spell(cycle, word)
                        labels[cycle.y], labels[cycle.z], labels[cycle.x] = labels[cycle.x], labels[cycle.y], labels[cycle.z]
        budget.check()
        return as_word(word), np.asarray(labels)
