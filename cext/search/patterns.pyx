"""Building a pattern table: the exact distance home for a few tokens, from every placement.

A placement is numbered in mixed radix, a digit for each token's place in its orbit. That wastes the
numbers in which tokens share a cell, but a move then acts on each digit alone. So a number is cut
in two, and its neighbour is the sum of two look-ups in small tables.
"""

from cython.parallel cimport prange
from libc.stdint cimport int64_t, uint8_t, uint32_t
from libc.string cimport memchr, memset

from cayleyd.native.budget cimport Budget

cdef enum:
    FAR = 255  # at least this far, or out of reach
    GRAIN = 1 << 16


cdef int64_t spread(
    uint8_t* distances, int64_t first, int64_t size, int depth, int moves,
    const uint32_t* high, const uint32_t* low,
) noexcept nogil:
    """Marks the unseen neighbours of one run's placements at `depth`. Threads may race to mark
    one placement, but they write the same value."""
    cdef uint8_t* run = distances + first
    cdef uint8_t* at = <uint8_t*>memchr(run, depth, size)
    cdef const uint32_t* steps
    cdef uint8_t* neighbour
    cdef int64_t found = 0
    cdef int move
    while at != NULL:
        steps = low + (at - run) * moves
        for move in range(moves):
            neighbour = distances + high[move] + steps[move]
            if neighbour[0] == FAR:
                neighbour[0] = depth + 1
        found += 1
        at = <uint8_t*>memchr(at + 1, depth, run + size - at - 1)
    return found


def measure(
    uint8_t[::1] distances,
    const int64_t[::1] homes,
    const uint32_t[:, ::1] high,
    const uint32_t[:, ::1] low,
    Budget budget not None,
):
    cdef int64_t run, i, found = 1, size = low.shape[0]
    cdef int depth = 0, threads = budget.team(distances.shape[0], GRAIN)
    with nogil:
        for run in prange(high.shape[0], num_threads=threads, schedule="static"):
            if not budget.over():
                memset(&distances[run * size], FAR, size)
        for i in range(homes.shape[0]):
            distances[homes[i]] = 0
        while found and depth < FAR - 1:
            found = 0
            for run in prange(high.shape[0], num_threads=threads, schedule="guided"):
                if not budget.over():
                    found += spread(
                        &distances[0], run * size, size, depth, low.shape[1], &high[run, 0], &low[0, 0]
                    )
            if budget.over():
                break
            depth += 1
    budget.check()


def look_ahead(
    uint8_t[:, ::1] entries,
    const uint8_t[::1] distances,
    const uint8_t[::1] values,
    const uint32_t[:, ::1] high,
    const uint32_t[:, ::1] low,
    Budget budget not None,
):
    cdef int64_t run, i, size = low.shape[0]
    cdef int move, moves = low.shape[1]
    cdef uint8_t* entry
    cdef const uint32_t* far
    cdef const uint32_t* near
    cdef const uint8_t* distance = &distances[0]
    cdef const uint8_t* value = &values[0]
    for run in prange(
        high.shape[0], nogil=True, num_threads=budget.team(distances.shape[0], GRAIN), schedule="static"
    ):
        if budget.over():
            continue
        far = &high[run, 0]
        for i in range(size):
            entry, near = &entries[run * size + i, 0], &low[i, 0]
            for move in range(moves):
                entry[move] = value[distance[far[move] + near[move]]]
    budget.check()
