from libc.stdint cimport int64_t, uint8_t, uint64_t

from cayleyd.native.machine cimport Instructions


cdef extern from "shuffle.h" namespace "cayley" nogil:
    cdef struct Packing:
        int bytes
        int bits
        int words

    void pack_portable(Packing packing, const uint8_t* row, uint64_t* key) noexcept
    void pack_vector(Packing packing, const uint8_t* row, uint64_t* key) noexcept
    void unpack_portable(Packing packing, const uint64_t* key, uint8_t* row) noexcept
    void unpack_vector(Packing packing, const uint64_t* key, uint8_t* row) noexcept
    void look_up_vector(
        const uint8_t* table, int blocks, const uint8_t* indices, int count, uint8_t* target
    ) noexcept
    void look_up(
        const uint8_t* table, int size, const uint8_t* indices, int count, uint8_t* target,
        Instructions instructions,
    ) noexcept
    void transpose(
        const uint8_t* rows, int count, int stride, uint8_t* columns, int column_stride,
        Instructions instructions,
    ) noexcept
    void expand_small_vector(
        Packing packing, const uint8_t* controls, int moves,
        const uint64_t* keys, int64_t count, uint64_t* children,
    ) noexcept
