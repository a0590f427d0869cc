"""The hash store that all searches share.

Keys lie end to end in order of arrival, and an open-addressed table points at them. A slot is

    bits 63..32   the top half of the key's hash, whose leading bits are also its home slot
    bits 31..0    the key's number plus one, so that an empty slot is zero

Whole keys are compared, so a hash collision costs time and never an answer. Threads race for slots,
but among equal keys the earliest in the batch always wins, so the numbering does not depend on
how many threads there are.
"""

cimport cython
from cython.parallel cimport prange
from libc.string cimport memcpy, memset

from cayleyd.native.machine cimport compare_and_swap, hash_words, load_shared, prefetch, share

import numpy as np

from cayleyd.errors import OutOfMemory

cdef enum:
    AHEAD = 32       # keys between a prefetch and its use
    GRAIN = 2048     # keys that pay for waking a thread
    MOST_PARTS = 256
    SLICE = 1 << 20  # slots or words handled between looks at the clock
    BATCH = 1 << 16  # keys whose slots still fit the cache when they are visited again

cdef uint64_t TAG = 0xFFFFFFFF00000000ULL
cdef uint64_t KNOWN = <uint64_t>-1  # in place of a claim: the key was there already
cdef int64_t MOST_KEYS = 3 << 30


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
    Store store, const uint64_t* batch, int64_t i, uint64_t hashed
) noexcept nogil:
    """Points a slot at `batch[i]`, under the number `count + i`, unless an earlier twin has it."""
    cdef int words = store.words
    cdef uint64_t mask = (1ULL << store.bits) - 1, at = hashed >> (64 - store.bits), slot
    cdef uint64_t mine = (hashed & TAG) | (store.count + i + 1)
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
            return at


cdef void claim_all(Store store, const uint64_t* batch, int64_t first, int64_t last) noexcept nogil:
    cdef uint64_t* claims = <uint64_t*>store.claim_buffer.data
    cdef int64_t i
    for i in range(first, last + AHEAD):
        if i < last:
            claims[i] = hash_words(batch + i * store.words, store.words)
            prefetch(store.slots + (claims[i] >> (64 - store.bits)))
        if first <= i - AHEAD // 2 < last:
            fetch_key(store, claims[i - AHEAD // 2])
        if first <= i - AHEAD:
            claims[i - AHEAD] = claim(store, batch, i - AHEAD, claims[i - AHEAD])


cdef int64_t keep_winners(Store store, int64_t first, int64_t last) noexcept nogil:
    """Gathers the claims that stood at `first`, each as its place in the batch over its slot."""
    cdef uint64_t* claims = <uint64_t*>store.claim_buffer.data
    cdef int64_t i, kept = first, claimed = first
    cdef uint64_t at
    for i in range(first, last):
        at = claims[i]
        claims[claimed] = <uint64_t>i << 32 | <uint32_t>at
        claimed += at != KNOWN
    for i in range(first, claimed):
        at = claims[i]
        claims[kept] = at
        kept += number_in(store.slots[<uint32_t>at]) == store.count + <int64_t>(at >> 32)
    return kept - first


cdef void admit(
    Store store, const uint64_t* batch, const uint64_t* winners, int64_t count, int64_t before
) noexcept nogil:
    """Gives winners their final numbers, which follow those of `before` other winners."""
    cdef int word, words = store.words
    cdef int64_t i, source, number
    cdef uint64_t* slot
    for i in range(count):
        source, number = winners[i] >> 32, store.count + before + i
        for word in range(words):
            store.keys[number * words + word] = batch[source * words + word]
        slot = store.slots + <uint32_t>winners[i]
        slot[0] = (slot[0] & TAG) | (number + 1)
        store.arrivals[before + i] = source


cdef void rehash(const uint64_t* old, int64_t size, uint64_t* slots, int bits) noexcept nogil:
    """Slots are nearly sorted by their tags, so this reads and writes in sequence."""
    cdef uint64_t mask = (1ULL << bits) - 1, at
    cdef int64_t i
    for i in range(size):
        if old[i]:
            at = old[i] >> (64 - bits)
            while not compare_and_swap(slots + at, 0, old[i]):
                at = (at + 1) & mask


cdef int resize_table(Store store, int bits, const uint64_t* old, Budget budget) except -1:
    cdef Buffer table = Buffer(store.memory, 8ULL << bits)
    cdef int64_t first, size = 1LL << store.bits
    for first in prange(
        0, size, SLICE, nogil=True, num_threads=budget.team(size, SLICE), schedule="static"
    ):
        if size <= SLICE or not budget.over():
            rehash(old + first, min(<int64_t>SLICE, size - first), <uint64_t*>table.data, bits)
    if size > SLICE:
        budget.check()
    store.slot_buffer, store.slots, store.bits = table, <uint64_t*>table.data, bits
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
        resize_table(store, bits_for(capacity), store.slots, budget)
    return 0


cdef int copy_words(void* target, const void* source, int64_t size, Budget budget) except -1:
    cdef int64_t first
    for first in prange(0, size, SLICE, nogil=True, num_threads=budget.team(size, SLICE)):
        if not budget.over():
            memcpy(
                <uint64_t*>target + first, <const uint64_t*>source + first,
                8 * min(<int64_t>SLICE, size - first),
            )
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
        cdef int part, parts = min(budget.team(size, GRAIN), <int>MOST_PARTS)
        cdef int64_t[MOST_PARTS + 1] before
        cdef uint64_t* claims = <uint64_t*>self.claim_buffer.data
        before[0] = 0
        if parts == 1:
            claim_all(self, batch, 0, size)
            before[1] = keep_winners(self, 0, size)
            admit(self, batch, claims, before[1], 0)
        else:
            for part in prange(parts, num_threads=parts, schedule="static"):
                claim_all(self, batch, share(size, part, parts), share(size, part + 1, parts))
            for part in prange(parts, num_threads=parts, schedule="static"):
                before[part + 1] = keep_winners(
                    self, share(size, part, parts), share(size, part + 1, parts)
                )
            for part in range(parts):
                before[part + 1] += before[part]
            for part in prange(parts, num_threads=parts, schedule="static"):
                admit(
                    self, batch, claims + share(size, part, parts),
                    before[part + 1] - before[part], before[part],
                )
        self.count += before[parts]
        return before[parts]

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

    cdef void empty(self) noexcept nogil:
        memset(self.slots, 0, 8ULL << self.bits)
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
        for first in range(0, keys.shape[0], BATCH):
            if first:
                budget.check()
            size = min(<int64_t>BATCH, keys.shape[0] - first)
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
        cdef int64_t first, size = keys.shape[0]
        for first in prange(0, size, GRAIN, nogil=True, num_threads=budget.team(size, GRAIN)):
            self.numbers(&keys[first, 0], min(<int64_t>GRAIN, size - first), &found[first])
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
