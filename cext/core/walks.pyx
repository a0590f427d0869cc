"""Random walks, with every state on the way."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint64_t
from libc.string cimport memcpy
from libcpp.vector cimport vector

from cayleyd.native.machine cimport mix
from cayleyd.native.moves cimport MoveSet
from cayleyd.native.random cimport draw

import numpy as np


def draw_words(const int32_t[::1] kinds, const int32_t[::1] barred, int64_t first, int64_t count, int64_t length, uint64_t seed):
    cdef int32_t[:, ::1] words = np.empty((count, length), np.int32)
    cdef uint64_t random, moves = len(kinds)
    cdef int64_t walk, step
    cdef int move, unwanted
    with nogil:
        for walk in range(count):
            random, unwanted = mix(mix(seed) + first + walk), -1
            for step in range(length):
                while True:
                    move = (draw(&random) >> 32) * moves >> 32
                    if kinds[move] != unwanted:
                        break
                words[walk, step], unwanted = move, barred[move]
    return np.asarray(words)


def trace(MoveSet moves not None, const uint16_t[::1] start, const int32_t[:, :] words):
    if len(start) != moves.cells:
        raise ValueError(f"expected {moves.cells} cells, not {len(start)}")
    cdef size_t size = moves.cells * moves.cell_bytes, stride = moves.stride
    cdef uint8_t[:, :, ::1] states = np.empty((words.shape[0], words.shape[1] + 1, size), np.uint8)
    cdef vector[uint8_t] rows = vector[uint8_t](3 * stride)
    cdef uint8_t* row
    cdef uint8_t* child
    cdef int64_t walk, step
    with nogil:
        moves.load(&start[0], rows.data())
        for walk in range(words.shape[0]):
            row = rows.data()
            memcpy(&states[walk, 0, 0], row, size)
            for step in range(words.shape[1]):
                child = rows.data() + (1 + step % 2) * stride
                moves.apply(words[walk, step], row, child)
                memcpy(&states[walk, step + 1, 0], child, size)
                row = child
    return np.asarray(states).view(f"u{moves.cell_bytes}")
