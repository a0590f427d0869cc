"""Brings the tokens of a ring near their homes, by flips in a window that travels round it."""

from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport abs
from libcpp.vector cimport vector

from cayleyd.native.budget cimport Budget

import numpy as np

cdef enum:
    # How far the window looks past the nearest flip that helps: trades time for length.
    FORESIGHT = 6


cdef inline int64_t gain(const int32_t* owed, int cells, int width, int place) noexcept nogil:
    """By how much a flip at `place` lowers the sum of the squares of what tokens owe."""
    cdef int64_t total = 0
    cdef int step
    for step in range(width - 1, -width, -2):
        total += <int64_t>step * (2 * owed[place] - step)
        place = place + 1 if place + 1 < cells else 0
    return total


cdef inline void flip(int32_t* owed, int cells, int width, int place) noexcept nogil:
    cdef int index, near, far, step
    for index in range(width // 2):
        near, far = (place + index) % cells, (place + width - 1 - index) % cells
        step = width - 1 - 2 * index
        owed[near], owed[far] = owed[far] + step, owed[near] - step


cdef int best_flip(const int32_t* owed, int cells, int width, int window) noexcept nogil:
    """The place of the flip that gains most for each move, or -1 if none gains."""
    cdef int distance = 0, reach = cells // 2, best = -1, side, place
    cdef double rate, best_rate = 0
    while distance <= reach:
        for side in range(2):
            place = (window + (cells - distance if side else distance)) % cells
            rate = gain(owed, cells, width, place) / (distance + 1.0)
            if rate > best_rate:
                best, best_rate, reach = place, rate, min(reach, distance + FORESIGHT)
        distance += 1
    return best


def descend(int32_t[::1] owed, int width, int64_t most_moves, Budget budget not None):
    cdef int cells = owed.shape[0], window = 0, place
    cdef vector[int32_t] places
    with nogil:
        while most_moves >= 0 and (places.size() % 64 or not budget.over()):
            place = best_flip(&owed[0], cells, width, window)
            if place < 0:
                break
            flip(&owed[0], cells, width, place)
            places.push_back(place)
            most_moves -= 1 + min(abs(place - window), cells - abs(place - window))
            window = place
    budget.check()
    if places.empty():
        return np.empty(0, np.int32)
    return np.array(<int32_t[:places.size()]>places.data())
