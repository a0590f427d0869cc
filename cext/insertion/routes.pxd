from libc.stdint cimport int32_t, int64_t, uint16_t, uint64_t
from libcpp.vector cimport vector

from cayleyd.native.budget cimport Buffer

cdef enum:
    UNKNOWN = 1 << 28  # as a cost


cdef struct Triple:
    uint16_t a, b, c


cdef struct Entry:
    uint64_t key   # of three cells in any order; 0 in an empty slot
    int32_t cost
    int32_t origin  # a move that leads to a cheaper entry, or the complement of a rotation


cdef class Routes:
    # Moves are local, as in a `ThreeCycleTable`.
    cdef int cells
    cdef const uint16_t[:, ::1] targets  # by move: where the piece in each cell goes
    cdef vector[int] moves               # without those that repeat another
    cdef vector[int] letters, following  # the seeds, as rings
    cdef Buffer table, distance_buffer
    cdef Entry* entries
    cdef uint64_t mask
    cdef uint16_t* distances  # from each pair of cells to one that a seed moves
    cdef int dearest, reach   # of the entries: the greatest cost, and the greatest `distance`

    cdef Entry* slot(self, Triple triple) noexcept nogil
    # About the moves that a word for these cells takes.
    cdef int estimate(self, Triple triple) noexcept nogil
    # Replaces `word` by one that carries a to b to c, unless `limit` triples are tried in vain.
    # Adds the number that were to `work`.
    cdef bint spell(
        self, Triple triple, int limit, vector[int]& word, int64_t* work
    ) noexcept nogil


cdef inline Triple after(Routes routes, Triple triple, int move) noexcept nogil:
    cdef const uint16_t* targets = &routes.targets[move, 0]
    return Triple(targets[triple.a], targets[triple.b], targets[triple.c])
