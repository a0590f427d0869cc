"""Random elements of a group, each with a word that is spelled out only when it is needed."""

from libc.math cimport exp, log
from libc.string cimport memcpy

from cayleyd.native.budget cimport Budget
from cayleyd.native.permutations cimport measure_cycles, multiply, set_identity
from cayleyd.native.random cimport draw_below

import numpy as np

cdef extern from "<numeric>" namespace "std" nogil:
    int64_t gcd(int64_t, int64_t) noexcept

cdef int64_t MOST_ORDER = 1 << 32

cdef enum:
    # One random word in this many is a power. Only those reach far on a long ring.
    POWER_ODDS = 6


cdef object as_word(const vector[int32_t]& letters):
    word = np.empty(letters.size(), np.int32)
    cdef int32_t[::1] view = word
    if letters.size():
        memcpy(&view[0], letters.data(), 4 * letters.size())
    return word


cdef class StraightLinePrograms:
    def __init__(self, const uint16_t[:, ::1] letters, const int32_t[::1] inverses, const double[::1] costs, int moves):
        cdef int letter
        cdef Element* element
        self.cells, self.moves = letters.shape[1], moves
        self.spare.resize(self.cells)
        self.lengths.resize(self.cells)
        self.letters.resize(letters.shape[0])
        self.table.resize(letters.shape[0])
        self.pinned = letters.shape[0]
        for letter in range(letters.shape[0]):
            element = &self.letters[letter]
            element.cells.assign(&letters[letter, 0], &letters[letter, 0] + self.cells)
            element.factors.push_back(letter)
            element.cost, element.back = costs[letter], costs[inverses[letter]]
            self.inverses.push_back(inverses[letter])

    cdef int below(self, int count) noexcept nogil:
        return draw_below(&self.seed, count)

    cdef void clear(self, Element& element) noexcept nogil:
        element.cells.resize(self.cells)
        set_identity(element.cells.data(), self.cells)
        element.factors.clear()
        element.cost = element.back = 0

    cdef void times(self, Element& element, const Element& factor, bint inverted) noexcept nogil:
        cdef int index, count = factor.factors.size()
        cdef const uint16_t* first = element.cells.data()
        cdef const uint16_t* second = factor.cells.data()
        cdef uint16_t* product = self.spare.data()
        if inverted:
            for index in range(self.cells):
                product[second[index]] = first[index]
        else:
            multiply(first, second, product, self.cells)
        element.cells.swap(self.spare)
        for index in range(count):
            element.factors.push_back(~factor.factors[count - 1 - index] if inverted else factor.factors[index])
        element.cost += factor.back if inverted else factor.cost
        element.back += factor.cost if inverted else factor.back

    cdef int64_t order(self, const Element& element) noexcept nogil:
        cdef int64_t order = 1
        cdef int length, last = 1
        measure_cycles(element.cells.data(), self.lengths.data(), self.cells)
        for length in self.lengths:
            if length != last and length > 1 and order % length:
                order *= length // gcd(order, length)
                if order > MOST_ORDER:
                    return 0
            last = length
        return order

    cdef void raise_to(self, Element& element, int64_t exponent) noexcept nogil:
        cdef const uint16_t* cells = element.cells.data()
        cdef int first, cell, image, _step
        measure_cycles(cells, self.lengths.data(), self.cells)
        for first in range(self.cells):
            if not self.lengths[first]:
                continue
            cell = image = first
            for _step in range(exponent % self.lengths[first]):
                image = cells[image]
            while self.lengths[cell]:
                self.lengths[cell], self.spare[cell] = 0, image
                cell, image = cells[cell], cells[image]
        element.cells.swap(self.spare)
        self.add_program(element, exponent)

    cdef void draw_word(self, Element& element, int longest) noexcept nogil:
        cdef bint raised = self.below(POWER_ODDS) == 0
        cdef int move, last = -1, _letter
        self.clear(element)
        for _letter in range(1 + self.below(min(2, longest) if raised else longest)):
            move = self.below(self.moves)
            while move == last and self.moves > 1:
                move = self.below(self.moves)
            self.times(element, self.letters[move], False)
            last = self.inverses[move]
        if raised:
            self.raise_to(element, <int64_t>(2 * exp(log(self.cells) * self.below(4096) / 4096)))

    cdef void add_program(self, Element& element, int64_t repeats) noexcept nogil:
        cdef int64_t begin = self.factors.size()
        self.factors.insert(self.factors.end(), element.factors.begin(), element.factors.end())
        element.factors.assign(1, <int32_t>self.table.size())
        element.cost *= repeats
        element.back *= repeats
        self.table.push_back(Program(begin, self.factors.size(), repeats))

    cdef void keep(self, Element& element) noexcept nogil:
        if element.factors.size() != 1:
            self.add_program(element, 1)
        self.pinned = self.table.size()

    cdef void forget_drafts(self) noexcept nogil:
        self.table.resize(self.pinned)
        self.factors.resize(self.table.back().end)

    cdef void spell(self, int32_t factor, vector[int32_t]& word) noexcept nogil:
        cdef vector[int32_t] waiting = vector[int32_t](1, factor)
        cdef const Program* program
        cdef int64_t index, _repeat
        cdef int32_t number
        while not waiting.empty():
            factor = waiting.back()
            waiting.pop_back()
            number = max(factor, ~factor)
            if number < <int>self.letters.size():
                number = self.inverses[number] if factor < 0 else number
                if not word.empty() and word.back() == self.inverses[number]:
                    word.pop_back()
                else:
                    word.push_back(number)
                continue
            program = &self.table[number]
            for _repeat in range(program.repeats):
                for index in range(program.end - program.begin):
                    waiting.push_back(~self.factors[program.begin + index] if factor < 0 else self.factors[program.end - 1 - index])

    cdef size_t size(self) noexcept nogil:
        return (
            self.table.capacity() * sizeof(Program) + self.factors.capacity() * 4
            + self.letters.size() * (sizeof(Element) + 2 * self.cells)
        )

    def short_relation(self, int move, int trials, Budget budget not None):
        cdef Element word
        cdef vector[int32_t] best
        cdef int64_t order, repeats = 0
        cdef int trial, _letter
        with nogil:
            for trial in range(trials):
                self.clear(word)
                self.times(word, self.letters[move], False)
                for _letter in range(self.below(16) if trial else 0):
                    self.times(word, self.letters[self.below(self.moves)], False)
                order = self.order(word)
                if order and (not repeats or order * word.factors.size() < repeats * best.size()):
                    best, repeats = word.factors, order
                if 0 < repeats * best.size() <= 4 or (trial % 64 == 0 and budget.over()):
                    break
        budget.check()
        return as_word(best), repeats
