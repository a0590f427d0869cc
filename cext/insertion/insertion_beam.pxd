from libc.stdint cimport int64_t, uint8_t, uint64_t
from libcpp.vector cimport vector

from cayleyd.native.budget cimport Budget
from cayleyd.native.candidates cimport Candidate, Scanner, Status, Terms
from cayleyd.native.orbits cimport Orbits
from cayleyd.native.three_cycle_table cimport Rewrite


cdef struct Insertion:
    int orbit, position
    Rewrite rewrite


cdef struct Node:
    vector[int] path
    vector[uint8_t] want  # the chosen orbits' pieces, end to end
    vector[Insertion] history
    Status status


cdef class InsertionBeam:
    cdef Orbits problem
    cdef Budget budget
    cdef double price
    cdef bint parallel

    cdef Terms terms
    cdef int width
    cdef vector[int] chosen, offsets
    cdef vector[Node] nodes, children
    cdef vector[Scanner] scanners
    cdef vector[vector[Candidate]] found
    cdef vector[Candidate] pool
    cdef int first, count, parts  # the nodes that are being scanned or made
    cdef int groups               # of orbits, in which each of a few nodes is scanned

    cdef bint finished
    cdef Node best
    cdef int64_t work  # in ticks

    # A search is `begin`, `plant` for each path, and `step` while it returns true. It ends when
    # the chosen orbits have `allowance` wrong cells, and seeks no path longer than `longest`.
    cdef void begin(
        self, const vector[int]& chosen, int allowance, int width, int longest, uint64_t seed
    ) noexcept nogil
    cdef void plant(self, const vector[int]& path) noexcept nogil
    cdef bint step(self) noexcept nogil

    cdef void gather(self) noexcept nogil
    cdef void scan(self, int part, int worker) noexcept nogil
    cdef void select(self) noexcept nogil
    cdef void grow(self, int part) noexcept nogil
    cdef void promote(self) noexcept nogil


cdef inline double units(int64_t ticks) noexcept nogil:
    return 1.5e-9 * ticks


cdef void splice(
    Orbits problem, const vector[int]& path, Insertion insertion, vector[int]& spliced
) noexcept nogil
cdef object to_word(const vector[int]& path)
cdef vector[int] from_word(const int[::1] word)
