from libc.stdint cimport int8_t, int32_t, uint8_t, uint64_t
from libcpp.vector cimport vector

from cayleyd.native.budget cimport Buffer

cdef enum:
    MOST_PIECES = 256
    NO_WORD = 255


cdef struct Rewrite:
    # A word that carries the piece at a to b, b to c and c to a, at a net `cost` in moves.
    uint8_t a, b, c
    int8_t cost
    int32_t rotation


cdef struct Table:
    # Words for the 3-cycles of one kind of orbit. Moves are *local*: 2k turns the orbit's layer k,
    # and 2k + 1 turns it back. Each is a row of `stride` bytes, the pieces padded to 32.
    int pieces, stride, moves
    const uint8_t* sources   # new[i] = old[sources[i]]; so the row of the inverse says where i goes

    # The seeds, as rings of letters. A *rotation* is a letter, and the word once round from it.
    const int32_t* letters
    const int32_t* following

    # By `cube_index`. Lengths are kept for every order of three cells, origins for the rising one:
    # a local move that leads to a shorter word's cells, or the complement of a rotation.
    uint8_t* lengths
    int32_t* origins
    int shortest

    # A trie of the stretches that seeds begin with. A node's children are consecutive, and marked
    # in its `mask_words` masks. Its rewrites are those that cancel the stretch, cheapest first.
    int mask_words
    const uint64_t* masks
    const int32_t* first_child
    const int32_t* first_rewrite
    const Rewrite* rewrites


cdef class ThreeCycleTable:
    cdef Table table
    cdef Buffer length_buffer, origin_buffer
    cdef list arrays


cdef extern from * nogil:
    int __builtin_popcountll(uint64_t) noexcept


cdef inline int cube_index(const Table* table, int a, int b, int c) noexcept nogil:
    return (a * table.pieces + b) * table.pieces + c


cdef inline int rising_index(const Table* table, int a, int b, int c) noexcept nogil:
    cdef int low = min(a, b, c), high = max(a, b, c)
    return cube_index(table, low, a + b + c - low - high, high)


cdef inline const uint8_t* sources(const Table* table, int move) noexcept nogil:
    return table.sources + move * table.stride


cdef inline const uint8_t* targets(const Table* table, int move) noexcept nogil:
    return sources(table, move ^ 1)


cdef inline int child(const Table* table, int node, int move) noexcept nogil:
    """The node that `move` leads to, or 0, the root, if there is none."""
    cdef const uint64_t* masks = table.masks + node * table.mask_words
    cdef uint64_t bit = 1ULL << (move & 63)
    if not masks[move >> 6] & bit:
        return 0
    cdef int found = table.first_child[node] + __builtin_popcountll(masks[move >> 6] & (bit - 1)), i
    for i in range(move >> 6):
        found += __builtin_popcountll(masks[i])
    return found


# Replaces `word` by local moves that carry a to b to c: those of the rotation, forward or backward,
# or the table's shortest if the rotation is negative.
cdef void spell(const Table* table, Rewrite rewrite, vector[int]& word) noexcept nogil
