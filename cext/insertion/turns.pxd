from libc.stdint cimport int16_t, uint8_t, uint16_t
from libcpp.vector cimport vector


cdef struct Turn:
    int16_t layer, amount  # from 1 to the layer's order, less one


cdef struct Layer:
    int order
    const uint16_t* images   # a row for each amount, of where the piece in each cell goes
    vector[int] costs        # by amount
    vector[int] amounts      # those that are worth trying
    vector[uint16_t] cells   # that it moves
    vector[uint8_t] clashes  # by layer: whether the two fail to commute
    vector[int] crossing     # the layers that clash with it


cdef class TurnSet:
    cdef int cells
    cdef vector[Layer] layers
    cdef vector[int] moving  # the layers that move any of the cells
    cdef object held

    # Puts a turn after the first `end` of a word, or joins it to one that it can reach among them.
    cdef void insert(self, vector[Turn]& word, int end, Turn turn) noexcept nogil


cdef inline const uint16_t* images(TurnSet turns, int layer, int amount) noexcept nogil:
    return turns.layers[layer].images + <size_t>amount * turns.cells


cdef inline Turn undone(TurnSet turns, Turn turn) noexcept nogil:
    return Turn(turn.layer, turns.layers[turn.layer].order - turn.amount)


cdef inline int cost_of(TurnSet turns, const vector[Turn]& word) noexcept nogil:
    cdef int cost = 0
    cdef size_t i
    for i in range(word.size()):
        cost += turns.layers[word[i].layer].costs[word[i].amount]
    return cost


# Move 2k turns layer k once, and 2k + 1 turns it back.
cdef vector[Turn] read(TurnSet turns, const int[::1] word)
cdef object spell(TurnSet turns, const vector[Turn]& word)
