from libc.stdint cimport int16_t, uint8_t, uint64_t
from libcpp.vector cimport vector


cdef extern from "crossings.h" namespace "cayley" nogil:
    const int kGaps
    const int kLargestSmall
    const uint8_t kOutside
    uint8_t code_of(int cell) noexcept
    int cell_of(uint8_t code) noexcept

    cdef struct Action:
        uint8_t sources[4][32]
        uint8_t cells[32]
        uint8_t places[32]
        uint8_t cycles[3][32]
        uint8_t rotated[3][32]

    cdef struct Rows:
        uint8_t have[32]
        uint8_t want[32]

    cdef struct Origins:
        uint8_t codes[32]

    cdef struct Crossing:
        int orbit, cycle
        const Action* action

    cdef struct Crossings:
        const Crossing* begin
        const Crossing* end

    cdef struct Passage:
        int layer
        int16_t turns, first_lane

    cdef struct Proposal:
        int layer, lanes
        const Crossings* overlaps
        Action** acting
        int layers
        const Passage* passages
        int passage_count
        uint64_t held
        uint64_t beside[3]
        const float* costs[3]
        int sides
        const Rows* rows
        const uint8_t* weights
        Origins* origins
        float toll, heat
        const float* noise
        float gain
        int singles[4]
        int traced

    float added_moves(const Proposal& proposal, int gap, int turns) noexcept

    cdef struct CrossingKernels:
        int (*weigh)(Proposal&) noexcept nogil
        void (*turn)(Crossings, Rows*, int, int) noexcept nogil

    CrossingKernels crossing_kernels(int size) noexcept


ctypedef Action* ActionPointer


cdef class Geometry:
    cdef int size, orbits
    cdef vector[Action] actions
    cdef vector[Crossing] entries
    cdef vector[Crossings] crossings  # by layer: one for each orbit that it turns
    cdef vector[Crossings] overlaps   # a proposal's, for each depth of its layer
    cdef vector[ActionPointer] acting
