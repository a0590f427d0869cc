"""The beam that all guided searches share.

A step scores the children of the last layers, keeps the best, and drops those that were seen a
short while ago. Each run of parents has a pile that keeps its children in order, so the next
layer does not depend on the number of threads, and siblings, which read the same table entries,
stay side by side. All piles share a cutoff. A sample gives the first, and scoring stops now and
then to lower it.
States are told apart by a 64-bit hash: a collision loses a state, but no proof rests on a beam.
"""

cimport cython
from libc.stdint cimport UINT32_MAX
from libc.string cimport memcpy, memset
from libcpp.algorithm cimport nth_element
from posix.time cimport CLOCK_MONOTONIC, clock_gettime, timespec

from cayleyd.native.budget cimport Budget, Buffer
from cayleyd.native.machine cimport fetch_and_add, hash_words, mix, share
from cayleyd.native.store cimport Store

import numpy as np

from cayleyd.errors import OutOfMemory

cdef enum:
    BINS = 1024
    SCORING_GRAIN = 30_000    # nanoseconds that pay for waking a thread
    MAKING_GRAIN = 1 << 16    # and bytes of rows, each with a cache line more
    COUNTING_GRAIN = 1 << 14  # and children, if they are only counted
    SLACK = 4               # times the wanted children are piled up: fewer stop the threads more often
    SAMPLE = 1024           # parents whose children foretell a step's cutoff,
    SAMPLED = 32            # if they are at most one in so many
    LEAST_SAMPLE = 128
    LOOKS = 256             # parents that are scored without a look at the clock
    LEAST_MEMORY = 1 << 15  # states remembered against repeats, so a narrow beam can leave a pit
    MEMORY_LAYERS = 4       # and for a wide one, layers


cdef class Guide:
    def play(self, const uint8_t[::1] start, const int32_t[::1] actions):
        cdef uint8_t[:, ::1] rows = np.stack([start, start])
        cdef int64_t i
        for i in range(actions.shape[0]):
            self.apply(&rows[i % 2, 0], actions[i], &rows[1 - i % 2, 0])
        return np.asarray(rows[actions.shape[0] % 2])

    cdef int prepare(self, uint8_t* rows, int64_t count) except -1 nogil:
        return 0

    cdef int64_t score(
        self, const uint8_t* rows, int count, int cost, uint32_t cutoff, Child* children,
        uint8_t* scratch,
    ) noexcept nogil:
        return 0

    cdef int cost(self, int32_t action) noexcept nogil:
        return 1

    cdef void apply(self, const uint8_t* row, int32_t action, uint8_t* child) noexcept nogil:
        memcpy(child, row, self.stride)

    cdef uint64_t hash(self, const uint8_t* row, int32_t action, uint8_t* child) noexcept nogil:
        self.apply(row, action, child)
        return hash_words(<uint64_t*>child, self.identity // 8)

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
    # One part of a step.
    Child* children
    int64_t count, room
    int64_t next, end  # the parents still to be scored, as places among all that are alive
    uint32_t low, high  # bounds on the scores
    uint32_t cutoff     # that its children are within
    int64_t below, ties, offset, ties_before
    int64_t arrival, best  # places in the new layer
    int remaining
    uint32_t[BINS] bins


cdef struct Histogram:
    Pile* piles
    int count, parts
    uint32_t low, high
    int shift


cdef void count_bins(void* context, int part, int worker) noexcept nogil:
    cdef Histogram bins = (<Histogram*>context)[0]
    cdef int64_t i, number
    cdef uint32_t offset, span = bins.high - bins.low
    cdef Pile* pile
    for number in range(share(bins.count, part, bins.parts), share(bins.count, part + 1, bins.parts)):
        pile = bins.piles + number
        memset(pile.bins, 0, 4 * ((span >> bins.shift) + 1))
        for i in range(pile.count):
            offset = pile.children[i].score - bins.low
            if offset <= span:
                pile.bins[offset >> bins.shift] += 1


cdef uint32_t find_cutoff(Pile* piles, int count, int64_t wanted, Budget budget) noexcept nogil:
    """The least score that at least `wanted` children stay within, by narrowing histograms.

    Sets each pile's `below` and `ties` to its children under that score and at it.
    """
    cdef Histogram bins = Histogram(piles, count, 0, UINT32_MAX, 0, 0)
    cdef int64_t[BINS] totals
    cdef int part, bin, top, cut
    cdef int64_t below, children = 0
    for part in range(count):
        bins.low, bins.high = min(bins.low, piles[part].low), max(bins.high, piles[part].high)
        piles[part].below = 0
        children += piles[part].count
    bins.parts = min(count, budget.parts(children, COUNTING_GRAIN))
    while True:
        bins.shift = 0
        while (bins.high - bins.low) >> bins.shift >= BINS:
            bins.shift += 1
        budget.spread(bins.parts, count_bins, &bins)
        top, cut = (bins.high - bins.low) >> bins.shift, 0
        memset(totals, 0, 8 * (top + 1))
        for part in range(count):
            for bin in range(top + 1):
                totals[bin] += piles[part].bins[bin]
        while totals[cut] < wanted and cut < top:
            wanted -= totals[cut]
            cut += 1
        for part in range(count):
            below = 0
            for bin in range(cut):
                below += piles[part].bins[bin]
            piles[part].below += below
            piles[part].ties = piles[part].bins[cut]
        bins.low += <uint32_t>cut << bins.shift
        if bins.shift == 0:
            return bins.low
        bins.high = min(<uint64_t>bins.high, bins.low + (1ULL << bins.shift) - 1)


cdef void prune(Pile* pile, uint32_t cutoff) noexcept nogil:
    cdef int64_t i, kept = 0
    pile.cutoff, pile.high = cutoff, min(pile.high, cutoff)
    for i in range(pile.count):
        pile.children[kept] = pile.children[i]
        kept += pile.children[i].score <= cutoff
    pile.count = kept


cdef inline int64_t admitted(int64_t seen, int64_t quota, int64_t ties, int64_t phase) noexcept nogil:
    """How many of the first `seen` ties are kept, when `quota` are spread evenly over them all."""
    return (seen * quota + phase) // ties


cdef inline int64_t nanoseconds() noexcept nogil:
    cdef timespec time
    clock_gettime(CLOCK_MONOTONIC, &time)
    return time.tv_sec * 1_000_000_000LL + time.tv_nsec


cdef void score_part(void* beam, int part, int worker) noexcept nogil:
    (<Beam>beam).score(part, (<Beam>beam).scratch_of(worker))


cdef void take_part(void* beam, int part, int worker) noexcept nogil:
    cdef int pile, piles = (<Beam>beam).parts, makers = (<Beam>beam).makers
    for pile in range(share(piles, part, makers), share(piles, part + 1, makers)):
        (<Beam>beam).take(&(<Beam>beam).piles[pile], (<Beam>beam).scratch_of(worker))


cdef void build_part(void* beam, int part, int worker) noexcept nogil:
    (<Beam>beam).build(part, (<Beam>beam).scratch_of(worker))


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
    cdef size_t scratch_room
    cdef int64_t pace  # nanoseconds to score a parent. Guides differ a thousandfold
    # Of the step in hand:
    cdef void* budget
    cdef int parts, makers  # the piles, and the parts in which their best children are made
    cdef uint32_t cutoff
    cdef int64_t vacant  # how many more children may be piled up before the cutoff is lowered
    cdef int64_t quota, ties, phase
    cdef bint failed

    def __init__(
        self, Guide guide not None, const uint8_t[::1] start, int64_t width, uint64_t seed,
        Budget budget not None,
    ):
        if start.shape[0] != guide.stride:
            raise ValueError(f"expected a row of {guide.stride} bytes, not {start.shape[0]}")
        memory = budget.memory
        self.guide, self.width, self.seed, self.surplus = guide, width, seed, 1
        self.row_buffers = [Buffer(memory, guide.stride) for _ in range(guide.span + 1)]
        self.pile_buffers = []
        self.trail = Buffer(memory, sizeof(Node))
        self.chosen, self.hashes, self.seen = Buffer(memory), Buffer(memory), Store(1, memory)
        self.layers.resize(guide.span + 1)
        self.scratch_room = (guide.scratch + guide.stride + 127) // 64 * 64
        self.scratch = Buffer(memory, budget.threads * self.scratch_room)

        self.best_row.assign(&start[0], &start[0] + guide.stride)
        self.best_score = UINT32_MAX
        self.layers[0] = Layer(0, 1, 1, <uint8_t*>(<Buffer>self.row_buffers[0]).data)
        memcpy(self.layers[0].rows, &start[0], guide.stride)
        (<Node*>self.trail.data)[0] = Node(0, -1)
        self.nodes = self.alive = 1
        self.remaining = guide.remaining(self.layers[0].rows, 0, self.scratch_of(0))

    @property
    def over(self):
        return self.remaining >= 0 or self.alive == 0

    def advance(self, int64_t states, int64_t cost_limit, int64_t patience, Budget budget not None):
        cdef int64_t until = self.expanded + states
        if budget.threads * self.scratch_room > self.scratch.size:
            self.scratch = Buffer(budget.memory, budget.threads * self.scratch_room)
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

    def tree(self):
        return np.frombuffer(self.trail, np.int32, 2 * self.nodes).reshape(-1, 2).copy()

    def row(self):
        return np.array(self.best_row, np.uint8)

    cdef inline Layer* layer(self, int64_t cost) noexcept nogil:
        return &self.layers[(cost + self.layers.size()) % self.layers.size()]

    cdef inline uint8_t* scratch_of(self, int worker) noexcept nogil:
        return <uint8_t*>self.scratch.data + worker * self.scratch_room

    cdef inline const uint8_t* parent_row(self, Child child) noexcept nogil:
        cdef Layer* source = self.layer(self.cost - self.guide.cost(child.action))
        return source.rows + (child.parent - source.first) * self.guide.stride

    cdef int step(self, Budget budget) except -1 nogil:
        """Builds the layer of the next cost. Returns false if the budget ended first."""
        cdef int64_t taken, new, wanted = <int64_t>(self.width * self.surplus)
        cdef int part
        self.guide.prepare(self.layer(self.cost).rows, self.layer(self.cost).count)
        self.cost += 1
        cdef uint32_t guess = self.likely_cutoff(wanted)
        if not self.score_all(wanted, guess, budget):
            return False
        if guess < UINT32_MAX and self.piled() < wanted and not self.score_all(wanted, UINT32_MAX, budget):
            return False
        taken = self.choose(wanted, budget)
        if self.seen.count > max(<int64_t>LEAST_MEMORY, MEMORY_LAYERS * self.guide.span * self.width):
            self.seen.empty(budget)
        self.seen.reserve(self.seen.count + taken, taken, budget)
        new = self.seen.insert(<uint64_t*>self.hashes.data, taken, budget)
        if taken == wanted:
            self.surplus = min(4.0, (self.surplus + <double>taken / max(new, 1)) / 2)

        self.make_room(new)
        budget.spread(self.makers, build_part, <void*>self)
        for part in range(self.makers):
            self.note_best(&self.piles[part])
        self.nodes += new
        self.expanded += new
        self.alive += new - self.layer(self.cost - self.guide.span).count
        return True

    cdef uint32_t likely_cutoff(self, int64_t wanted) except? 0 nogil:
        """A score that half as many children again as are wanted stay within, by a sample."""
        cdef Layer* source = self.layer(self.cost - 1)
        cdef int64_t i, first, size = min(<int64_t>SAMPLE, source.count // SAMPLED)
        if self.guide.span > 1 or size < LEAST_SAMPLE or self.cost == 1:
            return UINT32_MAX
        cdef int count, stride = self.guide.stride, block = self.guide.block
        cdef int64_t gap = source.count // size, rank = 3 * wanted * size // (2 * source.count)
        cdef vector[uint8_t] rows
        cdef vector[Child] children
        cdef vector[uint32_t] scores
        cdef int32_t last
        rows.resize(<size_t>block * stride)
        children.resize(<size_t>block * self.guide.branching + 1)
        first = 0
        while first < size:
            count = min(<int64_t>block, size - first)
            for i in range(count):
                memcpy(&rows[i * stride], source.rows + (first + i) * gap * stride, stride)
            for i in range(self.guide.score(rows.data(), count, 1, UINT32_MAX, children.data(), self.scratch_of(0))):
                last = (<Node*>self.trail.data)[source.first + (first + children[i].parent) * gap].action
                if self.guide.undoing.empty() or children[i].action != self.guide.undoing[last]:
                    scores.push_back(children[i].score)
            first += count
        if <size_t>rank >= scores.size():
            return UINT32_MAX
        nth_element(scores.begin(), scores.begin() + rank, scores.end())
        return scores[rank]

    cdef int64_t piled(self) noexcept nogil:
        cdef int part
        cdef int64_t total = 0
        for part in range(self.parts):
            total += self.piles[part].count
        return total

    cdef int score_all(self, int64_t wanted, uint32_t cutoff, Budget budget) except -1 nogil:
        """Piles up the children that may be among the best. Returns false if the budget ended."""
        cdef int part
        cdef int64_t waiting
        cdef Pile* pile
        self.budget, self.parts = <void*>budget, min(self.alive, budget.parts(self.alive * self.pace, SCORING_GRAIN))
        if <size_t>self.parts > self.piles.size():
            with gil:
                self.pile_buffers += [Buffer(budget.memory) for _ in range(self.piles.size(), self.parts)]
                self.piles.resize(self.parts)
        for part in range(self.parts):
            pile = &self.piles[part]
            pile.count, pile.low, pile.high, pile.cutoff = 0, UINT32_MAX, 0, cutoff
            pile.next, pile.end = share(self.alive, part, self.parts), share(self.alive, part + 1, self.parts)
        self.cutoff, self.vacant, self.failed = cutoff, SLACK * wanted, False
        while True:
            budget.spread(self.parts, score_part, <void*>self)
            if budget.over():
                return False
            if self.failed:
                raise OutOfMemory("the memory budget cannot hold a beam this wide")
            waiting = 0
            for part in range(self.parts):
                waiting += self.piles[part].end - self.piles[part].next
            if not waiting:
                return True
            self.cutoff = find_cutoff(self.piles.data(), self.parts, wanted, budget)
            self.vacant = 0
            for part in range(self.parts):
                self.vacant += (self.piles[part].below + self.piles[part].ties) // 2
            self.vacant = max(self.vacant, (SLACK - 1) * wanted)

    cdef void score(self, int part, uint8_t* scratch) noexcept nogil:
        """Goes on with one run of parents, until it ends or the piles are full."""
        cdef Pile* pile = &self.piles[part]
        cdef Layer* source
        cdef int cost, count
        cdef int64_t added, end, before = 0, first = pile.next, began
        cdef bint vacant = fetch_and_add(&self.vacant, 0) > 0
        if pile.cutoff > self.cutoff:
            prune(pile, self.cutoff)
        began = nanoseconds()
        for cost in range(1, self.guide.span + 1):
            source = self.layer(self.cost - cost)
            end = min(pile.end, before + source.count)
            while pile.next < end:
                if not vacant or (self.alive > LOOKS and (<Budget>self.budget).over()):
                    return
                count = min(<int64_t>self.guide.block, end - pile.next)
                if pile.count + <int64_t>count * self.guide.branching >= pile.room:
                    with gil:
                        if not self.enlarge(part, pile.count + <int64_t>count * self.guide.branching):
                            self.failed = True
                            return
                added = self.score_block(pile, source, pile.next - before, count, cost, scratch)
                pile.next += count
                vacant = not added or fetch_and_add(&self.vacant, -added) > added
            before += source.count
        if part == 0 and pile.next > first:  # it may have been kept waiting, so the pace rises slowly
            self.pace = min((nanoseconds() - began) // (pile.next - first), 2 * self.pace + 1000)

    cdef bint enlarge(self, int part, int64_t children) noexcept:
        cdef Buffer buffer = self.pile_buffers[part]
        try:
            buffer.reserve((children + 1) * 3 // 2 * sizeof(Child))
        except OutOfMemory:
            return False
        self.piles[part].children = <Child*>buffer.data
        self.piles[part].room = buffer.size // sizeof(Child)
        return True

    cdef int64_t score_block(
        self, Pile* pile, Layer* source, int64_t at, int count, int cost, uint8_t* scratch
    ) noexcept nogil:
        cdef Child* children = pile.children + pile.count
        cdef Node* trail = <Node*>self.trail.data
        cdef const int32_t* undoing = self.guide.undoing.data() if self.cost > cost else NULL
        cdef uint32_t low = pile.low, high = pile.high, cutoff = pile.cutoff
        cdef Child child
        cdef int64_t i, kept = 0, written = self.guide.score(
            source.rows + at * self.guide.stride, count, cost, cutoff, children, scratch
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
        return kept

    cdef int64_t choose(self, int64_t wanted, Budget budget) except -1 nogil:
        """Moves the best `wanted` children, and their hashes, out of the piles. Returns how many."""
        cdef int part
        cdef int64_t total = self.piled(), below = 0, ties = 0
        self.makers = min(self.parts, budget.parts(min(total, wanted) * (self.guide.stride + 64), MAKING_GRAIN))
        if total == 0:
            return 0
        self.cutoff = find_cutoff(self.piles.data(), self.parts, wanted, budget)
        for part in range(self.parts):
            self.piles[part].offset, self.piles[part].ties_before = below, ties
            below, ties = below + self.piles[part].below, ties + self.piles[part].ties
        self.quota, self.ties, total = min(ties, wanted - below), max(ties, 1), min(total, wanted)
        self.phase = mix(self.seed + self.cost) % self.ties
        if total * sizeof(Child) >= self.chosen.size or 8 * <size_t>total > self.hashes.size:
            with gil:
                self.chosen.reserve((total + 1) * sizeof(Child))
                self.hashes.reserve(8 * total)
        budget.spread(self.makers, take_part, <void*>self)
        return total

    cdef void take(self, Pile* pile, uint8_t* scratch) noexcept nogil:
        cdef uint32_t cutoff = self.cutoff
        cdef int64_t quota = self.quota, ties = self.ties, phase = self.phase
        cdef int64_t i, kept = 0, first = pile.offset + admitted(pile.ties_before, quota, ties, phase)
        cdef int64_t owed = (pile.ties_before * quota + phase) % ties
        cdef bint due
        cdef Child child
        cdef uint8_t* row = scratch + (self.guide.scratch + 63) // 64 * 64
        for i in range(pile.count):
            child = pile.children[i]
            owed += quota * (child.score == cutoff)
            due = owed >= ties
            owed -= ties * due
            pile.children[kept] = child
            kept += (child.score < cutoff) | due
        memcpy(<Child*>self.chosen.data + first, pile.children, kept * sizeof(Child))
        for i in range(kept):
            child = pile.children[i]
            (<uint64_t*>self.hashes.data)[first + i] = self.guide.hash(self.parent_row(child), child.action, row)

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

    cdef void build(self, int part, uint8_t* scratch) noexcept nogil:
        """Makes the states of a run of the new layer, and finds its best and its nearest arrival."""
        cdef Pile* pile = &self.piles[part]
        cdef Layer* layer = self.layer(self.cost)
        cdef uint8_t* row
        cdef uint32_t least = UINT32_MAX
        cdef int64_t place
        cdef int remaining
        cdef Child child
        pile.best = pile.arrival = -1
        for place in range(share(layer.count, part, self.makers), share(layer.count, part + 1, self.makers)):
            child, row = self.survivor(place), layer.rows + place * self.guide.stride
            (<Node*>self.trail.data)[layer.first + place] = Node(child.parent, child.action)
            self.guide.apply(self.parent_row(child), child.action, row)
            if child.score < least:
                least, pile.best = child.score, place
            remaining = self.guide.remaining(row, child.score, scratch)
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
