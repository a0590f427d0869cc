"""Sorts a still ring by swaps of neighbours, each of which puts a pair in order.

`ends` has the cell where each token is to end, on the ring unrolled. The head begins at edge 0, which
is the cells 0 and 1. Both sorts give the edges of their swaps in turn, also unrolled.
"""

from libc.stdint cimport int32_t, int64_t
from libcpp.vector cimport vector

import numpy as np


cdef inline bint out_of_order(const int64_t* ends, int n, int edge) noexcept nogil:
    return ends[edge] > (ends[edge + 1] if edge + 1 < n else ends[0] + n)


cdef inline void swap(int64_t* ends, int n, int edge) noexcept nogil:
    if edge + 1 < n:
        ends[edge], ends[edge + 1] = ends[edge + 1], ends[edge]
    else:
        ends[edge], ends[0] = ends[0] + n, ends[edge] - n


cdef inline int wrapped(int edge, int n) noexcept nogil:
    return edge + n if edge < 0 else edge - n if edge >= n else edge


cdef as_array(vector[int32_t]& edges):
    return np.array(<int32_t[:edges.size()]>edges.data() if edges.size() else [], np.int32)


def bubble_sort(ends, int64_t most):
    cdef int64_t[::1] ring = np.array(ends, np.int64)
    cdef vector[int32_t] edges
    cdef int n = len(ring), edge = 0, idle = 0
    cdef int64_t head = 0
    with nogil:
        while idle < n and head <= most:
            idle += 1
            if out_of_order(&ring[0], n, edge):
                swap(&ring[0], n, edge)
                edges.push_back(head)
                idle = 0
            head, edge = head + 1, wrapped(edge + 1, n)
    return as_array(edges) if idle == n else None


def shaker_sort(ends, int direction, int64_t most):
    cdef int64_t[::1] ring = np.array(ends, np.int64)
    cdef vector[int32_t] edges
    cdef int n = len(ring), edge = 0, head = 0, distance = 0
    with nogil:
        while 2 * distance <= n and most >= 0:
            if not out_of_order(&ring[0], n, wrapped(edge + direction * distance, n)):
                if not out_of_order(&ring[0], n, wrapped(edge - direction * distance, n)):
                    distance += 1
                    continue
                direction = -direction
            head, edge = head + direction * distance, wrapped(edge + direction * distance, n)
            swap(&ring[0], n, edge)
            edges.push_back(head)
            most, distance = most - 1 - distance, 1
    return as_array(edges) if most >= 0 else None
