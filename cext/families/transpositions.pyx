"""Sorting by transpositions, led by the odd cycles of Bafna and Pevzner's cycle graph.

A row is the tokens 0 to n + 1, of which the first and the last never move. Cut i lies between the
cells i and i + 1, and a move exchanges the blocks between three cuts. Each cut leads to the cut after
the token that should come before its right one. A sorted row has n + 1 cycles of one cut, and a
move makes at most two more odd cycles.

Only moves that join two tokens for good are offered while there are many cuts. Of equals, those
that leave few and long cycles come first, since short ones soon allow no move that gains.
"""

cimport cython
from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy
from libcpp.algorithm cimport nth_element, upper_bound
from libcpp.vector cimport vector

from cayleyd.native.beam cimport Child, Guide
from cayleyd.native.machine cimport hash_words, mix

import numpy as np

cdef enum:
    BRANCHING = 24
    ENOUGH = 6       # moves that gain, with which no further ones are looked for
    FEW_CUTS = 13    # up to which every move is tried
    NOISE_BITS = 6
    CYCLE_PRICE = 1 << NOISE_BITS
    MOVE_PRICE = 1 << 18


cdef struct Graph:
    int16_t* following  # by cut
    int16_t* cycle      # its least cut
    int16_t* place      # along that
    int16_t* size
    int16_t* breaks     # the cuts that are no cycle by themselves
    int count, odd, cycles
    uint64_t noise
    uint64_t* best      # a score, and below it an action
    int offered, gaining


@cython.final
cdef class Transpositions(Guide):
    cdef int cuts
    cdef vector[int64_t] triples, pairs  # binomials, by which an action numbers its three cuts
    cdef uint64_t seed

    def __init__(self, int n, uint64_t seed):
        self.cuts, self.seed = n + 1, seed
        self.triples = [it * (it - 1) * (it - 2) // 6 for it in range(n + 1)]
        self.pairs = [it * (it - 1) // 2 for it in range(n + 1)]
        self.stride = self.identity = (2 * (n + 2) + 7) // 8 * 8
        self.span, self.branching, self.block = 1, BRANCHING, 4
        self.scratch = 8 * 2 * BRANCHING + 2 * 5 * (n + 2)

    def row(self, tokens):
        row = np.zeros(self.stride // 2, np.int16)
        row[1 : self.cuts], row[self.cuts] = tokens, self.cuts
        return row.view(np.uint8)

    def bound(self, const uint8_t[::1] row):
        cdef vector[uint8_t] scratch = vector[uint8_t](self.scratch)
        return (self.cuts - self.graph(&row[0], scratch.data()).odd) // 2

    def subsets(self, const int32_t[::1] actions):
        cdef int[3] cuts
        subsets = np.empty((len(actions), 3), np.int64)
        for at in range(len(actions)):
            self.decode(actions[at], cuts)
            subsets[at] = cuts
        return subsets

    cdef void decode(self, int64_t action, int* cuts) noexcept nogil:
        cuts[2] = upper_bound(self.triples.begin(), self.triples.end(), action) - self.triples.begin() - 1
        action -= self.triples[cuts[2]]
        cuts[1] = upper_bound(self.pairs.begin(), self.pairs.end(), action) - self.pairs.begin() - 1
        cuts[0] = action - self.pairs[cuts[1]]

    cdef Graph graph(self, const uint8_t* row, uint8_t* scratch) noexcept nogil:
        cdef const int16_t* tokens = <const int16_t*>row
        cdef int16_t* room = <int16_t*>(scratch + 8 * 2 * BRANCHING)
        cdef int n = self.cuts, cut, at, size
        cdef Graph graph = Graph(
            room, room + n + 1, room + 2 * (n + 1), room + 3 * (n + 1), room + 4 * (n + 1), 0, 0, 0,
            hash_words(<uint64_t*>row, self.stride // 8) ^ self.seed, <uint64_t*>scratch, 0, 0,
        )
        for cut in range(n):
            graph.place[tokens[cut]], graph.cycle[cut] = cut, -1
        for cut in range(n):
            graph.following[cut] = graph.place[tokens[cut + 1] - 1]
        for cut in range(n):
            if graph.following[cut] != cut:
                graph.breaks[graph.count] = cut
                graph.count += 1
            at, size = cut, 0
            while graph.cycle[at] < 0:
                graph.cycle[at], graph.place[at] = cut, size
                at, size = graph.following[at], size + 1
            graph.size[cut] = size
            graph.odd += size & 1
            graph.cycles += size > 1
        return graph

    cdef inline void offer(self, Graph* graph, int a, int b, int c) noexcept nogil:
        """Scores the move at these three cuts, unless it loses."""
        cdef int i = min(a, b, c), k = max(a, b, c), j = a + b + c - i - k
        cdef int first, second, third, odd, cycles, size
        if graph.cycle[i] == graph.cycle[j] == graph.cycle[k]:
            size = graph.size[graph.cycle[i]]
            first, second, third = self.arc(graph, j, i), self.arc(graph, k, j), self.arc(graph, i, k)
            if first + second + third != size:
                first, second, third = size, 0, 0  # it stays one cycle
            odd = (first & 1) + (second & 1) + (third & 1) - (size & 1)
            cycles = (first > 1) + (second > 1) + (third > 1) - 1
        else:
            a, b, c = (i, j, k) if graph.cycle[i] == graph.cycle[j] else (j, k, i) if graph.cycle[j] == graph.cycle[k] else (k, i, j)
            if graph.cycle[a] != graph.cycle[b]:
                return
            size, third = graph.size[graph.cycle[a]], graph.size[graph.cycle[c]]
            first = self.arc(graph, b, a)  # leaves its cycle, whose rest joins the other
            odd = (first & 1) + ((size - first + third) & 1) - (size & 1) - (third & 1)
            cycles = (first > 1) - 1
        if odd < 0:
            return
        cdef uint64_t action = self.triples[k] + self.pairs[j] + i
        cdef uint64_t score = MOVE_PRICE * ((self.cuts - graph.odd - odd) // 2) + CYCLE_PRICE * (graph.cycles + cycles)
        if graph.offered == 2 * BRANCHING:
            self.keep_best(graph)
        graph.best[graph.offered] = (score + (mix(graph.noise + action) >> 64 - NOISE_BITS)) << 32 | action
        graph.offered += 1
        graph.gaining += odd > 0

    cdef inline int arc(self, const Graph* graph, int one, int other) noexcept nogil:
        """The steps from one cut to another of its cycle."""
        cdef int steps = graph.place[other] - graph.place[one]
        return steps + graph.size[graph.cycle[one]] if steps < 0 else steps

    cdef void keep_best(self, Graph* graph) noexcept nogil:
        if graph.offered > BRANCHING:
            nth_element(graph.best, graph.best + <int>BRANCHING, graph.best + graph.offered)
            graph.offered = BRANCHING

    cdef void offer_moves(self, Graph* graph) noexcept nogil:
        cdef const int16_t* breaks = graph.breaks
        cdef int i, j, k, cut, near, far, count = graph.count
        if count <= FEW_CUTS:
            for k in range(count):
                for j in range(k):
                    for i in range(j):
                        self.offer(graph, breaks[i], breaks[j], breaks[k])
            return
        for i in range(count):  # those that make two joins, or three
            cut = breaks[i]
            near = graph.following[cut]
            if (far := graph.following[near]) != cut:
                self.offer(graph, cut, near, far)
        for i in range(count):
            if graph.gaining >= ENOUGH:
                return
            cut = breaks[(i + graph.noise) % count]
            near = graph.following[cut]
            for j in range(count):
                far = breaks[j]
                if far != cut and far != near and (cut < near) + (near < far) + (far < cut) == 1:
                    self.offer(graph, cut, near, far)

    cdef int64_t score(
        self, const uint8_t* rows, int count, int cost, uint32_t cutoff, Child* children,
        uint8_t* scratch,
    ) noexcept nogil:
        cdef int parent, at, written = 0
        cdef Graph graph
        for parent in range(count):
            graph = self.graph(rows + parent * self.stride, scratch)
            self.offer_moves(&graph)
            self.keep_best(&graph)
            for at in range(graph.offered):
                children[written] = Child(graph.best[at] >> 32, parent, <uint32_t>graph.best[at])
                written += 1
        return written

    cdef void apply(self, const uint8_t* row, int32_t action, uint8_t* child) noexcept nogil:
        cdef int[3] cuts
        self.decode(action, cuts)
        cdef int first = 2 * cuts[0] + 2, left = 2 * (cuts[1] - cuts[0]), right = 2 * (cuts[2] - cuts[1])
        memcpy(child, row, self.stride)
        memcpy(child + first, row + first + left, right)
        memcpy(child + first + right, row + first, left)

    cdef int remaining(self, const uint8_t* row, uint32_t score, uint8_t* scratch) noexcept nogil:
        cdef int cell
        for cell in range(self.cuts):
            if (<const int16_t*>row)[cell] != cell:
                return -1
        return 0
