from libc.stdint cimport int64_t, uint8_t, uint16_t, uint64_t
from libcpp.vector cimport vector

from cayleyd.native.budget cimport Budget, Buffer
from cayleyd.native.moves cimport MoveSet
from cayleyd.native.store cimport Store


cdef class Target:
    # A set of states at which a search stops.

    # The place of the first of `keys` that is in the set, or -1. `row` is room for one row.
    cdef int64_t first(self, const uint64_t* keys, int64_t count, uint8_t* row) noexcept nogil


cdef class Near(Target):
    # The states that differ from a goal in at most `wildcards` cells.
    cdef MoveSet moves
    cdef vector[uint8_t] goal
    cdef int wildcards

    cdef bint holds(self, const uint8_t* row) noexcept nogil


cdef class Layers(Target):
    # The states around some sources, by distance. As a target, it is its complete layers.
    cdef readonly MoveSet moves
    cdef MoveSet back
    cdef readonly Store store
    cdef vector[int64_t] ends  # ends[d] states lie within distance d
    cdef int64_t cursor        # the states before this one have been expanded
    cdef readonly bint exhausted

    # The layer of the state with this number.
    cdef int layer_of(self, int64_t number) noexcept nogil
    # Walks from a stored state to a source, and appends the moves that it undoes on the way.
    cdef int descend(self, int64_t number, vector[int]& word) except -1 nogil
