from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libcpp.string cimport string
from libcpp.unordered_map cimport unordered_map
from libcpp.vector cimport vector

from cayleyd.native.budget cimport Budget, Buffer

cdef enum:
    SYMMETRY_BITS = 8  # a *code* is a class, and below it a symmetry that leads to its representative


cdef class Orbit:
    cdef readonly int64_t classes, states
    cdef int cells, moves, symmetries
    cdef const uint8_t[:, ::1] generators, images, renamings
    cdef vector[uint8_t] read
    cdef vector[uint64_t] weights  # a key is the sum of the labels that are read, times these
    cdef uint64_t* slots           # a fingerprint, and below it a code
    cdef uint64_t capacity
    cdef object memory
    cdef Buffer slot_buffer, rows, edges, parents, sizes
    cdef vector[uint32_t] stabilisers  # codes of the symmetries that fix a representative

    cdef uint64_t key(self, const uint8_t* row) noexcept nogil
    cdef int64_t code(self, const uint8_t* row) noexcept nogil
    cdef int add_class(self, const uint8_t* row, uint32_t parent) except -1 nogil
    cdef int enter(self, int64_t number) except -1 nogil
    cdef int rehash(self, uint64_t capacity) except -1


cdef struct Step:
    int32_t frame, shuffle


cdef struct Viewpoint:
    # How a row of the whole puzzle is read: where each of the base's cells lies in it, and what
    # its labels become. The fibre has 256 of either for each symmetry.
    const uint8_t* base_cells
    const uint8_t* base_labels
    const uint8_t* fibre_cells
    const uint8_t* fibre_labels


cdef class CosetSpace:
    cdef readonly Orbit base, fibre
    cdef readonly int64_t row_entries  # the fibre's states, and some padding
    cdef int width, actions
    cdef const uint8_t[:, ::1] outer, inner, renamings
    cdef vector[vector[uint8_t]] levels  # of the stabiliser's chain: its base point, then elements
    cdef vector[string] frames, shuffles
    cdef unordered_map[string, int32_t] frame_numbers, shuffle_numbers
    cdef vector[Step] steps              # by frame and action
    cdef vector[uint8_t] frame_reads
    cdef Buffer class_frames, preimages  # the latter by shuffle and fibre state
    cdef object lease
    cdef bint broken

    cdef int32_t canonical(self, string frame, string* shuffle) except -1 nogil
    cdef const Step* step(self, int32_t frame, int action) except NULL nogil
    cdef int find_frames(self, Budget budget) except -1
    cdef void tabulate(self, int shuffle) noexcept nogil
    # The entries of `rows + which[i] * stride`. That of a state outside the space is any, with the top
    # bit set.
    cdef void locate(
        self, const Viewpoint* view, const uint8_t* rows, int stride, const uint16_t* which, int count,
        uint64_t* entries,
    ) noexcept nogil
