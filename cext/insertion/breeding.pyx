"""Breeds seeds for puzzles whose every turn moves so much that no short commutator is one.

The shortest elements are kept for each number of pieces that they move, within an orbit and outside
it. Their children are powers, commutators, products and copies with other layers.
"""

cimport cython
from libc.stdint cimport int64_t, uint16_t, uint64_t
from libcpp.vector cimport vector

from cayleyd.native.budget cimport Budget
from cayleyd.native.random cimport draw
from cayleyd.native.seeds cimport LONGEST, Element, Seeds
from cayleyd.native.turns cimport Turn, TurnSet, read, undone


cdef extern from * nogil:
    int __builtin_clz(unsigned) noexcept


cdef enum:
    INSIDES = 24    # a niche is for so many pieces moved in an orbit,
    OUTSIDES = 18   # and so many bits in the number of cells moved elsewhere
    NICHE = 6       # elements in each: more are more varied, and improve more slowly
    TOURNAMENT = 6  # niches that compete to be a parent
    TRIAL_WORK = 240


cdef struct Cycles:
    int orbit, length, cells


@cython.final
cdef class Breeder:
    cdef Seeds seeds
    cdef TurnSet turns
    cdef int orbits
    cdef vector[vector[Element]] niches
    cdef vector[vector[int]] filled  # the niches of each orbit
    cdef uint64_t random

    cdef Element mate, child, setup, power
    cdef vector[Turn] word
    cdef vector[uint16_t] before, scratch
    cdef vector[Cycles] cycles
    cdef vector[int] moved  # cells, by orbit

    def __init__(self, Seeds seeds, uint64_t seed):
        self.seeds, self.turns, self.orbits = seeds, seeds.turns, seeds.twists.size()
        self.random = seed
        self.filled.resize(self.orbits)
        self.niches.resize(self.orbits * INSIDES * OUTSIDES)
        self.before.resize(self.turns.cells)
        self.scratch.resize(self.turns.cells)

    def adopt(self, words, Budget budget):
        for word in words:
            budget.check()
            self.child.word = read(self.turns, word)
            self.seeds.play(self.child)
            self.consider()

    def breed(self, int64_t work, Budget budget):
        cdef int64_t trials = 0
        self.seeds.work = 0
        with nogil:
            while self.seeds.work < work and (trials % 64 or not budget.over()):
                trials += 1
                self.seeds.work += TRIAL_WORK
                if self.draw_child():
                    self.consider()
        budget.check()

    cdef int bound(self) noexcept nogil:
        """An orbit whose seeds are longer still would not be solved in this stage."""
        cdef int least = LONGEST, orbit
        for orbit in range(self.orbits):
            least = min(least, self.seeds.shelves[orbit][3].shortest)
        return min(LONGEST, max(least, 8) * 3 // 2)

    cdef inline int below(self, int count) noexcept nogil:
        return (draw(&self.random) >> 32) * count >> 32

    cdef Turn draw_turn(self, int layer) noexcept nogil:
        """Mostly by a cheap amount."""
        cdef const vector[int]* amounts = &self.turns.layers[layer].amounts
        cdef int choices = amounts.size()
        return Turn(layer, amounts[0][self.below(min(2, choices) if self.below(2) else choices)])

    cdef int draw_layer(self) noexcept nogil:
        return self.turns.moving[self.below(self.turns.moving.size())]

    cdef void draw_word(self, vector[Turn]& word, int turns, int layers) noexcept nogil:
        cdef int few[8]
        cdef int i
        for i in range(layers):
            few[i] = self.draw_layer()
        word.clear()
        for i in range(turns):
            self.turns.insert(
                word, word.size(), self.draw_turn(few[i if i < layers else self.below(layers)])
            )

    cdef const Element* draw_parent(self, int orbit) noexcept nogil:
        """The winner by its length and by what it moves, at random prices."""
        cdef int inside = self.below(12), outside = self.below(2), niche, score, least = 1 << 30
        cdef const Element* winner = NULL
        cdef const Element* element
        outside *= self.below(24)
        for _ in range(TOURNAMENT):
            niche = self.filled[orbit][self.below(self.filled[orbit].size())]
            element = &self.niches[niche][self.below(self.niches[niche].size())]
            score = 4 * element.length + inside * (niche // OUTSIDES % INSIDES)
            score += outside * (niche % OUTSIDES)
            if score < least:
                winner, least = element, score
        return winner

    cdef bint draw_child(self) noexcept nogil:
        """Says whether it is short enough to be of use."""
        cdef int orbit = self.below(self.orbits), turns = 2 + self.below(9), i
        cdef int way = 0 if self.filled[orbit].empty() else self.below(10)
        cdef const Element* parent = NULL
        if way >= 2:
            parent = self.draw_parent(orbit)
        if way < 4:
            if parent:
                self.mutate(parent.word, way == 2)
            else:
                self.draw_word(self.child.word, turns, 2 + self.below(4))
            self.seeds.play(self.child)
            return not self.child.word.empty()
        turns = self.below(4)
        self.draw_word(self.setup.word, turns, turns)
        if way < 7:
            self.draw_word(self.mate.word, 1, 1)
            self.seeds.play(self.mate)
        else:
            self.mate = parent[0] if self.below(2) else self.draw_parent(orbit)[0]
            for i in range(self.below(self.mate.word.size()) - 1, -1, -1):  # which rotates it
                self.setup.word.push_back(undone(self.turns, self.mate.word[i]))
        return self.combine(parent, way in (5, 6, 7))

    cdef void mutate(self, const vector[Turn]& word, bint throughout) noexcept nogil:
        """Puts another turn in the place of one, or of all of its layer."""
        cdef size_t chosen = self.below(word.size()), i
        cdef Turn new = self.draw_turn(self.draw_layer()), turn
        self.child.word.clear()
        for i in range(word.size()):
            turn = word[i]
            if i == chosen or (throughout and turn.layer == word[chosen].layer):
                turn = new if turn.amount == word[chosen].amount else undone(self.turns, new)
            self.turns.insert(self.child.word, self.child.word.size(), turn)

    cdef bint combine(self, const Element* parent, bint commutator) noexcept nogil:
        """With the mate or its inverse, conjugated by the set-up."""
        cdef bint inverted = self.below(2)
        cdef int cell, cells = self.turns.cells
        self.word.clear()
        self.seeds.extend(self.word, self.setup.word, False)
        self.seeds.extend(self.word, self.mate.word, inverted)
        self.seeds.extend(self.word, self.setup.word, True)
        self.child.word = parent.word
        self.seeds.extend(self.child.word, self.word, False)
        if commutator:
            self.seeds.extend(self.child.word, parent.word, True)
            self.seeds.extend(self.child.word, self.word, True)
        if not 0 < self.seeds.tighten(self.child.word) <= self.bound():
            return False

        self.seeds.play(self.setup)
        self.child.images.resize(cells)
        cdef const uint16_t* a = parent.images.data()
        cdef const uint16_t* mate = self.mate.images.data()
        cdef uint16_t* b = self.scratch.data()
        cdef uint16_t* before = self.before.data()
        cdef uint16_t* child = self.child.images.data()  # a conjugate of the word's will do
        for cell in range(cells):
            before[self.setup.images[cell]] = cell
        for cell in range(cells):
            if inverted:
                b[before[mate[cell]]] = before[cell]
            else:
                b[before[cell]] = before[mate[cell]]
        for cell in range(cells):
            child[a[b[cell]] if commutator else cell] = b[a[cell]]
        self.seeds.work += 4 * cells
        return True

    cdef void list_cycles(self) noexcept nogil:
        """Uses up the child's images. Cycles of one orbit and length come together."""
        cdef uint16_t* image = self.child.images.data()
        cdef int first, cell, following, length, orbit, i
        self.cycles.clear()
        for first in range(self.turns.cells):
            cell, length, orbit = first, 0, self.seeds.orbit_of[first]
            while image[cell] != cell:
                following = image[cell]
                image[cell] = cell
                cell, length = following, length + 1
            if length:
                for i in range(<int>self.cycles.size() - 1, -1, -1):
                    if self.cycles[i].length == length and self.cycles[i].orbit == orbit:
                        self.cycles[i].cells += length
                        break
                else:
                    self.cycles.push_back(Cycles(orbit, length, length))
        self.seeds.work += 5 * self.turns.cells

    cdef void consider(self) noexcept nogil:
        """Offers the child, and each of its powers that moves less, to the niches."""
        cdef int length = self.seeds.tighten(self.child.word), exponent, orbit, total
        cdef bint fewer
        cdef Cycles cycles
        self.list_cycles()
        for exponent in range(1, 1 + self.bound() // max(1, length)):
            self.moved.assign(self.orbits + 1, 0)
            total, fewer = 0, exponent == 1
            for cycles in self.cycles:
                if exponent % cycles.length:
                    self.moved[cycles.orbit] += cycles.cells
                    total += cycles.cells
                else:
                    fewer = True
            self.seeds.work += 3 * self.cycles.size()
            self.power.word.clear()
            for orbit in range(self.orbits if fewer else 0):
                if self.moved[orbit]:
                    self.place(orbit, total - self.moved[orbit], exponent, exponent * length)
            if not total:
                return

    cdef void place(self, int orbit, int outside, int exponent, int length) noexcept nogil:
        cdef int pieces = self.moved[orbit] // self.seeds.twists[orbit]
        cdef int inside = min(pieces if pieces < 12 else 9 + pieces // 4, INSIDES - 1)
        cdef int number = (orbit * INSIDES + inside) * OUTSIDES
        number += 31 - __builtin_clz(2 * outside + 1)
        cdef vector[Element]* niche = &self.niches[number]
        cdef size_t slot = niche.size() if niche.size() < NICHE else self.below(NICHE)
        cdef bint enters = slot == niche.size() or length < niche[0][slot].length
        enters = enters or (length == niche[0][slot].length and not self.below(8))
        cdef bint collected = not outside and length <= self.seeds.longest(orbit, pieces)
        if (enters or collected) and self.power.word.empty():
            for _ in range(exponent):
                self.seeds.extend(self.power.word, self.child.word, False)
            self.seeds.play(self.power)
        if collected:
            self.seeds.inspect(self.power)
        if enters and not self.power.word.empty():
            if niche.empty():
                self.filled[orbit].push_back(number)
            niche.resize(max(niche.size(), slot + 1))
            niche[0][slot] = self.power
