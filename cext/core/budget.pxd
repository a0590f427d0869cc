from libc.stdint cimport int64_t


cdef class Budget:
    cdef readonly int threads
    cdef public int width  # of those, how many may work at once for now
    cdef readonly object memory
    cdef double began, deadline
    cdef volatile bint stopped
    cdef Budget whole  # the budget that this one is a share of

    # Kernels poll this every few milliseconds, leave their loop, and then call `check`.
    cdef bint over(self) noexcept nogil
    cpdef int check(self) except -1
    # How many threads are worth waking for `work` items, if each needs `grain` to pay its way.
    cdef int team(self, int64_t work, int64_t grain) noexcept nogil


cdef class Buffer:
    # Zeroed bytes, aligned to a cache line, that count against the memory budget while they live.
    cdef void* data
    cdef readonly size_t size
    cdef void* block
    cdef object lease

    # Grows to at least `size`, keeping the contents. The new bytes are not zeroed.
    cdef int reserve(self, size_t size) except -1
