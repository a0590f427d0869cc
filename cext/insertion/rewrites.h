// Passes over the rewrites that cannot help an orbit of up to 32 pieces, eight at a time.
#pragma once

#include "shuffle.h"

namespace cayley {

#ifdef CAYLEY_AVX2

// Of `count` rewrites of eight bytes, which begin with three cells and a cost: how many of the
// first cost at most `cost`, move a right piece, and gain less than `least_gain`. It may say fewer.
CAYLEY_AVX2 inline int useless_rewrites(const void* rewrites, int count, int cost, int least_gain,
                                        const uint8_t* pieces, const uint8_t* have,
                                        const uint8_t* want) {
  alignas(32) uint8_t cells[32], labels[2][32];
  look_up_vector(have, 2, pieces, 32, labels[0]);
  look_up_vector(want, 2, pieces, 32, labels[1]);
  const __m256i three = _mm256_set1_epi32(0x010101), ones = _mm256_set1_epi16(1);
  const __m256i next = _mm256_setr_epi32(0x03000201, 0x07040605, 0x0B080A09, 0x0F0C0E0D, 0x03000201,
                                         0x07040605, 0x0B080A09, 0x0F0C0E0D);
  int at = 0;
  for (; at + 8 <= count; at += 8) {
    const float* block = static_cast<const float*>(rewrites) + 2 * at;
    const __m256 mixed =
        _mm256_shuffle_ps(_mm256_loadu_ps(block), _mm256_loadu_ps(block + 8), 0x88);
    const __m256i heads = _mm256_permute4x64_epi64(_mm256_castps_si256(mixed), 0xD8);
    __m256i has, wants;
    _mm256_store_si256(reinterpret_cast<__m256i*>(cells), heads);
    look_up_vector(labels[0], 2, cells, 32, reinterpret_cast<uint8_t*>(&has));
    look_up_vector(labels[1], 2, cells, 32, reinterpret_cast<uint8_t*>(&wants));
    const __m256i before = _mm256_cmpeq_epi8(has, wants) & three;
    const __m256i after = _mm256_cmpeq_epi8(has, _mm256_shuffle_epi8(wants, next)) & three;
    const __m256i gains =
        _mm256_madd_epi16(_mm256_maddubs_epi16(three, _mm256_sub_epi8(after, before)), ones);
    const __m256i stops = _mm256_cmpgt_epi32(gains, _mm256_set1_epi32(least_gain - 1)) |
                          _mm256_cmpeq_epi32(before, _mm256_setzero_si256()) |
                          _mm256_cmpgt_epi32(_mm256_srai_epi32(heads, 24), _mm256_set1_epi32(cost));
    if (const int mask = _mm256_movemask_ps(_mm256_castsi256_ps(stops)))
      return at + __builtin_ctz(mask);
  }
  return at;
}

#else  // Never called, since `has_vectors` is false.

inline int useless_rewrites(const void*, int, int, int, const uint8_t*, const uint8_t*,
                            const uint8_t*) {
  return 0;
}

#endif

}  // namespace cayley
