from libc.stdint cimport int64_t

# One part of a parallel loop. `worker` is below both the budget's `threads` and the number of parts.
# No two parts of a loop have the same one at once, so it can pick scratch memory. A result must not
# depend on it.
ctypedef void (*Work)(void* context, int part, int worker) noexcept nogil


cdef class Budget:
    cdef readonly int threads
    cdef public int width  # of those, how many may work at once for now
    cdef readonly object memory
    cdef double began, deadline
    cdef volatile bint stopped
    cdef Budget whole  # the budget that this one is a share of
    cdef volatile int lent  # by threads that wait for its work, on top of `width`
    cdef int helpers   # the pool's threads that work for it and its shares

    # Kernels poll this every few milliseconds, leave their loop, and then call `check`.
    cdef bint over(self) noexcept nogil
    cpdef int check(self) except -1
    # How many threads may work at once, whatever the budgets above it allow.
    cdef int allowed(self) noexcept nogil
    # How many threads are worth waking for `work` items, if each needs `grain` to pay its way.
    cdef int team(self, int64_t work, int64_t grain) noexcept nogil
    # Into how many parts to cut them: one for a lone thread, or else enough to even out the load.
    cdef int parts(self, int64_t work, int64_t grain) noexcept nogil
    # Does every part, on this thread and idle ones of the pool, and returns when all are done.
    # Parts begin in order, and may spread loops of their own. The caller must not hold the GIL.
    cdef void spread(self, int parts, Work work, void* context) noexcept nogil


cdef class Buffer:
    # Zeroed bytes, aligned to a cache line, that count against the memory budget while they live.
    cdef void* data
    cdef readonly size_t size
    cdef void* block
    cdef object lease

    # Grows to at least `size`, keeping the contents. The new bytes are not zeroed.
    cdef int reserve(self, size_t size) except -1
