"""The beam's guides for a globe, by the links between neighbours.

Read a pair's top row forward and its bottom row backward. A flip then trades two arcs and changes
four links, and a shift changes none. A *block* is a flip, shifts, and the same flip again. It turns
a ring made of half of each row, changes six links, and does nothing to the other rows.

Outside blocks only the bottom row is shifted, since shifting both alike only renames the flips.
A row of the beam holds labels, padded with zeros to whole words, and then a `Tail`. An action
carries its own change in score, so that playing it looks at no links.
"""

cimport cython
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport abs
from libcpp.vector cimport vector

from cayleyd.native.beam cimport Child, Guide

import numpy as np


cdef extern from "links.h" nogil:
    enum:
        LABELS "cayley::kLabels"
        STATES "cayley::LinkScorer::kStates"

    cppclass LinkScorer "cayley::LinkScorer":
        void prepare(int half, int labels, int ways, const int8_t* tables) except +
        size_t scratch() noexcept
        void lay_out(const uint8_t* states, int count, int stride, uint8_t* scratch) noexcept
        uint32_t flips(const uint8_t* scratch, int state, int room, int8_t* changes) noexcept
        uint64_t blocks(
            const uint8_t* scratch, int state, int amount, int room, int8_t* changes
        ) noexcept

    int lowest_bit "__builtin_ctzll"(uint64_t bits) noexcept


cdef enum:
    WIDEST = LABELS // 2
    FULL = 16  # the score of a broken link
    REACH = 3  # the most that one action shifts: more carries runs whole, and slows every step
    CLOSED = -1
    DEEDS = 1 << 10  # of an action, the bits that say what it does

BROKEN, MOST_COLUMNS = FULL, WIDEST


cpdef enum Deed:
    SHIFT
    FLIP
    OPEN    # a new block, which shifts the top row
    EXTEND  # the same, from the last block's column or the opposite one, so that it needs no flips


cdef struct Tail:
    int32_t score
    int32_t column  # of the last block, within the first half, while it can be extended


cdef inline int32_t action_of(int deed, int column, int amount, int change) noexcept nogil:
    return change * DEEDS | deed << 8 | column << 3 | (amount + REACH)


def meaning(int32_t action):
    return Deed(action >> 8 & 3), action >> 3 & 31, (action & 7) - REACH


cdef inline int room_under(uint32_t cutoff, int score) noexcept nogil:
    return <int>min(cutoff, 1u << 30) - score


cdef void flip(uint8_t* cells, int half, int column) noexcept:
    cdef int i, top, bottom, width = 2 * half
    for i in range(half):
        top, bottom = (column + i) % width, width + (column + half - 1 - i) % width
        cells[top], cells[bottom] = cells[bottom], cells[top]


cdef void shift(uint8_t* cells, int width, int amount) noexcept:
    cdef int i
    for _ in range((amount + width) % width):
        for i in range(width - 1):
            cells[i], cells[i + 1] = cells[i + 1], cells[i]


@cython.final
cdef class Links(Guide):
    cdef int half, width, longest
    cdef public int wildcards
    cdef int worst_cell  # the most that one wrong cell adds to the score
    cdef readonly int least
    cdef bint flips
    cdef object links, sinking
    cdef LinkScorer scorer
    cdef uint8_t[DEEDS][LABELS] sources  # for each action, where each cell's label comes from
    cdef vector[uint64_t] goals

    def __init__(self, links, sinking, goals, bint flips):
        self.width, self.half = goals.shape[2], goals.shape[2] // 2
        if self.width > WIDEST or len(links) > LABELS:
            raise ValueError(f"expected rows of at most {WIDEST} cells")
        self.links, self.sinking, self.flips = links, sinking, flips
        self.longest = min(<int>REACH, self.half - 1)
        self.identity = (2 * self.width + 7) // 8 * 8
        self.stride = self.identity + sizeof(Tail)
        self.span, self.branching, self.block = self.longest + 2, 5 * self.half + 6, STATES
        self.least = self.measure(goals[0])
        self.worst_cell = 2 * FULL + np.abs(sinking).max()
        padded = np.zeros((len(goals), self.identity), np.uint8)
        padded[:, : 2 * self.width] = goals.reshape(len(goals), -1)
        self.goals = padded.view(np.uint64).ravel().tolist()
        self.prepare_scorer()
        self.trace_actions()

    cdef prepare_scorer(self):
        labels, ways = len(self.links), max(2, (self.links < FULL).sum(axis=1).max())
        followers = np.argsort(self.links, axis=1, kind="stable")[:, :ways]
        tables = np.zeros((1 + 2 * ways, LABELS), np.int8)
        tables[0, :labels], tables[1::2, :labels] = self.sinking, followers.T
        tables[2::2, :labels] = FULL - np.take_along_axis(self.links, followers, axis=1).T
        cdef const int8_t[:, ::1] view = tables
        self.scorer.prepare(self.half, labels, ways, &view[0, 0])
        self.scratch = self.scorer.scratch()

    cdef void trace_actions(self) noexcept:
        cdef int action, deed, column, amount, cell
        cdef uint8_t* cells
        for action in range(DEEDS):
            deed, column, amount = action >> 8, action >> 3 & 31, (action & 7) - REACH
            if column >= self.width or (deed == SHIFT and column) or (deed == FLIP and amount):
                continue
            cells = self.sources[action]
            for cell in range(LABELS):
                cells[cell] = cell
            if deed == SHIFT:
                shift(cells + self.width, self.width, amount)
                continue
            flip(cells, self.half, column)
            if deed != FLIP:
                shift(cells, self.width, amount)
                flip(cells, self.half, column)

    def measure(self, rows):
        top, bottom = rows
        broken = self.links[np.roll(top, 1), top].sum() + self.links[bottom, np.roll(bottom, 1)].sum()
        astray = self.sinking[bottom].clip(min=0).sum() - self.sinking[top].clip(max=0).sum()
        return int(broken) + int(astray)

    def row(self, rows):
        row = np.zeros(self.stride, np.uint8)
        row[: rows.size] = rows.ravel()
        row[self.identity :].view(np.int32)[:] = self.measure(rows), CLOSED
        return row

    cdef inline Tail* tail(self, const uint8_t* row) noexcept nogil:
        return <Tail*>(row + self.identity)

    cdef int64_t score(
        self, const uint8_t* rows, int count, int cost, uint32_t cutoff, Child* children,
        uint8_t* scratch,
    ) noexcept nogil:
        cdef Child* end = children
        cdef Tail tail
        cdef int8_t[2 * WIDEST] changes
        cdef uint64_t both_ways = 1 | 1ULL << WIDEST, every = ((1ULL << self.width) - 1) * both_ways
        cdef uint64_t columns, last
        cdef int parent, room
        self.scorer.lay_out(rows, count, self.stride, scratch)
        for parent in range(count):
            tail = self.tail(rows + parent * self.stride)[0]
            room, last = room_under(cutoff, tail.score), 0
            if tail.column != CLOSED:
                last = (1 | 1ULL << self.half) * both_ways << tail.column
            if cost == 1 and room >= 0:
                end[0] = Child(tail.score, parent, action_of(SHIFT, 0, 1, 0))
                end[1] = Child(tail.score, parent, action_of(SHIFT, 0, -1, 0))
                end += 2
            if cost == 1 and self.flips:
                columns = self.scorer.flips(scratch, parent, room, changes) & (1 << self.half) - 1
                end = list_children(end, parent, tail.score, FLIP, 0, columns, changes)
            if last and cost <= self.longest:
                columns = self.scorer.blocks(scratch, parent, cost, room, changes) & last
                end = list_children(end, parent, tail.score, EXTEND, cost, columns, changes)
            if cost > 2:
                columns = self.scorer.blocks(scratch, parent, cost - 2, room, changes) & every & ~last
                end = list_children(end, parent, tail.score, OPEN, cost - 2, columns, changes)
        return end - children

    cdef int cost(self, int32_t action) noexcept nogil:
        return max(1, abs((action & 7) - REACH)) + 2 * (action >> 8 & 3 == OPEN)

    cdef inline void play(self, const uint8_t* row, int32_t action, uint8_t* child) noexcept nogil:
        cdef const uint8_t* sources = self.sources[action & DEEDS - 1]
        cdef uint64_t word
        cdef int at, i
        for at in range(self.identity // 8):
            word = 0
            for i in range(8):
                word |= <uint64_t>row[sources[8 * at + i]] << 8 * i
            (<uint64_t*>child)[at] = word

    cdef void apply(self, const uint8_t* row, int32_t action, uint8_t* child) noexcept nogil:
        cdef int column = action >> 3 & 31
        self.play(row, action, child)
        column -= self.half if column >= self.half else 0
        self.tail(child)[0] = Tail(
            self.tail(row).score + (action >> 10), column if action >> 8 & 3 >= OPEN else CLOSED
        )

    cdef int remaining(self, const uint8_t* row, uint32_t score, uint8_t* scratch) noexcept nogil:
        cdef int goal, at, wrong, words = self.identity // 8
        if self.tail(row).score > self.least + self.worst_cell * self.wildcards:
            return -1
        for goal in range(<int>self.goals.size() // words):
            wrong = 0
            for at in range(words):
                wrong += nonzero_bytes((<uint64_t*>row)[at] ^ self.goals[goal * words + at])
                if at and wrong > self.wildcards:
                    break
            if wrong <= self.wildcards:
                return 0
        return -1


cdef inline int nonzero_bytes(uint64_t word) noexcept nogil:
    """For bytes below 128."""
    cdef uint64_t ones = 0x0101010101010101ULL
    return ((word + 127 * ones) >> 7 & ones) * ones >> 56


cdef inline Child* list_children(
    Child* end, int parent, int score, Deed deed, int amount, uint64_t columns, const int8_t* changes
) noexcept nogil:
    cdef int bit
    while columns:
        bit = lowest_bit(columns)
        columns &= columns - 1
        end[0] = Child(
            score + changes[bit],
            parent,
            action_of(deed, bit & WIDEST - 1, amount if bit < WIDEST else -amount, changes[bit]),
        )
        end += 1
    return end


@cython.final
cdef class Flips(Guide):
    # A row of the beam holds the labels of each pair as `Links` does, and then one `Tail`.
    cdef list owned
    cdef vector[void*] pairs
    cdef int half, size

    def __init__(self, pairs):
        cdef Links pair
        self.owned = list(pairs)
        for pair in self.owned:
            self.pairs.push_back(<void*>pair)
            self.half, self.size = pair.half, pair.identity
            self.scratch = max(self.scratch, pair.scratch)
        self.identity = self.size * len(pairs)
        self.stride = self.identity + sizeof(Tail)
        self.span, self.branching, self.block = 1, self.half, STATES

    def row(self, rows):
        own = [pair.row(labels) for pair, labels in zip(self.owned, rows, strict=True)]
        tail = sum(row[self.size :].view(np.int32) for row in own)
        return np.concatenate([*(row[: self.size] for row in own), tail.view(np.uint8)])

    cdef int64_t score(
        self, const uint8_t* rows, int count, int cost, uint32_t cutoff, Child* children,
        uint8_t* scratch,
    ) noexcept nogil:
        cdef Child* end = children
        cdef LinkScorer* scorer
        cdef int8_t[WIDEST] changes
        cdef int[STATES][WIDEST] totals
        cdef int pair, parent, column, score, change
        for pair in range(<int>self.pairs.size()):
            scorer = &(<Links>self.pairs[pair]).scorer
            scorer.lay_out(rows + pair * self.size, count, self.stride, scratch)
            for parent in range(count):
                scorer.flips(scratch, parent, 0, changes)
                for column in range(self.half):
                    totals[parent][column] = changes[column] + (totals[parent][column] if pair else 0)
        for parent in range(count):
            score = (<Tail*>(rows + parent * self.stride + self.identity)).score
            for column in range(self.half):
                change = totals[parent][column]
                end[0] = Child(score + change, parent, action_of(FLIP, column, 0, change))
                end += end.score <= cutoff
        return end - children

    cdef void apply(self, const uint8_t* row, int32_t action, uint8_t* child) noexcept nogil:
        cdef int pair
        for pair in range(<int>self.pairs.size()):
            (<Links>self.pairs[pair]).play(row + pair * self.size, action, child + pair * self.size)
        (<Tail*>(child + self.identity))[0] = Tail(
            (<Tail*>(row + self.identity)).score + (action >> 10), CLOSED
        )
