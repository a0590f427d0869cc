"""One iteration of IDA*: is there a path of at most some length?

The search is depth first, but a block of states at a time, so that their table entries are fetched
together. It prunes by the largest entry, and its last moves are left to the goal ball.

The tree is cut into branches, each a depth-first search with a stack of its own. In a round, every
branch goes a fixed number of states further. Between rounds, branches give their shallowest unsearched
blocks to new ones. None of this depends on the threads, so neither do the path and the count of
states, and the search can pause between any two branches' turns.
"""

cimport cython
from libc.stdint cimport INT64_MAX, int64_t, uint8_t, uint64_t
from libcpp.algorithm cimport sort
from libcpp.utility cimport pair
from libcpp.vector cimport vector

from cayleyd.native.beam cimport Child
from cayleyd.native.budget cimport Budget, Buffer
from cayleyd.native.layers cimport Layers
from cayleyd.native.machine cimport load_shared, lower_to
from cayleyd.native.moves cimport MoveSet
from cayleyd.native.scorer cimport BLOCK, Scorer

import numpy as np

from cayleyd.errors import OutOfMemory

cdef enum:
    TURN = 1 << 14  # states. A branch remakes its stack's rows for each turn, and cannot pause in one
    BRANCHES = 512  # fewer leave threads idle at the end of a round, and more take memory
    SPLITS = 2      # passes between rounds, each of which may double the branches

cdef enum Outcome:
    OPEN, ENDED, FOUND, FAILED


cdef cppclass Level:
    # The children of one block that may arrive in time. They are cut into `blocks` even blocks, of
    # which this branch has those from `block`, the one in hand, up to `end`.
    vector[Child] children
    int block, end, blocks


cdef cppclass Branch:
    vector[Level] levels
    int top  # the deepest level in use
    Outcome outcome
    int64_t visited   # in its last turn
    size_t size       # in bytes
    int origin        # the place, in the last block, of the state that arrived
    int64_t arrival   # its number in the ball


cdef inline int start_of(const Level* level, int block) noexcept nogil:
    return level.children.size() * block // level.blocks


cdef int spare_level(const Branch* branch) noexcept nogil:
    """The shallowest with a block besides the one in hand, or -1."""
    cdef int depth
    for depth in range(branch.top + 1):
        if branch.levels[depth].block + 1 < branch.levels[depth].end:
            return depth
    return -1


cdef int divide(Branch* branch, int depth, Branch* shoot) except -1:
    """Gives the later half of a level's blocks to a new branch."""
    cdef Level* level = &branch.levels[depth]
    shoot.levels.assign(branch.levels.begin(), branch.levels.begin() + depth + 1)
    shoot.levels.resize(branch.levels.size())
    shoot.top, shoot.outcome, shoot.size = depth, OPEN, branch.size
    shoot.levels[depth].block = level.end = (level.block + level.end + 1) // 2
    return 0


cdef void take_turn(void* search, int part, int worker) noexcept nogil:
    (<IdaStar>search).take_turn(part, worker)


@cython.final
cdef class IdaStar:
    cdef Scorer scorer
    cdef MoveSet moves
    cdef const uint8_t[:, ::1] follows
    cdef const uint8_t[::1] values
    cdef const uint64_t[::1] start
    cdef int length, depth
    cdef vector[Branch] branches
    cdef size_t next  # the branch whose turn it is
    cdef object lease
    cdef readonly int64_t visited
    # Only during a call:
    cdef Layers ball
    cdef Budget budget
    cdef Buffer scratch  # for each worker: the scorer's, keys, numbers, children and each depth's rows
    cdef size_t keys_at, children_at, rows_at, room
    cdef uint64_t earliest  # of the turns that found a path

    def __init__(self, Scorer scorer not None, values, follows, start):
        self.scorer, self.moves = scorer, scorer.moves
        self.values, self.follows, self.start = values, follows, start

    @property
    def paused(self):
        return not self.branches.empty()

    def within(self, int length, Layers ball not None, Budget budget not None, int64_t allowance=INT64_MAX):
        if self.branches.empty() or length != self.length:
            self.begin(length, ball, budget)
        if ball.depth < self.length - self.depth:
            raise ValueError("the goal ball is smaller than the one that the iteration began with")
        self.ball, self.budget = ball, budget
        self.scratch = Buffer(budget.memory)
        try:
            return self.search(allowance)
        finally:
            self.ball = self.budget = self.scratch = None

    cdef int begin(self, int length, Layers ball, Budget budget) except -1:
        """The first level is the start alone, as if it were a child."""
        if length <= ball.depth:
            raise ValueError("the goal ball already answers for this length")
        self.length, self.depth, self.next, self.visited = length, length - ball.depth, 0, 0
        self.lease = budget.memory.lease()
        self.branches.clear()
        self.branches.resize(1)
        self.branches[0].levels.resize(self.depth + 1)
        cdef Level* root = &self.branches[0].levels[0]
        root.children.push_back(Child(0, 0, self.moves.count))
        root.end = root.blocks = 1
        self.keys_at = (self.scorer.scratch + 63) // 64 * 64
        self.children_at = self.keys_at + 8 * BLOCK * (self.moves.words + 1)
        self.rows_at = self.children_at + (BLOCK * self.moves.count + 16) * sizeof(Child)
        self.room = self.rows_at + <size_t>(self.depth + 1) * BLOCK * self.moves.stride
        return 0

    cdef search(self, int64_t allowance):
        cdef int part, turns
        cdef Branch* branch
        cdef int64_t scraps = allowance // 4  # which would make too few turns for all threads
        while allowance > scraps and not self.branches.empty():
            turns = min(<int64_t>(self.branches.size() - self.next), 1 + (allowance - 1) // TURN)
            if min(turns, self.budget.threads) * self.room > self.scratch.size:
                self.scratch = Buffer(self.budget.memory, min(turns, self.budget.threads) * self.room)
            self.earliest = INT64_MAX
            with nogil:
                self.budget.spread(turns, take_turn, <void*>self)
            for part in range(turns):
                branch = &self.branches[self.next + part]
                self.visited += branch.visited
                allowance -= branch.visited
                if branch.outcome == FOUND:
                    found = self.word(branch), branch.arrival
                    self.abandon()
                    return found
                if branch.outcome == FAILED:
                    self.abandon()
                    raise OutOfMemory("the system refused the memory for a search's stack")
            self.next += turns
            if self.next == self.branches.size():
                self.regroup()
            self.budget.check()

    cdef int abandon(self) except -1:
        self.branches.clear()
        self.lease = None
        return 0

    cdef int regroup(self) except -1:
        """Between rounds: drops the branches that ended, and divides others to take their places."""
        cdef vector[pair[int, size_t]] spare
        cdef size_t number, size = 0, count = 0
        cdef int depth
        for number in range(self.branches.size()):
            if self.branches[number].outcome == OPEN:
                self.branches[count].levels.swap(self.branches[number].levels)
                self.branches[count].top, self.branches[count].size = self.branches[number].top, self.branches[number].size
                self.branches[count].outcome = OPEN
                count += 1
        self.branches.resize(count)
        self.next = 0
        try:
            for _ in range(SPLITS):
                spare.clear()
                for number in range(count if count < BRANCHES else 0):
                    if (depth := spare_level(&self.branches[number])) >= 0:
                        spare.push_back(pair[int, size_t](depth, number))
                sort(spare.begin(), spare.end())
                self.branches.resize(min(<size_t>BRANCHES, count + spare.size()))
                for number in range(self.branches.size() - count):
                    divide(&self.branches[spare[number].second], spare[number].first, &self.branches[count + number])
                count = self.branches.size()
            for number in range(count):
                size += self.branches[number].size
            self.lease.resize(size)
        except BaseException:
            self.abandon()
            raise
        return 0

    cdef void take_turn(self, int part, int worker) noexcept nogil:
        cdef Branch* branch = &self.branches[self.next + part]
        cdef int depth
        branch.visited = 0
        if <uint64_t>part > load_shared(&self.earliest) or self.budget.over():
            return
        branch.outcome = FAILED  # which stands if an allocation raises
        branch.outcome = <Outcome>self.walk(branch, <uint8_t*>self.scratch.data + worker * self.room)
        if branch.outcome == FOUND:
            lower_to(&self.earliest, part)
        branch.size = branch.levels.size() * sizeof(Level)
        for depth in range(self.depth + 1):
            branch.size += branch.levels[depth].children.capacity() * sizeof(Child)

    cdef int walk(self, Branch* branch, uint8_t* scratch) except -1 nogil:
        cdef Level* levels = branch.levels.data()
        cdef int depth, count, top = branch.top, visited = 0
        cdef Outcome outcome = OPEN
        for depth in range(top):
            self.make(levels, depth, scratch)
        while outcome == OPEN:
            if levels[top].block == levels[top].end:
                if top == 0:
                    outcome = ENDED
                else:
                    top -= 1
                    levels[top].block += 1
                continue
            if visited >= TURN:
                break
            count = self.make(levels, top, scratch)
            visited += count
            if top < self.depth:
                self.expand(levels, top, count, scratch)
                top += 1
            elif self.arrive(branch, count, scratch):
                outcome = FOUND
            else:
                levels[top].block += 1
        branch.top, branch.visited = top, visited
        return outcome

    cdef inline uint8_t* rows(self, int depth, uint8_t* scratch) noexcept nogil:
        return scratch + self.rows_at + <size_t>depth * BLOCK * self.moves.stride

    cdef int make(self, const Level* levels, int depth, uint8_t* scratch) noexcept nogil:
        """Makes the rows of the block in hand at that depth, and says how many."""
        cdef const Level* level = levels + depth
        cdef int i, stride = self.moves.stride, first = start_of(level, level.block)
        cdef int count = start_of(level, level.block + 1) - first
        cdef const Child* children = &level.children[first]
        cdef uint8_t* rows = self.rows(depth, scratch)
        if depth == 0:
            self.moves.unpack_row(&self.start[0], rows)
            return 1
        cdef const uint8_t* parents = self.rows(depth - 1, scratch)
        for i in range(count):
            self.moves.apply(children[i].action, parents + children[i].parent * stride, rows + i * stride)
        return count

    cdef int expand(self, Level* levels, int depth, int count, uint8_t* scratch) except -1 nogil:
        """Fills the next level from the block in hand."""
        cdef Level* level = levels + depth
        cdef const Child* parents = level.children.data() + start_of(level, level.block)
        cdef Child* children = <Child*>(scratch + self.children_at)
        cdef int i, kept = 0, cutoff = self.values[min(self.length - depth - 1, 255)]
        cdef Child child
        for i in range(self.scorer.score(self.rows(depth, scratch), count, True, cutoff, children, scratch)):
            child = children[i]
            children[kept] = child
            kept += self.follows[parents[child.parent].action, child.action]
        level[1].children.assign(children, children + kept)
        level[1].block = 0
        level[1].end = level[1].blocks = (kept + BLOCK - 1) // BLOCK
        return 0

    cdef bint arrive(self, Branch* branch, int count, uint8_t* scratch) noexcept nogil:
        cdef const uint8_t* rows = self.rows(self.depth, scratch)
        cdef uint64_t* keys = <uint64_t*>(scratch + self.keys_at)
        cdef int64_t* numbers = <int64_t*>(keys + BLOCK * self.moves.words)
        cdef int64_t inside = self.ball.ends[self.length - self.depth]
        cdef int i
        for i in range(count):
            self.moves.pack_row(rows + i * self.moves.stride, keys + i * self.moves.words)
        self.ball.store.numbers(keys, count, numbers)
        for i in range(count):
            if 0 <= numbers[i] < inside:
                branch.origin, branch.arrival = i, numbers[i]
                return True
        return False

    cdef word(self, const Branch* branch):
        cdef int[::1] word = np.empty(self.depth, np.int32)
        cdef int depth, place = branch.origin
        cdef Child child
        for depth in range(self.depth, 0, -1):
            child = branch.levels[depth].children[start_of(&branch.levels[depth], branch.levels[depth].block) + place]
            word[depth - 1], place = child.action, child.parent
        return np.asarray(word)
