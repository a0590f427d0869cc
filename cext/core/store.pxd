from libc.stdint cimport int64_t, uint32_t, uint64_t

from cayleyd.native.budget cimport Budget, Buffer


cdef class Store:
    # A set of keys, numbered from 0 in the order of their first arrival.
    cdef readonly int words
    cdef readonly int64_t count
    cdef uint64_t* keys
    cdef uint64_t* slots
    cdef int bits                # the table has 2**bits slots
    cdef uint32_t* arrivals      # after `insert`: where in its batch each new key stood
    cdef object memory
    cdef Buffer key_buffer, slot_buffer, claim_buffer, arrival_buffer

    # Makes room for `capacity` keys in all, arriving in batches of up to `batch`. It takes the
    # GIL only when it has to allocate.
    cdef int reserve(self, int64_t capacity, int64_t batch, Budget budget) except -1 nogil
    # Adds a batch that `reserve` made room for, counting all its keys, and says how many were new.
    cdef int64_t insert(self, const uint64_t* batch, int64_t size, Budget budget) noexcept nogil
    # A key's number, or -1. Any number of threads may look up while none inserts.
    cdef int64_t number(self, const uint64_t* key) noexcept nogil
    cdef void numbers(self, const uint64_t* keys, int64_t size, int64_t* found) noexcept nogil
    cdef void empty(self, Budget budget) noexcept nogil
