// The vector loops of the distances, from one row to each of `count` rows of a byte a cell.
// Rows of up to 16 cells get loops of their own, which skip the empty half of a register.
#pragma once

#include "shuffle.h"

namespace cayley {

#ifdef CAYLEY_AVX2

CAYLEY_AVX2 inline __m128i load16(const uint8_t* bytes) {
  return _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes));
}

CAYLEY_AVX2 inline __m256i load32(const uint8_t* bytes) {
  return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(bytes));
}

CAYLEY_AVX2 inline uint32_t add_halves(__m128i sums) {
  return _mm_cvtsi128_si32(_mm_add_epi64(sums, _mm_unpackhi_epi64(sums, sums)));
}

CAYLEY_AVX2 inline void manhattan_vector(const uint8_t* query, const uint8_t* rows, int cells,
                                         int stride, int count, uint32_t* distances) {
  if (cells <= 16) {
    const __m128i from = load16(query);
    for (int i = 0; i < count; ++i)
      distances[i] = add_halves(_mm_sad_epu8(from, load16(rows + 32 * i)));
    return;
  }
  for (int i = 0; i < count; ++i, rows += stride) {
    __m256i sums = _mm256_setzero_si256();
    for (int at = 0; at < stride; at += 32)
      sums = _mm256_add_epi64(sums, _mm256_sad_epu8(load32(query + at), load32(rows + at)));
    distances[i] =
        add_halves(_mm_add_epi64(_mm256_castsi256_si128(sums), _mm256_extracti128_si256(sums, 1)));
  }
}

CAYLEY_AVX2 inline void hamming_vector(const uint8_t* query, const uint8_t* rows, int stride,
                                       int count, uint32_t* distances) {
  for (int i = 0; i < count; ++i, rows += stride) {
    uint32_t same = 0;
    for (int at = 0; at < stride; at += 32)
      same += _mm_popcnt_u32(
          _mm256_movemask_epi8(_mm256_cmpeq_epi8(load32(query + at), load32(rows + at))));
    distances[i] = stride - same;
  }
}

// For permutations of up to 32 cells. `cell_of` says where the query has each label, and `next`
// which cell follows each. Two labels are neighbours in the query if they lie 1 or `wrap` apart.
CAYLEY_AVX2 inline void breakpoints_vector(const uint8_t* cell_of, const uint8_t* next,
                                           const uint8_t* rows, int cells, int pairs, int wrap,
                                           int count, uint32_t* distances) {
  const uint32_t counted = (1ull << pairs) - 1;
  const __m256i one = _mm256_set1_epi8(1), around = _mm256_set1_epi8(wrap);
  if (cells <= 16) {
    const __m128i table = load16(cell_of), turn = load16(next);
    for (int i = 0; i < count; ++i) {
      const __m128i here = _mm_shuffle_epi8(table, load16(rows + 32 * i));
      const __m128i gap = _mm_abs_epi8(_mm_sub_epi8(here, _mm_shuffle_epi8(here, turn)));
      const __m128i joined = _mm_or_si128(_mm_cmpeq_epi8(gap, _mm256_castsi256_si128(one)),
                                          _mm_cmpeq_epi8(gap, _mm256_castsi256_si128(around)));
      distances[i] = _mm_popcnt_u32(counted & ~_mm_movemask_epi8(joined));
    }
    return;
  }
  for (int i = 0; i < count; ++i) {
    uint8_t here[32], there[32];
    look_up_vector(cell_of, 2, rows + 32 * i, 32, here);
    look_up_vector(here, 2, next, 32, there);
    const __m256i gap = _mm256_abs_epi8(_mm256_sub_epi8(load32(here), load32(there)));
    const __m256i joined = _mm256_or_si256(_mm256_cmpeq_epi8(gap, one), _mm256_cmpeq_epi8(gap, around));
    distances[i] = _mm_popcnt_u32(counted & ~_mm256_movemask_epi8(joined));
  }
}

CAYLEY_AVX2 __attribute__((flatten)) inline void unpack_all_vector(const Packing p,
                                                                   const uint64_t* keys, int count,
                                                                   int stride, uint8_t* rows) {
  if (p.bytes <= 16 && p.bits <= 4) {
    for (int i = 0; i < count; ++i) {
      const uint64_t halves[] = {VectorBits::spread(keys[i], p.bits),
                                 VectorBits::spread(keys[i] >> 8 * p.bits, p.bits)};
      std::memcpy(rows + 32 * i, halves, 16);
    }
    return;
  }
  for (int i = 0; i < count; ++i) unpack_vector(p, keys + i * p.words, rows + i * stride);
}

// The first of `distances[from:count]` that is below `bound`, or `count`.
CAYLEY_AVX2 inline int skip_far_vector(const uint32_t* distances, int from, int count,
                                       uint32_t bound) {
  const __m256i far = _mm256_set1_epi32(bound);
  for (; from + 8 <= count; from += 8) {
    const __m256i some = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(distances + from));
    if (~_mm256_movemask_epi8(_mm256_cmpeq_epi32(_mm256_min_epu32(some, far), far))) break;
  }
  while (from < count && distances[from] >= bound) ++from;
  return from;
}

#else  // Never called, since `has_vectors` is false.

inline void manhattan_vector(const uint8_t*, const uint8_t*, int, int, int, uint32_t*) {}
inline void hamming_vector(const uint8_t*, const uint8_t*, int, int, uint32_t*) {}
inline void breakpoints_vector(const uint8_t*, const uint8_t*, const uint8_t*, int, int, int, int,
                               uint32_t*) {}
inline void unpack_all_vector(Packing, const uint64_t*, int, int, uint8_t*) {}
inline int skip_far_vector(const uint32_t*, int, int count, uint32_t) { return count; }

#endif

}  // namespace cayley
