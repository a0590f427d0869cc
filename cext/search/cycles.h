// The vector loop of cycle expansion.
#pragma once

#include "shuffle.h"

namespace cayley {

#ifdef CAYLEY_AVX2

// The first `count` states on the cycle of `word` from `origin`, for states of up to 16 cells that
// pack into one key word. The state never leaves its register. `controls` holds 32 bytes a move.
CAYLEY_AVX2 inline void trace_small_vector(const Packing p, const uint8_t* controls,
                                           const uint8_t* origin, const int32_t* word, int length,
                                           int64_t count, uint64_t* keys) {
  const int half = 8 * p.bits;
  __m128i row = _mm_loadu_si128(reinterpret_cast<const __m128i*>(origin));
  for (; count > 0; count -= length) {
    for (int step = 0; step < length && step < count; ++step) {
      *keys++ = VectorBits::squeeze(_mm_cvtsi128_si64(row), p.bits) |
                VectorBits::squeeze(_mm_extract_epi64(row, 1), p.bits) << half;
      row = _mm_shuffle_epi8(
          row, _mm_loadu_si128(reinterpret_cast<const __m128i*>(controls + 32 * word[step])));
    }
  }
}

#else  // Never called, since `has_vectors` is false.

inline void trace_small_vector(Packing, const uint8_t*, const uint8_t*, const int32_t*, int, int64_t,
                               uint64_t*) {}

#endif

}  // namespace cayley
