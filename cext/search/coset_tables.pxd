from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint64_t
from libcpp.vector cimport vector

from cayleyd.native.cosets cimport CosetSpace, Viewpoint

cdef enum:
    SIFTED = 1024  # rows at a time


cdef struct Node:
    # The moves that may still be a path's last, and its next. Moves past the 64th are never barred.
    uint64_t last, next
    int32_t context  # the state of the automaton of canonical sequences
    uint16_t parent, move


cdef struct View:
    Viewpoint point
    bint inverse
    uint64_t stirring  # the moves that change the pattern of the goal


cdef class Bounds:
    cdef CosetSpace space
    cdef const uint64_t[::1] words
    cdef int bits, cells
    cdef uint8_t[16] values
    cdef vector[View] views
    cdef list kept

    # Of the nodes in `alive`, keeps those that may be `remaining` moves from the goal, and says how
    # many. Node i has row i. `spare` is room for as many rows, and `looked` counts the look-ups.
    cdef int sift(
        self, Node* nodes, const uint8_t* rows, int stride, uint16_t* alive, int count, int remaining,
        uint8_t* spare, int64_t* looked,
    ) noexcept nogil
