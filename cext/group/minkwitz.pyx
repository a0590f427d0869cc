"""A stabiliser chain whose coset representatives have short words, after Minkwitz.

The base is the cells in order. Random elements are sifted, and each takes the place of any dearer
entry that it meets. Products alone double in length from level to level, which ruins a long chain.
But groups with long chains have elements that move few cells: powers and commutators find those,
and conjugation carries them down the chain for two moves a step.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint16_t, uint64_t
from libcpp.vector cimport vector

from cayleyd.native.budget cimport Budget
from cayleyd.native.permutations cimport first_moved, multiply
from cayleyd.native.random cimport draw_below
from cayleyd.native.straight_line cimport Element, Program, StraightLinePrograms, as_word

import numpy as np

cdef enum:
    LONGEST_WORD = 10     # of the random words: trades their reach for their cost
    CONJUGATIONS = 4      # in one trial
    SPARE_BYTES = 1 << 20  # leased ahead of need


@cython.final
cdef class ShortChain:
    cdef StraightLinePrograms programs
    cdef int cells
    cdef vector[Element] entries
    cdef vector[vector[int]] slots    # [level][x]: the entry that brings cell x's token to `level`, or -1
    cdef vector[vector[int]] members  # [level]: its entries
    cdef vector[int] levels           # those with entries, in no order
    cdef vector[double] ceilings      # [level]: no dearer element is of use there or deeper
    cdef Element element, other, former, walker
    cdef object lease
    cdef size_t leased

    def __init__(self, StraightLinePrograms programs not None, memory):
        self.programs, self.cells, self.lease = programs, programs.cells, memory.lease()
        self.slots.resize(self.cells)
        self.members.resize(self.cells)
        self.ceilings.resize(self.cells, INFINITY)

    @property
    def nbytes(self):
        return self.leased

    @property
    def orbit_sizes(self):
        return [self.members[level].size() + 1 for level in self.levels]

    @property
    def mean_cost(self):
        cdef double total = 0
        cdef int level, entry
        for level in self.levels:
            for entry in self.members[level]:
                total += self.entries[entry].cost / (self.members[level].size() + 1)
        return total

    def export(self):
        cdef int level, source, entry, row
        cdef Program program
        places = [
            (level, source, entry)
            for level in self.levels
            for source in range(self.cells)
            if (entry := self.slots[level][source]) >= 0
        ]
        cdef uint16_t[:, ::1] cells = np.empty((len(places), self.cells), np.uint16)
        for row in range(len(places)):
            entry = places[row][2]
            for source in range(self.cells):
                cells[row, source] = self.entries[entry].cells[source]
        return (
            np.array([(level, source, self.entries[entry].factors[0]) for level, source, entry in places], np.int64).reshape(-1, 3),
            np.array([self.entries[entry].cost for _, _, entry in places]),
            np.asarray(cells),
            np.array([(program.begin, program.end, program.repeats) for program in self.programs.table], np.int64),
            as_word(self.programs.factors),
        )

    def restore(self, const int64_t[:, ::1] places, const double[::1] costs, const uint16_t[:, ::1] cells, const int64_t[:, ::1] programs, factors):
        cdef Py_ssize_t row
        self.programs.factors = factors.tolist()
        self.programs.table.clear()
        for row in range(programs.shape[0]):
            self.programs.table.push_back(Program(programs[row, 0], programs[row, 1], programs[row, 2]))
        self.programs.pinned = programs.shape[0]
        for row in range(places.shape[0]):
            self.element.cells.assign(&cells[row, 0], &cells[row, 0] + self.cells)
            self.element.factors.assign(1, <int32_t>places[row, 2])
            self.element.cost = costs[row]
            self.propose(places[row, 0], places[row, 1], self.element, False)
        self.account()

    def improve(self, int64_t trials, bint complete, Budget budget not None):
        cdef int64_t trial
        cdef int letter
        with nogil:
            for letter in range(self.programs.moves if self.entries.empty() else 0):
                self.element = self.programs.letters[letter]
                self.sift(self.element)
                self.account()
            for trial in range(trials):
                if trial % 16 == 0 and budget.over():
                    break
                if complete and trial % 1024 == 0:
                    self.lower_ceilings()
                self.try_one()
                self.programs.forget_drafts()
                self.account()
        budget.check()

    cdef int account(self) except -1 nogil:
        cdef size_t size = self.programs.size() + (
            self.entries.size() * (2 * sizeof(Element) + 2 * self.cells) + self.levels.size() * 4 * self.cells
        )
        if size > self.leased:
            with gil:
                self.lease.resize(size + SPARE_BYTES)
            self.leased = size + SPARE_BYTES
        return 0

    cdef void lower_ceilings(self) noexcept nogil:
        cdef double dearest = 0
        cdef int level, entry
        for level in reversed(range(self.cells)):
            for entry in self.members[level]:
                dearest = max(dearest, self.entries[entry].cost)
            self.ceilings[level] = dearest

    cdef void try_one(self) noexcept nogil:
        cdef int kind = self.programs.below(8) if self.levels.size() else 0
        if kind == 0:
            self.programs.draw_word(self.element, LONGEST_WORD)
        elif kind == 1:
            self.draw_power()
        elif kind == 2:
            self.draw_commutator()
        elif kind == 3:
            self.try_conjugates()
            return
        else:
            self.draw_product()
        self.sift(self.element)

    cdef int draw_level(self) noexcept nogil:
        return self.levels[self.programs.below(self.levels.size())]

    cdef const Element* draw_entry(self, int level) noexcept nogil:
        """The cheaper of two."""
        cdef const vector[int]* members = &self.members[level]
        cdef const Element* one = &self.entries[members[0][self.programs.below(members.size())]]
        cdef const Element* other = &self.entries[members[0][self.programs.below(members.size())]]
        return one if one.cost <= other.cost else other

    cdef void draw_product(self) noexcept nogil:
        cdef int level = self.draw_level()
        self.element = self.draw_entry(level)[0]
        if self.programs.below(2):
            level = max(level, self.draw_level())
        self.programs.times(self.element, self.draw_entry(level)[0], False)

    cdef void draw_power(self) noexcept nogil:
        """A power of prime order, which moves only some of the cycles."""
        if self.programs.below(4):
            self.programs.draw_word(self.element, LONGEST_WORD)
        else:
            self.draw_product()
        cdef int64_t order = self.programs.order(self.element)
        cdef int length = self.programs.lengths[self.programs.below(self.cells)], prime = 2
        while prime < length and length % prime:
            prime += 1
        if order > prime and length > 1:
            self.programs.raise_to(self.element, order // prime)

    cdef void draw_commutator(self) noexcept nogil:
        cdef const Element* entry = self.draw_entry(self.draw_level())
        self.programs.draw_word(self.other, 3)
        self.element = entry[0]
        self.programs.times(self.element, self.other, False)
        self.programs.times(self.element, entry[0], True)
        self.programs.times(self.element, self.other, True)

    cdef void try_conjugates(self) noexcept nogil:
        cdef int _step
        self.walker = self.draw_entry(self.draw_level())[0]
        for _step in range(CONJUGATIONS):
            self.programs.draw_word(self.other, 2)
            self.element = self.other
            self.programs.times(self.element, self.walker, False)
            self.programs.times(self.element, self.other, True)
            self.walker = self.element
            self.sift(self.element)

    cdef void sift(self, Element& element) noexcept nogil:
        cdef int level = first_moved(element.cells.data(), 0, self.cells), source, entry
        cdef const Element* divisor
        while level < self.cells and min(element.cost, element.back) < self.ceilings[level]:
            source = level + 1
            while element.cells[source] != level:
                source += 1
            self.propose(level, element.cells[level], element, False)
            entry = self.slots[level][source]
            if entry >= 0 and self.entries[entry].cost <= element.back:
                divisor = &self.entries[entry]
            else:
                if entry >= 0:
                    self.former = self.entries[entry]
                self.propose(level, source, element, True)
                if entry < 0:
                    return
                divisor = &self.former
            self.programs.times(element, divisor[0], False)
            level = first_moved(element.cells.data(), level + 1, self.cells)

    cdef void propose(self, int level, int source, Element& element, bint inverted) noexcept nogil:
        if self.slots[level].empty():
            self.slots[level].resize(self.cells, -1)
            self.levels.push_back(level)
        cdef int entry = self.slots[level][source]
        if entry < 0:
            entry = self.slots[level][source] = self.entries.size()
            self.members[level].push_back(entry)
            self.entries.resize(entry + 1)
        elif self.entries[entry].cost <= (element.back if inverted else element.cost):
            return
        self.programs.keep(element)
        self.programs.clear(self.entries[entry])
        self.programs.times(self.entries[entry], element, inverted)

    cdef double factorise(self, vector[uint16_t]& homes, vector[int32_t]& factors, double bound) noexcept nogil:
        """Adds entries that take each token home. Returns their cost, or infinity from `bound` on."""
        cdef vector[uint16_t] product = homes
        cdef double cost = 0
        cdef int source, level = first_moved(homes.data(), 0, self.cells)
        cdef const Element* entry
        while level < self.cells and cost < bound:
            source = level + 1
            while homes[source] != level:
                source += 1
            if self.slots[level].empty() or self.slots[level][source] < 0:
                return INFINITY
            entry = &self.entries[self.slots[level][source]]
            multiply(homes.data(), entry.cells.data(), product.data(), self.cells)
            homes.swap(product)
            factors.push_back(entry.factors[0])
            cost += entry.cost
            level = first_moved(homes.data(), level + 1, self.cells)
        return cost if cost < bound else INFINITY

    def solve(self, const uint16_t[::1] homes, int openings, uint64_t seed, double most_moves):
        cdef vector[uint16_t] state, spare = vector[uint16_t](self.cells)
        cdef vector[int32_t] factors, best, word
        cdef double cost, least = INFINITY
        cdef int opening, length, move, _letter
        with nogil:
            for opening in range(openings + 1):
                state.assign(&homes[0], &homes[0] + self.cells)
                factors.clear()
                length = 1 + draw_below(&seed, 4) if opening else 0
                for _letter in range(length):
                    move = draw_below(&seed, self.programs.moves)
                    multiply(state.data(), self.programs.letters[move].cells.data(), spare.data(), self.cells)
                    state.swap(spare)
                    factors.push_back(move)
                cost = length + self.factorise(state, factors, least - length)
                if cost < least:
                    least, best = cost, factors
            if least <= most_moves:
                for move in best:
                    self.programs.spell(move, word)
        return least, as_word(word)
