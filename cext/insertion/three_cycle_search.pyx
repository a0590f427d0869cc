"""A search for short words that cycle three pieces of one orbit and move nothing else.

A power of a random word moves only some of its cycles, and a commutator moves few cells if its two
halves hardly overlap. The cheapest element found for each number of moved cells feeds both.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t
from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

from cayleyd.native.budget cimport Budget
from cayleyd.native.permutations cimport first_moved
from cayleyd.native.straight_line cimport Element, StraightLinePrograms, as_word

cdef enum:
    LONGEST_WORD = 14  # of the random words: trades their variety for their cost
    POOL = 64          # how many of the sparsest elements are kept


@cython.final
cdef class ThreeCycles:
    cdef StraightLinePrograms programs
    cdef const int64_t[::1] orbits, widths
    cdef vector[Element] found  # by orbit
    cdef vector[Element] pool   # by the number of cells moved
    cdef vector[int] supports   # the places in `pool` that are taken, in rising order
    cdef Element element, one, other, setup

    def __init__(self, StraightLinePrograms programs not None, const int64_t[::1] orbits, const int64_t[::1] widths):
        self.programs, self.orbits, self.widths = programs, orbits, widths
        self.found.resize(widths.shape[0])
        self.pool.resize(programs.cells + 1)

    @property
    def costs(self):
        return [
            INFINITY if self.found[orbit].cells.empty() else self.found[orbit].cost
            for orbit in range(self.found.size())
        ]

    def word(self, int orbit):
        cdef vector[int32_t] letters
        self.programs.spell(self.found[orbit].factors[0], letters)
        return as_word(letters)

    def search(self, int64_t trials, Budget budget not None):
        cdef int64_t trial
        with nogil:
            for trial in range(trials):
                if trial % 16 == 0 and budget.over():
                    break
                self.draw_candidate()
                self.try_powers()
                self.programs.forget_drafts()
        budget.check()

    cdef const Element* draw_sparse(self) noexcept nogil:
        cdef int rank = self.programs.below(1 + self.programs.below(self.supports.size()))
        return &self.pool[self.supports[rank]]

    cdef void draw_candidate(self) noexcept nogil:
        cdef int kind = self.programs.below(8) if self.supports.size() else 0
        if kind < 3:
            self.programs.draw_word(self.element, LONGEST_WORD)
            return
        self.programs.draw_word(self.setup, 4)
        if kind < 6:
            self.programs.draw_word(self.one, 1 + 2 * (kind == 3))
            self.programs.draw_word(self.element, 1)
        else:
            self.one = self.draw_sparse()[0]
            self.element = self.one if kind == 6 else self.draw_sparse()[0]
        self.other = self.setup
        if self.programs.below(4):
            self.programs.times(self.other, self.element, False)
            self.programs.times(self.other, self.setup, True)
        self.element = self.one
        self.programs.times(self.element, self.other, False)
        if self.programs.below(4):
            self.programs.times(self.element, self.one, True)
            self.programs.times(self.element, self.other, True)

    cdef void try_powers(self) noexcept nogil:
        """Considers `element`, and its powers of orders 2 and 3."""
        cdef int64_t order = self.programs.order(self.element)
        cdef int prime, length, moved = 0
        cdef int supports[4]
        for length in self.programs.lengths:
            moved += length > 1
        for prime in range(2, 4):
            supports[prime] = 0
            if order > prime and order % prime == 0:
                for length in self.programs.lengths:
                    supports[prime] += length % prime == 0 and (order // prime) % length != 0
        for prime in range(2, 4):
            if supports[prime] and supports[prime] < moved:
                self.other = self.element
                self.programs.raise_to(self.other, order // prime)
                self.consider(self.other, supports[prime])
        if moved:
            self.consider(self.element, moved)

    cdef void consider(self, Element& element, int moved) noexcept nogil:
        cdef int orbit = self.cycled_orbit(element, moved)
        if orbit >= 0 and (self.found[orbit].cells.empty() or element.cost < self.found[orbit].cost):
            self.programs.keep(element)
            self.found[orbit] = element
        if self.pool[moved].cells.empty():
            if self.supports.size() >= POOL and moved > self.supports[POOL - 1]:
                return
            self.supports.push_back(moved)
            sort(self.supports.begin(), self.supports.end())
        elif element.cost > self.pool[moved].cost or (element.cost == self.pool[moved].cost and self.programs.below(16)):
            return
        self.programs.keep(element)
        self.pool[moved] = element

    cdef int cycled_orbit(self, const Element& element, int moved) noexcept nogil:
        """The orbit of which `element` cycles three pieces, if it does no more than that; else -1."""
        cdef int cell, first = first_moved(element.cells.data(), 0, self.programs.cells)
        cdef int orbit = self.orbits[first]
        if orbit < 0 or moved != 3 * self.widths[orbit]:
            return -1
        for cell in range(first, self.programs.cells):
            if element.cells[cell] != cell and self.orbits[cell] != orbit:
                return -1
        return orbit
