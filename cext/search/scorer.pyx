"""Scoring states by pattern tables, and the beam's guide that does so."""

cimport cython
from libc.stdint cimport UINT32_MAX, int32_t
from libc.string cimport memcpy, memset

from cayleyd.native.beam cimport Guide
from cayleyd.native.budget cimport Budget, Buffer
from cayleyd.native.layers cimport Layers
from cayleyd.native.machine cimport best_instructions, lowest_bit

import numpy as np


cdef extern from "scoring.h" namespace "cayley" nogil:
    const int LANES "cayley::kLanes"
    const int TOKENS "cayley::kMostTokens"

    void add_up "cayley::consult<false>" (
        const View* views, int size, const uint8_t* places, int count, uint16_t* totals, Instructions
    ) noexcept
    void take_largest "cayley::consult<true>" (
        const View* views, int size, const uint8_t* places, int count, uint16_t* totals, Instructions
    ) noexcept
    uint32_t within(const uint16_t* totals, uint32_t cutoff, Instructions) noexcept


MOST_TOKENS = TOKENS
PAGE_MOVES = LANES


cdef inline uint16_t label_at(MoveSet moves, const uint8_t* row, int cell) noexcept nogil:
    return row[cell] if moves.cell_bytes == 1 else (<const uint16_t*>row)[cell]


cdef View make_view(const void* entries, int entry_bytes, tokens, radices, const uint8_t[:, ::1] digits):
    cdef View view
    cdef int i, place
    memset(&view, 0, sizeof(View))
    view.entries, view.entry_bytes, view.size = <const uint8_t*>entries, entry_bytes, len(tokens)
    view.reach = entry_bytes if entry_bytes <= 2 * LANES else LANES
    for i in range(view.size):
        view.tokens[i], view.radices[i], view.digits[i] = tokens[i], radices[i], &digits[i, 0]
        for place in range(256):
            if digits[i, place]:
                view.first_block[i] = view.first_block[i] if view.blocks[i] else place // 16
                view.blocks[i] = place // 16 + 1
    return view


cdef class Views:
    def __init__(self, int moves):
        self.lanes, self.instructions, self.kept = moves, best_instructions(), []
        self.pages.resize((moves + LANES - 1) // LANES)
        self.total_bytes = 2 * self.pages.size() * BLOCK * LANES

    def add_view(self, const uint8_t[:, ::1] entries, tokens, radices, digits, lanes):
        cdef View view = make_view(NULL, entries.shape[1], tokens, radices, digits)
        cdef int i, page, skipped
        for page in range(<int>self.pages.size()):
            skipped = page * LANES if view.reach < view.entry_bytes else 0
            view.entries = &entries[0, skipped]
            for i in range(min(LANES, self.lanes - page * LANES)):
                view.lanes[i] = lanes[page * LANES + i] - skipped
            self.pages[page].push_back(view)
        self.kept += [entries, digits]

    cdef void consult(
        self, const uint8_t* places, int count, bint largest, uint16_t* totals
    ) noexcept nogil:
        cdef size_t page
        cdef vector[View]* views
        for page in range(self.pages.size()):
            views = &self.pages[page]
            memset(totals, 0, 2 * count * LANES)
            if largest:
                take_largest(views.data(), views.size(), places, count, totals, self.instructions)
            else:
                add_up(views.data(), views.size(), places, count, totals, self.instructions)
            totals += BLOCK * LANES

    cdef int collect(
        self, const uint16_t* totals, int state, uint32_t cutoff, uint64_t barred, Child* children
    ) noexcept nogil:
        cdef int lane, first = 0, written = 0
        cdef uint64_t lanes
        totals += state * LANES
        while first < self.lanes:
            lanes = within(totals, cutoff, self.instructions) & ~barred
            lanes &= (1ULL << min(LANES, self.lanes - first)) - 1
            while lanes:
                lane = lowest_bit(lanes)
                children[written] = Child(totals[lane], state, first + lane)
                written, lanes = written + 1, lanes & (lanes - 1)
            first, totals, barred = first + LANES, totals + BLOCK * LANES, barred >> LANES
        return written


@cython.final
cdef class Scorer(Views):
    # The scratch holds each token's places, then the totals, then a count for each label.

    def __init__(self, MoveSet moves not None, places, first_tokens):
        super().__init__(moves.count)
        self.moves, self.places, self.first_tokens = moves, places, first_tokens
        self.distinct = self.first_tokens.size() == <size_t>moves.cells
        self.scratch = moves.cells * (PLACE_STRIDE + 2) + self.total_bytes

    def children(self, const uint64_t[:, ::1] keys, bint largest, Budget budget not None):
        cdef MoveSet moves = self.moves
        cdef Buffer scratch = Buffer(budget.memory, self.scratch)
        cdef Buffer rows = Buffer(budget.memory, BLOCK * moves.stride)
        cdef vector[Child] children = vector[Child](BLOCK * moves.count + 1)
        cdef uint32_t[:, ::1] scores = np.empty((keys.shape[0], moves.count), np.uint32)
        cdef int64_t first = 0, i, count
        while first < keys.shape[0]:
            count = min(BLOCK, keys.shape[0] - first)
            for i in range(count):
                moves.unpack_row(&keys[first + i, 0], <uint8_t*>rows.data + i * moves.stride)
            for i in range(self.score(
                <uint8_t*>rows.data, count, largest, UINT32_MAX, children.data(), <uint8_t*>scratch.data
            )):
                scores[first + children[i].parent, children[i].action] = children[i].score
            first += count
        return np.asarray(scores)

    cdef int64_t score(
        self, const uint8_t* rows, int count, bint largest, uint32_t cutoff, Child* children,
        uint8_t* scratch,
    ) noexcept nogil:
        cdef uint16_t* totals = <uint16_t*>(scratch + self.moves.cells * PLACE_STRIDE)
        cdef int64_t i, written = 0
        self.find_tokens(rows, count, scratch)
        self.consult(scratch, count, largest, totals)
        for i in range(count):
            written += self.collect(totals, i, cutoff, 0, children + written)
        return written

    cdef void find_tokens(self, const uint8_t* rows, int count, uint8_t* scratch) noexcept nogil:
        cdef int i, cell, label, cells = self.moves.cells
        cdef const uint8_t* places = self.places.data()
        cdef const uint8_t* row
        cdef uint16_t* tokens = <uint16_t*>(scratch + self.scratch) - cells
        cdef bint plain = self.distinct and self.moves.cell_bytes == 1
        for i in range(count):
            row = rows + i * self.moves.stride
            if plain:
                for cell in range(cells):
                    scratch[row[cell] * PLACE_STRIDE + i] = places[cell]
                continue
            memcpy(tokens, self.first_tokens.data(), 2 * self.first_tokens.size())
            for cell in range(cells):
                label = label_at(self.moves, row, cell)
                scratch[tokens[label] * PLACE_STRIDE + i] = places[cell]
                tokens[label] += 1


@cython.final
cdef class PatternGuide(Guide):
    cdef Scorer scorer
    cdef MoveSet moves
    cdef Layers ball
    cdef uint32_t ball_score
    cdef vector[uint16_t] shown, goal
    cdef int wildcards

    def __init__(self, Scorer scorer not None, undoing, Layers ball not None, uint32_t ball_score):
        self.scorer, self.moves, self.ball, self.ball_score = scorer, scorer.moves, ball, ball_score
        self.stride, self.span = self.moves.stride, 1
        self.identity = (self.moves.cells * self.moves.cell_bytes + 7) // 8 * 8
        self.branching, self.block, self.undoing = self.moves.count, BLOCK, undoing
        self.scratch = max(scorer.scratch, <size_t>self.stride)

    def allow(self, shown, goal, int wildcards):
        self.shown, self.goal, self.wildcards = shown, goal, wildcards

    def row(self, const uint16_t[::1] state):
        cdef uint8_t[::1] row = np.zeros(self.stride, np.uint8)
        self.moves.load(&state[0], &row[0])
        return np.asarray(row)

    def state(self, const uint8_t[::1] row):
        cdef uint16_t[::1] state = np.empty(self.moves.cells, np.uint16)
        self.moves.save(&row[0], &state[0])
        return np.asarray(state)

    cdef int64_t score(
        self, const uint8_t* rows, int count, int cost, uint32_t cutoff, Child* children,
        uint8_t* scratch,
    ) noexcept nogil:
        return self.scorer.score(rows, count, False, cutoff, children, scratch)

    cdef void apply(self, const uint8_t* row, int32_t action, uint8_t* child) noexcept nogil:
        self.moves.apply(action, row, child)

    cdef int remaining(self, const uint8_t* row, uint32_t score, uint8_t* scratch) noexcept nogil:
        cdef int64_t number
        if self.wildcards and self.close_enough(row):
            return 0
        if score > self.ball_score:
            return -1
        self.moves.pack_row(row, <uint64_t*>scratch)
        number = self.ball.store.number(<uint64_t*>scratch)
        return self.ball.layer_of(number) if 0 <= number < self.ball.ends.back() else -1

    cdef inline bint close_enough(self, const uint8_t* row) noexcept nogil:
        cdef int cell, wrong = 0
        for cell in range(self.moves.cells):
            wrong += self.shown[label_at(self.moves, row, cell)] != self.goal[cell]
            if cell % 16 == 15 and wrong > self.wildcards:
                break
        return wrong <= self.wildcards
