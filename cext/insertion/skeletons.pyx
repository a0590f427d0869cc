"""Anneals a word of any puzzle, on its cost plus the price of the pieces that it leaves wrong.

A sweep goes through the gaps between the turns, and knows which piece is in each cell at this gap
and the next few. It proposes to turn a layer here, alone or with a turn back at one of those. Such
a pair only makes a few pieces trade the cells where they end, so it is judged with no replay. The
next sweep goes the other way, as if from the goal to the start.
"""

cimport cython
from libc.math cimport INFINITY, logf
from libc.stdint cimport int64_t, uint16_t, uint64_t
from libc.string cimport memcpy
from libcpp.algorithm cimport reverse
from libcpp.vector cimport vector

from cayleyd.native.population cimport Chain
from cayleyd.native.random cimport draw
from cayleyd.native.turns cimport Layer, Turn, TurnSet, cost_of, images, read, spell, undone

cdef enum:
    ROWS = 32  # the most turns ahead that a proposal sees, and a power of two
    NOWHERE = 0xFFFF
    # Work, in ticks.
    PROPOSAL_WORK = 60
    LANE_WORK = 30
    CHANGE_WORK = 8

cdef double TICK = 0.8e-9
cdef float HOPELESS = 9  # times the heat: so great a loss is never drawn
cdef float STRICTEST = 1000


cdef struct Parameters:
    int span
    float rate, stiffening, last_price, credit, reach


cdef struct Choice:
    float gain
    int amount, turns_between  # none for a single turn


cdef struct Difference:
    # A cell of a layer that holds other pieces at two gaps.
    uint16_t cell, first, second
    uint16_t later  # where the first piece is at the second gap, if that is in the layer
    bint entered    # whether the second piece was outside the layer at the first gap
    float weight


@cython.final
cdef class Skeleton(Chain):
    cdef TurnSet turns
    cdef Parameters parameters
    cdef vector[float] given, weights  # by cell; a held one's given weight is negative
    cdef float strictness, heat, price, due
    cdef bint locked, backward
    cdef uint64_t random
    cdef int64_t work

    cdef vector[Turn] behind, ahead  # of the gap, each with the nearest turn last
    cdef vector[uint16_t] start, goal
    cdef vector[uint16_t] have, want  # by piece
    cdef vector[uint16_t] rows        # a ring: the piece in each cell, here and after the next turns
    cdef int first_row, known_rows

    cdef vector[Difference] differences
    cdef vector[uint16_t] places, scratch
    cdef float owed, unsettled
    cdef int cost
    cdef vector[Turn] best
    cdef readonly float least

    def __init__(self, TurnSet turns, start, goal, weights, word, parameters, uint64_t seed):
        self.turns, self.start, self.goal, self.given = turns, start, goal, weights
        self.parameters, self.random = parameters._asdict(), seed
        self.weights, self.strictness, self.least = self.given, 1, INFINITY
        self.rows.resize(ROWS * turns.cells)
        self.places.assign(turns.cells, NOWHERE)
        self.scratch.resize(turns.cells)
        self.differences.resize(turns.cells)
        self.best = read(turns, word)
        self.take_up_best()

    @property
    def word(self):
        return spell(self.turns, self.best)

    def energy(self, float price):
        return self.cost + price * (self.owed + self.strictness * self.unsettled)

    def imitate(self, Skeleton other):
        self.ahead, self.have, self.want = other.ahead, other.have, other.want
        self.strictness, self.locked = other.strictness, other.locked
        self.cost, self.owed, self.unsettled = other.cost, other.owed, other.unsettled
        if other.least < self.least:
            self.best, self.least = other.best, other.least

    cdef void take_up_best(self) noexcept nogil:
        cdef int cell
        self.ahead, self.have, self.want = self.best, self.start, self.goal
        reverse(self.ahead.begin(), self.ahead.end())
        self.begin()
        while not self.ahead.empty():
            self.step()
        for cell in range(self.turns.cells):
            self.want[self.row(0)[cell]] = self.goal[cell]
        self.ahead.swap(self.behind)
        reverse(self.ahead.begin(), self.ahead.end())
        self.appraise()

    cdef void begin(self) noexcept nogil:
        """Between sweeps the word stands at its start, and a piece is named by its cell there."""
        cdef int cell
        self.first_row, self.known_rows = 0, 1
        for cell in range(self.turns.cells):
            self.rows[cell] = cell

    cdef double sweep(self, float heat, float price) noexcept nogil:
        cdef int cell
        self.heat, self.price, self.work = heat, price, 0
        for cell in range(self.turns.cells):
            self.weights[cell] = price * max(self.given[cell], -self.strictness * self.given[cell])
        self.begin()
        for _ in range(2):
            self.visit(self.turns.moving)
            while not self.ahead.empty():
                self.visit(self.turns.layers[self.step().layer].crossing)
            self.turn_round()
        self.appraise()
        self.regulate()
        return TICK * self.work

    cdef void regulate(self) noexcept nogil:
        """Held cells get dearer while they are wrong. If that fails, they are never let go again."""
        if self.unsettled:
            self.strictness *= self.parameters.stiffening
        elif not self.locked:
            self.strictness = max(1, self.strictness / self.parameters.stiffening)
        if self.unsettled and self.strictness > STRICTEST:
            self.locked = True
            self.take_up_best()

    cdef void appraise(self) noexcept nogil:
        cdef int piece
        self.cost, self.owed, self.unsettled = cost_of(self.turns, self.ahead), 0, 0
        for piece in range(self.turns.cells):
            if self.have[piece] != self.want[piece]:
                self.owed += max(0, self.given[piece])
                self.unsettled += max(0, -self.given[piece])
        self.work += 10 * self.turns.cells + 4 * self.ahead.size()
        cdef float owed = max(0, self.owed - self.parameters.credit)
        if not self.unsettled and self.cost + self.parameters.last_price * owed < self.least:
            self.best, self.least = self.ahead, self.cost + self.parameters.last_price * owed
            reverse(self.best.begin(), self.best.end())

    cdef void turn_round(self) noexcept nogil:
        """At the end of a sweep, makes its start the goal."""
        cdef size_t i
        self.ahead.swap(self.behind)
        for i in range(self.ahead.size()):
            self.ahead[i] = undone(self.turns, self.ahead[i])
        self.backward = not self.backward
        self.have.swap(self.want)
        self.rename(self.have)
        self.rename(self.want)
        self.begin()

    cdef void rename(self, vector[uint16_t]& labels) noexcept nogil:
        cdef const uint16_t* pieces = self.row(0)
        cdef int cell
        for cell in range(self.turns.cells):
            self.scratch[cell] = labels[pieces[cell]]
        labels.swap(self.scratch)

    cdef inline const uint16_t* row(self, int turns) noexcept nogil:
        """The piece in each cell, so many turns ahead."""
        cdef int cells = self.turns.cells
        cdef uint16_t* last
        cdef uint16_t* row
        cdef const uint16_t* image
        cdef uint16_t cell
        cdef Turn turn
        while self.known_rows <= turns:
            turn = self.ahead[self.ahead.size() - self.known_rows]
            last = &self.rows[(self.first_row + self.known_rows - 1) % ROWS * cells]
            row = &self.rows[(self.first_row + self.known_rows) % ROWS * cells]
            image = images(self.turns, turn.layer, turn.amount)
            memcpy(row, last, cells * sizeof(uint16_t))
            for cell in self.turns.layers[turn.layer].cells:
                row[image[cell]] = last[cell]
            self.known_rows += 1
            self.work += 20 + cells // 16 + self.turns.layers[turn.layer].cells.size()
        return &self.rows[(self.first_row + turns) % ROWS * cells]

    cdef inline Turn step(self) noexcept nogil:
        cdef Turn turn = self.ahead.back()
        self.row(1)
        self.first_row, self.known_rows = (self.first_row + 1) % ROWS, self.known_rows - 1
        self.ahead.pop_back()
        self.turns.insert(self.behind, self.behind.size(), turn)
        return turn

    cdef void visit(self, const vector[int]& layers) noexcept nogil:
        """Proposes the layer that turns next, and some of those for which this gap is a new one."""
        if not self.ahead.empty():
            self.propose(self.ahead.back().layer)
        self.due += self.parameters.rate
        while self.due >= 1:
            self.due -= 1
            if not layers.empty():
                self.propose(layers[(draw(&self.random) >> 32) * layers.size() >> 32])

    cdef inline void enter(self, Choice* best, float gain, int amount, int between) noexcept nogil:
        """The best of several gains, each with Gumbel noise, is a draw by Boltzmann's weights."""
        if gain + HOPELESS * self.heat > best.gain:
            gain += self.noise()
            if gain > best.gain:
                best[0] = Choice(gain, amount, between)

    cdef inline float noise(self) noexcept nogil:
        self.work += 15
        return -self.heat * logf(-logf(((draw(&self.random) >> 41) + 0.5) / (1 << 23)))

    cdef void propose(self, int number) noexcept nogil:
        cdef const Layer* layer = &self.turns.layers[number]
        cdef int size = self.ahead.size(), seen = min(size, ROWS - 1), lane = 0, between = 0
        cdef int here = 0, there = 0, i
        cdef Choice best = Choice(self.noise(), 0, 0)
        cdef Turn turn
        self.work += PROPOSAL_WORK
        for i in range(seen + 1):
            if i < seen:
                turn = self.ahead[size - 1 - i]
                there += turn.amount * (turn.layer == number)
                if not layer.clashes[turn.layer]:
                    continue
            there %= layer.order
            if lane:
                self.weigh_pairs(number, here, there, between, &best)
            else:
                here = there
                self.weigh_singles(number, here, &best)
            if lane == self.parameters.span:
                break
            lane, between, there = lane + 1, i + 1, 0
        if best.amount:
            self.change(Turn(number, best.amount), best.turns_between)

    cdef inline int right(self, int piece) noexcept nogil:
        return self.have[piece] == self.want[piece]

    cdef void weigh_singles(self, int number, int here, Choice* best) noexcept nogil:
        cdef const Layer* layer = &self.turns.layers[number]
        cdef const uint16_t* pieces = self.row(0)
        cdef const uint16_t* cells = layer.cells.data()
        cdef const uint16_t* image
        cdef int amount, i, k, size = layer.cells.size()
        cdef float before = 0, gain
        for k in range(size):
            before += self.weights[cells[k]] * self.right(pieces[cells[k]])
        self.work += 2 * size
        if not (here or self.unsettled) and before > self.parameters.reach * self.price:
            return
        for i in range(<int>layer.amounts.size()):
            amount = layer.amounts[i]
            image, gain = images(self.turns, number, amount), -before
            for k in range(size):
                gain += self.weights[cells[k]] * (
                    self.have[pieces[cells[k]]] == self.want[pieces[image[cells[k]]]]
                )
            self.enter(best, gain - self.added(layer, here, amount), amount, 0)
        self.work += 2 * size * layer.amounts.size()

    cdef void weigh_pairs(
        self, int number, int here, int there, int between, Choice* best
    ) noexcept nogil:
        """Only pieces in or next to a cell that differs at the two gaps end anywhere else."""
        cdef const Layer* layer = &self.turns.layers[number]
        cdef const uint16_t* first = self.row(0)
        cdef const uint16_t* second = self.row(between)
        cdef const uint16_t* have = self.have.data()
        cdef const uint16_t* want = self.want.data()
        cdef const uint16_t* forward
        cdef const uint16_t* back
        cdef Difference* begin = self.differences.data()
        cdef Difference* end = begin
        cdef Difference* it
        cdef uint16_t cell, piece, role
        cdef int amount, i
        cdef float gain, stake = 0
        for i in range(<int>layer.cells.size()):
            end.cell = cell = layer.cells[i]
            end += first[cell] != second[cell]
        self.work += LANE_WORK + 2 * layer.cells.size() + 3 * (end - begin)
        for i in range(end - begin):
            it = begin + i
            it.first, it.second, it.weight = first[it.cell], second[it.cell], self.weights[it.cell]
            stake += it.weight * (self.right(it.first) + self.right(it.second) - 1)
        if stake > self.parameters.reach * self.price:
            return
        for i in range(end - begin):
            self.places[begin[i].second] = i
            begin[i].entered = True
        for i in range(end - begin):
            cell = self.places[begin[i].first]
            begin[i].later = NOWHERE
            if cell != NOWHERE:
                begin[i].later, begin[cell].entered = begin[cell].cell, False
        for i in range(end - begin):
            self.places[begin[i].second] = NOWHERE
        for i in range(<int>layer.amounts.size()):
            amount = layer.amounts[i]
            forward = images(self.turns, number, amount)
            back = images(self.turns, number, layer.order - amount)
            gain = -self.added(layer, here, amount) - self.added(layer, there, layer.order - amount)
            it = begin
            while it < end:  # the piece that is turned into the cell, the one that leaves, the second
                piece = first[back[it.cell]]
                role = it.first if it.later == NOWHERE else second[back[it.later]]
                cell = forward[it.cell]
                gain += it.weight * (
                    (have[piece] == want[role]) - (have[piece] == want[piece])
                    + (first[cell] == second[cell])
                    * ((have[it.first] == want[it.second]) - (have[it.first] == want[it.first]))
                    + it.entered * (
                        (have[it.second] == want[second[back[it.cell]]])
                        - (have[it.second] == want[it.second])
                    )
                )
                it += 1
            self.enter(best, gain, amount, between)
        self.work += CHANGE_WORK * (end - begin) * (1 + layer.amounts.size())

    cdef void change(self, Turn turn, int between) noexcept nogil:
        if between:
            self.trade(undone(self.turns, turn), self.row(between))
        self.trade(turn, self.row(0))
        if between:
            self.turns.insert(self.ahead, self.ahead.size() - between, undone(self.turns, turn))
        self.turns.insert(self.ahead, self.ahead.size(), turn)
        self.known_rows = 1

    cdef void trade(self, Turn turn, const uint16_t* pieces) noexcept nogil:
        """Each piece of the layer will end where the one does whose cell it is turned to."""
        cdef const uint16_t* image = images(self.turns, turn.layer, turn.amount)
        cdef uint16_t cell
        for cell in self.turns.layers[turn.layer].cells:
            self.scratch[cell] = self.want[pieces[image[cell]]]
        for cell in self.turns.layers[turn.layer].cells:
            self.want[pieces[cell]] = self.scratch[cell]
        self.work += PROPOSAL_WORK + 3 * self.turns.layers[turn.layer].cells.size()

    cdef inline int added(self, const Layer* layer, int present, int amount) noexcept nogil:
        amount += present - layer.order * (present + amount >= layer.order)
        if self.backward:
            amount, present = (layer.order - amount) % layer.order, (layer.order - present) % layer.order
        return layer.costs[amount] - layer.costs[present]
