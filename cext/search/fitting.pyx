"""Fits the weights of an n-tuple network by stochastic gradient descent.

A state's value is the sum of one weight for each view, in nats. States come in blocks. Lessons
from walks are in integers, so that shaders/fitting.glsl can give the very same.
"""

cimport cython
from libc.math cimport expf, logf
from libc.stdint cimport UINT32_MAX, int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport memcpy, memset
from libcpp.algorithm cimport upper_bound
from libcpp.vector cimport vector

from cayleyd.native.beam cimport Child
from cayleyd.native.budget cimport Budget, Buffer
from cayleyd.native.machine cimport Instructions, best_instructions, prefetch
from cayleyd.native.phases cimport TABLE, PhaseGuide
from cayleyd.native.scorer cimport BLOCK, PLACE_STRIDE, View, locate, make_view
from cayleyd.native.shuffle cimport look_up, transpose

import numpy as np

from cayleyd.native.phases import padded, row_bytes

cdef enum:
    POOL_FACTORS = 3  # of a walk's origin
    MOST_RATIO = 8    # by which one state of a beam may pull harder than the mean
    PULL_BITS = 13
    PULL_COUNT = 1024

BLOCK_STATES, PULLS, PULL_STEP, NAT = BLOCK, PULL_COUNT, 1 << PULL_BITS, 1 << 18

ctypedef fused Weight:
    float
    uint32_t  # for int32_t, with sums that may wrap


cdef inline uint32_t scramble(uint32_t x) noexcept nogil:
    x = (x ^ x >> 16) * 0x85EBCA6BU
    x = (x ^ x >> 13) * 0xC2B2AE35U
    return x ^ x >> 16


cdef inline uint32_t draw(uint32_t stream, uint32_t number) noexcept nogil:
    return scramble(stream + number * 0x9E3779B9U)


@cython.final
cdef class Walks:
    cdef int cells, stride, moves
    cdef Instructions instructions
    cdef const uint8_t[:, ::1] steps, pool
    cdef const uint32_t[:, :, ::1] odds

    def __init__(self, steps, odds, pool):
        self.moves, self.cells = steps.shape
        self.stride, self.instructions = row_bytes(self.cells), best_instructions()
        self.steps, self.pool, self.odds = padded(steps, TABLE), padded(pool, TABLE), odds

    def ends(self, int64_t count, int length, uint32_t seed):
        cdef uint8_t[:, ::1] rows = np.empty((count, self.stride), np.uint8)
        cdef int64_t i
        with nogil:
            for i in range(count):
                self.walk(seed, i, length, 1, &rows[i, 0])
        return np.asarray(rows)[:, : self.cells]

    cdef void walk(
        self, uint32_t seed, uint32_t number, int skipped, int count, uint8_t* rows
    ) noexcept nogil:
        """Writes the `count` states that follow the first `skipped`."""
        cdef uint8_t[TABLE] row
        cdef int step, before = self.moves, last = self.moves
        cdef int factors = POOL_FACTORS if self.pool.shape[0] > 1 else 1
        cdef uint32_t stream = scramble(seed ^ scramble(number))
        cdef uint32_t* odds
        memcpy(row, &self.pool[draw(stream, 0) % self.pool.shape[0], 0], self.stride)
        for step in range(1, factors):
            self.play(&self.pool[draw(stream, step) % self.pool.shape[0], 0], row)
        for step in range(skipped + count):
            if step >= skipped:
                memcpy(rows + (step - skipped) * self.stride, row, self.stride)
            odds = <uint32_t*>&self.odds[before, last, 0]
            before, last = last, upper_bound(odds, odds + self.moves - 1, draw(stream, factors + step)) - odds
            self.play(&self.steps[last, 0], row)

    cdef inline void play(self, const uint8_t* table, uint8_t* row) noexcept nogil:
        look_up(table, self.cells + 1, row, self.stride, row, self.instructions)


cdef struct Block:
    int count
    uint8_t* places
    uint32_t* offsets  # for each view, BLOCK places in its table


@cython.final
cdef class Fitting:
    cdef vector[View] views
    cdef vector[int64_t] firsts  # of each view's table among the weights
    cdef list kept
    cdef int stride
    cdef Instructions instructions

    def __init__(self, int cells):
        self.stride, self.instructions, self.kept = row_bytes(cells), best_instructions(), []

    def add_view(self, int64_t first, tokens, radices, digits):
        self.views.push_back(make_view(NULL, 1, tokens, radices, digits))
        self.firsts.push_back(first)
        self.kept.append(digits)

    def rise(
        self, int32_t[::1] weights, Walks walks not None, int skipped, int length, int blocks,
        const int32_t[::1] pulls, uint32_t seed,
    ):
        cdef int walk, number, count = BLOCK // length
        cdef vector[uint8_t] rows = vector[uint8_t](BLOCK * self.stride), scratch
        cdef Block block = self.block(scratch)
        cdef uint32_t[BLOCK] values, changes
        block.count = count * length
        with nogil:
            for number in range(blocks):
                for walk in range(count):
                    walks.walk(seed, number * count + walk, skipped, length, &rows[walk * length * self.stride])
                evaluate(self, <uint32_t*>&weights[0], rows.data(), &block, &values[0])
                order(values, block.count, length, &pulls[0], changes)
                change(self, <uint32_t*>&weights[0], &block, &changes[0])

    def follow(
        self, float[::1] weights, const uint8_t[:, ::1] rows, const float[::1] targets,
        const int64_t[:, ::1] runs, float rate,
    ):
        cdef vector[uint8_t] scratch
        cdef Block block = self.block(scratch)
        cdef float[BLOCK] values, changes
        cdef int64_t run
        with nogil:
            for run in range(runs.shape[0]):
                block.count = runs[run, 1] - runs[run, 0]
                evaluate(self, &weights[0], &rows[runs[run, 0], 0], &block, &values[0])
                match(values, block.count, &targets[runs[run, 0]], rate, changes)
                change(self, &weights[0], &block, &changes[0])

    cdef Block block(self, vector[uint8_t]& scratch):
        cdef Block block
        scratch.resize(self.stride * PLACE_STRIDE + 4 * BLOCK * self.views.size())
        block.places, block.offsets = scratch.data(), <uint32_t*>&scratch[self.stride * PLACE_STRIDE]
        return block


cdef void evaluate(
    Fitting fitting, Weight* weights, const uint8_t* rows, Block* block, Weight* found
) noexcept nogil:
    cdef Weight[BLOCK] values
    cdef int i, count = block.count
    cdef size_t view, next
    cdef Weight* table
    cdef Weight* coming
    cdef uint32_t* offsets
    cdef uint32_t* ahead
    transpose(rows, count, fitting.stride, block.places, PLACE_STRIDE, fitting.instructions)
    memset(values, 0, sizeof(values))
    locate(fitting.views[0], block.places, count, block.offsets, fitting.instructions)
    for view in range(fitting.views.size()):
        next = min(view + 1, fitting.views.size() - 1)
        table, offsets = weights + fitting.firsts[view], block.offsets + view * BLOCK
        coming, ahead = weights + fitting.firsts[next], block.offsets + next * BLOCK
        locate(fitting.views[next], block.places, count, ahead, fitting.instructions)
        for i in range(count):
            prefetch(coming + ahead[i])
            values[i] += table[offsets[i]]
    memcpy(found, values, sizeof(values))


cdef void change(Fitting fitting, Weight* weights, const Block* block, Weight* changes) noexcept nogil:
    cdef Weight* table
    cdef const uint32_t* offsets
    cdef size_t view
    cdef int i, count = block.count
    for view in range(fitting.views.size()):
        table, offsets = weights + fitting.firsts[view], block.offsets + view * BLOCK
        for i in range(count):
            table[offsets[i]] += changes[i]


cdef void order(
    const uint32_t* values, int count, int length, const int32_t* pulls, uint32_t* changes
) noexcept nogil:
    """Each step of a walk is pulled toward raising the value, the harder the less it does so."""
    cdef int i, rise
    memset(changes, 0, 4 * count)
    for i in range(count):
        if i % length:
            rise = (<int32_t>(values[i] - values[i - 1]) >> PULL_BITS) + PULL_COUNT // 2
            changes[i] = pulls[max(0, min(rise, PULL_COUNT - 1))]
            changes[i - 1] -= changes[i]


cdef void match(
    const float* values, int count, const float* targets, float rate, float* changes
) noexcept nogil:
    """Lowers the states of one layer whose subtrees weigh more than their values say."""
    cdef float[BLOCK] ratios
    cdef float most = -1e30, total = 0, clipped = 0
    cdef int i
    for i in range(count):
        most = max(most, targets[i] + values[i])
    for i in range(count):
        ratios[i] = expf(targets[i] + values[i] - most)
        total += ratios[i]
    for i in range(count):
        ratios[i] = min(<float>MOST_RATIO, ratios[i] * count / total)
        clipped += ratios[i]
    for i in range(count):
        changes[i] = rate * (clipped / count - ratios[i])


def back_up(
    PhaseGuide guide not None, const uint8_t[::1] start, const int32_t[:, ::1] tree, float nat, float decay,
    Budget budget not None,
):
    cdef int64_t nodes = tree.shape[0], node, first, end, child, i, written
    cdef int stride = guide.stride
    cdef uint8_t[:, ::1] rows = budget.memory.zeros((nodes, stride), np.uint8)
    cdef float[::1] weights = np.zeros(nodes, np.float32), own = np.ones(nodes, np.float32)
    cdef Buffer scratch = Buffer(budget.memory, guide.scratch)
    cdef vector[Child] children
    cdef vector[int64_t] layers = [0, 1]
    cdef vector[float] falling = np.exp(-np.arange(int(20 * nat) + 1) / nat)
    cdef uint32_t cutoff
    cdef double before, after
    cdef Child* one
    with nogil:
        memcpy(&rows[0, 0], &start[0], stride)
        while layers.back() < nodes:
            first, end = layers[layers.size() - 2], layers.back()
            children.resize((end - first) * guide.branching)
            written, node = 0, first
            while node < end:
                i, written = written, written + guide.score(
                    &rows[node, 0], min(<int64_t>BLOCK, end - node), 1, UINT32_MAX, &children[written],
                    <uint8_t*>scratch.data,
                )
                for i in range(i, written):
                    children[i].parent += node
                node += BLOCK
            child, cutoff = end, 0
            for i in range(written):
                one = &children[i]
                if child < nodes and tree[child, 0] == <int32_t>one.parent and tree[child, 1] == one.action:
                    guide.apply(&rows[one.parent, 0], one.action, &rows[child, 0])
                    own[child], cutoff, one.action = one.score, max(cutoff, one.score), -1
                    child += 1
            for node in range(end, child):
                own[node] = expf(min(30, (cutoff - own[node]) / nat))
            for i in range(written):
                one = &children[i]
                if one.action >= 0:  # it was cut off, or else it repeats a state
                    weights[one.parent] += 0.5 if one.score < cutoff else falling[
                        min(<size_t>(one.score - cutoff), falling.size() - 1)
                    ]
            layers.push_back(child)
        for i in reversed(range(1, <int64_t>layers.size() - 1)):
            before = after = 0
            for node in range(layers[i], layers[i + 1]):
                weights[node] = weights[node] if i + 2 < <int64_t>layers.size() else own[node]
                before, after = before + own[node], after + weights[node]
            for node in range(layers[i], layers[i + 1]):
                weights[tree[node, 0]] += (1 - decay) * own[node] + decay * weights[node] * before / after
        for node in range(nodes):
            weights[node] = logf(weights[node] + 1e-12)
    return np.asarray(rows), np.asarray(weights), np.array(layers)
