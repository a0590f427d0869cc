"""Any even permutation from one 3-cycle, by conjugation: set-up, 3-cycle, set-up undone.

A breadth-first table gives the shortest set-up for every set of three cells. Where those are too
many, it does so for every two, and the third cell is whichever that set-up brings along. Any other
3-cycle is then led into the table by a short search, or else made of three that are in it.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t
from libcpp.vector cimport vector

from cayleyd.native.budget cimport Budget, Buffer
from cayleyd.native.straight_line cimport as_word

import numpy as np

cdef enum:
    # Trades the time to build the table for words that are three times shorter.
    MOST_TRIPLES = 3_000_000
    # Of the tokens with a wanted label, how many are tried: trades time for shorter set-ups.
    MOST_SOURCES = 24
    # The states that the short search may try, for each cell: trades time for shorter words.
    PROBES = 3


cdef struct Cycle:
    # Carries the token at x to y, y to z and z to x.
    uint16_t x, y, z


cdef struct Probe:
    Cycle cycle
    int parent, move


cdef inline Cycle rotated(Cycle cycle) noexcept nogil:
    return Cycle(cycle.y, cycle.z, cycle.x)


cdef inline int carried(Cycle cycle, int cell) noexcept nogil:
    return cycle.y if cell == cycle.x else cycle.z if cell == cycle.y else cycle.x if cell == cycle.z else cell


cdef inline Cycle inverse(Cycle cycle) noexcept nogil:
    return Cycle(cycle.y, cycle.x, cycle.z)


@cython.final
cdef class Conjugator:
    cdef const uint16_t[:, ::1] generators
    cdef const int32_t[::1] inverses
    cdef vector[int32_t] forward, backward  # words for `base` and for its inverse
    cdef Cycle base
    cdef bint by_pairs
    cdef Buffer buffer
    cdef uint16_t* thirds  # beside `depths`, by pairs only
    cdef uint32_t* depths  # one more than the length of the set-up; 0 where there is none

    def __init__(self, generators, inverses, cells, forward, backward, Budget budget not None):
        self.generators, self.inverses = generators, inverses
        self.forward, self.backward = forward.tolist(), backward.tolist()
        self.base = Cycle(cells[0], cells[1], cells[2])
        cdef int64_t size = self.generators.shape[1], pairs = size * (size - 1) // 2
        self.by_pairs = pairs * (size - 2) // 3 > MOST_TRIPLES
        cdef int64_t count = pairs if self.by_pairs else pairs * (size - 2) // 3
        cdef Buffer queue = Buffer(budget.memory, count * sizeof(Cycle))
        self.buffer = Buffer(budget.memory, count * (sizeof(uint32_t) + self.by_pairs * sizeof(uint16_t)))
        self.depths = <uint32_t*>self.buffer.data
        self.thirds = <uint16_t*>(self.depths + count)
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

    cdef inline void record(self, Cycle cycle, uint32_t depth) noexcept nogil:
        self.depth(cycle)[0] = depth
        if self.by_pairs:
            self.thirds[self.depth(cycle) - self.depths] = cycle.z

    cdef inline Cycle completed(self, int x, int y) noexcept nogil:
        """The 3-cycle from x to y that the table of pairs has."""
        return Cycle(x, y, self.thirds[self.depth(Cycle(x, y, 0)) - self.depths])

    cdef inline bint has(self, Cycle cycle) noexcept nogil:
        return not self.by_pairs or self.completed(cycle.x, cycle.y).z == cycle.z

    cdef void fill(self, Cycle* queue, int64_t count, Budget budget) noexcept nogil:
        cdef int64_t done = 0, found = 1
        cdef int move
        cdef uint32_t depth
        queue[0] = self.base
        self.record(self.base, 1)
        while done < found < count and (done % 256 or not budget.over()):
            depth = self.depth(queue[done])[0] + 1
            for move in range(self.generators.shape[0]):
                queue[found] = self.before(queue[done], move)
                if not self.depth(queue[found])[0]:
                    self.record(queue[found], depth)
                    found += 1
                    if found == count:
                        break
            done += 1

    cdef Cycle set_up(self, Cycle cycle, vector[int32_t]& setup) noexcept nogil:
        """Appends the set-up of `cycle`, and returns where it takes those cells."""
        cdef int move
        cdef uint32_t depth = self.depth(cycle)[0]
        cdef Cycle closer
        while depth > 1:
            depth -= 1
            for move in range(self.generators.shape[0]):
                closer = self.before(cycle, self.inverses[move])
                if self.depth(closer)[0] == depth and self.has(closer):
                    break
            cycle = closer
            setup.push_back(move)
        return cycle

    cdef bint probe(self, Cycle* cycle, vector[int32_t]& setup) noexcept nogil:
        """Looks for a short word that takes these cells to a 3-cycle that the table has."""
        cdef vector[Probe] probes = vector[Probe](1, Probe(cycle[0], -1, -1))
        cdef int index = 0, move, _turn
        cdef Probe here
        while index < <int>probes.size():
            here = probes[index]
            for _turn in range(3):
                if self.has(here.cycle):
                    cycle[0] = here.cycle
                    while here.parent >= 0:
                        setup.insert(setup.begin(), here.move)
                        here = probes[here.parent]
                    return True
                here.cycle = rotated(here.cycle)
            for move in range(self.generators.shape[0]):
                if self.inverses[move] != here.move and <int>probes.size() < PROBES * self.generators.shape[1]:
                    probes.push_back(Probe(self.before(here.cycle, self.inverses[move]), index, move))
            index += 1
        return False

    cdef inline void push(self, vector[int32_t]& word, int move) noexcept nogil:
        if not word.empty() and word.back() == self.inverses[move]:
            word.pop_back()
        else:
            word.push_back(move)

    cdef bint conjugate(self, Cycle cycle, vector[int32_t]& word) noexcept nogil:
        """Spells a 3-cycle by one set-up, if one is found."""
        cdef vector[int32_t] setup
        cdef int move, index
        if not self.probe(&cycle, setup):
            return False
        cycle = self.set_up(cycle, setup)
        for move in setup:
            self.push(word, move)
        cdef vector[int32_t]* core = &self.forward if carried(self.base, cycle.x) == cycle.y else &self.backward
        for move in core[0]:
            self.push(word, move)
        for index in reversed(range(<int>setup.size())):
            self.push(word, self.inverses[setup[index]])
        return True

    cdef void spell(self, Cycle cycle, vector[int32_t]& word) noexcept nogil:
        if self.conjugate(cycle, word):
            return
        cdef Cycle near = self.completed(cycle.x, cycle.y)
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

    cdef Cycle best_cycle(self, int cell, const int64_t* labels, const int64_t[::1] wanted) noexcept nogil:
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
        cdef uint32_t depth = self.depth(cycle)[0], other = self.depth(rotated(cycle))[0]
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
                    cycle = self.best_cycle(order[index], &labels[0], wanted)
                    if cycle.x != cycle.y:
                        gained = True
                        self.spell(cycle, word)
                        labels[cycle.y], labels[cycle.z], labels[cycle.x] = labels[cycle.x], labels[cycle.y], labels[cycle.z]
        budget.check()
        return as_word(word), np.asarray(labels)
