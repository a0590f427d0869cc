"""A Bloom filter that spares most keys a look into a hash store.

A key sets two bits of one word, so a look costs one load and no branch. It may pass a key that it
never saw, and never stops one that it saw: what passes must still be compared whole.
"""

cimport cython
from libc.stdint cimport int64_t, uint64_t

from cayleyd.native.budget cimport Budget, Buffer
from cayleyd.native.machine cimport hash_words

import numpy as np

cdef enum:
    KEYS_A_WORD = 4  # fewer would stop more strangers, and leave the cache sooner
    SLICE = 1 << 18  # key words between looks at the clock


cdef inline uint64_t scatter(const uint64_t* key, int words) noexcept nogil:
    """Only the top bits are well mixed."""
    if words == 1:
        return (key[0] ^ key[0] >> 29) * 0x9E3779B97F4A7C15ULL
    return hash_words(key, words)


cdef inline uint64_t bits_of(uint64_t hashed) noexcept nogil:
    return 1ULL << (hashed >> 26 & 63) | 1ULL << (hashed >> 32 & 63)


@cython.final
cdef class BloomFilter:
    cdef Buffer table
    cdef int shift
    cdef readonly object capacity

    def __init__(self, capacity, memory):
        bits = max(6, int(capacity // KEYS_A_WORD).bit_length())
        self.table, self.shift = Buffer(memory, 8 << bits), 64 - bits
        self.capacity = KEYS_A_WORD << bits

    def add(self, const uint64_t[:, ::1] keys, Budget budget not None):
        cdef uint64_t* table = <uint64_t*>self.table.data
        cdef int words = keys.shape[1], shift = self.shift
        cdef int64_t first, i, run = SLICE // words
        cdef uint64_t hashed
        for first in range(0, keys.shape[0], run):
            budget.check()
            with nogil:
                for i in range(first, min(first + run, keys.shape[0])):
                    hashed = scatter(&keys[i, 0], words)
                    table[hashed >> shift] |= bits_of(hashed)

    def passed(self, const uint64_t[:, ::1] keys, Budget budget not None):
        rows = np.empty(keys.shape[0], np.int64)
        cdef int64_t[::1] found = rows
        cdef const uint64_t* table = <uint64_t*>self.table.data
        cdef int words = keys.shape[1], shift = self.shift
        cdef int64_t first, i, count = 0, run = SLICE // words
        cdef uint64_t hashed
        for first in range(0, keys.shape[0], run):
            budget.check()
            with nogil:
                for i in range(first, min(first + run, keys.shape[0])):
                    hashed = scatter(&keys[i, 0], words)
                    found[count] = i
                    count += not bits_of(hashed) & ~table[hashed >> shift]
        return rows[:count].copy()
