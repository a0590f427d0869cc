"""Any even permutation from one 3-cycle, by conjugation: set-up, 3-cycle, set-up undone.

A breadth-first table gives the shortest set-up for every set of three cells. Where those are too
many, it does so for every two, and the third cell is whichever that set-up brings along.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t
from libcpp.vector cimport vector

from cayleyd.native.budget cimport Budget, Buffer

import numpy as np

cdef enum:
    # Trades the time to build the table for words that are three times shorter.
    MOST_TRIPLES = 3_000_000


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

    cdef Cycle mend(self, int cell, const int* homes, const int* places, const int64_t[::1] order) noexcept nogil:
        """A 3-cycle that brings this cell's token, and if it can a second one, home."""
        cdef Cycle ahead = Cycle(places[cell], cell, homes[cell])
        cdef Cycle behind = Cycle(places[cell], cell, places[places[cell]])
        cdef int index
        if ahead.x != ahead.z:
            return ahead if self.depth(ahead)[0] <= self.depth(behind)[0] else behind
        for index in range(order.shape[0]):
            ahead.z = order[index]
            if homes[ahead.z] != ahead.z and ahead.x != ahead.z != ahead.y and self.depth(Cycle(cell, ahead.z, ahead.x))[0]:
                break
        return ahead

    def sort(self, const int64_t[::1] given, const int64_t[::1] order, size_t most_moves, Budget budget not None):
        cdef vector[int] homes, places = vector[int](given.shape[0])
        cdef vector[int32_t] word
        cdef Cycle cycle
        cdef int cell, index
        with nogil:
            for cell in range(given.shape[0]):
                homes.push_back(given[cell])
                places[given[cell]] = cell
            for index in range(order.shape[0]):
                if homes[order[index]] == order[index]:
                    continue
                if word.size() > most_moves or budget.over():
                    break
                cycle = self.mend(order[index], homes.data(), places.data(), order)
                self.spell(cycle, word)
                homes[cycle.y], homes[cycle.z], homes[cycle.x] = homes[cycle.x], homes[cycle.y], homes[cycle.z]
                places[homes[cycle.x]], places[homes[cycle.y]], places[homes[cycle.z]] = cycle.x, cycle.y, cycle.z
        budget.check()
        return np.array(<int32_t[:word.size()]>word.data()) if word.size() else np.empty(0, np.int32)
