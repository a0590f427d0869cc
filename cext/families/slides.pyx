"""Annealing of words on a globe, by double swaps anywhere in them.

Let each row be a tape that lies still, with an offset that its shifts change. A flip reflects a
window of a pair's top tape onto one of its bottom tape. To *slide* it, move the two offsets one
step apart: that keeps the reflection and moves only the windows, so the word's outcome changes by
two swaps, at their ends. Two equal flips cancel, and so can go in anywhere, to be slid apart for
one pair alone. Around two shifts that the word already holds, that buys two swaps for two moves.

A cursor sweeps to and fro along the word. There, each cell has a label from the end behind the
cursor, and a wanted label from the end ahead, so what a slide solves is known in constant time.
"""

cimport cython
from libc.stdint cimport int16_t, uint16_t, uint64_t
from libc.stdlib cimport abs
from libc.string cimport memcpy
from libcpp.vector cimport vector

from cayleyd.native.budget cimport Budget
from cayleyd.native.population cimport Chain
from cayleyd.native.random cimport draw

import numpy as np

cdef enum:
    PAIRS = 7     # that one word can have
    WIDEST = 2048
    DRAWS = 1024
    LANES = 8     # scans are padded to a multiple of this, so that they leave no scalar tail
    VISIT = 64    # the steps of trying one pair at one flip, beside one for each cell of a window

MOST_PAIRS = PAIRS

cdef double STEP_WORK = 1.6e-9
cdef float[DRAWS] luck = (-np.log((np.arange(DRAWS) + 0.5) / DRAWS)).tolist()


cdef struct Offsets:
    uint16_t top, bottom


cdef struct Flip:
    Offsets[PAIRS] offsets
    uint16_t column


cdef struct Tape:
    # The labels of its cells, and those that they want. Each lies twice over.
    uint16_t* have
    uint16_t* want


cdef struct Tapes:
    Tape top, bottom


cdef inline Tape seen_from(Tape tape, int place) noexcept nogil:
    return Tape(tape.have + place, tape.want + place)


cdef inline int16_t solved(Tape x, int i, Tape y, int j) noexcept nogil:
    """How many fewer cells are wrong once these two trade their wanted labels."""
    cdef int16_t right = (x.have[i] == x.want[i]) + (y.have[j] == y.want[j])
    return (x.have[i] == y.want[j]) + (y.have[j] == x.want[i]) - right


cdef inline void copy_lanes(Tape tape, int at, int end, int shift) noexcept nogil:
    while at < end:
        memcpy(tape.have + at + shift, tape.have + at, 2 * LANES)
        memcpy(tape.want + at + shift, tape.want + at, 2 * LANES)
        at += LANES


cdef inline void reflect(uint16_t* rising, uint16_t* falling, int count) noexcept nogil:
    cdef int i
    for i in range(count):
        rising[i], (falling - i)[0] = (falling - i)[0], rising[i]


@cython.final
cdef class Slides(Chain):
    cdef int half, width, pairs
    cdef vector[uint16_t] labels  # of all the tapes
    cdef vector[Flip] behind, ahead  # stacks that meet at the cursor, on the two ends' offsets
    cdef readonly int length, wrong
    cdef bint backward
    cdef uint64_t draws
    cdef vector[int] shorter_way  # by a difference of offsets, plus the width
    cdef float heat, price
    cdef object lease

    def __init__(self, labels, wanted, endings, uint64_t seed, Budget budget not None):
        cdef int i
        cdef Flip end
        self.pairs, self.width, self.half = labels.shape[0], labels.shape[2], labels.shape[2] // 2
        if self.pairs > PAIRS or not 2 * LANES <= self.width <= WIDEST:
            raise ValueError(f"expected at most {PAIRS} pairs of rows of {2 * LANES} to {WIDEST} cells")
        self.lease = budget.memory.lease(256 * labels.size)
        for i in range(-self.width, self.width):
            self.shorter_way.push_back((i + 3 * self.half - 1) % self.width - self.half + 1)

        tapes = np.tile(np.stack([labels, wanted], axis=2), 2)
        self.labels = np.pad(tapes, [(0, 0)] * 3 + [(0, LANES)]).ravel().tolist()
        self.behind.resize(1)
        end = self.behind[0]
        self.length, self.wrong, self.backward = 0, np.count_nonzero(labels != wanted), False
        for i in range(self.pairs):
            end.offsets[i] = Offsets(endings[i, 0] % self.width, endings[i, 1] % self.width)
            self.length += self.distance(Offsets(0, 0), end.offsets[i])
        self.ahead.push_back(end)
        self.draws = seed

    def energy(self, double price):
        return self.length + price * self.wrong

    def imitate(self, Slides other not None):
        self.labels, self.behind, self.ahead = other.labels, other.behind, other.ahead
        self.length, self.wrong, self.backward = other.length, other.wrong, other.backward

    def flips(self):
        cdef vector[Flip] flips = self.behind
        flips.insert(flips.end(), self.ahead.rbegin(), self.ahead.rend())
        columns = np.array([flips[i].column for i in range(1, flips.size() - 1)], np.int64)
        offsets = np.frombuffer((<char*>flips.data())[: flips.size() * sizeof(Flip)], np.uint16)
        offsets = offsets.reshape(flips.size(), -1)[:, : 2 * self.pairs].reshape(-1, self.pairs, 2)
        offsets = offsets.astype(np.int64)
        return (columns[::-1], offsets[::-1]) if self.backward else (columns, offsets)

    cdef inline Tapes tapes(self, int pair) noexcept nogil:
        cdef int size = 2 * self.width + LANES
        cdef uint16_t* have = self.labels.data() + (4 * pair + self.backward) * size
        cdef uint16_t* want = self.labels.data() + (4 * pair + 1 - self.backward) * size
        return Tapes(Tape(have, want), Tape(have + 2 * size, want + 2 * size))

    cdef inline int wrap(self, int place) noexcept nogil:
        place += self.width if place < 0 else 0
        return place - (self.width if place >= self.width else 0)

    cdef inline int steps(self, int source, int target) noexcept nogil:
        return self.shorter_way[self.width + target - source]

    cdef inline int distance(self, Offsets source, Offsets target) noexcept nogil:
        cdef int top = self.steps(source.top, target.top)
        return abs(top) + abs(self.steps(source.bottom, target.bottom))

    cdef inline int detour(
        self, Offsets source, Offsets first, Offsets second, Offsets target
    ) noexcept nogil:
        return (
            self.distance(source, first) + self.distance(first, second)
            + self.distance(second, target) - self.distance(source, target)
        )

    cdef inline Offsets slid(self, Offsets offsets, int sign) noexcept nogil:
        return Offsets(self.wrap(offsets.top + sign), self.wrap(offsets.bottom - sign))

    cdef inline Offsets edges(self, int column, Offsets offsets, int sign) noexcept nogil:
        """Two places. A slide swaps each with the place opposite the other."""
        cdef int top = self.wrap(column + offsets.top - (sign < 0))
        return Offsets(top, self.wrap(column + offsets.bottom - (sign > 0)))

    cdef inline int gain(self, Tapes tapes, Offsets edges) noexcept nogil:
        cdef Tape top = seen_from(tapes.top, edges.top), bottom = seen_from(tapes.bottom, edges.bottom)
        return solved(top, 0, bottom, self.half) + solved(top, self.half, bottom, 0)

    cdef inline int least_gain(self, int longer) noexcept nogil:
        """Draws how many cells must be solved for a word that much longer to be accepted."""
        cdef float owed = longer - self.heat * luck[draw(&self.draws) % DRAWS]
        return <int>(owed / self.price + 1024) - 1023  # the next whole number, of either sign

    cdef inline void swap(self, Tapes tapes, int top, int bottom) noexcept nogil:
        cdef uint16_t upper = tapes.top.want[top], lower = tapes.bottom.want[bottom]
        tapes.top.want[top + self.width] = tapes.top.want[top] = lower
        tapes.bottom.want[bottom + self.width] = tapes.bottom.want[bottom] = upper

    cdef void accept(self, int pair, Offsets edges, int longer) noexcept nogil:
        cdef Tapes tapes = self.tapes(pair)
        self.length += longer
        self.wrong -= self.gain(tapes, edges)
        self.swap(tapes, edges.top, self.wrap(edges.bottom + self.half))
        self.swap(tapes, self.wrap(edges.top + self.half), edges.bottom)

    cdef int best_column(self, int pair, Offsets edges, int least) noexcept nogil:
        """Of the columns where a slide gains most, a random one. -1 if that is under `least`."""
        cdef int column, c = self.half
        cdef Tape top = seen_from(self.tapes(pair).top, edges.top)
        cdef Tape bottom = seen_from(self.tapes(pair).bottom, edges.bottom)
        cdef int16_t[WIDEST] gains
        cdef int16_t best = -4
        for column in range((c + LANES - 1) // LANES * LANES):
            gains[column] = (
                solved(top, column, bottom, column + c) + solved(top, column + c, bottom, column)
            )
        for column in range(c):
            best = max(best, gains[column])
        if best < least:
            return -1
        cdef uint64_t bits = draw(&self.draws)
        column = (bits >> 32) * c >> 32
        while gains[column] < best:
            column = column + 1 if column + 1 < c else 0
        return column + c * (bits & 1)

    cdef inline int place_step(self, int source, int target, int step, int luck) noexcept nogil:
        """Where a step may begin on the way between two offsets, for the least detour."""
        cdef int gap = self.steps(source, target) * step
        cdef int along = luck * gap >> 8 if gap > 0 else -(luck * (2 - gap) >> 8)
        return self.wrap(source + along * step)

    cdef void try_insertion(self, int pair) noexcept nogil:
        cdef Offsets source = self.behind.back().offsets[pair]
        cdef Offsets target = self.ahead.back().offsets[pair]
        cdef uint64_t bits = draw(&self.draws)
        cdef int lean = self.steps(source.top, target.top)
        lean -= self.steps(source.bottom, target.bottom)
        cdef int other, sign = 1 if lean + <int>(bits & 1) > 0 else -1
        cdef Offsets first = Offsets(
            self.place_step(source.top, target.top, sign, bits >> 8 & 255),
            self.place_step(source.bottom, target.bottom, -sign, bits >> 16 & 255),
        )
        # Half of the tries step aside, for two more moves, to where other cells are in reach.
        cdef int aside = (bits >> 24 & 1) * (1 if bits >> 25 & 1 else -1), row = bits >> 26 & 1
        first.top = self.wrap(first.top + aside * row)
        first.bottom = self.wrap(first.bottom + aside * (1 - row))
        cdef Offsets second = self.slid(first, sign)
        cdef int longer = 2 + self.detour(source, first, second, target)
        cdef int column, least = self.least_gain(longer)
        if least > 4:
            return
        column = self.best_column(pair, self.edges(0, first, sign), least)
        if column < 0:
            return
        self.accept(pair, self.edges(column, first, sign), longer)
        cdef Flip flip = self.behind.back()
        for other in range(self.pairs):
            if bits >> (32 + other) & 1:
                flip.offsets[other] = self.ahead.back().offsets[other]
        flip.column, flip.offsets[pair] = column, second
        self.ahead.push_back(flip)
        flip.offsets[pair] = first
        self.ahead.push_back(flip)

    cdef inline void try_slide(self, int pair, int sign) noexcept nogil:
        cdef Flip* flip = &self.ahead.back()
        cdef Offsets source = self.behind.back().offsets[pair], target = (flip - 1).offsets[pair]
        cdef Offsets old = flip.offsets[pair], new = self.slid(old, sign)
        cdef Offsets edges = self.edges(flip.column, old, sign)
        cdef int longer = self.distance(source, new) + self.distance(new, target)
        longer -= self.distance(source, old) + self.distance(old, target)
        cdef float worse = longer - self.price * self.gain(self.tapes(pair), edges)
        if worse < self.heat * luck[draw(&self.draws) % DRAWS]:
            self.accept(pair, edges, longer)
            flip.offsets[pair] = new

    cdef bint try_removal(self) noexcept nogil:
        """Tries taking out the next two flips, if they are equal but for at most one slide.

        Whether or not they go, a pair for which they cancel makes no more detour to them.
        """
        cdef Flip* first = &self.ahead.back()
        cdef Flip* second = first - 1
        if first.column != second.column:
            return False
        cdef Offsets source, target, one, two, edges
        cdef int pair, sign, slid = -1, apart = 0, longer = -2
        for pair in range(self.pairs):
            source, target = self.behind.back().offsets[pair], (second - 1).offsets[pair]
            one, two = first.offsets[pair], second.offsets[pair]
            sign = self.steps(one.top, two.top)
            if self.distance(one, two) == 0:
                self.length -= self.detour(source, one, two, target)
                first.offsets[pair] = second.offsets[pair] = source if draw(&self.draws) & 1 else target
                continue
            apart += 1
            if abs(sign) == 1 and self.distance(self.slid(one, sign), two) == 0:
                slid, edges = pair, self.edges(first.column, one, sign)
                longer -= self.detour(source, one, two, target)
        if apart == 0:
            self.length += longer
        elif apart == 1 and slid >= 0 and (
            self.gain(self.tapes(slid), edges) >= self.least_gain(longer)
        ):
            self.accept(slid, edges, longer)
        else:
            return False
        self.ahead.resize(self.ahead.size() - 2)
        return True

    cdef inline void repeat(self, Tape tape, int place) noexcept nogil:
        """Copies a new window to the tape's other lap, and with it a few cells that agree anyway."""
        cdef int width = self.width, end = place + self.half
        copy_lanes(tape, place, min(end, width), width)
        copy_lanes(tape, width, end, -width)

    cdef void advance(self) noexcept nogil:
        cdef Flip flip = self.ahead.back()
        cdef int pair, top, bottom
        cdef Tapes tapes
        self.ahead.pop_back()
        self.behind.push_back(flip)
        for pair in range(self.pairs):
            tapes = self.tapes(pair)
            top = self.wrap(flip.column + flip.offsets[pair].top)
            bottom = self.wrap(flip.column + flip.offsets[pair].bottom)
            reflect(tapes.top.have + top, tapes.bottom.have + bottom + self.half - 1, self.half)
            reflect(tapes.top.want + top, tapes.bottom.want + bottom + self.half - 1, self.half)
            self.repeat(tapes.top, top)
            self.repeat(tapes.bottom, bottom)

    cdef void turn_round(self) noexcept nogil:
        self.behind.swap(self.ahead)
        self.backward = not self.backward

    cdef double sweep(self, float heat, float price) noexcept nogil:
        cdef int pair, visits = 0
        self.heat, self.price = heat, price
        while True:
            visits += self.pairs
            while self.ahead.size() > 2 and self.try_removal():
                pass
            for pair in range(self.pairs):
                self.try_insertion(pair)
            if self.ahead.size() == 1:
                self.turn_round()
                return STEP_WORK * visits * (VISIT + self.half)
            for pair in range(self.pairs):
                self.try_slide(pair, 1)
                self.try_slide(pair, -1)
            self.advance()
