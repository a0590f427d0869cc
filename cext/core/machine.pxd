from libc.stdint cimport int64_t, uint64_t


cdef extern from "machine.h" namespace "cayley" nogil:
    cdef enum Instructions:
        pass

    bint has_vectors() noexcept
    Instructions best_instructions() noexcept
    int lowest_bit "__builtin_ctzll" (uint64_t bits) noexcept
    int count_bits "__builtin_popcountll" (uint64_t bits) noexcept
    void prefetch(const void* address) noexcept
    uint64_t load_shared(const uint64_t* word) noexcept
    void store_shared(uint64_t* word, uint64_t value) noexcept
    bint compare_and_swap(uint64_t* word, uint64_t expected, uint64_t desired) noexcept
    int64_t fetch_and_add(int64_t* word, int64_t amount) noexcept
    uint64_t fetch_and_or(uint64_t* word, uint64_t bits) noexcept
    void lower_to(uint64_t* word, uint64_t value) noexcept
    void prefer_huge_pages(void* start, size_t size) noexcept


cdef inline uint64_t mix(uint64_t value) noexcept nogil:
    """A bijection in which every bit of `value` reaches every bit of the result."""
    value = (value ^ (value >> 32)) * 0xD6E8FEB86659FD93ULL
    value = (value ^ (value >> 32)) * 0xD6E8FEB86659FD93ULL
    return value ^ (value >> 32)


cdef inline uint64_t hash_words(const uint64_t* words, int count) noexcept nogil:
    cdef uint64_t value = words[0]
    cdef int i
    for i in range(1, count):
        value *= 0x9E3779B97F4A7C15ULL
        value = (value ^ (value >> 29)) + words[i]
    return mix(value)


cdef inline int64_t share(int64_t total, int64_t part, int64_t parts) noexcept nogil:
    """Where part number `part` begins when `total` items are cut into `parts` runs."""
    return total * part // parts
