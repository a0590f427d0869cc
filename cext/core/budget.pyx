"""What a piece of work may spend: time, threads and memory."""

from cpython.buffer cimport PyBuffer_FillInfo
from libc.stdint cimport uintptr_t
from libc.stdlib cimport calloc, free, realloc
from libc.string cimport memmove
from posix.time cimport CLOCK_MONOTONIC, clock_gettime, timespec

from cayleyd.native.machine cimport prefer_huge_pages

from cayleyd.errors import OutOfMemory, OutOfTime

cdef enum:
    CACHE_LINE = 64


cdef inline double now() noexcept nogil:
    cdef timespec time
    clock_gettime(CLOCK_MONOTONIC, &time)
    return time.tv_sec + 1e-9 * time.tv_nsec


cdef class Budget:
    def __init__(self, double seconds, int threads, memory):
        self.began = now()
        self.deadline = self.began + seconds
        self.threads = self.width = threads
        self.memory = memory

    def share(self, double seconds, threads=None):
        cdef Budget part = Budget(seconds, threads or self.threads, self.memory)
        part.deadline = min(part.deadline, self.deadline)
        part.whole = self
        return part

    def cancel(self):
        self.stopped = True

    @property
    def cancelled(self):
        return self.stopped or (self.whole is not None and self.whole.cancelled)

    @property
    def expired(self):
        return self.over()

    @property
    def elapsed(self):
        return now() - self.began

    @property
    def remaining(self):
        return 0.0 if self.over() else self.deadline - now()

    cdef bint over(self) noexcept nogil:
        if self.stopped or now() >= self.deadline:
            return True
        return self.whole is not None and self.whole.over()

    cpdef int check(self) except -1:
        if self.over():
            raise OutOfTime("cancelled" if self.cancelled else "the time budget ran out")
        return 0

    cdef int team(self, int64_t work, int64_t grain) noexcept nogil:
        cdef int threads = <int>max(1, min(self.width, work // grain))
        return threads if self.whole is None else min(threads, self.whole.team(work, grain))


cdef inline size_t padding(void* block) noexcept:
    return -<uintptr_t>block % CACHE_LINE


cdef class Buffer:
    def __cinit__(self, memory, size_t size=0):
        self.lease = memory.lease(size)
        self.block = calloc(size + CACHE_LINE, 1)
        if self.block == NULL:
            raise OutOfMemory(f"the system refused {size >> 20:,} MiB of memory")
        prefer_huge_pages(self.block, size + CACHE_LINE)
        self.data = <char*>self.block + padding(self.block)
        self.size = size

    def __dealloc__(self):
        free(self.block)

    def __getbuffer__(self, Py_buffer* view, int flags):
        PyBuffer_FillInfo(view, self, self.data, self.size, False, flags)

    cdef int reserve(self, size_t size) except -1:
        if size <= self.size:
            return 0
        size = max(size, self.size + self.size // 4)
        self.lease.resize(size)
        cdef size_t skew = padding(self.block)
        cdef void* block = realloc(self.block, size + CACHE_LINE)
        if block == NULL:
            self.lease.resize(self.size)
            raise OutOfMemory(f"the system refused {size >> 20:,} MiB of memory")
        prefer_huge_pages(block, size + CACHE_LINE)
        self.block = block
        self.data = <char*>block + padding(block)
        if padding(block) != skew:
            memmove(self.data, <char*>block + skew, self.size)
        self.size = size
        return 0
