"""Inserts *sparse words*, which move a few more pieces than a 3-cycle, and are shorter.

While most pieces are wrong, such a word breaks nothing, and among millions of words and gaps some
solve three to five pieces.
"""

cimport cython
from libc.stdint cimport int64_t, uint16_t, uint64_t
from libcpp.vector cimport vector

from cayleyd.native.budget cimport Budget
from cayleyd.native.machine cimport mix, share
from cayleyd.native.turns cimport Turn, TurnSet, cost_of, images, read, spell, undone

cdef enum:
    PARTS = 32      # of a scan, each with some of the words
    CANCELLED = 6   # a word is tried in its gap if saving so many moves there would make it the best
    ENTRY_WORK = 6  # in arcs

cdef double ARC_WORK = 0.7e-9


cdef struct Arc:
    uint16_t source, target


cdef struct Entry:
    # One rotation of a word, and where it takes each piece that it moves.
    int word, rotation, cost, first_arc


cdef struct Choice:
    float ratio  # moves for each piece gained
    int entry, gap


cdef struct Scan:
    void* library
    void* budget
    const vector[Turn]* path
    const vector[uint16_t]* have
    const vector[uint16_t]* want  # the goal, played back to the start
    int64_t entries_a_gap
    uint64_t seed
    Choice choices[PARTS]


cdef void scan_part(void* scan, int part, int worker) noexcept nogil:
    (<SparseWords>(<Scan*>scan).library).scan(<Scan*>scan, part)


@cython.final
cdef class SparseWords:
    cdef TurnSet turns
    cdef vector[vector[Turn]] words
    cdef vector[Entry] entries  # and one more, where the last one's arcs end
    cdef vector[Arc] arcs
    cdef object lease

    def __init__(self, TurnSet turns, words, vector[int] piece_of, Budget budget):
        cdef vector[Turn] word
        cdef size_t i
        self.turns = turns
        for moves in words:
            budget.check()
            word = read(turns, moves)
            self.add(word, piece_of)
            for i in range(word.size()):
                word[i] = undone(turns, self.words.back()[word.size() - 1 - i])
            self.add(word, piece_of)
        self.entries.push_back(Entry(0, 0, 0, self.arcs.size()))
        self.lease = budget.memory.lease(
            self.entries.size() * sizeof(Entry) + self.arcs.size() * sizeof(Arc)
        )

    cdef void add(self, const vector[Turn]& word, const vector[int]& piece_of) noexcept nogil:
        cdef vector[Arc] arcs
        cdef const uint16_t* image
        cdef int cost = cost_of(self.turns, word), cell, target, rotation
        cdef size_t i
        for cell in range(self.turns.cells):
            target = cell
            for i in range(word.size() if piece_of[cell] == cell else 0):
                target = images(self.turns, word[i].layer, word[i].amount)[target]
            if target != cell:
                arcs.push_back(Arc(cell, target))
        for rotation in range(<int>word.size()):
            self.entries.push_back(Entry(self.words.size(), rotation, cost, self.arcs.size()))
            self.arcs.insert(self.arcs.end(), arcs.begin(), arcs.end())
            image = images(self.turns, word[rotation].layer, word[rotation].amount)
            for i in range(arcs.size()):
                arcs[i] = Arc(image[arcs[i].source], image[arcs[i].target])
        self.words.push_back(word)

    def insert(self, start, goal, word, float dearest, double work, uint64_t seed, Budget budget):
        cdef vector[Turn] path = read(self.turns, word), spliced
        cdef vector[uint16_t] have = start, want = goal, scratch = want
        cdef Scan scan = Scan(<void*>self, <void*>budget, &path, &have, &want, 0, seed)
        cdef Choice best = Choice(dearest, -1, 0)
        cdef int64_t entries = self.entries.size() - 1, gaps = path.size() + 1
        cdef double each = ARC_WORK * (ENTRY_WORK + self.arcs.size() / <double>entries)
        cdef int i
        scan.entries_a_gap = max(PARTS, min(entries, <int64_t>(work / each / gaps)))
        with nogil:
            for i in range(<int>path.size() - 1, -1, -1):
                play(self.turns, undone(self.turns, path[i]), want, scratch)
            for i in range(PARTS):
                scan.choices[i] = best
            budget.spread(PARTS, scan_part, &scan)
            for i in range(PARTS):
                if scan.choices[i].ratio < best.ratio:
                    best = scan.choices[i]
        budget.check()
        work = each * gaps * scan.entries_a_gap
        if best.entry < 0:
            return None, work
        self.splice(path, 0, best.gap, path.size(), best.entry, spliced)
        return spell(self.turns, spliced), work

    cdef void scan(self, Scan* scan, int part) noexcept nogil:
        cdef vector[uint16_t] have = scan.have[0], want = scan.want[0], scratch = want
        cdef vector[Turn] window
        cdef Choice* best = &scan.choices[part]
        cdef int entries = self.entries.size() - 1, count = scan.entries_a_gap // PARTS
        cdef int begin = share(entries, part, PARTS), end = share(entries, part + 1, PARTS)
        cdef int gap, first, entry, gain, arc
        cdef const Arc* arcs = self.arcs.data()
        cdef const uint16_t* has
        cdef const uint16_t* wants
        cdef float ratio
        count = min(count, end - begin)
        for gap in range(0 if (<Budget>scan.budget).over() else <int>scan.path.size() + 1):
            if gap:
                play(self.turns, scan.path[0][gap - 1], have, scratch)
                play(self.turns, scan.path[0][gap - 1], want, scratch)
            has, wants = have.data(), want.data()
            first = begin + mix(scan.seed + gap) % (end - begin - count + 1)
            for entry in range(first, first + count):
                gain = 0
                for arc in range(self.entries[entry].first_arc, self.entries[entry + 1].first_arc):
                    gain += (has[arcs[arc].source] == wants[arcs[arc].target])
                    gain -= (has[arcs[arc].source] == wants[arcs[arc].source])
                if gain > 0 and self.entries[entry].cost - CANCELLED < gain * best.ratio:
                    ratio = self.added(scan.path[0], gap, entry, window) / <float>gain
                    if ratio < best.ratio:
                        best[0] = Choice(ratio, entry, gap)

    cdef int added(
        self, const vector[Turn]& path, int gap, int entry, vector[Turn]& window
    ) noexcept nogil:
        cdef int begin = max(0, gap - CANCELLED), end = min(<int>path.size(), gap + CANCELLED)
        window.assign(path.data() + begin, path.data() + end)
        cdef int before = cost_of(self.turns, window)
        self.splice(path, begin, gap, end, entry, window)
        return cost_of(self.turns, window) - before

    cdef void splice(
        self, const vector[Turn]& path, int begin, int gap, int end, int entry, vector[Turn]& word
    ) noexcept nogil:
        cdef const vector[Turn]* turns = &self.words[self.entries[entry].word]
        cdef int size = turns.size(), i
        word.assign(path.data() + begin, path.data() + gap)
        for i in range(size):
            self.turns.insert(word, word.size(), turns[0][(self.entries[entry].rotation + i) % size])
        for i in range(gap, end):
            self.turns.insert(word, word.size(), path[i])


cdef inline void play(
    TurnSet turns, Turn turn, vector[uint16_t]& labels, vector[uint16_t]& scratch
) noexcept nogil:
    cdef const uint16_t* image = images(turns, turn.layer, turn.amount)
    cdef uint16_t cell
    for cell in turns.layers[turn.layer].cells:
        scratch[image[cell]] = labels[cell]
    for cell in turns.layers[turn.layer].cells:
        labels[cell] = scratch[cell]
