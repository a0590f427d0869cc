// What Cython cannot say: atomics, prefetch, and which instructions this processor has.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>

#if defined(__x86_64__)
#include <cpuid.h>
#include <immintrin.h>
#define CAYLEY_AVX2 __attribute__((target("avx2,bmi2,popcnt")))
#define CAYLEY_AVX512 \
  __attribute__((target("avx2,bmi2,popcnt,avx512f,avx512bw,avx512vl,avx512vbmi,avx512vnni")))
#elif defined(__aarch64__)
#include <arm_neon.h>
#define CAYLEY_NEON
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

enum Instructions { kPortable, kAvx2, kAvx512, kNeon };

// AVX-512 pays only with VBMI's byte permutes. CAYLEY_NO_AVX512 leaves it out, for tests of AVX2.
inline Instructions best_instructions() {
#ifdef CAYLEY_NEON
  if (!std::getenv("CAYLEY_PORTABLE")) return kNeon;
#endif
  if (!has_vectors()) return kPortable;
#ifdef CAYLEY_AVX512
  if (__builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vl") &&
      __builtin_cpu_supports("avx512vnni") && !std::getenv("CAYLEY_NO_AVX512"))
    return kAvx512;
#endif
  return kAvx2;
}

#ifdef CAYLEY_AVX2

// Before Zen 3 (family 0x19), AMD and Hygon run PDEP and PEXT in microcode, at up to 290 cycles.
// CAYLEY_NO_PDEP turns them off, so that the shifts that stand in for them can be tested.
static const bool kFastPdep = [] {
  unsigned version, vendor, unused;
  __cpuid(0, version, vendor, unused, unused);
  const bool amd = vendor == 0x68747541 /* "Auth" */ || vendor == 0x6F677948 /* "Hygo" */;
  __cpuid(1, version, unused, unused, unused);
  const unsigned family = (version >> 8 & 0xF) + (version >> 20 & 0xFF);
  return !(amd && family < 0x19) && !std::getenv("CAYLEY_NO_PDEP");
}();

// Between the low `bits` bits of each of eight bytes and those bits end to end. Others are ignored.
struct VectorBits {
  CAYLEY_AVX2 static uint64_t squeeze(uint64_t bytes, int bits) {
    if (__builtin_expect(kFastPdep, true)) return _pext_u64(bytes, low(bits, kBytes));
    const uint64_t byte = low(bits, kPairs), pair = low(2 * bits, kHalves);
    bytes = (bytes & byte) | (bytes >> 8 & byte) << bits;
    bytes = (bytes & pair) | (bytes >> 16 & pair) << 2 * bits;
    return (bytes & 0xFFFFFFFF) | (bytes >> 32) << 4 * bits;
  }

  CAYLEY_AVX2 static uint64_t spread(uint64_t run, int bits) {
    if (__builtin_expect(kFastPdep, true)) return _pdep_u64(run, low(bits, kBytes));
    const uint64_t byte = low(bits, kPairs), pair = low(2 * bits, kHalves), half = low(4 * bits, 1);
    run = (run & half) | (run >> 4 * bits & half) << 32;
    run = (run & pair) | (run >> 2 * bits & pair) << 16;
    return (run & byte) | (run >> bits & byte) << 8;
  }

 private:
  // The lowest bit of each lane of 8, 16 and 32 bits.
  static constexpr uint64_t kBytes = 0x0101010101010101, kPairs = 0x0001000100010001,
                            kHalves = 0x0000000100000001;
  static uint64_t low(int bits, uint64_t lanes) { return lanes * ((1ull << bits) - 1); }
};

#endif

inline void prefetch(const void* address) { __builtin_prefetch(address); }

inline uint64_t load_shared(const uint64_t* word) { return __atomic_load_n(word, __ATOMIC_RELAXED); }

inline void store_shared(uint64_t* word, uint64_t value) {
  __atomic_store_n(word, value, __ATOMIC_RELAXED);
}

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

inline void lower_to(uint64_t* word, uint64_t value) {
  for (uint64_t seen; value < (seen = load_shared(word)) && !compare_and_swap(word, seen, value);) {
  }
}

// Random access to a large table is bound by TLB misses unless it lies in huge pages.
inline void prefer_huge_pages(void* start, size_t bytes) {
#ifdef MADV_HUGEPAGE
  const uintptr_t skew = reinterpret_cast<uintptr_t>(start) % 4096;
  if (bytes >= (2u << 20)) madvise(static_cast<char*>(start) - skew, bytes + skew, MADV_HUGEPAGE);
#endif
}

}  // namespace cayley
