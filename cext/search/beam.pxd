from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libcpp.vector cimport vector


cdef struct Child:
    uint32_t score   # lower is better
    uint32_t parent  # the row's place in the block that was scored
    int32_t action


cdef class Guide:
    # What a beam searches. A state is a row of bytes whose meaning is the guide's own, and an action
    # is a number that the guide's caller can spell in moves. Each step keeps the best-scoring
    # states of one total cost. A subclass sets these fields in `__init__`, and never changes after
    # that: many threads call it at once, each with its own `scratch`, zeroed at the start of a run.
    cdef readonly int stride  # bytes of a row, a multiple of 8
    cdef int identity         # the leading bytes by which equal states are known, a multiple of 8
    cdef int span             # the highest cost of an action. The lowest is 1
    cdef int branching        # the most children that `score` writes for one row and cost
    cdef int block            # the most rows that `score` is given at once
    cdef size_t scratch       # bytes
    cdef vector[int32_t] undoing  # optional: for each action, one that must not follow it, or -1

    # Is shown each layer before its children are scored. Only a guide that serves one run, and has a
    # span of 1, may act on that.
    cdef int prepare(self, uint8_t* rows, int64_t count) except -1 nogil
    # Writes the children that actions of this `cost` give to `count` rows, in the order of the
    # rows, and returns how many. Children that score above `cutoff` may be left out.
    cdef int64_t score(
        self, const uint8_t* rows, int count, int cost, uint32_t cutoff, Child* children,
        uint8_t* scratch,
    ) noexcept nogil
    cdef int cost(self, int32_t action) noexcept nogil  # 1 unless overridden
    # Writes the whole of `child`.
    cdef void apply(self, const uint8_t* row, int32_t action, uint8_t* child) noexcept nogil
    # Equal for children that need not both be kept. `child` is room for a row. Unless overridden, it
    # is that of the child's `identity`.
    cdef uint64_t hash(self, const uint8_t* row, int32_t action, uint8_t* child) noexcept nogil
    # The cost of the rest of the path if the guide knows it, 0 at a goal, and otherwise -1.
    cdef int remaining(self, const uint8_t* row, uint32_t score, uint8_t* scratch) noexcept nogil
