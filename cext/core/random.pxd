# The kernels' random generator: a Weyl sequence through a mixer, as in SplitMix64. Its whole state
# is one word, which any seed may fill, so each part of a parallel loop can have its own.

from libc.stdint cimport uint64_t

from cayleyd.native.machine cimport mix


cdef inline uint64_t draw(uint64_t* state) noexcept nogil:
    state[0] += 0x9E3779B97F4A7C15ULL
    return mix(state[0])


cdef inline uint64_t draw_below(uint64_t* state, uint64_t count) noexcept nogil:
    return draw(state) % count
