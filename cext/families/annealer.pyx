"""Anneals a cube's path, on its length plus the price of the pieces that it leaves wrong.

A sweep goes through the gaps between the turns with the start played forward and the goal played
backward, so that no change is judged by a replay. At each gap it proposes to turn a layer, alone or
with a turn back at one of the next gaps. Such pairs slide turns past each other, and build block
commutators. The next sweep goes the other way, as if from the goal to the start.

Nearly all proposals fail, so threads can *screen* them: each weighs those in one segment of the
path and changes nothing, and one sweep follows them and weighs again the few that passed. Segments
that made their own changes would all go for the same wrong pieces, and the path would grow without
end.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int16_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy
from libcpp.vector cimport vector

from cayleyd.native.budget cimport Budget
from cayleyd.native.crossings cimport (
    Crossing, CrossingKernels, Crossings, Geometry, Origins, Passage, Proposal, Rows, added_moves,
    cell_of, crossing_kernels, kGaps,
)
from cayleyd.native.machine cimport mix, share
from cayleyd.native.random cimport draw

import numpy as np


cdef extern from "<utility>" nogil:
    void swap "std::swap"(...) noexcept

cdef extern from * nogil:
    "#define count_down(word) __atomic_sub_fetch(word, 1, __ATOMIC_ACQ_REL)"
    int count_down(int* word) noexcept


cdef enum:
    PIECES = 24
    MOVE = 16       # gains count sixteenths of a move
    NOISES = 4096
    SEGMENTS = 32   # more keep more threads busy, and each costs a copy of all orbits
    LOOKAHEAD = 24  # turns past its end that a segment's proposals may reach
    UNMARKED = -1
    # Work, in ticks.
    GAP_WORK = 20
    PROPOSAL_WORK = 45
    CYCLE_WORK = 6
    CHANGE_WORK = 40

cdef double UNIT = 1.4e-9  # of a tick
cdef int[4] QUARTERS = [0, 1, 2, 1]
# The best of several gains, each with Gumbel noise added, is a draw from their Boltzmann weights.
cdef float[::1] GUMBEL = np.resize(
    -np.log(-np.log((np.random.default_rng(0).permutation(NOISES) + 0.5) / NOISES)), NOISES + 32
).astype(np.float32)


cdef struct Parameters:
    float heat, toll, width_cost, strictness
    bint singles, screened
    int span
    float slice_rate, core_rate


cdef struct Turn:
    int16_t layer
    uint8_t axis, turns
    int mark  # its place when the path was last screened


cdef struct Screened:
    int mark, layer  # a proposal that passed, in the gap after that turn
    uint64_t noise


cdef struct Sweep:
    vector[Turn] behind, ahead  # of the gap, each with the nearest turn last
    vector[Rows] rows
    vector[uint8_t] odd  # by family
    uint64_t random
    float slices_due, cores_due
    int64_t work
    vector[Screened] passed

    Proposal proposal
    vector[int] layers  # to propose in this gap
    vector[Origins] origins
    vector[Passage] passages
    vector[uint64_t] held  # by layer, as in a proposal
    int seen               # the turns ahead that are in `passages` and `held`
    int starts[10]         # of the gaps ahead, as the number of turns that are left there


cdef struct Skeleton:
    float length, energy
    uint64_t key  # stands for what it leaves to do
    vector[Turn] path


cdef void screen_part(void* annealer, int part, int worker) noexcept nogil:
    (<Annealer>annealer).screen(part)
    while part < SEGMENTS and count_down(&(<Annealer>annealer).awaited[part]) == 0:
        (<Annealer>annealer).follow(part)
        part += 1


@cython.final
cdef class Annealer:
    cdef CrossingKernels kernels
    cdef Geometry geometry
    cdef int size
    cdef vector[int] slices, cores, families  # indices on an axis, and by those
    cdef vector[uint8_t] weights, is_slice
    cdef vector[float] prices
    cdef float credit
    cdef vector[float] costs  # eight for each side of each layer, as a proposal takes them
    cdef float width_costs[8]
    cdef bint blocks

    cdef Parameters parameters
    cdef Budget budget
    cdef Sweep main  # between runs, it stands at the start
    cdef vector[Sweep] segments
    cdef vector[Turn] marked  # the path that they screen
    cdef vector[int] awaited  # by segment: its screening, and the sweep's arrival
    cdef vector[Skeleton] best
    cdef size_t keep

    def __init__(
        self, Geometry geometry, cores, families, const uint8_t[:, ::1] start,
        const uint8_t[:, ::1] goal, prices, weights, float credit, const int[::1] word,
        int keep, costs, bint blocks, uint64_t seed,
    ):
        cdef int i, layer, turns
        self.costs, self.blocks = np.tile(costs, 2).ravel(), blocks
        self.geometry, self.size = geometry, geometry.size
        self.kernels = crossing_kernels(self.size)
        self.is_slice = [i not in cores for i in range(self.size)]
        self.slices = [i for i in range(self.size) if self.is_slice[i]]
        self.cores, self.families, self.credit, self.keep = cores, families, credit, keep
        self.weights = np.clip(np.round(MOVE * weights), 1, 255).astype(np.uint8).tolist()
        self.prices = prices
        self.main.odd.resize(self.size)
        self.main.random = seed
        self.main.rows.resize(geometry.orbits)
        for i in range(geometry.orbits):
            memcpy(self.main.rows[i].have, &start[i, 0], PIECES)
            memcpy(self.main.rows[i].want, &goal[i, 0], PIECES)
        for i in range(word.shape[0] - 1, -1, -1):
            layer = word[i] // 2
            turns = 1 + word[i] % 2 * 2
            self.append(self.main.ahead, Turn(layer, layer // self.size, turns, UNMARKED))
            self.play(&self.main, layer, 0, 4 - turns)
        self.appraise()

    def run(self, parameters, double work, Budget budget):
        self.parameters, self.budget = parameters._asdict(), budget
        self.width_costs = [0, *[parameters.width_cost] * 3] * 2
        self.main.work = 0
        with nogil:
            self.prepare(&self.main)
            while UNIT * self.main.work < work and not budget.over():
                for _ in range(2):
                    self.sweep()
                    turn_round(&self.main)
                self.appraise()
        budget.check()
        return UNIT * self.main.work

    @property
    def even(self):
        return not any(self.main.odd)

    @property
    def length(self):
        return self.cost()

    @property
    def least(self):
        return self.best[0].energy

    @property
    def best_length(self):
        return self.best[0].length

    def best_words(self):
        return [spell(self.best[i].path) for i in range(self.best.size())]

    cdef void appraise(self) noexcept nogil:
        """Keeps the path if it is among the best, with one for each thing that is left to do."""
        cdef const Rows* rows = self.main.rows.data()
        cdef float owed = 0
        cdef int at = 0, orbit, cell, wrong
        cdef uint64_t key = 0, labels
        self.main.work += GAP_WORK + 3 * self.geometry.orbits + self.main.ahead.size()
        for orbit in range(self.geometry.orbits):
            wrong = 0
            for cell in range(32):
                wrong += rows[orbit].have[cell] != rows[orbit].want[cell]
            if wrong:
                owed += self.prices[orbit] * wrong
        cdef float length = self.cost(), energy = length + max(owed - self.credit, 0)
        if energy >= (self.best.back().energy if self.best.size() == self.keep else INFINITY):
            return
        for cell in range(self.size):
            if self.main.odd[cell]:
                return
        for orbit in range(self.geometry.orbits):
            for cell in range(PIECES // 8):
                memcpy(&labels, &rows[orbit].want[8 * cell], 8)
                key = mix(key + labels)
        while at < <int>self.best.size() and self.best[at].key != key:
            at += 1
        if at == <int>self.best.size():
            self.best.resize(min(self.best.size() + 1, self.keep))
            at = self.best.size() - 1
        elif self.best[at].energy <= energy:
            return
        self.best[at].length, self.best[at].energy, self.best[at].key = length, energy, key
        self.best[at].path = self.main.ahead
        while at > 0 and self.best[at - 1].energy > energy:
            swap(self.best[at - 1], self.best[at])
            at -= 1

    cdef void prepare(self, Sweep* sweep) noexcept nogil:
        sweep.origins.resize(3 * self.geometry.orbits)
        sweep.held.resize(3 * self.size)
        sweep.proposal.sides = 3 if self.blocks else 1
        sweep.proposal.beside[0] = sweep.proposal.beside[1] = sweep.proposal.beside[2] = 0
        sweep.proposal.costs[2] = self.width_costs
        sweep.proposal.rows, sweep.proposal.origins = sweep.rows.data(), sweep.origins.data()
        sweep.proposal.acting, sweep.proposal.layers = self.geometry.acting.data(), 3 * self.size
        sweep.proposal.weights = self.weights.data()
        sweep.proposal.toll = MOVE * self.parameters.toll
        sweep.proposal.heat = MOVE * self.parameters.heat

    cdef inline void play(self, Sweep* sweep, int layer, int have, int want) noexcept nogil:
        cdef Crossings crossings = self.geometry.crossings[layer]
        self.kernels.turn(crossings, sweep.rows.data(), have, want)
        sweep.work += 3 + 3 * (crossings.end - crossings.begin) // 2

    cdef void sweep(self) noexcept nogil:
        cdef int axis, part
        for axis in range(3):
            self.visit(&self.main, axis, UNMARKED)
        if not self.parameters.screened:
            while not self.main.ahead.empty():
                self.visit_others(&self.main, self.step(), UNMARKED)
            return
        self.cut()
        self.budget.spread(SEGMENTS, screen_part, <void*>self)
        for part in range(SEGMENTS):
            self.main.work += self.segments[part].work

    cdef inline Turn step(self) noexcept nogil:
        """Moves the sweep past a turn."""
        cdef Sweep* sweep = &self.main
        cdef Turn turn = sweep.ahead.back()
        sweep.ahead.pop_back()
        self.play(sweep, turn.layer, turn.turns, turn.turns)
        self.append(sweep.behind, turn)
        # Turns on one axis commute, and each order has other gaps.
        cdef size_t last = sweep.behind.size()
        if not self.blocks and last > 1:
            if sweep.behind[last - 1].axis == sweep.behind[last - 2].axis:
                if draw(&sweep.random) & 1:
                    swap(sweep.behind[last - 1], sweep.behind[last - 2])
        return turn

    cdef void follow(self, int part) noexcept nogil:
        """Sweeps a segment that has been screened."""
        cdef const Screened* passed = self.segments[part].passed.data()
        cdef const Screened* last = passed + self.segments[part].passed.size()
        cdef int end = share(self.marked.size(), part + 1, SEGMENTS), mark
        while not self.main.ahead.empty() and self.main.ahead.back().mark < end:
            mark = self.step().mark
            while passed < last and passed.mark <= mark:
                if passed.mark == mark:
                    self.propose(&self.main, passed.layer, passed.noise, UNMARKED)
                    forget(&self.main)
                passed += 1

    cdef void cut(self) noexcept nogil:
        """Marks the turns, and gives each segment the orbits as they are where it begins."""
        cdef int turns = self.main.ahead.size(), part, mark
        cdef Turn* turn
        self.segments.resize(SEGMENTS)
        for part in range(SEGMENTS):
            self.segments[part].rows, self.segments[part].odd = self.main.rows, self.main.odd
            self.segments[part].random = draw(&self.main.random)
            for mark in range(share(turns, part, SEGMENTS), share(turns, part + 1, SEGMENTS)):
                turn = &self.main.ahead[turns - 1 - mark]
                turn.mark = mark
                self.play(&self.main, turn.layer, turn.turns, turn.turns)
        memcpy(&self.main.rows[0], &self.segments[0].rows[0], self.geometry.orbits * sizeof(Rows))
        self.marked = self.main.ahead
        self.awaited.assign(SEGMENTS, 2)
        self.awaited[0] = 1
        self.main.work += 4 * SEGMENTS * self.geometry.orbits

    cdef void screen(self, int part) noexcept nogil:
        cdef Sweep* sweep = &self.segments[part]
        cdef int turns = self.marked.size()
        cdef int begin = share(turns, part, SEGMENTS), end = share(turns, part + 1, SEGMENTS)
        cdef const Turn* path = self.marked.data()
        cdef Turn turn
        self.prepare(sweep)
        sweep.work = 0
        sweep.passed.clear()
        sweep.ahead.assign(path + max(0, turns - end - LOOKAHEAD), path + turns - begin)
        for _ in range(0 if self.budget.over() else end - begin):
            turn = sweep.ahead.back()
            sweep.ahead.pop_back()
            self.play(sweep, turn.layer, turn.turns, turn.turns)
            self.visit_others(sweep, turn, turn.mark)

    cdef inline void visit_others(self, Sweep* sweep, Turn turn, int mark) noexcept nogil:
        """A turn opens a new gap for the other two axes only."""
        if self.blocks and not sweep.ahead.empty() and touch(turn, sweep.ahead.back()):
            return
        cdef int axis = turn.axis, step = 1 + (draw(&sweep.random) & 1)
        self.visit(sweep, (axis + step) % 3, mark)
        self.visit(sweep, (axis + 2 * step) % 3, mark)

    cdef void visit(self, Sweep* sweep, int axis, int mark) noexcept nogil:
        """Proposes the layers that are turned in this gap, and some others at random."""
        cdef int i = <int>sweep.ahead.size() - 1, first = axis * self.size, layer
        sweep.work += GAP_WORK
        sweep.layers.clear()
        while i >= 0 and sweep.ahead[i].axis == axis:
            layer = sweep.ahead[i].layer - first
            if not self.blocks:
                if self.parameters.core_rate or self.is_slice[layer]:
                    sweep.layers.push_back(first + layer)
            elif not within_block(sweep.ahead, i):  # a block changes at its sides for nothing
                sweep.layers.push_back(first + layer)
                layer += 1 if draw(&sweep.random) & 1 else -1
                if 0 <= layer < self.size and draw(&sweep.random) & 1:
                    sweep.layers.push_back(first + layer)
            i -= 1
        sweep.slices_due += self.parameters.slice_rate
        while sweep.slices_due >= 1:
            sweep.slices_due -= 1
            sweep.layers.push_back(first + pick(self.slices, &sweep.random))
        sweep.cores_due += self.parameters.core_rate
        while sweep.cores_due >= 1:
            sweep.cores_due -= 1
            sweep.layers.push_back(first + pick(self.cores, &sweep.random))
        for layer in sweep.layers:
            self.propose(sweep, layer, draw(&sweep.random), mark)
        forget(sweep)

    cdef void propose(self, Sweep* sweep, int layer, uint64_t noise, int mark) noexcept nogil:
        """Makes the change that wins, if any. After a marked turn, it is only noted."""
        cdef Proposal* proposal = &sweep.proposal
        cdef int axis = (layer >= self.size) + (layer >= 2 * self.size)
        cdef int index = layer - axis * self.size, depth = min(index, self.size - 1 - index)
        if not sweep.seen:
            look_ahead(sweep, axis, self.parameters.span, self.blocks)
        proposal.layer, proposal.held = layer, sweep.held[layer]
        proposal.costs[0], proposal.costs[1] = &self.costs[16 * layer], &self.costs[16 * layer + 8]
        if self.blocks:
            proposal.beside[0] = sweep.held[layer - (index > 0)]
            proposal.beside[1] = sweep.held[layer + (index + 1 < self.size)]
        proposal.overlaps = &self.geometry.overlaps[depth * 3 * self.size]
        proposal.noise = &GUMBEL[noise % NOISES]
        proposal.gain = proposal.heat * GUMBEL[(noise >> 16) % NOISES]
        cdef int pair = self.kernels.weigh(proposal[0]), single = 0
        if self.parameters.singles:
            single = self.best_single(sweep, index, noise >> 32)
        cdef Crossings own = proposal.overlaps[layer]
        sweep.work += PROPOSAL_WORK + CYCLE_WORK * (own.end - own.begin) + proposal.traced
        if not (pair or single):
            return
        if mark != UNMARKED:
            sweep.passed.push_back(Screened(mark, layer, noise))
            return
        cdef int turns = single or pair // kGaps, lane = pair % kGaps
        if not single:
            turn_back(sweep, own, lane, turns)
            self.add(sweep.ahead, sweep.starts[1 + lane], Turn(layer, axis, -turns & 3, UNMARKED))
        elif self.families[index] >= 0:
            sweep.odd[self.families[index]] ^= turns & 1
        self.add(sweep.ahead, sweep.ahead.size(), Turn(layer, axis, turns, UNMARKED))
        self.play(sweep, layer, 0, -turns & 3)
        sweep.work += CHANGE_WORK + CYCLE_WORK * (own.end - own.begin)
        forget(sweep)

    cdef inline int best_single(self, Sweep* sweep, int index, uint64_t bits) noexcept nogil:
        """The turns that on their own beat the proposal's gain, or 0."""
        cdef Proposal* proposal = &sweep.proposal
        cdef const float* noise = &GUMBEL[bits % NOISES]
        cdef int family = self.families[index], chosen = 0, turns
        cdef float gain, flip = 0
        if family >= 0:
            flip = MOVE * self.parameters.strictness * (1 - 2 * sweep.odd[family])
        for turns in range(1, 4):
            gain = proposal.singles[turns] + proposal.heat * noise[turns] - flip * (turns & 1)
            gain -= proposal.toll * added_moves(proposal[0], 0, turns)
            if gain > proposal.gain:
                proposal.gain, chosen = gain, turns
        return chosen

    cdef inline void add(self, vector[Turn]& path, int end, Turn turn) noexcept nogil:
        """Puts a turn after the first `end`. A run of turns on one axis holds each layer once, and
        with blocks it has them in order."""
        cdef int i = end - 1
        while i >= 0 and path[i].axis == turn.axis:
            if path[i].layer == turn.layer:
                path[i].turns = (path[i].turns + turn.turns) & 3
                if not path[i].turns:
                    path.erase(path.begin() + i)
                return
            if self.blocks and path[i].layer > turn.layer:
                end = i
            i -= 1
        path.insert(path.begin() + end, turn)

    cdef inline void append(self, vector[Turn]& path, Turn turn) noexcept nogil:
        self.add(path, path.size(), turn)

    cdef float cost(self) noexcept nogil:
        cdef const Turn* turn = self.main.ahead.data()
        cdef const Turn* end = turn + self.main.ahead.size()
        cdef const float* costs
        cdef float cost = 0
        cdef int before = 0  # the turns of the layer before, if its side of the two is still unpaid
        while turn < end:
            costs = &self.costs[16 * turn.layer]
            cost += costs[(turn.turns - before) & 3]
            before = turn.turns
            if not (self.blocks and turn + 1 < end and touch(turn[0], turn[1])):
                cost, before = cost + costs[8 + turn.turns], 0
            turn += 1
        return cost


cdef inline int pick(const vector[int]& choices, uint64_t* random) noexcept nogil:
    return choices[(draw(random) >> 32) * choices.size() >> 32]


cdef inline bint touch(Turn turn, Turn other) noexcept nogil:
    """Whether they are of one block, which a turn between them would cut in two."""
    return turn.axis == other.axis and turn.layer - other.layer in (-1, 1)


cdef inline bint within_block(const vector[Turn]& path, size_t i) noexcept nogil:
    return 0 < i < path.size() - 1 and touch(path[i - 1], path[i]) and touch(path[i], path[i + 1])


cdef inline void look_ahead(Sweep* sweep, int axis, int span, bint blocks) noexcept nogil:
    """Lists the turns to the end of the last lane's gap."""
    cdef const Turn* ahead = sweep.ahead.data()
    cdef uint64_t* held = sweep.held.data()
    cdef int left = sweep.ahead.size(), gap = 0, seen = 0, between = 0, crosses
    cdef Turn turn
    if <int>sweep.passages.size() < left:
        sweep.passages.resize(2 * left)
    cdef Passage* passages = sweep.passages.data()
    while left:
        turn = ahead[left - 1]
        crosses = turn.axis != axis
        if gap + crosses > span:
            break
        left -= 1
        passages[seen] = Passage(turn.layer, turn.turns, gap)
        held[turn.layer] ^= <uint64_t>turn.turns << 4 * gap
        sweep.starts[gap + 1] = left
        seen += 1
        between = seen if crosses else between
        if not (blocks and left and touch(turn, ahead[left - 1])):
            gap += crosses
    sweep.seen = seen
    sweep.proposal.passages, sweep.proposal.passage_count = passages, between
    sweep.proposal.lanes = gap


cdef inline void forget(Sweep* sweep) noexcept nogil:
    cdef int i
    for i in range(sweep.seen):
        sweep.held[sweep.passages[i].layer] = 0
    sweep.seen = 0


cdef void turn_back(Sweep* sweep, Crossings own, int lane, int turns) noexcept nogil:
    """Sets what the goal asks of this gap, once the layer is turned back at that lane's."""
    cdef const Crossing* at = own.begin
    cdef const uint8_t* codes
    cdef uint8_t* want
    cdef uint8_t wanted[4]
    cdef int k
    while at < own.end:
        codes = &sweep.origins[3 * at.orbit + at.cycle].codes[4 * lane]
        want = sweep.rows[at.orbit].want
        for k in range(4):
            wanted[k] = want[cell_of(codes[k])]
        for k in range(4):
            want[cell_of(codes[k])] = wanted[(k - turns) & 3]
        at += 1


cdef void turn_round(Sweep* sweep) noexcept nogil:
    """At the end of a sweep, makes its start the goal."""
    cdef uint8_t row[32]
    cdef size_t i
    sweep.ahead.swap(sweep.behind)
    for i in range(sweep.ahead.size()):
        sweep.ahead[i].turns = -sweep.ahead[i].turns & 3
    for i in range(sweep.rows.size()):
        memcpy(row, sweep.rows[i].have, 32)
        memcpy(sweep.rows[i].have, sweep.rows[i].want, 32)
        memcpy(sweep.rows[i].want, row, 32)


cdef object spell(const vector[Turn]& ahead):
    cdef vector[int] word
    cdef int i
    for i in range(<int>ahead.size() - 1, -1, -1):
        for _ in range(QUARTERS[ahead[i].turns]):
            word.push_back(2 * ahead[i].layer + (ahead[i].turns == 3))
    return np.array(word, np.int32)
