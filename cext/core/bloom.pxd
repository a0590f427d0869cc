from libc.stdint cimport int64_t, uint64_t

from cayleyd.native.budget cimport Buffer


cdef class BloomFilter:
    cdef Buffer table
    cdef int shift
    cdef readonly object capacity

    # Any number of threads may do either. `hashes` is room for one a key.
    cdef void insert(self, const uint64_t* keys, int words, int count, uint64_t* hashes) noexcept nogil
    # Leaves in `hashes` whether each key passes.
    cdef void test(self, const uint64_t* keys, int words, int count, uint64_t* hashes) noexcept nogil
    cdef void fetch(self, const uint64_t* keys, int words, int count, uint64_t* hashes) noexcept nogil
