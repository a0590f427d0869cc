"""The hash store that all searches share.

Keys lie end to end in order of arrival, and an open-addressed table points at them. A slot is

    bits 63..32   the top half of the key's hash, whose leading bits are also its home slot
    bits 31..0    the key's number plus one, so that an empty slot is zero

Whole keys are compared, so a hash collision costs time and never an answer. Threads race for slots,
but among equal keys the earliest in the batch always wins, so the numbering does not depend on
how many threads there are.
"""

cimport cython
from libc.string cimport memcpy, memset

from cayleyd.native.machine cimport (
    compare_and_swap, fetch_and_add, hash_words, load_shared, prefetch, store_shared,
)

import numpy as np

from cayleyd.errors import OutOfMemory

cdef enum:
    AHEAD = 32       # keys between a prefetch and its use
    GRAIN = 2048     # keys that pay for waking a thread
    MOST_PARTS = 1024
    PAGE = 1 << 18   # words in a huge page. Threads that first touch one together each clear it
    BATCH = 1 << 16  # keys for a thread, whose slots still fit the cache when they are visited again

cdef uint64_t TAG = 0xFFFFFFFF00000000ULL
cdef uint64_t KNOWN = <uint64_t>-1  # in place of a claim: the key was there already
cdef int64_t MOST_KEYS = 3 << 30


cdef struct Insertion:
    void* store
    const uint64_t* batch
    int64_t size, run  # keys in all, and in each part
    int64_t* winners   # of each part, and then of all parts before it
    int64_t* claimed   # by each part, including claims that an earlier twin took over


cdef struct Lookup:
    void* store
    const uint64_t* keys
    int64_t size
    int64_t* found


cdef struct Transfer:
    # Of words to be copied, cleared or rehashed.
    void* budget
    const uint64_t* source
    uint64_t* target
    int64_t size
    int bits


cdef inline bint same(const uint64_t* a, const uint64_t* b, int words) noexcept nogil:
    cdef int i
    for i in range(words):
        if a[i] != b[i]:
            return False
    return True


cdef inline int64_t number_in(uint64_t slot) noexcept nogil:
    return <int64_t><uint32_t>slot - 1


cdef inline void fetch_key(Store store, uint64_t hashed) noexcept nogil:
    """Once a key's home slot has arrived, prefetches the key that it will be compared with."""
    cdef uint64_t slot = load_shared(store.slots + (hashed >> (64 - store.bits)))
    cdef int64_t match = not (slot ^ hashed) & TAG  # a branch on this would often be mispredicted
    prefetch(store.keys + (number_in(slot) & -match) * store.words)


cdef inline int64_t probe(Store store, const uint64_t* key, uint64_t hashed) noexcept nogil:
    cdef uint64_t mask = (1ULL << store.bits) - 1, at = hashed >> (64 - store.bits), slot
    while True:
        slot = store.slots[at]
        if slot == 0:
            return -1
        if not (slot ^ hashed) & TAG:
            if same(key, store.keys + number_in(slot) * store.words, store.words):
                return number_in(slot)
        at = (at + 1) & mask


cdef inline uint64_t claim(
    Store store, Insertion* insertion, int64_t i, uint64_t hashed
) noexcept nogil:
    """Points a slot at `batch[i]`, under the number `count + i`, unless an earlier twin has it."""
    cdef int words = store.words
    cdef uint64_t mask = (1ULL << store.bits) - 1, at = hashed >> (64 - store.bits), slot
    cdef uint64_t mine = (hashed & TAG) | (store.count + i + 1)
    cdef const uint64_t* batch = insertion.batch
    cdef const uint64_t* rival
    while True:
        slot = load_shared(store.slots + at)
        if slot != 0:
            if (slot ^ hashed) & TAG:
                at = (at + 1) & mask
                continue
            if number_in(slot) < store.count:
                rival = store.keys + number_in(slot) * words
            else:
                rival = batch + (number_in(slot) - store.count) * words
            if not same(batch + i * words, rival, words):
                at = (at + 1) & mask
                continue
            if slot < mine:
                return KNOWN
        if compare_and_swap(store.slots + at, slot, mine):
            if slot != 0:
                fetch_and_add(insertion.winners + (number_in(slot) - store.count) // insertion.run, -1)
            return at


cdef void claim_run(Store store, Insertion* insertion, int part) noexcept nogil:
    """Gathers the run's claims at its start, each as its place in the batch over its slot."""
    cdef uint64_t* claims = <uint64_t*>store.claim_buffer.data
    cdef int64_t i, first = part * insertion.run, last = min(first + insertion.run, insertion.size)
    cdef int64_t claimed = first
    cdef uint64_t at
    for i in range(first, last + AHEAD):
        if i < last:
            claims[i] = hash_words(insertion.batch + i * store.words, store.words)
            prefetch(store.slots + (claims[i] >> (64 - store.bits)))
        if first <= i - AHEAD // 2 < last:
            fetch_key(store, claims[i - AHEAD // 2])
        if first <= i - AHEAD:
            at = claim(store, insertion, i - AHEAD, claims[i - AHEAD])
            claims[claimed] = <uint64_t>(i - AHEAD) << 32 | <uint32_t>at
            claimed += at != KNOWN
    insertion.claimed[part] = claimed - first
    fetch_and_add(insertion.winners + part, claimed - first)


cdef void admit_run(Store store, Insertion* insertion, int part) noexcept nogil:
    """Gives the run's winners their final numbers. Those are no higher than the ones that they
    claimed under, so a later twin never takes a renumbered slot for its own."""
    cdef const uint64_t* claims = <uint64_t*>store.claim_buffer.data + part * insertion.run
    cdef int word, words = store.words
    cdef int64_t i, source, count = insertion.claimed[part], place = insertion.winners[part]
    cdef uint64_t slot
    for i in range(count):
        if i + AHEAD < count:
            prefetch(store.slots + <uint32_t>claims[i + AHEAD])
        source, slot = claims[i] >> 32, load_shared(store.slots + <uint32_t>claims[i])
        if number_in(slot) == store.count + source:
            for word in range(words):
                store.keys[(store.count + place) * words + word] = insertion.batch[source * words + word]
            store_shared(store.slots + <uint32_t>claims[i], (slot & TAG) | (store.count + place + 1))
            store.arrivals[place] = source
            place += 1


cdef void claim_part(void* context, int part, int worker) noexcept nogil:
    claim_run(<Store>(<Insertion*>context).store, <Insertion*>context, part)


cdef void admit_part(void* context, int part, int worker) noexcept nogil:
    admit_run(<Store>(<Insertion*>context).store, <Insertion*>context, part)


cdef void look_up_part(void* context, int part, int worker) noexcept nogil:
    cdef Lookup* lookup = <Lookup*>context
    cdef int64_t first = <int64_t>part * GRAIN
    (<Store>lookup.store).numbers(
        lookup.keys + first * (<Store>lookup.store).words, min(<int64_t>GRAIN, lookup.size - first),
        lookup.found + first,
    )


cdef void rehash_part(void* context, int part, int worker) noexcept nogil:
    """Slots are nearly sorted by their tags, so this reads and writes in sequence."""
    cdef Transfer move = (<Transfer*>context)[0]
    cdef uint64_t mask = (1ULL << move.bits) - 1, at
    cdef int64_t i, first = <int64_t>part * (PAGE // 2)
    if move.size > PAGE and (<Budget>move.budget).over():
        return
    for i in range(first, min(first + PAGE // 2, move.size)):
        if move.source[i]:
            at = move.source[i] >> (64 - move.bits)
            while not compare_and_swap(move.target + at, 0, move.source[i]):
                at = (at + 1) & mask


cdef void copy_part(void* context, int part, int worker) noexcept nogil:
    cdef Transfer* move = <Transfer*>context
    cdef int64_t first = <int64_t>part * PAGE
    if not (<Budget>move.budget).over():
        memcpy(move.target + first, move.source + first, 8 * min(<int64_t>PAGE, move.size - first))


cdef void clear_part(void* context, int part, int worker) noexcept nogil:
    cdef Transfer* move = <Transfer*>context
    memset(move.target + part * move.size, 0, 8 * move.size)


cdef inline int runs_in(int64_t size, int64_t run) noexcept nogil:
    return (size + run - 1) // run


cdef int resize_table(Store store, int bits, Budget budget) except -1:
    cdef Buffer table = Buffer(store.memory, 8ULL << bits)
    cdef Transfer move = Transfer(<void*>budget, store.slots, <uint64_t*>table.data, 1LL << store.bits, bits)
    with nogil:
        budget.spread(runs_in(move.size, PAGE // 2), rehash_part, &move)
    if move.size > PAGE:
        budget.check()
    store.slot_buffer, store.slots, store.bits = table, move.target, bits
    return 0


cdef inline int bits_for(int64_t capacity) noexcept nogil:
    cdef int bits = 6
    while 8 * capacity > 5LL << bits and bits < 32:  # fuller tables make probes long
        bits += 1
    return bits


cdef int enlarge(Store store, int64_t capacity, int64_t batch, Budget budget) except -1:
    if capacity > MOST_KEYS:
        raise OutOfMemory(f"a store holds at most {MOST_KEYS:,} states")
    store.key_buffer.reserve(8 * store.words * capacity)
    store.keys = <uint64_t*>store.key_buffer.data
    store.claim_buffer.reserve(8 * batch)
    store.arrival_buffer.reserve(4 * batch)
    store.arrivals = <uint32_t*>store.arrival_buffer.data
    if bits_for(capacity) > store.bits:
        resize_table(store, bits_for(capacity), budget)
    return 0


cdef int copy_words(uint64_t* target, const uint64_t* source, int64_t size, Budget budget) except -1:
    cdef Transfer move = Transfer(<void*>budget, source, target, size, 0)
    with nogil:
        budget.spread(runs_in(size, PAGE), copy_part, &move)
    return budget.check()


@cython.final
cdef class Store:
    def __init__(self, int words, memory):
        self.words, self.memory, self.bits = words, memory, 6
        self.key_buffer, self.slot_buffer = Buffer(memory), Buffer(memory, 8 << self.bits)
        self.claim_buffer, self.arrival_buffer = Buffer(memory), Buffer(memory)
        self.slots = <uint64_t*>self.slot_buffer.data

    cdef int reserve(self, int64_t capacity, int64_t batch, Budget budget) except -1 nogil:
        if (
            <size_t>(8 * self.words * capacity) > self.key_buffer.size
            or <size_t>(8 * batch) > min(self.claim_buffer.size, 2 * self.arrival_buffer.size)
            or bits_for(capacity) > self.bits
        ):
            with gil:
                enlarge(self, capacity, batch, budget)
        return 0

    cdef int64_t insert(self, const uint64_t* batch, int64_t size, Budget budget) noexcept nogil:
        cdef int part, parts = min(budget.parts(size, GRAIN), <int>MOST_PARTS)
        cdef int64_t[MOST_PARTS] winners, claimed
        cdef int64_t new = 0
        cdef Insertion insertion = Insertion(
            <void*>self, batch, size, (size + parts - 1) // parts, &winners[0], &claimed[0]
        )
        memset(winners, 0, parts * sizeof(int64_t))
        budget.spread(parts, claim_part, &insertion)
        for part in range(parts):
            winners[part], new = new, new + winners[part]
        budget.spread(parts, admit_part, &insertion)
        self.count += new
        return new

    cdef int64_t number(self, const uint64_t* key) noexcept nogil:
        return probe(self, key, hash_words(key, self.words))

    cdef void numbers(self, const uint64_t* keys, int64_t size, int64_t* found) noexcept nogil:
        cdef uint64_t* hashes = <uint64_t*>found
        cdef int64_t i
        for i in range(size + AHEAD):
            if i < size:
                hashes[i] = hash_words(keys + i * self.words, self.words)
                prefetch(self.slots + (hashes[i] >> (64 - self.bits)))
            if i >= AHEAD:
                found[i - AHEAD] = probe(self, keys + (i - AHEAD) * self.words, hashes[i - AHEAD])

    cdef void empty(self, Budget budget) noexcept nogil:
        cdef Transfer move = Transfer(NULL, NULL, self.slots, min(1LL << self.bits, PAGE // 8), 0)
        budget.spread(runs_in(1LL << self.bits, move.size), clear_part, &move)
        self.count = 0

    def __len__(self):
        return self.count

    @property
    def nbytes(self):
        return self.key_buffer.size + self.slot_buffer.size

    def add(self, const uint64_t[:, ::1] keys, Budget budget not None):
        require_words(self, keys.shape[1])
        arrived = np.empty(keys.shape[0], np.int64)
        cdef int64_t[::1] positions = arrived
        cdef int64_t first, size, i, new, total = 0
        cdef int64_t batch = <int64_t>BATCH * budget.team(keys.shape[0], BATCH)
        for first in range(0, keys.shape[0], batch):
            if first:
                budget.check()
            size = min(batch, keys.shape[0] - first)
            self.reserve(self.count + size, size, budget)
            with nogil:
                new = self.insert(&keys[first, 0], size, budget)
                for i in range(new):
                    positions[total + i] = first + self.arrivals[i]
            total += new
        return arrived[:total]

    def find(self, const uint64_t[:, ::1] keys, Budget budget not None):
        require_words(self, keys.shape[1])
        numbers = np.empty(keys.shape[0], np.int64)
        cdef int64_t[::1] found = numbers
        cdef Lookup lookup = Lookup(<void*>self, &keys[0, 0], keys.shape[0], &found[0])
        with nogil:
            budget.spread(runs_in(lookup.size, GRAIN), look_up_part, &lookup)
        return numbers

    def take(self, numbers):
        stored = np.frombuffer(self.key_buffer, np.uint64, self.count * self.words)
        return stored.reshape(self.count, self.words).take(numbers, axis=0)

    def copy(self, Budget budget not None):
        cdef Store twin = Store(self.words, self.memory)
        twin.key_buffer = Buffer(self.memory, 8 * self.words * self.count)
        twin.slot_buffer = Buffer(self.memory, 8ULL << self.bits)
        twin.keys, twin.slots = <uint64_t*>twin.key_buffer.data, <uint64_t*>twin.slot_buffer.data
        twin.bits, twin.count = self.bits, self.count
        copy_words(twin.keys, self.keys, self.words * self.count, budget)
        copy_words(twin.slots, self.slots, 1LL << self.bits, budget)
        return twin


cdef int require_words(Store store, int64_t words) except -1:
    if words != store.words:
        raise ValueError(f"expected keys of {store.words} words, not {words}")
    return 0
