// Pattern table look-ups for a block of states, as a portable loop and as AVX2.
//
// A table's entry holds a byte for each move: the distance *after* that move. One cache line then
// scores all the children of a state.
#pragma once

#include "shuffle.h"

namespace cayley {

constexpr int kBlock = 128;       // states scored together
constexpr int kPlaceStride = 192; // bytes between tokens' places. kBlock would crowd few cache sets
constexpr int kLanes = 32;        // moves scored together
constexpr int kMostTokens = 12;

// A table as one set of tokens sees it, through a symmetry of the puzzle, for up to kLanes moves.
struct View {
  const uint8_t* entries;
  int entry_bytes;
  int page;  // which kLanes moves these are
  int size;  // how many tokens
  int tokens[kMostTokens];
  int radices[kMostTokens];
  const uint8_t* digits[kMostTokens];  // for each place in the token's orbit, its place in the table's
  uint8_t lanes[kLanes];               // for each move, the byte of an entry that it reads
};

// Where in its table each of `count` states has its entry, in bytes.
inline void locate_portable(const View& view, const uint8_t* places, int count, uint32_t* offsets) {
  for (int i = 0; i < count; ++i) {
    uint32_t index = 0;
    for (int t = 0; t < view.size; ++t)
      index = index * view.radices[t] + view.digits[t][places[view.tokens[t] * kPlaceStride + i]];
    offsets[i] = index * view.entry_bytes;
  }
}

// Adds each state's entry to its kLanes totals or, with `Largest`, keeps the larger.
template <bool Largest>
inline void combine_portable(const View& view, const uint32_t* offsets, int count, uint16_t* totals) {
  const int lanes = view.entry_bytes < kLanes ? view.entry_bytes : kLanes;
  for (int i = 0; i < count; ++i)
    for (int lane = 0; lane < lanes; ++lane) {
      uint16_t& total = totals[i * kLanes + lane];
      const int value = view.entries[offsets[i] + view.lanes[lane]];
      const int sum = total + value < UINT16_MAX ? total + value : UINT16_MAX;
      total = Largest ? (value > total ? value : total) : sum;
    }
}

#ifdef CAYLEY_AVX2

CAYLEY_AVX2 inline void locate_vector(const View& view, const uint8_t* places, int count,
                                      uint32_t* offsets) {
  alignas(32) uint8_t digits[kMostTokens][kBlock];
  for (int t = 0; t < view.size; ++t)
    look_up_vector(view.digits[t], (view.radices[t] + 15) / 16,
                   places + view.tokens[t] * kPlaceStride, count, digits[t]);
  for (int i = 0; i < count; i += 8) {
    __m256i index = _mm256_setzero_si256();
    for (int t = 0; t < view.size; ++t) {
      const __m128i digit = _mm_loadl_epi64(reinterpret_cast<const __m128i*>(digits[t] + i));
      const int scale = t + 1 < view.size ? view.radices[t + 1] : view.entry_bytes;
      index = _mm256_mullo_epi32(_mm256_add_epi32(index, _mm256_cvtepu8_epi32(digit)),
                                 _mm256_set1_epi32(scale));
    }
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(offsets + i), index);
  }
}

template <bool Largest>
CAYLEY_AVX2 inline void merge(uint16_t* totals, __m256i values) {
  __m256i* const at = reinterpret_cast<__m256i*>(totals);
  const __m256i old = _mm256_load_si256(at);
  _mm256_store_si256(at, Largest ? _mm256_max_epu16(old, values) : _mm256_adds_epu16(old, values));
}

// Not `_mm_loadu_si32`: GCC lacks it before 11, and until 11.3 it loads the wrong lane (bug 99754).
CAYLEY_AVX2 inline __m128i load4(const void* bytes) {
  int32_t word;
  std::memcpy(&word, bytes, sizeof word);
  return _mm_cvtsi32_si128(word);
}

// `Bytes` of each entry are read, so that no load strays into a second cache line.
template <bool Largest, int Bytes>
CAYLEY_AVX2 inline void combine_entries(const View& view, const uint32_t* offsets, int count,
                                        uint16_t* totals, const uint8_t* next_entries,
                                        const uint32_t* next_offsets) {
  const uint8_t* const entries = view.entries;
  const __m256i lanes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(view.lanes));
  // Unpacking bytes to words interleaves the two halves of a register. This order undoes that.
  const __m256i order = _mm256_permute4x64_epi64(lanes, 0b11011000);
  const __m256i from_low = _mm256_adds_epu8(order, _mm256_set1_epi8(0x70));
  const __m256i from_high = _mm256_sub_epi8(order, _mm256_set1_epi8(16));
  for (int i = 0; i < count; ++i, totals += kLanes) {
    prefetch(next_entries + next_offsets[i]);
    const __m128i* const entry = reinterpret_cast<const __m128i*>(entries + offsets[i]);
    if constexpr (Bytes == 32) {
      const __m256i values = _mm256_or_si256(
          _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_load_si128(entry)), from_low),
          _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_load_si128(entry + 1)), from_high));
      merge<Largest>(totals, _mm256_unpacklo_epi8(values, _mm256_setzero_si256()));
      merge<Largest>(totals + 16, _mm256_unpackhi_epi8(values, _mm256_setzero_si256()));
    } else {
      const __m128i values = Bytes == 16  ? _mm_load_si128(entry)
                             : Bytes == 8 ? _mm_loadl_epi64(entry)
                                          : load4(entry);
      merge<Largest>(totals,
                     _mm256_cvtepu8_epi16(_mm_shuffle_epi8(values, _mm256_castsi256_si128(lanes))));
    }
  }
}

// While one view's entries are read, those of the next are prefetched.
template <bool Largest>
CAYLEY_AVX2 inline void consult_vector(const View* views, int size, const uint8_t* places, int count,
                                       uint16_t* totals) {
  uint32_t offsets[2][kBlock];
  locate_vector(views[0], places, count, offsets[0]);
  for (int v = 0; v < size; ++v) {
    const int next = v + 1 < size ? v + 1 : v;
    if (next != v) locate_vector(views[next], places, count, offsets[next & 1]);
    const int bytes = views[v].entry_bytes;
    const auto combine = bytes == 4    ? combine_entries<Largest, 4>
                         : bytes == 8  ? combine_entries<Largest, 8>
                         : bytes == 16 ? combine_entries<Largest, 16>
                                       : combine_entries<Largest, 32>;
    combine(views[v], offsets[v & 1], count, totals + views[v].page * kBlock * kLanes,
            views[next].entries, offsets[next & 1]);
  }
}

#endif

// Combines all views into `totals`, laid out as [page][state][lane] and aligned to 32 bytes.
// `places[token * kPlaceStride + state]` is where in its orbit a state has that token.
template <bool Largest>
inline void consult(const View* views, int size, const uint8_t* places, int count, uint16_t* totals,
                    bool vectors) {
#ifdef CAYLEY_AVX2
  if (vectors && size) return consult_vector<Largest>(views, size, places, count, totals);
#endif
  uint32_t offsets[kBlock];
  for (const View* view = views; view < views + size; ++view) {
    locate_portable(*view, places, count, offsets);
    combine_portable<Largest>(*view, offsets, count, totals + view->page * kBlock * kLanes);
  }
}

}  // namespace cayley
