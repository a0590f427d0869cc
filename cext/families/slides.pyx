"""Annealing of words on a globe, by double swaps anywhere in them.

Let each row be a tape that lies still, with an offset that its shifts change. A flip reflects a
window of a pair's top tape onto one of its bottom tape. To *slide* it, move the two offsets one
step apart: that keeps the reflection and moves only the windows, so the word's outcome changes by
two swaps, at their ends. Two equal flips cancel, and so can go in anywhere, to be slid apart for
one pair alone. Around two shifts that the word already holds, that buys two swaps for two moves.

A cursor sweeps to and fro along the word. There, each cell has a label from the end behind the
cursor, and a wanted label from the end ahead, so what a slide mends is known in constant time.
"""

cimport cython
from cython.parallel cimport prange
from libc.math cimport log
from libc.stdint cimport int16_t, int64_t, uint8_t, uint16_t, uint64_t
from libc.stdlib cimport abs
from libc.string cimport memcpy
from libcpp.vector cimport vector

from cayleyd.native.budget cimport Budget
from cayleyd.native.machine cimport mix

import numpy as np

cdef enum:
    PAIRS = 7     # fills a `Flip` of 16 bytes
    WIDEST = 128
    DRAWS = 1024
    LANES = 8     # scans are padded to a multiple of this, so that they leave no scalar tail
    VISIT = 64    # the work of trying one pair at one flip, beside one for each cell of a window

MOST_PAIRS = PAIRS


cdef struct Offsets:
    uint8_t top, bottom


cdef struct Flip:
    Offsets[PAIRS] offsets
    uint16_t column


cdef struct Tapes:
    # A cell is its label, and its wanted label times 256. Each tape lies twice over.
    uint16_t[2 * WIDEST + LANES] top, bottom


cdef struct Word:
    vector[Tapes] tapes
    vector[Flip] behind, ahead  # stacks that meet at the cursor, on offsets of the word's two ends
    int length, wrong
    bint backward
    uint64_t draws


cdef inline uint64_t draw(Word* word) noexcept nogil:
    word.draws += 0x9E3779B97F4A7C15ULL
    return mix(word.draws)


cdef inline uint16_t reverse(uint16_t cell) noexcept nogil:
    return cell << 8 | cell >> 8


cdef inline int16_t mended(uint16_t x, uint16_t y) noexcept nogil:
    """How many fewer cells are wrong once these two trade their wanted labels."""
    cdef uint16_t x_label = x & 255, x_wanted = x >> 8, y_label = y & 255, y_wanted = y >> 8
    cdef int16_t right = (x_label == x_wanted) + (y_label == y_wanted)
    return (x_label == y_wanted) + (y_label == x_wanted) - right


@cython.final
cdef class Slides:
    cdef int half, width, pairs
    cdef vector[Word] words
    cdef int[2 * WIDEST] shorter_way  # by a difference of offsets, plus `WIDEST`
    cdef float[DRAWS] luck
    cdef float heat, price
    cdef object lease

    def __init__(self, labels, wanted, endings, int count, uint64_t seed, Budget budget not None):
        cdef int i
        cdef Word word
        cdef Flip end
        self.pairs, self.width, self.half = labels.shape[0], labels.shape[2], labels.shape[2] // 2
        if self.pairs > PAIRS or self.width > WIDEST:
            raise ValueError(f"expected at most {PAIRS} pairs of rows of {WIDEST} cells")
        self.lease = budget.memory.lease(count * (self.pairs * sizeof(Tapes) + 128 * labels.size))
        for i in range(1 - self.width, self.width):
            self.shorter_way[WIDEST + i] = (i + 3 * self.half - 1) % self.width - self.half + 1
        for i in range(DRAWS):
            self.luck[i] = -log((i + 0.5) / DRAWS)

        cdef uint16_t[:, :, ::1] cells = np.tile(labels + (wanted.astype(np.uint16) << 8), 2)
        word.tapes.resize(self.pairs)
        word.behind.resize(1)
        end = word.behind[0]
        word.length, word.wrong, word.backward = 0, np.count_nonzero(labels != wanted), False
        for i in range(self.pairs):
            memcpy(word.tapes[i].top, &cells[i, 0, 0], 4 * self.width)
            memcpy(word.tapes[i].bottom, &cells[i, 1, 0], 4 * self.width)
            end.offsets[i] = Offsets(endings[i, 0] % self.width, endings[i, 1] % self.width)
            word.length += self.distance(Offsets(0, 0), end.offsets[i])
        word.ahead.push_back(end)
        for i in range(count):
            word.draws = mix(mix(seed) + i)
            self.words.push_back(word)

    def anneal(self, int64_t work, float heat, float price, Budget budget not None):
        cdef int i, count = self.words.size()
        self.heat, self.price = heat, price
        for i in prange(count, nogil=True, schedule="dynamic", num_threads=budget.team(count, 1)):
            self.anneal_word(&self.words[i], work, budget)
        budget.check()

    def energies(self, float price):
        return np.array([
            self.words[i].length + price * self.words[i].wrong for i in range(self.words.size())
        ])

    def replace(self, const long[::1] losers, const long[::1] winners):
        cdef uint64_t draws
        for i in range(losers.shape[0]):
            draws = self.words.at(losers[i]).draws
            self.words[losers[i]] = self.words.at(winners[i])
            self.words[losers[i]].draws = draws

    def flips(self, size_t index):
        cdef Word* word = &self.words.at(index)
        cdef vector[Flip] flips = word.behind
        flips.insert(flips.end(), word.ahead.rbegin(), word.ahead.rend())
        columns = np.array([flips[i].column for i in range(1, flips.size() - 1)], np.int64)
        offsets = np.frombuffer((<char*>flips.data())[: flips.size() * sizeof(Flip)], np.uint8)
        offsets = offsets.reshape(flips.size(), -1, 2)[:, : self.pairs].astype(np.int64)
        return (columns[::-1], offsets[::-1]) if word.backward else (columns, offsets)

    cdef inline int wrap(self, int place) noexcept nogil:
        place += self.width if place < 0 else 0
        return place - (self.width if place >= self.width else 0)

    cdef inline int steps(self, int source, int target) noexcept nogil:
        return self.shorter_way[WIDEST + target - source]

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

    cdef inline int gain(self, Tapes* tapes, Offsets edges) noexcept nogil:
        cdef const uint16_t* top = tapes.top + edges.top
        cdef const uint16_t* bottom = tapes.bottom + edges.bottom
        return mended(top[0], bottom[self.half]) + mended(top[self.half], bottom[0])

    cdef inline int least_gain(self, Word* word, int longer) noexcept nogil:
        """Draws how many cells must be mended for a word that much longer to be accepted."""
        cdef float owed = longer - self.heat * self.luck[draw(word) % DRAWS]
        return <int>(owed / self.price + 1024) - 1023  # the next whole number, of either sign

    cdef inline void swap(self, Tapes* tapes, int top, int bottom) noexcept nogil:
        cdef uint16_t change = (tapes.top[top] ^ tapes.bottom[bottom]) & 0xFF00
        tapes.top[top + self.width] = tapes.top[top] = tapes.top[top] ^ change
        tapes.bottom[bottom + self.width] = tapes.bottom[bottom] = tapes.bottom[bottom] ^ change

    cdef void accept(self, Word* word, int pair, Offsets edges, int longer) noexcept nogil:
        cdef Tapes* tapes = &word.tapes[pair]
        word.length += longer
        word.wrong -= self.gain(tapes, edges)
        self.swap(tapes, edges.top, self.wrap(edges.bottom + self.half))
        self.swap(tapes, self.wrap(edges.top + self.half), edges.bottom)

    cdef int best_column(self, Word* word, int pair, Offsets edges, int least) noexcept nogil:
        """Of the columns where a slide gains most, a random one. -1 if that is under `least`."""
        cdef int column, c = self.half
        cdef const uint16_t* top = word.tapes[pair].top + edges.top
        cdef const uint16_t* bottom = word.tapes[pair].bottom + edges.bottom
        cdef int16_t[WIDEST] gains
        cdef int16_t best = -4
        for column in range((c + LANES - 1) // LANES * LANES):
            gains[column] = (
                mended(top[column], bottom[column + c]) + mended(top[column + c], bottom[column])
            )
        for column in range(c):
            best = max(best, gains[column])
        if best < least:
            return -1
        cdef uint64_t bits = draw(word)
        column = (bits >> 1) % c
        while gains[column] < best:
            column = (column + 1) % c
        return column + c * (bits & 1)

    cdef inline int place_step(self, int source, int target, int step, int luck) noexcept nogil:
        """Where a step may begin on the way between two offsets, for the least detour."""
        cdef int gap = self.steps(source, target) * step
        cdef int along = luck * gap >> 8 if gap > 0 else -(luck * (2 - gap) >> 8)
        return self.wrap(source + along * step)

    cdef void try_insertion(self, Word* word, int pair) noexcept nogil:
        cdef Offsets source = word.behind.back().offsets[pair]
        cdef Offsets target = word.ahead.back().offsets[pair]
        cdef uint64_t bits = draw(word)
        cdef int lean = self.steps(source.top, target.top)
        lean -= self.steps(source.bottom, target.bottom)
        cdef int other, sign = 1 if lean + <int>(bits & 1) > 0 else -1
        cdef Offsets first = Offsets(
            self.place_step(source.top, target.top, sign, bits >> 8 & 255),
            self.place_step(source.bottom, target.bottom, -sign, bits >> 16 & 255),
        )
        cdef Offsets second = self.slid(first, sign)
        cdef int longer = 2 + self.detour(source, first, second, target)
        cdef int column, least = self.least_gain(word, longer)
        if least > 4:
            return
        column = self.best_column(word, pair, self.edges(0, first, sign), least)
        if column < 0:
            return
        self.accept(word, pair, self.edges(column, first, sign), longer)
        cdef Flip flip = word.behind.back()
        for other in range(self.pairs):
            if bits >> (32 + other) & 1:
                flip.offsets[other] = word.ahead.back().offsets[other]
        flip.column, flip.offsets[pair] = column, second
        word.ahead.push_back(flip)
        flip.offsets[pair] = first
        word.ahead.push_back(flip)

    cdef inline void try_slide(self, Word* word, int pair, int sign) noexcept nogil:
        cdef Flip* flip = &word.ahead.back()
        cdef Offsets source = word.behind.back().offsets[pair], target = (flip - 1).offsets[pair]
        cdef Offsets old = flip.offsets[pair], new = self.slid(old, sign)
        cdef Offsets edges = self.edges(flip.column, old, sign)
        cdef int longer = self.detour(source, new, new, target)
        longer -= self.detour(source, old, old, target)
        if self.gain(&word.tapes[pair], edges) >= self.least_gain(word, longer):
            self.accept(word, pair, edges, longer)
            flip.offsets[pair] = new

    cdef bint try_removal(self, Word* word) noexcept nogil:
        """Tries taking out the next two flips, if they are equal but for at most one slide.

        Whether or not they go, a pair for which they cancel makes no more detour to them.
        """
        cdef Flip* first = &word.ahead.back()
        cdef Flip* second = first - 1
        if first.column != second.column:
            return False
        cdef Offsets source, target, one, two, edges
        cdef int pair, sign, slid = -1, apart = 0, longer = -2
        for pair in range(self.pairs):
            source, target = word.behind.back().offsets[pair], (second - 1).offsets[pair]
            one, two = first.offsets[pair], second.offsets[pair]
            sign = self.steps(one.top, two.top)
            if self.distance(one, two) == 0:
                word.length -= self.detour(source, one, two, target)
                first.offsets[pair] = second.offsets[pair] = source if draw(word) & 1 else target
                continue
            apart += 1
            if abs(sign) == 1 and self.distance(self.slid(one, sign), two) == 0:
                slid, edges = pair, self.edges(first.column, one, sign)
                longer -= self.detour(source, one, two, target)
        if apart == 0:
            word.length += longer
        elif apart == 1 and slid >= 0 and (
            self.gain(&word.tapes[slid], edges) >= self.least_gain(word, longer)
        ):
            self.accept(word, slid, edges, longer)
        else:
            return False
        word.ahead.resize(word.ahead.size() - 2)
        return True

    cdef inline void lay(self, uint16_t* tape, int place, const uint16_t* window) noexcept nogil:
        cdef int unwrapped = min(self.half, self.width - place)
        memcpy(tape + place, window, 2 * self.half)
        memcpy(tape + place + self.width, window, 2 * unwrapped)
        memcpy(tape, window + unwrapped, 2 * (self.half - unwrapped))

    cdef void advance(self, Word* word) noexcept nogil:
        cdef Flip flip = word.ahead.back()
        cdef int pair, i, top, bottom, c = self.half
        cdef uint16_t[WIDEST] rising, sinking
        cdef Tapes* tapes
        word.ahead.pop_back()
        word.behind.push_back(flip)
        for pair in range(self.pairs):
            tapes = &word.tapes[pair]
            top = self.wrap(flip.column + flip.offsets[pair].top)
            bottom = self.wrap(flip.column + flip.offsets[pair].bottom)
            for i in range(c):
                rising[i], sinking[i] = tapes.bottom[bottom + c - 1 - i], tapes.top[top + c - 1 - i]
            self.lay(tapes.top, top, rising)
            self.lay(tapes.bottom, bottom, sinking)

    cdef void turn_round(self, Word* word) noexcept nogil:
        cdef int pair, i
        word.behind.swap(word.ahead)
        word.backward = not word.backward
        for pair in range(self.pairs):
            for i in range(2 * self.width):
                word.tapes[pair].top[i] = reverse(word.tapes[pair].top[i])
                word.tapes[pair].bottom[i] = reverse(word.tapes[pair].bottom[i])

    cdef void anneal_word(self, Word* word, int64_t work, Budget budget) noexcept nogil:
        cdef int pair
        while work > 0:
            work -= self.pairs * (VISIT + self.half)
            while word.ahead.size() > 2 and self.try_removal(word):
                pass
            for pair in range(self.pairs):
                self.try_insertion(word, pair)
            if word.ahead.size() == 1:
                self.turn_round(word)
                if budget.over():
                    return
                continue
            for pair in range(self.pairs):
                self.try_slide(word, pair, 1)
                self.try_slide(word, pair, -1)
            self.advance(word)
