"""The beam that all guided searches share.

A step scores the children of the last layers, keeps the best, and drops those that were seen a
short while ago. Each thread takes a run of parents and keeps its children in order, so the next
layer does not depend on the number of threads, and siblings, which read the same table entries,
stay side by side. States are told apart by a 64-bit hash: a collision loses a state, but no
proof rests on a beam.
"""

cimport cython
from cython.parallel cimport prange
from libc.stdint cimport UINT32_MAX, uint64_t
from libc.string cimport memcpy, memset

from cayleyd.native.budget cimport Budget, Buffer
from cayleyd.native.machine cimport hash_words, mix, share
from cayleyd.native.store cimport Store

import numpy as np

from cayleyd.errors import OutOfMemory

cdef enum:
    BINS = 1024
    GRAIN = 256             # parents that pay for waking a thread
    LEAST_MEMORY = 1 << 15  # states remembered against repeats, so a narrow beam can leave a pit
    MEMORY_LAYERS = 4       # and for a wide one, layers


cdef class Guide:
    cdef int64_t score(
        self, const uint8_t* rows, int count, int cost, uint32_t cutoff, Child* children,
        uint8_t* scratch,
    ) noexcept nogil:
        return 0

    cdef int cost(self, int32_t action) noexcept nogil:
        return 1

    cdef void apply(self, const uint8_t* row, int32_t action, uint8_t* child) noexcept nogil:
        memcpy(child, row, self.stride)

    cdef int remaining(self, const uint8_t* row, uint32_t score, uint8_t* scratch) noexcept nogil:
        return -1


cdef struct Node:
    uint32_t parent
    int32_t action


cdef struct Layer:
    int64_t first, count  # of its nodes
    int64_t room
    uint8_t* rows


cdef struct Pile:
    # One thread's share of a step.
    Child* children
    int64_t count, room
    uint32_t low, high  # bounds on the scores
    uint32_t cutoff
    int64_t below, ties, offset, ties_before
    int64_t arrival, best  # places in the new layer
    int remaining
    uint8_t* scratch
    uint32_t[BINS] bins


cdef void count_bins(Pile* pile, uint32_t low, uint32_t high, int shift) noexcept nogil:
    cdef int64_t i
    cdef uint32_t offset
    memset(pile.bins, 0, 4 * (((high - low) >> shift) + 1))
    for i in range(pile.count):
        offset = pile.children[i].score - low
        if offset <= high - low:
            pile.bins[offset >> shift] += 1


cdef uint32_t find_cutoff(Pile* piles, int parts, int64_t wanted) noexcept nogil:
    """The least score that at least `wanted` children stay within, by narrowing histograms.

    Sets each pile's `below` and `ties` to its children under that score and at it.
    """
    cdef uint32_t low = UINT32_MAX, high = 0, top
    cdef int part, shift, bin
    cdef int64_t total, below = 0
    for part in range(parts):
        low, high = min(low, piles[part].low), max(high, piles[part].high)
        piles[part].below = 0
    while True:
        shift = 0
        while (high - low) >> shift >= BINS:
            shift += 1
        if parts == 1:
            count_bins(piles, low, high, shift)
        else:
            for part in prange(parts, num_threads=parts, schedule="static"):
                count_bins(piles + part, low, high, shift)
        top = (high - low) >> shift
        for bin in range(<int>top + 1):
            total = 0
            for part in range(parts):
                piles[part].ties = piles[part].bins[bin]
                total += piles[part].ties
            if below + total >= wanted or bin == <int>top:
                break
            below += total
            for part in range(parts):
                piles[part].below += piles[part].ties
        low += <uint32_t>bin << shift
        if shift == 0:
            return low
        high = min(<uint64_t>high, low + (1ULL << shift) - 1)


cdef void prune(Pile* pile, int64_t wanted) noexcept nogil:
    """Drops children that can no longer be among the best `wanted`."""
    cdef int64_t i, kept = 0
    pile.high = pile.cutoff = find_cutoff(pile, 1, wanted)
    for i in range(pile.count):
        pile.children[kept] = pile.children[i]
        kept += pile.children[i].score <= pile.cutoff
    pile.count = kept


cdef inline int64_t admitted(int64_t seen, int64_t quota, int64_t ties, int64_t phase) noexcept nogil:
    """How many of the first `seen` ties are kept, when `quota` are spread evenly over them all."""
    return (seen * quota + phase) // ties


@cython.final
cdef class Beam:
    cdef Guide guide
    cdef public int64_t width
    cdef readonly int64_t cost, expanded, best_cost
    cdef readonly uint32_t best_score
    cdef readonly int remaining
    cdef uint64_t seed
    cdef double surplus  # children taken for each that proves to be new
    cdef int64_t nodes, best_node, alive
    cdef vector[uint8_t] best_row
    cdef vector[Layer] layers  # a ring, by cost
    cdef vector[Pile] piles
    cdef list row_buffers, pile_buffers
    cdef Buffer trail, chosen, hashes, scratch
    cdef Store seen

    def __init__(
        self, Guide guide not None, const uint8_t[::1] start, int64_t width, uint64_t seed,
        Budget budget not None,
    ):
        if start.shape[0] != guide.stride:
            raise ValueError(f"expected a row of {guide.stride} bytes, not {start.shape[0]}")
        memory = budget.memory
        self.guide, self.width, self.seed, self.surplus = guide, width, seed, 1
        self.row_buffers = [Buffer(memory, guide.stride) for _ in range(guide.span + 1)]
        self.pile_buffers = [Buffer(memory) for _ in range(budget.threads)]
        self.trail = Buffer(memory, sizeof(Node))
        self.chosen, self.hashes, self.seen = Buffer(memory), Buffer(memory), Store(1, memory)
        self.layers.resize(guide.span + 1)
        self.piles.resize(budget.threads)
        cdef size_t room = (guide.scratch + guide.stride + 127) // 64 * 64
        cdef int part
        self.scratch = Buffer(memory, budget.threads * room)
        for part in range(budget.threads):
            self.piles[part].scratch = <uint8_t*>self.scratch.data + part * room

        self.best_row.assign(&start[0], &start[0] + guide.stride)
        self.best_score = UINT32_MAX
        self.layers[0] = Layer(0, 1, 1, <uint8_t*>(<Buffer>self.row_buffers[0]).data)
        memcpy(self.layers[0].rows, &start[0], guide.stride)
        (<Node*>self.trail.data)[0] = Node(0, -1)
        self.nodes = self.alive = 1
        self.remaining = guide.remaining(self.layers[0].rows, 0, self.piles[0].scratch)

    @property
    def over(self):
        return self.remaining >= 0 or self.alive == 0

    def advance(self, int64_t states, int64_t cost_limit, int64_t patience, Budget budget not None):
        cdef int64_t until = self.expanded + states
        with nogil:
            while self.remaining < 0 and self.alive and self.expanded < until:
                if self.cost >= cost_limit or self.cost - self.best_cost >= patience:
                    self.alive = 0
                elif not self.step(budget):
                    self.alive = 0
                    with gil:
                        budget.check()

    def actions(self):
        cdef Node* trail = <Node*>self.trail.data
        cdef vector[int32_t] backward
        cdef int64_t node = self.best_node
        while node:
            backward.push_back(trail[node].action)
            node = trail[node].parent
        return np.array(backward, np.int32)[::-1].copy()

    def row(self):
        return np.array(self.best_row, np.uint8)

    cdef inline Layer* layer(self, int64_t cost) noexcept nogil:
        return &self.layers[(cost + self.layers.size()) % self.layers.size()]

    cdef inline const uint8_t* parent_row(self, Child child) noexcept nogil:
        cdef Layer* source = self.layer(self.cost - self.guide.cost(child.action))
        return source.rows + (child.parent - source.first) * self.guide.stride

    cdef int step(self, Budget budget) except -1 nogil:
        """Builds the layer of the next cost. Returns false if the budget ended first."""
        cdef int64_t taken, new, wanted = <int64_t>(self.width * self.surplus)
        cdef int part, parts = min(<int>self.piles.size(), budget.team(self.alive, GRAIN))
        cdef bint failed = False
        self.cost += 1
        for part in prange(parts, num_threads=parts, schedule="static"):
            if self.score_share(part, parts, wanted, budget) < 0:
                (&failed)[0] = True
        if budget.over():
            return False
        if failed:
            raise OutOfMemory("the memory budget cannot hold a beam this wide")

        taken = self.choose(parts, wanted)
        if self.seen.count > max(<int64_t>LEAST_MEMORY, MEMORY_LAYERS * self.guide.span * self.width):
            self.seen.empty()
        self.seen.reserve(self.seen.count + taken, taken, budget)
        new = self.seen.insert(<uint64_t*>self.hashes.data, taken, budget)
        if taken == wanted:
            self.surplus = min(4.0, (self.surplus + <double>taken / max(new, 1)) / 2)

        self.make_room(new)
        for part in prange(parts, num_threads=parts, schedule="static"):
            self.build(&self.piles[part], share(new, part, parts), share(new, part + 1, parts))
        for part in range(parts):
            self.note_best(&self.piles[part])
        self.nodes += new
        self.expanded += new
        self.alive += new - self.layer(self.cost - self.guide.span).count
        return True

    cdef int score_share(self, int part, int parts, int64_t wanted, Budget budget) noexcept nogil:
        """Piles up the children of one thread's run of parents. Returns -1 if memory ran out."""
        cdef Pile* pile = &self.piles[part]
        cdef Layer* source
        cdef int cost, count
        cdef int64_t at, end, before = 0, next_prune = 2 * wanted
        cdef int64_t first = share(self.alive, part, parts), last = share(self.alive, part + 1, parts)
        pile.count, pile.low, pile.high, pile.cutoff = 0, UINT32_MAX, 0, UINT32_MAX
        for cost in range(1, self.guide.span + 1):
            source = self.layer(self.cost - cost)
            at, end = max(first - before, 0), min(last - before, source.count)
            before += source.count
            while at < end and not (end > GRAIN and budget.over()):
                count = min(<int64_t>self.guide.block, end - at)
                if pile.count + <int64_t>count * self.guide.branching >= pile.room:
                    with gil:
                        if not self.enlarge(part, pile.count + <int64_t>count * self.guide.branching):
                            return -1
                self.score_block(pile, source, at, count, cost)
                at += count
                if pile.count >= next_prune and at < end:
                    prune(pile, wanted)
                    next_prune = pile.count + max(wanted, pile.count // 2)
        return 0

    cdef bint enlarge(self, int part, int64_t children) noexcept:
        cdef Buffer buffer = self.pile_buffers[part]
        try:
            buffer.reserve((children + 1) * 3 // 2 * sizeof(Child))
        except OutOfMemory:
            return False
        self.piles[part].children = <Child*>buffer.data
        self.piles[part].room = buffer.size // sizeof(Child)
        return True

    cdef void score_block(
        self, Pile* pile, Layer* source, int64_t at, int count, int cost
    ) noexcept nogil:
        cdef Child* children = pile.children + pile.count
        cdef Node* trail = <Node*>self.trail.data
        cdef const int32_t* undoing = self.guide.undoing.data() if self.cost > cost else NULL
        cdef uint32_t low = pile.low, high = pile.high, cutoff = pile.cutoff
        cdef Child child
        cdef int64_t i, kept = 0, written = self.guide.score(
            source.rows + at * self.guide.stride, count, cost, cutoff, children, pile.scratch
        )
        for i in range(written):
            child = children[i]
            child.parent += source.first + at
            children[kept] = child
            kept += (child.score <= cutoff) & (
                undoing == NULL or child.action != undoing[trail[child.parent].action]
            )
            low, high = min(low, child.score), max(high, child.score)
        pile.count += kept
        pile.low, pile.high = low, min(high, cutoff)

    cdef int64_t choose(self, int parts, int64_t wanted) except -1 nogil:
        """Moves the best `wanted` children, and their hashes, out of the piles. Returns how many."""
        cdef int part
        cdef int64_t total = 0, below = 0, ties = 0, quota, phase
        for part in range(parts):
            total += self.piles[part].count
        if total == 0:
            return 0
        cdef uint32_t cutoff = find_cutoff(self.piles.data(), parts, wanted)
        for part in range(parts):
            self.piles[part].offset, self.piles[part].ties_before = below, ties
            below, ties = below + self.piles[part].below, ties + self.piles[part].ties
        quota, total = min(ties, wanted - below), min(total, wanted)
        ties = max(ties, 1)
        phase = mix(self.seed + self.cost) % ties
        if total * sizeof(Child) >= self.chosen.size or 8 * <size_t>total > self.hashes.size:
            with gil:
                self.chosen.reserve((total + 1) * sizeof(Child))
                self.hashes.reserve(8 * total)
        for part in prange(parts, num_threads=parts, schedule="static"):
            self.take(&self.piles[part], cutoff, quota, ties, phase)
        return total

    cdef void take(
        self, Pile* pile, uint32_t cutoff, int64_t quota, int64_t ties, int64_t phase
    ) noexcept nogil:
        cdef int64_t i, kept = 0, first = pile.offset + admitted(pile.ties_before, quota, ties, phase)
        cdef int64_t owed = (pile.ties_before * quota + phase) % ties
        cdef bint due
        cdef Child child
        cdef uint8_t* row = pile.scratch + (self.guide.scratch + 63) // 64 * 64
        for i in range(pile.count):
            child = pile.children[i]
            owed += quota * (child.score == cutoff)
            due = owed >= ties
            owed -= ties * due
            pile.children[kept] = child
            kept += (child.score < cutoff) | due
        memcpy(<Child*>self.chosen.data + first, pile.children, kept * sizeof(Child))
        for i in range(kept):
            self.guide.apply(self.parent_row(pile.children[i]), pile.children[i].action, row)
            (<uint64_t*>self.hashes.data)[first + i] = hash_words(
                <uint64_t*>row, self.guide.identity // 8
            )

    cdef int make_room(self, int64_t count) except -1 nogil:
        cdef Layer* layer = self.layer(self.cost)
        cdef int slot = self.cost % self.layers.size()
        if self.nodes + count > UINT32_MAX:
            raise OutOfMemory(f"a beam keeps at most {UINT32_MAX:,} states")
        if count > layer.room or (self.nodes + count) * sizeof(Node) > self.trail.size:
            with gil:
                self.trail.reserve((self.nodes + count) * sizeof(Node))
                (<Buffer>self.row_buffers[slot]).reserve(count * self.guide.stride)
                layer.rows = <uint8_t*>(<Buffer>self.row_buffers[slot]).data
                layer.room = (<Buffer>self.row_buffers[slot]).size // self.guide.stride
        layer.first, layer.count = self.nodes, count
        return 0

    cdef inline Child survivor(self, int64_t place) noexcept nogil:
        return (<Child*>self.chosen.data)[self.seen.arrivals[place]]

    cdef void build(self, Pile* pile, int64_t first, int64_t last) noexcept nogil:
        """Makes the states of a run of the new layer, and finds its best and its nearest arrival."""
        cdef Layer* layer = self.layer(self.cost)
        cdef uint8_t* row
        cdef uint32_t least = UINT32_MAX
        cdef int64_t place
        cdef int remaining
        cdef Child child
        pile.best = pile.arrival = -1
        for place in range(first, last):
            child, row = self.survivor(place), layer.rows + place * self.guide.stride
            (<Node*>self.trail.data)[layer.first + place] = Node(child.parent, child.action)
            self.guide.apply(self.parent_row(child), child.action, row)
            if child.score < least:
                least, pile.best = child.score, place
            remaining = self.guide.remaining(row, child.score, pile.scratch)
            if remaining >= 0 and (pile.arrival < 0 or remaining < pile.remaining):
                pile.arrival, pile.remaining = place, remaining

    cdef void note_best(self, Pile* pile) noexcept nogil:
        cdef int64_t place
        if pile.arrival >= 0 and (self.remaining < 0 or pile.remaining < self.remaining):
            place, self.remaining = pile.arrival, pile.remaining
        elif self.remaining < 0 and pile.best >= 0 and self.survivor(pile.best).score < self.best_score:
            place = pile.best
        else:
            return
        self.best_node, self.best_cost = self.nodes + place, self.cost
        self.best_score = self.survivor(place).score
        memcpy(
            self.best_row.data(), self.layer(self.cost).rows + place * self.guide.stride,
            self.guide.stride,
        )
