"""One iteration of IDA*: the canonical sequences of one length that reach the goal.

The search is depth first, but a block of states at a time, so that their table entries are fetched
together. Children are pruned by pattern tables, then by a coset table, and near the goal by its filter
and its ball.

The tree is cut into branches, each a depth-first search with a stack of its own. In a round, every
branch does a fixed amount of work. Between rounds, branches give their shallowest unsearched blocks
to new ones. None of this depends on the threads, so neither do the paths and the count of work, and
the search can pause between any two branches' turns.
"""

cimport cython
from libc.stdint cimport INT64_MAX, int32_t, int64_t, uint8_t, uint16_t, uint64_t
from libcpp.algorithm cimport sort
from libcpp.utility cimport pair
from libcpp.vector cimport vector

from cayleyd.native.beam cimport Child
from cayleyd.native.bloom cimport BloomFilter
from cayleyd.native.budget cimport Budget, Buffer
from cayleyd.native.coset_tables cimport SIFTED, Bounds, Node
from cayleyd.native.layers cimport Layers
from cayleyd.native.machine cimport load_shared, lower_to
from cayleyd.native.moves cimport MoveSet
from cayleyd.native.scorer cimport BLOCK, Scorer

import numpy as np

from cayleyd.errors import OutOfMemory

cdef enum:
    TURN = 1 << 20  # A branch remakes its stack's rows for each turn, and cannot pause in one
    BRANCHES = 512  # fewer leave threads idle at the end of a round, and more take memory
    SPLITS = 2      # passes between rounds, each of which may double the branches

cdef enum:  # work, in about nanoseconds
    A_ROW = 7
    A_LOOK_UP = 65
    A_KEY = 25
    A_PATH = 5000

cdef enum Outcome:
    OPEN, ENDED, FAILED


cdef cppclass Level:
    # The children of one block that may arrive in time. They are cut into `blocks` even blocks, of
    # which this branch has those from `block`, the one in hand, up to `end`.
    vector[Node] children
    int block, end, blocks


cdef cppclass Branch:
    vector[Level] levels
    int top  # the deepest level in use
    Outcome outcome
    int64_t work          # of its last turn
    vector[int32_t] paths  # that it found then, end to end
    size_t size           # in bytes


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
    cdef MoveSet moves
    cdef const int32_t[:, ::1] automaton
    cdef Scorer scorer
    cdef vector[int] cutoffs
    cdef bint summed
    cdef Bounds bounds
    cdef BloomFilter bloom
    cdef int scored, a_score, filtered
    cdef const uint64_t[::1] start
    cdef int length, reach  # the latter is the part of the ball that is used
    cdef bint every
    cdef vector[Branch] branches
    cdef size_t next  # the branch whose turn it is
    cdef object lease
    cdef readonly int64_t work
    # Only during a call:
    cdef Layers ball
    cdef Budget budget
    cdef Buffer scratch  # for each worker: the scorer's, and then what these point to
    cdef size_t keys_at, scores_at, nodes_at, children_at, rows_at, room
    cdef uint64_t earliest  # of the turns that found a path

    def __init__(self, MoveSet moves not None, automaton, Bounds bounds):
        self.moves, self.automaton, self.bounds = moves, automaton, bounds
        self.scored = self.filtered = -1

    def filter_by(self, BloomFilter bloom not None, int depth):
        self.bloom, self.filtered = bloom, depth

    def score_by(self, Scorer scorer not None, bint summed, cutoffs, int a_score):
        self.scorer, self.summed, self.cutoffs, self.a_score = scorer, summed, cutoffs, a_score
        self.scored = len(cutoffs) - 1

    @property
    def paused(self):
        return not self.branches.empty()

    def begin(self, start, int context, int length, int reach, bint every, Budget budget not None):
        """The first level is the start alone, as if it were a child."""
        if length < 1:
            raise ValueError("a search takes at least one move")
        self.start, self.length, self.reach, self.every, self.next, self.work = start, length, reach, every, 0, 0
        self.lease = budget.memory.lease()
        self.branches.clear()
        self.branches.resize(1)
        self.branches[0].levels.resize(length)
        cdef Level* root = &self.branches[0].levels[0]
        cdef uint64_t any_move = (1 << min(64, int(self.moves.count))) - 1
        root.children.push_back(Node(any_move, any_move, context, 0, 0))
        root.end = root.blocks = 1
        self.keys_at = (self.scorer.scratch + 63) // 64 * 64 if self.scorer is not None else 0
        self.scores_at = self.keys_at + 8 * SIFTED * (self.moves.words + 1)
        self.nodes_at = self.scores_at + (BLOCK * self.moves.count + 16) * sizeof(Child)
        self.children_at = (self.nodes_at + (BLOCK * self.moves.count + 1) * sizeof(Node) + 63) // 64 * 64
        self.rows_at = self.children_at + <size_t>2 * SIFTED * self.moves.stride
        self.room = self.rows_at + <size_t>length * BLOCK * self.moves.stride

    def advance(self, Layers ball not None, Budget budget not None, int64_t allowance=INT64_MAX):
        if ball.depth < self.reach:
            raise ValueError("the goal ball is smaller than the one that the iteration began with")
        self.ball, self.budget = ball, budget
        self.scratch = Buffer(budget.memory)
        try:
            return np.array(self.search(allowance), np.int32).reshape(-1, self.length)
        finally:
            self.ball = self.budget = self.scratch = None

    cdef vector[int32_t] search(self, int64_t allowance) except *:
        cdef vector[int32_t] paths
        cdef int part, turns
        cdef Branch* branch
        cdef int64_t scraps = allowance // 4  # which would make too few turns for all threads
        while allowance > scraps and paths.empty() and not self.branches.empty():
            self.budget.check()
            turns = min(<int64_t>(self.branches.size() - self.next), 1 + (allowance - 1) // TURN)
            if min(turns, self.budget.threads) * self.room > self.scratch.size:
                self.scratch = Buffer(self.budget.memory, min(turns, self.budget.threads) * self.room)
            self.earliest = INT64_MAX
            with nogil:
                self.budget.spread(turns, take_turn, <void*>self)
            for part in range(turns):
                branch = &self.branches[self.next + part]
                self.work += branch.work
                allowance -= branch.work
                if branch.outcome == FAILED:
                    self.abandon()
                    raise OutOfMemory("the system refused the memory for a search's stack")
                paths.insert(paths.end(), branch.paths.begin(), branch.paths.end())
                branch.paths = vector[int32_t]()
                if not (self.every or paths.empty()):
                    self.abandon()
                    return paths
            self.next += turns
            if self.next == self.branches.size():
                self.regroup()
        return paths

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
        branch.work = 0
        if <uint64_t>part > load_shared(&self.earliest) or self.budget.over():
            return
        branch.outcome = FAILED  # which stands if an allocation raises
        branch.outcome = <Outcome>self.walk(branch, <uint8_t*>self.scratch.data + worker * self.room)
        if not (self.every or branch.paths.empty()):
            lower_to(&self.earliest, part)
        branch.size = branch.levels.size() * sizeof(Level)
        for depth in range(self.length):
            branch.size += branch.levels[depth].children.capacity() * sizeof(Node)

    cdef int walk(self, Branch* branch, uint8_t* scratch) except -1 nogil:
        cdef Level* levels = branch.levels.data()
        cdef Node* nodes = <Node*>(scratch + self.nodes_at)
        cdef int depth, count, i
        for depth in range(branch.top):
            self.make(levels, depth, scratch)
        while True:
            depth = branch.top
            if levels[depth].block == levels[depth].end:
                if depth == 0:
                    return ENDED
                branch.top -= 1
                levels[depth - 1].block += 1
                continue
            if branch.work >= TURN or not (self.every or branch.paths.empty()):
                return OPEN
            count = self.expand(branch, self.make(levels, depth, scratch), nodes, scratch)
            if depth + 1 < self.length:
                levels[depth + 1].children.assign(nodes, nodes + count)
                levels[depth + 1].block = 0
                levels[depth + 1].end = levels[depth + 1].blocks = (count + BLOCK - 1) // BLOCK
                branch.top += 1
            else:
                for i in range(count if self.every else min(1, count)):
                    self.record(branch, nodes[i])
                levels[depth].block += 1

    cdef inline uint8_t* rows(self, int depth, uint8_t* scratch) noexcept nogil:
        return scratch + self.rows_at + <size_t>depth * BLOCK * self.moves.stride

    cdef inline void play(self, const Node* nodes, int count, const uint8_t* parents, uint8_t* rows) noexcept nogil:
        cdef size_t i, stride = self.moves.stride
        for i in range(<size_t>count):
            self.moves.apply(nodes[i].move, parents + nodes[i].parent * stride, rows + i * stride)

    cdef int make(self, const Level* levels, int depth, uint8_t* scratch) noexcept nogil:
        """Makes the rows of the block in hand at that depth, and says how many."""
        cdef const Level* level = levels + depth
        cdef int first = start_of(level, level.block), count = start_of(level, level.block + 1) - first
        if depth == 0:
            self.moves.unpack_row(&self.start[0], self.rows(0, scratch))
        else:
            self.play(&level.children[first], count, self.rows(depth - 1, scratch), self.rows(depth, scratch))
        return count

    cdef int expand(self, Branch* branch, int count, Node* nodes, uint8_t* scratch) noexcept nogil:
        """Writes the children of the block in hand that may arrive in time, and says how many."""
        cdef const Level* level = &branch.levels[branch.top]
        cdef const Node* parents = level.children.data() + start_of(level, level.block)
        cdef const uint8_t* rows = self.rows(branch.top, scratch)
        cdef Child* scores = <Child*>(scratch + self.scores_at)
        cdef int i, move, made = 0, kept = 0, remaining = self.length - branch.top - 1
        cdef uint64_t any_move = branch.levels[0].children[0].next
        if remaining <= self.scored:
            branch.work += count * self.a_score
            for i in range(self.scorer.score(rows, count, not self.summed, self.cutoffs[remaining], scores, scratch)):
                made += self.follow(parents, scores[i].parent, scores[i].action, any_move, nodes + made)
        else:
            for i in range(count):
                for move in range(self.moves.count):
                    made += self.follow(parents, i, move, any_move, nodes + made)
        branch.work += made * A_ROW
        if remaining > self.reach and remaining != self.filtered and self.bounds is None:
            return made
        for i in range((made + SIFTED - 1) // SIFTED):
            count = min(<int>SIFTED, made - i * SIFTED)
            kept += self.sift(branch, nodes + i * SIFTED, count, remaining, nodes + kept, scratch)
        return kept

    cdef inline bint follow(self, const Node* parents, int parent, int move, uint64_t any_move, Node* child) noexcept nogil:
        child[0] = Node(parents[parent].last, any_move, self.automaton[parents[parent].context, move], parent, move)
        return (child.context >= 0) & (parents[parent].next >> (move & 63) & 1)

    cdef int sift(
        self, Branch* branch, Node* nodes, int count, int remaining, Node* kept, uint8_t* scratch
    ) noexcept nogil:
        cdef uint8_t* rows = scratch + self.children_at
        cdef uint64_t* keys = <uint64_t*>(scratch + self.keys_at)
        cdef int64_t* numbers = <int64_t*>(keys + SIFTED * self.moves.words)
        cdef uint16_t[SIFTED] alive
        cdef int64_t looked = 0
        cdef int i, stride = self.moves.stride, left = 0
        self.play(nodes, count, self.rows(branch.top, scratch), rows)
        if remaining > self.reach and remaining != self.filtered:
            for i in range(count):
                alive[i] = i
            left = self.bounds.sift(nodes, rows, stride, alive, count, remaining, rows + SIFTED * stride, &looked)
            branch.work += looked * A_LOOK_UP
        else:
            for i in range(count):
                self.moves.pack_row(rows + i * stride, keys + i * self.moves.words)
            if remaining > self.reach:
                self.bloom.test(keys, self.moves.words, count, <uint64_t*>numbers)
            else:
                self.ball.store.numbers(keys, count, numbers)
            for i in range(count):
                alive[left] = i
                left += numbers[i] != 0 if remaining > self.reach else 0 <= numbers[i] < self.ball.ends[remaining]
            branch.work += count * A_KEY
        for i in range(left):
            kept[i] = nodes[alive[i]]
        return left

    cdef int record(self, Branch* branch, Node node) except -1 nogil:
        cdef size_t first = branch.paths.size()
        cdef const Level* level
        cdef int depth
        branch.paths.resize(first + self.length)
        for depth in range(self.length - 1, -1, -1):
            branch.paths[first + depth], level = node.move, &branch.levels[depth]
            node = level.children[start_of(level, level.block) + node.parent]
        branch.work += A_PATH
        return 0
