// What Cython cannot say: atomics, prefetch, and which instructions this processor has.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>

#if defined(__x86_64__)
#include <immintrin.h>
#define CAYLEY_AVX2 __attribute__((target("avx2,bmi2,popcnt")))
#endif

namespace cayley {

// CAYLEY_PORTABLE turns the vector code off, so that it can be tested against the portable code.
inline bool has_vectors() {
#ifdef CAYLEY_AVX2
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
         !std::getenv("CAYLEY_PORTABLE");
#else
  return false;
#endif
}

inline void prefetch(const void* address) { __builtin_prefetch(address); }

inline uint64_t load_shared(const uint64_t* word) { return __atomic_load_n(word, __ATOMIC_RELAXED); }

inline bool compare_and_swap(uint64_t* word, uint64_t expected, uint64_t desired) {
  return __atomic_compare_exchange_n(word, &expected, desired, false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED);
}

inline int64_t fetch_and_add(int64_t* word, int64_t amount) {
  return __atomic_fetch_add(word, amount, __ATOMIC_RELAXED);
}

inline uint64_t fetch_and_or(uint64_t* word, uint64_t bits) {
  return __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
}

// Random access to a large table is bound by TLB misses unless it lies in huge pages.
inline void prefer_huge_pages(void* start, size_t bytes) {
#ifdef MADV_HUGEPAGE
  const uintptr_t skew = reinterpret_cast<uintptr_t>(start) % 4096;
  if (bytes >= (2u << 20)) madvise(static_cast<char*>(start) - skew, bytes + skew, MADV_HUGEPAGE);
#endif
}

}  // namespace cayley
