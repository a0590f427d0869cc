from libc.stdint cimport int16_t, uint8_t
from libcpp.vector cimport vector

from cayleyd.native.axes cimport Axes
from cayleyd.native.residue cimport Labels
from cayleyd.native.three_cycle_table cimport Table


cdef struct Orbit:
    const Table* table
    const int16_t* local  # by move of the puzzle: its local move, or -1 if it leaves the orbit be
    const int* spelled    # by local move: the move of the puzzle
    Labels labels
    const uint8_t* goal   # by cell
    int stickers          # on each piece


cdef class Orbits:
    # The orbits of one problem, as the kernels see them.
    cdef Axes axes
    cdef vector[Orbit] orbits
    cdef object held


cdef void permute(
    const Table* table, const uint8_t* row, const uint8_t* indices, uint8_t* target
) noexcept nogil
# Fills `want`, by piece, with the goal's label in the cell where `path` leaves that piece.
cdef void trace(const Orbit* orbit, const vector[int]& path, uint8_t* want) noexcept nogil
