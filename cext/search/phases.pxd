from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libcpp.vector cimport vector

from cayleyd.native.beam cimport Guide
from cayleyd.native.layers cimport Layers
from cayleyd.native.machine cimport Instructions

# A row here gives, for each cell of the goal, the cell in which its token now is. The rest of the
# row holds the number of cells, which every move leaves as it is, and ends in two bytes: the phase
# and the last move.
cdef enum:
    TABLE = 256  # the room of a permutation that is looked up
    NO_MOVE = 64


cdef class Cosets:
    # Tells which states differ only by an element of a group that renames the tokens.
    cdef int cells, stride
    cdef bint trivial
    cdef Instructions instructions
    cdef vector[int] level_ends
    cdef vector[uint8_t] orbit_cells   # of each level's base, level after level
    cdef vector[uint8_t] transversals  # a row for each of those
    cdef uint8_t[TABLE] labels, orbits
    cdef uint64_t identity

    cdef uint64_t hash(self, const uint8_t* row) noexcept nogil
    cdef bint contains(self, const uint8_t* row) noexcept nogil


cdef class PhaseGuide(Guide):
    cdef int cells
    cdef uint64_t copies
    cdef Instructions instructions
    cdef vector[uint8_t] moves  # TABLE bytes each
    cdef vector[void*] views, targets  # for each phase
    cdef vector[vector[int32_t]] actions  # for each phase and lane
    cdef vector[vector[uint64_t]] barred  # for each phase and last move, the lanes that may not follow
    cdef list kept
    cdef Layers ball
    cdef vector[uint8_t] goal
    cdef uint32_t ball_score

    cdef void promote(self, uint8_t* row) noexcept nogil
