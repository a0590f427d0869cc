"""Words for the 3-cycles of an orbit that is too large for a table of them all.

Those near the seeds are kept. Any other three cells are led to such an entry by a best-first
search, which is guided by how far each two of them are from two that a seed moves.
"""

from libc.string cimport memset
from libcpp.algorithm cimport reverse
from libcpp.pair cimport pair
from libcpp.queue cimport priority_queue
from libcpp.unordered_set cimport unordered_set

from cayleyd.native.budget cimport Budget
from cayleyd.native.machine cimport mix

import numpy as np

cdef enum:
    MOST_ENTRIES = 1 << 19
    MOST_EDGES = 1 << 23  # that are followed to find them
    FAR = 0xFFFF


cdef struct Node:
    Triple triple
    int parent, move, depth


cdef inline uint64_t key_of(Triple it) noexcept nogil:
    cdef uint64_t low = min(it.a, it.b, it.c), high = max(it.a, it.b, it.c)
    return low << 32 | (it.a + it.b + it.c - low - high) << 16 | high


cdef inline int distance(Routes routes, Triple it) noexcept nogil:
    cdef const uint16_t* row = routes.distances + <size_t>it.a * routes.cells
    return row[it.b] + row[it.c] + routes.distances[<size_t>it.b * routes.cells + it.c]


cdef class Routes:
    def __init__(self, targets, seeds, int twists, Budget budget):
        cdef vector[Triple] triples
        self.targets, self.cells = targets, targets.shape[1]
        self.moves = np.sort(np.unique(targets, axis=0, return_index=True)[1])
        self.mask = 2 * MOST_ENTRIES - 1
        self.table = Buffer(budget.memory, 2 * MOST_ENTRIES * sizeof(Entry))
        self.distance_buffer = Buffer(budget.memory, 2 * <size_t>self.cells * self.cells)
        self.entries, self.distances = <Entry*>self.table.data, <uint16_t*>self.distance_buffer.data
        for seed in seeds:
            budget.check()
            if triples.size() + len(seed) * twists > MOST_ENTRIES:
                break
            add_seed(self, seed, twists, triples)
        with budget.memory.lease(2 * <size_t>self.cells * self.cells), nogil:
            measure_pairs(self, triples, budget)
            conjugate(self, triples, budget)
        budget.check()

    @property
    def nbytes(self):
        return self.table.size + self.distance_buffer.size

    @property
    def mean_length(self):
        random = np.random.default_rng(0)
        picks = (random.choice(self.cells, 3, replace=False) for _ in range(64))
        costs = [self.estimate(Triple(a, b, c)) for a, b, c in picks]
        return float(np.mean([cost for cost in costs if cost < FAR] or [self.dearest]))

    cdef Entry* slot(self, Triple triple) noexcept nogil:
        cdef uint64_t key = key_of(triple), at = mix(key) & self.mask
        while self.entries[at].key and self.entries[at].key != key:
            at = (at + 1) & self.mask
        return self.entries + at

    cdef int estimate(self, Triple triple) noexcept nogil:
        cdef int far = distance(self, triple)
        cdef const Entry* entry
        if far <= self.reach:
            entry = self.slot(triple)
            if entry.key:
                return entry.cost
        return self.dearest + 1 + far

    cdef bint spell(
        self, Triple triple, int limit, vector[int]& word, int64_t* work
    ) noexcept nogil:
        if not lead(self, &triple, limit, word, work):
            return False
        cdef int origin = self.slot(triple).origin, letter, setup, i
        while origin >= 0:
            word.push_back(origin)
            triple = after(self, triple, origin)
            origin = self.slot(triple).origin
        setup, letter = word.size(), ~origin
        while <int>word.size() == setup or letter != ~origin:
            word.push_back(self.letters[letter])
            triple.a = self.targets[word.back(), triple.a]
            letter = self.following[letter]
        if triple.a != triple.b:
            reverse(word.begin() + setup, word.end())
            for i in range(setup, <int>word.size()):
                word[i] ^= 1
        for i in range(setup - 1, -1, -1):
            word.push_back(word[i] ^ 1)
        return True


cdef void add_seed(Routes routes, vector[int] seed, int twists, vector[Triple]& triples) noexcept:
    cdef vector[uint16_t] image = range(routes.cells)
    cdef int first = routes.letters.size(), size = seed.size(), cell, move, i
    cdef Triple triple
    for i in range(size):
        routes.letters.push_back(seed[i])
        routes.following.push_back(first + (i + 1) % size)
        for cell in range(routes.cells):
            image[cell] = routes.targets[seed[i], image[cell]]
    cell = 0
    while image[cell] == cell:
        cell += 1
    for cell in range(cell, cell + twists):
        triple = Triple(cell, image[cell], image[image[cell]])
        for i in range(size):
            if enter(routes, triple, size, ~(first + i)):
                triples.push_back(triple)
            triple = after(routes, triple, seed[i])


cdef inline bint enter(Routes routes, Triple triple, int cost, int origin) noexcept nogil:
    """Says whether it is new."""
    cdef Entry* entry = routes.slot(triple)
    cdef bint new = not entry.key
    if new or cost < entry.cost:
        entry[0] = Entry(key_of(triple), cost, origin)
    return new


cdef void measure_pairs(Routes routes, const vector[Triple]& seeds, Budget budget) noexcept nogil:
    cdef size_t cells = routes.cells, done = 0, i
    cdef vector[pair[uint16_t, uint16_t]] queue
    cdef uint16_t a, b
    cdef int move
    memset(routes.distances, 0xFF, 2 * cells * cells)
    for i in range(seeds.size()):
        reach_pair(routes, seeds[i].a, seeds[i].b, 0, queue)
        reach_pair(routes, seeds[i].b, seeds[i].c, 0, queue)
        reach_pair(routes, seeds[i].c, seeds[i].a, 0, queue)
    while done < queue.size() < cells * (cells - 1) // 2 and (done % 256 or not budget.over()):
        a, b = queue[done].first, queue[done].second
        done += 1
        for move in routes.moves:
            reach_pair(
                routes, routes.targets[move, a], routes.targets[move, b],
                min(routes.distances[a * cells + b] + 1, FAR - 1), queue,
            )


cdef inline void reach_pair(
    Routes routes, size_t a, size_t b, int far, vector[pair[uint16_t, uint16_t]]& queue
) noexcept nogil:
    if routes.distances[a * routes.cells + b] == FAR:
        routes.distances[a * routes.cells + b] = routes.distances[b * routes.cells + a] = far
        queue.push_back(pair[uint16_t, uint16_t](a, b))


cdef void conjugate(Routes routes, vector[Triple]& triples, Budget budget) noexcept nogil:
    cdef size_t done = 0, i
    cdef Triple triple
    cdef int move, cost
    while done < min(triples.size(), MOST_EDGES // routes.moves.size()) and not budget.over():
        cost = routes.slot(triples[done]).cost + 2
        for move in routes.moves:
            triple = after(routes, triples[done], move)
            if triples.size() < MOST_ENTRIES and enter(routes, triple, cost, move ^ 1):
                triples.push_back(triple)
        done += 1
    for i in range(triples.size()):
        routes.dearest = max(routes.dearest, routes.slot(triples[i]).cost)
        routes.reach = max(routes.reach, distance(routes, triples[i]))


cdef bint lead(
    Routes routes, Triple* triple, int limit, vector[int]& word, int64_t* work
) noexcept nogil:
    """Sets `word` to moves that take the cells to an entry, and `triple` to that."""
    cdef vector[Node] nodes = vector[Node](1, Node(triple[0], -1, -1, 0))
    cdef priority_queue[pair[int, int]] waiting
    cdef unordered_set[uint64_t] seen
    cdef int at = 0, cost = routes.estimate(triple[0]), move
    cdef Triple child
    seen.insert(key_of(triple[0]))
    while cost > routes.dearest:
        for move in routes.moves:
            child = after(routes, nodes[at].triple, move)
            if key_of(child) != key_of(nodes[at].triple) and seen.insert(key_of(child)).second:
                nodes.push_back(Node(child, at, move, nodes[at].depth + 1))
                cost = routes.estimate(child)
                cost = cost - UNKNOWN if cost <= routes.dearest else 3 * cost + nodes.back().depth
                waiting.push(pair[int, int](-cost, nodes.size() - 1))
        if waiting.empty() or (waiting.top().first < 0 and <int>nodes.size() > limit):
            work[0] += nodes.size()
            return False
        at = waiting.top().second
        waiting.pop()
        cost = routes.estimate(nodes[at].triple)
    work[0] += nodes.size()
    triple[0] = nodes[at].triple
    word.clear()
    while at:
        word.push_back(nodes[at].move)
        at = nodes[at].parent
    reverse(word.begin(), word.end())
    return True
