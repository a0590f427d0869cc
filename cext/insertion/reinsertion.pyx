"""Takes a few 3-cycles out of a path and inserts them anew, in many attempts side by side.

An attempt changes the path in a few short stretches, each of which acts as before on all but its
own orbits. So attempts on other orbits and other stretches can be merged, in an order that threads
have no part in.
"""

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libcpp.algorithm cimport find, sort
from libcpp.pair cimport pair
from libcpp.vector cimport vector

from cayleyd.native.budget cimport Budget
from cayleyd.native.candidates cimport Candidate, Scanner, find_removals
from cayleyd.native.insertion_beam cimport (
    Insertion, InsertionBeam, from_word, splice, to_word, units,
)
from cayleyd.native.orbits cimport Orbit, Orbits
from cayleyd.native.random cimport draw, draw_below

cdef enum:
    NEW = -1
    MOVE = 256  # removals are ranked in such parts of a move
    ATTEMPT_WORK = 1000


cdef struct Parameters:
    int orbits, removals, width


cdef struct Edit:
    int begin, end  # in the path as the attempt found it
    vector[int] moves


cdef struct Attempt:
    uint64_t random
    vector[int] chosen, wrong
    int allowance, cost

    vector[int] path, spare
    vector[int] origins  # by move: where it was at first, or NEW
    vector[Edit] edits
    int64_t work


cdef inline bint by_place(const Edit& a, const Edit& b) noexcept nogil:
    return a.begin < b.begin if a.begin != b.begin else a.end < b.end


cdef void attempt_part(void* reinserter, int part, int worker) noexcept nogil:
    cdef void* beam = (<Reinserter>reinserter).workers[worker]
    (<Reinserter>reinserter).attempt(&(<Reinserter>reinserter).attempts[part], <InsertionBeam>beam)


@cython.final
cdef class Reinserter:
    cdef Orbits problem
    cdef Budget budget
    cdef double price
    cdef Parameters parameters
    cdef list beams
    cdef vector[void*] workers

    cdef vector[int] path, shortest
    cdef int cost, least    # of those two
    cdef vector[int] wrong  # cells, by orbit
    cdef int unused         # wildcards
    cdef vector[Attempt] attempts
    cdef uint64_t random

    def __init__(
        self, Orbits problem, word, wrong, int unused, parameters, double price, uint64_t seed,
        Budget budget,
    ):
        self.problem, self.price, self.random, self.budget = problem, price, seed, budget
        self.parameters, self.beams = parameters._asdict(), []
        self.path, self.shortest = from_word(word), from_word(word)
        self.cost = self.least = problem.axes.count(self.path)
        self.wrong, self.unused = wrong, unused

    def run(self, double work, int attempts):
        cdef int64_t done = 0
        cdef int i
        while len(self.beams) < min(attempts, self.budget.threads):
            self.beams.append(InsertionBeam(self.problem, self.price, self.budget, False))
            self.workers.push_back(<void*>self.beams[len(self.beams) - 1])
        self.attempts.resize(attempts)
        copies = 3 * attempts + 2 * self.parameters.width * len(self.beams)
        with self.budget.memory.lease(4 * copies * self.path.size()), nogil:
            while units(done) < work and not self.budget.over():
                for i in range(attempts):
                    self.choose(&self.attempts[i], self.unused if i == 0 else 0)
                self.budget.spread(attempts, attempt_part, <void*>self)
                for i in range(attempts):
                    done += self.attempts[i].work
                self.merge()
        return units(done)

    def shortest_word(self):
        return to_word(self.shortest)

    cdef void choose(self, Attempt* attempt, int unused) noexcept nogil:
        cdef int orbit
        attempt.random, attempt.allowance = draw(&self.random), unused
        attempt.chosen.clear()
        for _ in range(1 + draw_below(&self.random, self.parameters.orbits)):
            orbit = draw_below(&self.random, self.wrong.size())
            if find(attempt.chosen.begin(), attempt.chosen.end(), orbit) == attempt.chosen.end():
                attempt.chosen.push_back(orbit)
                attempt.allowance += self.wrong[orbit]

    cdef void attempt(self, Attempt* attempt, InsertionBeam beam) noexcept nogil:
        """Leaves no edits if it fails."""
        cdef Insertion insertion
        cdef int orbit, i
        attempt.edits.clear()
        attempt.path = self.path
        attempt.origins.resize(self.path.size())
        for i in range(<int>self.path.size()):
            attempt.origins[i] = i
        beam.begin(
            attempt.chosen, attempt.allowance, self.parameters.width, self.cost,
            draw(&attempt.random),
        )
        for orbit in attempt.chosen:
            for _ in range(1 + draw_below(&attempt.random, self.parameters.removals)):
                if self.budget.over() or not self.remove(attempt, orbit, &beam.scanners[0]):
                    break
        beam.plant(attempt.path)
        while beam.step():
            pass
        attempt.work = beam.work + beam.scanners[0].work + ATTEMPT_WORK + 2 * self.path.size()
        beam.scanners[0].work = 0
        if beam.finished:
            attempt.cost = beam.best.status.length
            for insertion in beam.best.history:
                self.apply(attempt, insertion)
            self.count_wrong(attempt, beam.best.want.data())
            self.list_edits(attempt)

    cdef bint remove(self, Attempt* attempt, int orbit, Scanner* scanner) noexcept nogil:
        """Takes out the 3-cycle that saves most moves, give or take its price, if any saves."""
        cdef Candidate* best = NULL
        cdef Candidate* removal
        cdef size_t i
        scanner.orbit = &self.problem.orbits[orbit]
        scanner.candidates.clear()
        find_removals(scanner, self.problem.axes, attempt.path)
        for i in range(scanner.candidates.size()):
            removal = &scanner.candidates[i]
            removal.rank = MOVE * removal.rewrite.cost
            removal.rank += draw_below(&attempt.random, 1 + <int>(MOVE * self.price))
            if not best or removal.rank < best.rank:
                best = removal
        if best:
            self.apply(attempt, Insertion(orbit, best.position, best.rewrite))
        return best != NULL

    cdef void apply(self, Attempt* attempt, Insertion insertion) noexcept nogil:
        splice(self.problem, attempt.path, insertion, attempt.spare)
        cdef const int* old = attempt.path.data()
        cdef const int* now = attempt.spare.data()
        cdef int begin = 0, old_end = attempt.path.size(), end = attempt.spare.size()
        while begin < min(end, old_end) and old[begin] == now[begin]:
            begin += 1
        while begin < min(end, old_end) and old[old_end - 1] == now[end - 1]:
            old_end, end = old_end - 1, end - 1
        attempt.origins.erase(attempt.origins.begin() + begin, attempt.origins.begin() + old_end)
        attempt.origins.insert(attempt.origins.begin() + begin, <size_t>(end - begin), <int>NEW)
        attempt.path.swap(attempt.spare)

    cdef void count_wrong(self, Attempt* attempt, const uint8_t* want) noexcept nogil:
        cdef const Orbit* orbit
        cdef int i, p
        attempt.wrong.assign(attempt.chosen.size(), 0)
        for i in range(<int>attempt.chosen.size()):
            orbit = &self.problem.orbits[attempt.chosen[i]]
            for p in range(orbit.labels.pieces):
                attempt.wrong[i] += orbit.stickers * (orbit.labels.have[p] != want[p])
            attempt.wrong[i] //= orbit.labels.twists
            want += orbit.labels.pieces

    cdef void list_edits(self, Attempt* attempt) noexcept nogil:
        cdef Edit edit
        cdef vector[int] old
        cdef size_t i
        edit.begin = 0
        attempt.origins.push_back(self.path.size())
        for i in range(attempt.origins.size()):
            edit.end = attempt.origins[i]
            if edit.end == NEW:
                edit.moves.push_back(attempt.path[i])
                continue
            if edit.begin < edit.end or not edit.moves.empty():
                old.assign(self.path.data() + edit.begin, self.path.data() + edit.end)
                if old != edit.moves:
                    attempt.edits.push_back(edit)
                edit.moves.clear()
            edit.begin = edit.end + 1

    cdef void merge(self) noexcept nogil:
        """Takes the attempts, shortest first, that share no orbit and no move with one taken."""
        cdef vector[pair[int, int]] order
        cdef vector[Edit] edits
        cdef vector[int] changed, merged
        cdef Attempt* attempt
        cdef int copied = 0
        cdef size_t i, k
        for i in range(self.attempts.size()):
            if not self.attempts[i].edits.empty():
                order.push_back(pair[int, int](self.attempts[i].cost, i))
        sort(order.begin(), order.end())
        for i in range(order.size()):
            attempt = &self.attempts[order[i].second]
            if not clashes(attempt, changed, edits):
                edits.insert(edits.end(), attempt.edits.begin(), attempt.edits.end())
                for k in range(attempt.chosen.size()):
                    changed.push_back(attempt.chosen[k])
                    self.unused += self.wrong[attempt.chosen[k]] - attempt.wrong[k]
                    self.wrong[attempt.chosen[k]] = attempt.wrong[k]
        sort(edits.begin(), edits.end(), &by_place)
        for i in range(edits.size()):
            self.problem.axes.extend(merged, self.path.data() + copied, edits[i].begin - copied)
            self.problem.axes.extend(merged, edits[i].moves.data(), edits[i].moves.size())
            copied = edits[i].end
        self.problem.axes.extend(merged, self.path.data() + copied, self.path.size() - copied)
        self.path.swap(merged)
        self.cost = self.problem.axes.count(self.path)
        if self.cost < self.least:
            self.shortest, self.least = self.path, self.cost


cdef bint clashes(Attempt* attempt, vector[int]& changed, const vector[Edit]& edits) noexcept nogil:
    cdef size_t i, k
    for i in range(attempt.chosen.size()):
        if find(changed.begin(), changed.end(), attempt.chosen[i]) != changed.end():
            return True
    for i in range(attempt.edits.size()):
        for k in range(edits.size()):
            if attempt.edits[i].begin <= edits[k].end and edits[k].begin <= attempt.edits[i].end:
                return True
    return False
