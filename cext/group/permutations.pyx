"""Orbits, cycles, blocks and random elements of a group that is given by its generators."""

from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy
from libcpp.pair cimport pair
from libcpp.vector cimport vector

from cayleyd.native.machine cimport mix
from cayleyd.native.random cimport draw_below

import numpy as np

cdef enum:
    # More slots mix a group with many generators better, and need more steps to do it.
    SLOTS = 12


def cycle_lengths(const uint16_t[::1] permutation):
    measured = np.empty(permutation.shape[0], np.int32)
    cdef int32_t[::1] lengths = measured
    with nogil:
        measure_cycles(&permutation[0], &lengths[0], permutation.shape[0])
    return measured


def cycle_marks(const uint16_t[:, ::1] permutations):
    cdef int row, cell, cells = permutations.shape[1]
    marked = np.zeros(cells, np.uint64)
    cdef uint64_t[::1] marks = marked
    cdef vector[int32_t] lengths = vector[int32_t](cells)
    with nogil:
        for row in range(permutations.shape[0]):
            measure_cycles(&permutations[row, 0], lengths.data(), cells)
            for cell in range(cells):
                marks[cell] = mix(marks[cell] + lengths[cell])
    return marked


cdef void flatten(int32_t[::1] parents) noexcept nogil:
    cdef int cell
    for cell in range(parents.shape[0]):
        parents[cell] = find_root(&parents[0], cell)


def orbit_roots(const uint16_t[:, ::1] generators):
    roots = np.arange(generators.shape[1], dtype=np.int32)
    cdef int32_t[::1] parents = roots
    cdef int move, cell
    with nogil:
        for move in range(generators.shape[0]):
            for cell in range(generators.shape[1]):
                if parents[cell] != parents[generators[move, cell]]:
                    unite(&parents[0], cell, generators[move, cell])
        flatten(parents)
    return roots


def block_roots(const uint16_t[:, ::1] generators, int one, int other):
    roots = np.arange(generators.shape[1], dtype=np.int32)
    cdef int32_t[::1] parents = roots
    cdef vector[pair[int, int]] joined
    cdef int move
    with nogil:
        unite(&parents[0], one, other)
        joined.push_back(pair[int, int](one, other))
        while not joined.empty():
            one, other = joined.back().first, joined.back().second
            joined.pop_back()
            for move in range(generators.shape[0]):
                if unite(&parents[0], generators[move, one], generators[move, other]):
                    joined.push_back(pair[int, int](generators[move, one], generators[move, other]))
        flatten(parents)
    return roots


def parities(const uint16_t[:, ::1] permutations, const int64_t[::1] classes, int count):
    found = np.zeros((permutations.shape[0], count), np.uint8)
    cdef uint8_t[:, ::1] odd = found
    cdef int row, first, cell, cells = permutations.shape[1]
    cdef vector[int] seen_in = vector[int](cells, -1)
    with nogil:
        for row in range(permutations.shape[0]):
            for first in range(cells):
                if seen_in[first] == row:
                    continue
                cell = permutations[row, first]
                while cell != first:
                    odd[row, classes[first]] ^= 1
                    seen_in[cell] = row
                    cell = permutations[row, cell]
    return found


def transport(const uint16_t[:, ::1] generators, const uint16_t[:, ::1] others, int source, int target):
    cdef vector[int32_t] images = vector[int32_t](generators.shape[1], -1)
    cdef vector[int] orbit = [source]
    cdef int move, cell, image
    cdef size_t done = 0
    cdef bint commutes = True
    with nogil:
        images[source] = target
        while commutes and done < orbit.size():
            for move in range(generators.shape[0]):
                cell = generators[move, orbit[done]]
                image = others[move, images[orbit[done]]]
                if images[cell] < 0:
                    images[cell] = image
                    orbit.push_back(cell)
                commutes &= images[cell] == image
            done += 1
    return (np.array(orbit), np.array([images[cell] for cell in orbit])) if commutes else None


cdef class Mixer:
    # Product replacement. The last slot accumulates the others, and is what callers see.
    cdef int cells
    cdef uint64_t seed
    cdef vector[vector[uint16_t]] slots
    cdef vector[uint16_t] spare

    def __init__(self, const uint16_t[:, ::1] generators, uint64_t seed):
        cdef int slot, move
        self.cells, self.seed = generators.shape[1], seed
        self.spare.resize(self.cells)
        set_identity(self.spare.data(), self.cells)
        self.slots.resize(SLOTS + 1, self.spare)
        with nogil:
            for move in range(generators.shape[0]):
                self.absorb(move % SLOTS, &generators[move, 0])
                if generators.shape[0] > SLOTS:  # sharing a slot must not tie two generators
                    self.absorb(draw_below(&self.seed, SLOTS), &generators[move, 0])

    cdef void absorb(self, int slot, const uint16_t* factor) noexcept nogil:
        multiply(self.slots[slot].data(), factor, self.spare.data(), self.cells)
        self.slots[slot].swap(self.spare)

    def next(self, int steps=1):
        element = np.empty(self.cells, np.uint16)
        cdef uint16_t[::1] cells = element
        cdef int slot, _step
        with nogil:
            for _step in range(steps):
                slot = draw_below(&self.seed, SLOTS)
                self.absorb(slot, self.slots[(slot + 1 + draw_below(&self.seed, SLOTS - 1)) % SLOTS].data())
                self.absorb(SLOTS, self.slots[slot].data())
            memcpy(&cells[0], self.slots[SLOTS].data(), 2 * self.cells)
        return element
