"""The shortest path that stays within a stored set of states."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

from cayleyd.native.budget cimport Budget, Buffer
from cayleyd.native.layers cimport Target
from cayleyd.native.machine cimport share
from cayleyd.native.moves cimport MoveSet
from cayleyd.native.store cimport Store

import numpy as np

cdef enum:
    SLICE_WORDS = 1 << 16
    GRAIN = 4096


cdef struct Visit:
    uint32_t state
    uint32_t parent  # the visit that this one was reached from
    int32_t move


cdef struct Expansion:
    # Of a run of visits: their children, and the number of each in the store.
    void* moves
    void* store
    const Visit* visits
    uint64_t* children
    int64_t* numbers
    uint8_t* rows
    int64_t size
    int parts


cdef inline int row_room(MoveSet moves) noexcept nogil:
    return 2 * moves.stride + 64  # a cache line apart


cdef void expand_part(void* context, int part, int worker) noexcept nogil:
    cdef Expansion* run = <Expansion*>context
    cdef int64_t i, first = share(run.size, part, run.parts), last = share(run.size, part + 1, run.parts)
    cdef int words = (<MoveSet>run.moves).words, count = (<MoveSet>run.moves).count
    for i in range(first, last):
        (<MoveSet>run.moves).expand(
            (<Store>run.store).keys + <int64_t>run.visits[i].state * words, 1,
            run.children + i * count * words, run.rows + worker * row_room(<MoveSet>run.moves),
        )
    (<Store>run.store).numbers(
        run.children + first * count * words, (last - first) * count, run.numbers + first * count
    )


def shortest_within(
    MoveSet moves not None, Store store not None, Target goal not None, Budget budget not None
):
    cdef int words = moves.words, count = moves.count
    cdef int64_t most = max(1, SLICE_WORDS // (<int64_t>count * words))
    cdef Buffer visit_buffer = Buffer(budget.memory, store.count * sizeof(Visit))
    cdef Buffer seen_buffer = Buffer(budget.memory, store.count)
    cdef Buffer child_buffer = Buffer(budget.memory, 8 * most * count * words)
    cdef Buffer number_buffer = Buffer(budget.memory, 8 * most * count)
    cdef Buffer row_buffer = Buffer(budget.memory, budget.threads * row_room(moves))
    cdef Visit* visits = <Visit*>visit_buffer.data
    cdef uint8_t* seen = <uint8_t*>seen_buffer.data
    cdef uint64_t* children = <uint64_t*>child_buffer.data
    cdef int64_t* numbers = <int64_t*>number_buffer.data
    cdef uint8_t* rows = <uint8_t*>row_buffer.data
    cdef int64_t head = 0, tail = 1, arrival = -1, size, i
    cdef Expansion run

    with nogil:
        seen[0] = True
        if goal.first(store.keys, 1, rows) == 0:
            arrival = 0
        while arrival < 0 and head < tail and not budget.over():
            size = min(most, tail - head)
            run = Expansion(
                <void*>moves, <void*>store, visits + head, children, numbers, rows, size,
                budget.parts(size * count * words, GRAIN),
            )
            budget.spread(run.parts, expand_part, &run)
            for i in range(size * count):
                if numbers[i] >= 0 and not seen[numbers[i]]:
                    seen[numbers[i]] = True
                    visits[tail] = Visit(numbers[i], head + i // count, i % count)
                    if goal.first(children + i * words, 1, rows) == 0:
                        arrival = tail
                        break
                    tail += 1
            head += size
    if arrival < 0:
        budget.check()
        raise ValueError("the stored states hold no path to the goal")
    word = []
    while arrival:
        word.append(visits[arrival].move)
        arrival = visits[arrival].parent
    return np.array(word[::-1], np.int32)
