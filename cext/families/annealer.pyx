"""Anneals the slices in a cube's path, on its length plus the price of the pieces left wrong.

The path is a row of *slots*, each with an axis and the turns of every layer on it. Empty slots
make room. A sweep goes through them with the start played forward and the goal played backward,
so that no change is judged by a replay. It offers each slice a turn on its own, and a turn that a
later slot takes back. Such pairs slide moves past each other, and build block commutators.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy
from libcpp.vector cimport vector

from cayleyd.native.budget cimport Budget
from cayleyd.native.machine cimport mix

import numpy as np


cdef extern from "strands.h" namespace "cayley" nogil:
    cdef struct Strand:
        uint8_t ahead[32]
        uint8_t behind[32]
        uint8_t between[32]

    cdef struct Crossing:
        int strand
        float weight
        const uint8_t* powers

    ctypedef void (*Weigh)(const Crossing*, const Crossing*, const Strand*, float*) noexcept nogil

    cdef struct StrandKernels:
        Weigh weigh_single, weigh_pair, weigh_quarter_pair
        void (*turn)(const Crossing*, const Crossing*, Strand*, int, int) noexcept nogil

    StrandKernels strand_kernels() noexcept


cdef enum:  # the rows of a strand
    AHEAD, BEHIND, BETWEEN

cdef enum:
    PIECES = 24
    NOISES = 1024
    OVERHEAD = 6  # the work of an offer, beside its crossings

cdef int[4] QUARTERS = [0, 1, 2, 1]
# The best of several gains, each with Gumbel noise added, is a draw from their Boltzmann weights.
cdef float[::1] GUMBEL = -np.log(-np.log((np.arange(NOISES, dtype=np.float32) + 0.5) / NOISES))


cdef struct AnnealingParameters:
    float heat, toll, strictness
    bint singles
    int span, rarity, split


cdef struct Slots:
    vector[int] axes
    vector[uint8_t] turns  # slot after slot


@cython.final
cdef class Annealer:
    cdef StrandKernels kernels
    cdef int size
    cdef object powers
    cdef vector[Crossing] crossings
    cdef vector[int] firsts, slices, families
    cdef vector[float] weights
    cdef float credit
    cdef vector[Strand] ends, strands

    cdef Slots path, spare
    cdef vector[uint8_t] odd  # by family
    cdef vector[int] best
    cdef readonly float least

    cdef AnnealingParameters weather
    cdef uint64_t random
    cdef int countdown
    cdef int64_t work

    def __init__(
        self, const long[:, ::1] crossings, const uint8_t[:, :, ::1] powers, slices, families,
        const uint8_t[:, ::1] start, const uint8_t[:, ::1] goal, weights, float credit,
        const int[::1] word, uint64_t seed,
    ):
        cdef int i, strand
        self.kernels, self.powers, self.random = strand_kernels(), powers, seed
        self.size, self.slices, self.families = len(families), slices, families
        self.weights, self.credit, self.least = weights, credit, INFINITY
        self.odd.resize(self.size)
        self.firsts = np.searchsorted(crossings[:, 0], np.arange(3 * self.size + 1))
        for i in range(crossings.shape[0]):
            strand = crossings[i, 1]
            self.crossings.push_back(
                Crossing(strand, self.weights[strand], &powers[crossings[i, 2], 0, 0])
            )
        self.ends.resize(start.shape[0])
        for strand in range(start.shape[0]):
            memcpy(self.ends[strand].ahead, &start[strand, 0], PIECES)
            memcpy(self.ends[strand].behind, &goal[strand, 0], PIECES)
            for i in range(32):
                self.ends[strand].between[i] = i
        for i in range(word.shape[0]):
            self.append(word[i] // 2 // self.size, word[i] // 2 % self.size, 1 + word[i] % 2 * 2)

    def run(self, weather, int64_t work, Budget budget):
        self.weather = weather._asdict()
        self.work += work
        with nogil:
            self.rewind()
            while self.work > 0 and not budget.over():
                self.sweep(budget)
                self.rewind()
        budget.check()

    @property
    def even(self):
        return not any(self.odd)

    def word(self):
        cdef vector[int] word
        self.spell(word)
        return np.array(word, np.int32)

    def best_word(self):
        return np.array(self.best, np.int32)

    cdef void spell(self, vector[int]& word) noexcept nogil:
        cdef int slot, index, turns, move
        word.clear()
        for slot in range(<int>self.path.axes.size()):
            for index in range(self.size):
                turns = self.turns(slot)[index]
                move = 2 * self.layer(slot, index) + (turns == 3)
                word.resize(word.size() + QUARTERS[turns], move)

    cdef inline uint64_t draw(self) noexcept nogil:
        self.random += 0x9E3779B97F4A7C15ULL
        return mix(self.random)

    cdef inline uint8_t* turns(self, int slot) noexcept nogil:
        return self.path.turns.data() + slot * self.size

    cdef inline int layer(self, int slot, int index) noexcept nogil:
        return self.path.axes[slot] * self.size + index

    cdef int open_slot(self, int axis) noexcept nogil:
        self.path.axes.push_back(axis)
        self.path.turns.resize(self.path.axes.size() * self.size)
        return self.path.axes.size() - 1

    cdef void open_others(self, int axis) noexcept nogil:
        cdef int step = 1 + (self.draw() & 1)
        self.open_slot((axis + step) % 3)
        self.open_slot((axis + 2 * step) % 3)

    cdef void set_aside(self) noexcept nogil:
        self.spare.axes.swap(self.path.axes)
        self.spare.turns.swap(self.path.turns)
        self.path.axes.clear()
        self.path.turns.clear()

    cdef void append(self, int axis, int index, int turns) noexcept nogil:
        """Adds a turn to the end of a path that has no empty slot, and leaves it none."""
        if self.path.axes.empty() or self.path.axes.back() != axis:
            self.open_slot(axis)
        cdef uint8_t* last = self.turns(self.path.axes.size() - 1)
        last[index] = (last[index] + turns) & 3
        if last[index]:
            return
        for index in range(self.size):
            if last[index]:
                return
        self.path.axes.pop_back()
        self.path.turns.resize(self.path.axes.size() * self.size)

    cdef void pack(self) noexcept nogil:
        cdef int slot, index, turns
        self.set_aside()
        for slot in range(<int>self.spare.axes.size()):
            for index in range(self.size):
                turns = self.spare.turns[slot * self.size + index]
                if turns:
                    self.append(self.spare.axes[slot], index, turns)

    cdef void spread(self) noexcept nogil:
        """Gives every axis a slot at each joint of a packed path, and cuts some slots in two."""
        cdef int slot, axis = 0, placed
        self.set_aside()
        self.open_others(axis if self.spare.axes.empty() else self.spare.axes[0])
        for slot in range(<int>self.spare.axes.size()):
            if slot > 0:
                self.open_slot(3 - axis - self.spare.axes[slot])
            axis = self.spare.axes[slot]
            placed = self.open_slot(axis)
            memcpy(self.turns(placed), &self.spare.turns[slot * self.size], self.size)
            if self.draw() % 100 < self.weather.split:
                self.split(placed)
        if self.spare.axes.empty():
            self.open_slot(axis)
        self.open_others(axis)

    cdef void split(self, int slot) noexcept nogil:
        cdef int axis = self.path.axes[slot], index, turns, late, second
        self.open_others(axis)
        second = self.open_slot(axis)
        for index in range(self.size):
            turns = self.turns(slot)[index]
            if turns:
                late = self.draw() & 3 if turns == 2 else turns * (self.draw() & 1)
                self.turns(slot)[index], self.turns(second)[index] = (turns - late) & 3, late

    cdef inline void turn(self, int layer, int row, int turns) noexcept nogil:
        cdef const Crossing* crossings = self.crossings.data()
        self.work -= 2 + (self.firsts[layer + 1] - self.firsts[layer]) // 4
        self.kernels.turn(
            crossings + self.firsts[layer], crossings + self.firsts[layer + 1],
            self.strands.data(), row, turns,
        )

    cdef inline void weigh(self, Weigh kernel, int layer, float* gains) noexcept nogil:
        cdef const Crossing* crossings = self.crossings.data()
        self.work -= OVERHEAD + self.firsts[layer + 1] - self.firsts[layer]
        kernel(
            crossings + self.firsts[layer], crossings + self.firsts[layer + 1],
            self.strands.data(), gains,
        )

    cdef bint play(self, int slot, int row, int sign) noexcept nogil:
        """Returns whether the slot holds any turn."""
        cdef const uint8_t* turns = self.turns(slot)
        cdef bint held = False
        cdef int index
        for index in range(self.size):
            if turns[index]:
                self.turn(self.layer(slot, index), row, sign * turns[index] & 3)
                held = True
        return held

    cdef void rewind(self) noexcept nogil:
        """Packs the path, plays the goal back to its beginning, and keeps it if it is the best."""
        cdef float owed = -self.credit
        cdef int length = 0, i, cell, wrong
        self.pack()
        self.strands = self.ends
        for i in range(<int>self.path.axes.size() - 1, -1, -1):
            self.play(i, BEHIND, -1)
        for i in range(self.size):
            if self.odd[i]:
                return
        for i in range(<int>self.path.turns.size()):
            length += QUARTERS[self.path.turns[i]]
        for i in range(<int>self.strands.size()):
            wrong = 0
            for cell in range(32):
                wrong += self.strands[i].ahead[cell] != self.strands[i].behind[cell]
            owed += self.weights[i] * wrong
        if length + max(owed, 0) < self.least:
            self.least = length + max(owed, 0)
            self.spell(self.best)

    cdef void sweep(self, Budget budget) noexcept nogil:
        cdef int slot, index
        self.spread()
        for slot in range(<int>self.path.axes.size()):
            if slot % 64 == 63 and budget.over():
                return
            self.play(slot, AHEAD, 1)
            self.play(slot, BEHIND, 1)
            if self.weather.singles:
                for index in self.slices:
                    if self.turns(slot)[index] or self.seldom():
                        self.offer_single(slot, index)
            self.offer_pairs(slot)

    cdef inline bint seldom(self) noexcept nogil:
        """Whether to offer a turn where there is none yet, which is far less often taken."""
        self.countdown -= 1
        if self.countdown > 0:
            return False
        self.countdown = 1 + ((self.draw() >> 32) * (2 * self.weather.rarity - 1) >> 32)
        return True

    cdef inline int choose(self, float* gains) noexcept nogil:
        cdef uint64_t bits = self.draw()
        cdef float most = -INFINITY, gain
        cdef int chosen = 0, d
        for d in range(4):
            gain = gains[d] + self.weather.heat * GUMBEL[(bits >> 16 * d) % NOISES]
            if gain > most:
                most, chosen = gain, d
        return chosen

    cdef void offer_single(self, int slot, int index) noexcept nogil:
        cdef int layer = self.layer(slot, index), family = self.families[index], d
        cdef uint8_t* here = self.turns(slot) + index
        cdef float gains[4]
        self.weigh(self.kernels.weigh_single, layer, gains)
        for d in range(4):
            gains[d] -= self.weather.toll * QUARTERS[(here[0] + d) & 3]
            if family >= 0 and (self.odd[family] ^ d) & 1:
                gains[d] -= self.weather.strictness
        d = self.choose(gains)
        if d:
            here[0] = (here[0] + d) & 3
            self.turn(layer, AHEAD, d)
            if family >= 0:
                self.odd[family] ^= d & 1

    cdef void offer_pairs(self, int slot) noexcept nogil:
        cdef const uint8_t* here = self.turns(slot)
        cdef const uint8_t* there
        cdef int later, index, met = 0, i
        cdef bint apart = False
        self.work -= self.size + self.strands.size() // 8
        for i in range(<int>self.strands.size()):
            memcpy(self.strands[i].between, self.ends[0].between, 32)
        for later in range(slot + 1, <int>self.path.axes.size()):
            if self.path.axes[later] != self.path.axes[slot]:
                apart |= self.play(later, BETWEEN, 1)
                continue
            if apart:
                there = self.turns(later)
                for index in self.slices:
                    if here[index] or there[index] or self.seldom():
                        self.offer_pair(slot, later, index)
                met += 1
                if met == self.weather.span:
                    return
            self.play(later, BETWEEN, 1)

    cdef void offer_pair(self, int slot, int later, int index) noexcept nogil:
        cdef int layer = self.layer(slot, index), quarters, d
        cdef uint8_t* here = self.turns(slot) + index
        cdef uint8_t* there = self.turns(later) + index
        cdef float gains[4]
        if here[0] or there[0]:
            self.weigh(self.kernels.weigh_pair, layer, gains)
        else:
            self.weigh(self.kernels.weigh_quarter_pair, layer, gains)
        for d in range(4):
            quarters = QUARTERS[(here[0] + d) & 3] + QUARTERS[(there[0] - d) & 3]
            gains[d] -= self.weather.toll * quarters
        d = self.choose(gains)
        if d:
            here[0], there[0] = (here[0] + d) & 3, (there[0] - d) & 3
            self.turn(layer, AHEAD, d)
            self.turn_later(layer, d)

    cdef void turn_later(self, int layer, int turns) noexcept nogil:
        """Sets what the goal asks of this slot, once the later one has taken `turns` back."""
        cdef uint8_t wanted[32]
        cdef const uint8_t* power
        cdef Strand* strand
        cdef int i, cell
        self.work -= 2 * (self.firsts[layer + 1] - self.firsts[layer])
        for i in range(self.firsts[layer], self.firsts[layer + 1]):
            strand = &self.strands[self.crossings[i].strand]
            power = self.crossings[i].powers + 32 * turns
            memcpy(wanted, strand.behind, 32)
            for cell in range(PIECES):
                strand.behind[strand.between[cell]] = wanted[strand.between[power[cell]]]
