// What a turn of one layer would do to the orbits that it crosses, as AVX2 and as portable loops.
//
// A *row* is 32 bytes: an orbit's labels or a permutation of its cells, padded with cells that
// never move.
#pragma once

#include <cmath>
#include <cstring>

#include "machine.h"

namespace cayley {

// One orbit, seen from a place in a path.
struct alignas(32) Strand {
  uint8_t ahead[32];    // the start, played up to here
  uint8_t behind[32];   // the goal, played back to here
  uint8_t between[32];  // the permutation from here to a later place
};

// A layer crosses an orbit.
struct Crossing {
  int strand;
  float weight;           // of each right piece
  const uint8_t* powers;  // four rows: the layer turned 0, 1, 2 and 3 times
};

struct PortableRows {
  static void permute(const uint8_t* row, const uint8_t* indices, uint8_t* target) {
    uint8_t result[32];
    for (int i = 0; i < 32; ++i) result[i] = row[indices[i]];
    std::memcpy(target, result, 32);
  }
  static int matches(const uint8_t* a, const uint8_t* b) {
    int count = 0;
    for (int i = 0; i < 32; ++i) count += a[i] == b[i];
    return count;
  }
};

// Sets gains[d] to what comes of d turns here and, if `paired`, d turns back at the later place.
// With a `stride` of 2, half turns are passed over.
template <class Rows, bool paired, int stride>
inline void weigh_with(const Crossing* at, const Crossing* end, const Strand* strands,
                       float* gains) {
  alignas(32) uint8_t later[32], have[32], want[32];
  float sums[4] = {0, 0, stride == 1 ? 0 : -INFINITY, 0};
  for (; at < end; ++at) {
    const Strand& strand = strands[at->strand];
    if (paired && Rows::matches(strand.between, at->powers) == 32) continue;
    if (paired) Rows::permute(strand.behind, strand.between, later);
    const int before = Rows::matches(strand.ahead, strand.behind);
    for (int d = 1; d < 4; d += stride) {
      Rows::permute(strand.ahead, at->powers + 32 * d, have);
      if (paired) {
        Rows::permute(have, strand.between, have);
        Rows::permute(later, at->powers + 32 * d, want);
      }
      sums[d] += at->weight * (Rows::matches(have, paired ? want : strand.behind) - before);
    }
  }
  std::memcpy(gains, sums, sizeof sums);
}

// Plays `turns` turns of a layer on one of the rows of each strand that it crosses.
template <class Rows>
inline void turn_with(const Crossing* at, const Crossing* end, Strand* strands, int row,
                      int turns) {
  for (; at < end; ++at) {
    uint8_t* cells = reinterpret_cast<uint8_t*>(strands + at->strand) + 32 * row;
    Rows::permute(cells, at->powers + 32 * turns, cells);
  }
}

using Weigh = void (*)(const Crossing*, const Crossing*, const Strand*, float*);

struct StrandKernels {
  Weigh weigh_single, weigh_pair, weigh_quarter_pair;
  void (*turn)(const Crossing*, const Crossing*, Strand*, int, int);
};

#ifdef CAYLEY_AVX2

struct VectorRows {
  CAYLEY_AVX2 static __m256i load(const uint8_t* row) {
    return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(row));
  }
  // A shuffle stays within its half, so each cell is sought both there and in the other half.
  CAYLEY_AVX2 static void permute(const uint8_t* row, const uint8_t* indices, uint8_t* target) {
    const __m256i cells = load(row), swapped = _mm256_permute4x64_epi64(cells, 0x4E);
    const __m256i halves = _mm256_setr_m128i(_mm_setzero_si128(), _mm_set1_epi8(16));
    const __m256i own = _mm256_xor_si256(load(indices), halves);
    const __m256i near = _mm256_shuffle_epi8(cells, _mm256_add_epi8(own, _mm256_set1_epi8(0x70)));
    const __m256i far = _mm256_shuffle_epi8(swapped, _mm256_sub_epi8(own, _mm256_set1_epi8(16)));
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(target), _mm256_or_si256(near, far));
  }
  CAYLEY_AVX2 static int matches(const uint8_t* a, const uint8_t* b) {
    return __builtin_popcount(_mm256_movemask_epi8(_mm256_cmpeq_epi8(load(a), load(b))));
  }
};

template <bool paired, int stride>
CAYLEY_AVX2 __attribute__((flatten)) inline void weigh_vector(
    const Crossing* at, const Crossing* end, const Strand* strands, float* gains) {
  weigh_with<VectorRows, paired, stride>(at, end, strands, gains);
}

CAYLEY_AVX2 __attribute__((flatten)) inline void turn_vector(
    const Crossing* at, const Crossing* end, Strand* strands, int row, int turns) {
  turn_with<VectorRows>(at, end, strands, row, turns);
}

#endif

inline StrandKernels strand_kernels() {
#ifdef CAYLEY_AVX2
  if (has_vectors())
    return {weigh_vector<false, 1>, weigh_vector<true, 1>, weigh_vector<true, 2>, turn_vector};
#endif
  return {weigh_with<PortableRows, false, 1>, weigh_with<PortableRows, true, 1>,
          weigh_with<PortableRows, true, 2>, turn_with<PortableRows>};
}

}  // namespace cayley
