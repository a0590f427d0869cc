"""What a piece of work may spend: time, threads and memory."""

from cpython.buffer cimport PyBuffer_FillInfo
from libc.stdint cimport uintptr_t
from libc.stdlib cimport calloc, free, realloc
from libc.string cimport memmove
from posix.time cimport CLOCK_MONOTONIC, clock_gettime, timespec

from cayleyd.native.machine cimport prefer_huge_pages

from cayleyd.errors import OutOfMemory, OutOfTime

cdef extern from "pool.h" namespace "cayley" nogil:
    cdef struct Loop:
        Work work
        void* context
        int first, parts, workers, cores
        void* budget
        int (*vacancies)(void* budget, int joined) noexcept nogil
        const int* job_helpers

    void start_pool "cayley::Pool::start"() noexcept
    void run_in_pool "cayley::Pool::run"(const Loop& loop) noexcept
    void use_background_pool "cayley::Pool::enter_background"() noexcept

cdef enum:
    CACHE_LINE = 64
    PARTS_A_THREAD = 8  # fewer leave threads idle at the end of a loop, and more cost bookkeeping

start_pool()


def enter_background():
    use_background_pool()


cdef inline double now() noexcept nogil:
    cdef timespec time
    clock_gettime(CLOCK_MONOTONIC, &time)
    return time.tv_sec + 1e-9 * time.tv_nsec


cdef int vacancies(void* budget, int joined) noexcept nogil:
    (<Budget>budget).helpers = (<Budget>budget).helpers + joined
    cdef int room = (<Budget>budget).allowed() - 1 - (<Budget>budget).helpers
    if (<Budget>budget).whole is None:
        return room
    return min(room, vacancies(<void*>(<Budget>budget).whole, joined))


cdef void call(void* function, int part, int worker) noexcept nogil:
    with gil:
        (<object>function)(part)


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

    def lend(self, int threads):
        self.lent += threads
        if self.whole is not None:
            self.whole.lend(threads)

    def call_each(self, function, int parts):
        with nogil:
            self.spread(parts, call, <void*>function)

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

    cdef int allowed(self) noexcept nogil:
        return min(self.threads, self.width + self.lent)

    cdef int team(self, int64_t work, int64_t grain) noexcept nogil:
        cdef int threads = <int>max(1, min(self.allowed(), work // grain))
        return threads if self.whole is None else min(threads, self.whole.team(work, grain))

    cdef int parts(self, int64_t work, int64_t grain) noexcept nogil:
        cdef int threads = self.team(work, grain)
        if threads == 1:
            return 1
        return threads * <int>min(<int64_t>PARTS_A_THREAD, work // grain // threads)

    cdef void spread(self, int parts, Work work, void* context) noexcept nogil:
        cdef int first = 0
        while first < parts and self.team(parts - first, 1) == 1:  # the width may rise meanwhile
            work(context, first, 0)
            first += 1
        if first == parts:
            return
        cdef void* job = <void*>self
        while (<Budget>job).whole is not None:
            job = <void*>(<Budget>job).whole
        run_in_pool(Loop(
            work, context, first, parts, min(parts, self.threads), (<Budget>job).threads,
            <void*>self, vacancies, &(<Budget>job).helpers,
        ))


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
