// Pattern table look-ups for a block of states, as a portable loop, AVX2, AVX-512 and NEON.
//
// A table's entry holds a byte for each move: the distance *after* that move. One cache line then
// scores all the children of a state.
#pragma once

#include <algorithm>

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
  int reach;  // the bytes of an entry that `lanes` may name: 4, 8, 16, 32 or 64
  int size;   // how many tokens
  int tokens[kMostTokens];
  int radices[kMostTokens];
  const uint8_t* digits[kMostTokens];  // 256 for each token, from its place to the table's digit
  uint8_t first_block[kMostTokens], blocks[kMostTokens];  // of sixteen. Other digits are zero
  uint8_t lanes[kLanes];  // for each move, the byte of an entry that it reads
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
    look_up_vector(view.digits[t], view.blocks[t], places + view.tokens[t] * kPlaceStride, count,
                   digits[t], view.first_block[t]);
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
  __m256i from[4];  // for each sixteen bytes of an entry, the lanes that read them
  for (int part = 0; part < Bytes / 16; ++part)
    from[part] = _mm256_adds_epu8(_mm256_sub_epi8(order, _mm256_set1_epi8(16 * part)),
                                  _mm256_set1_epi8(0x70));
  for (int i = 0; i < count; ++i, totals += kLanes) {
    prefetch(next_entries + next_offsets[i]);
    const __m128i* const entry = reinterpret_cast<const __m128i*>(entries + offsets[i]);
    if constexpr (Bytes >= 32) {
      __m256i values = _mm256_setzero_si256();
      for (int part = 0; part < Bytes / 16; ++part)
        values = _mm256_or_si256(
            values, _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_load_si128(entry + part)), from[part]));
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

CAYLEY_AVX2 inline uint32_t within_vector(const uint16_t* totals, uint16_t cutoff) {
  const __m256i most = _mm256_set1_epi16(cutoff), *const halves = reinterpret_cast<const __m256i*>(totals);
  const __m256i low = _mm256_cmpeq_epi16(_mm256_max_epu16(halves[0], most), most);
  const __m256i high = _mm256_cmpeq_epi16(_mm256_max_epu16(halves[1], most), most);
  return _mm256_movemask_epi8(_mm256_permute4x64_epi64(_mm256_packs_epi16(low, high), 0b11011000));
}

CAYLEY_AVX512 inline void locate_wide(const View& view, const uint8_t* places, int count,
                                      uint32_t* offsets) {
  for (int at = 0; at < count; at += 64) {
    __m512i index[4] = {};
    for (int t = 0; t < view.size; ++t) {
      const __m512i at_places = _mm512_loadu_si512(places + view.tokens[t] * kPlaceStride + at);
      alignas(64) __m128i digits[4];
      _mm512_store_si512(digits, look_up_wide(view.digits[t], 16, at_places));
      const __m512i scale = _mm512_set1_epi32(t + 1 < view.size ? view.radices[t + 1] : view.entry_bytes);
      for (int q = 0; q < 4; ++q)
        index[q] = _mm512_mullo_epi32(_mm512_add_epi32(index[q], _mm512_cvtepu8_epi32(digits[q])), scale);
    }
    for (int q = 0; q < 4; ++q) _mm512_storeu_si512(offsets + at + 16 * q, index[q]);
  }
}

template <int Bytes>
CAYLEY_AVX512 inline __m512i load_entry(const uint8_t* entry) {
  if constexpr (Bytes == 64) return _mm512_load_si512(entry);
  if constexpr (Bytes == 32)
    return _mm512_castsi256_si512(_mm256_load_si256(reinterpret_cast<const __m256i*>(entry)));
  return _mm512_castsi128_si512(_mm_load_si128(reinterpret_cast<const __m128i*>(entry)));
}

constexpr int kGroup = 4;  // views whose entries are combined in a register

// Takes whole groups of views, and returns how many views that was.
template <bool Largest, int Bytes>
CAYLEY_AVX512 inline int consult_wide(const View* views, int size, const uint8_t* places, int count,
                                      uint16_t* totals) {
  constexpr uint64_t kLowBytes = 0x5555555555555555;  // so one permute also widens bytes to words
  const int whole = size / kGroup * kGroup;
  uint32_t offsets[2][kGroup][kBlock];
  for (int k = 0; k < kGroup && whole; ++k) locate_wide(views[k], places, count, offsets[0][k]);
  for (int v = 0; v < whole; v += kGroup) {
    const int next = v + kGroup < whole ? v + kGroup : v;
    const auto now = offsets[v / kGroup & 1], then = offsets[next / kGroup & 1];
    __m512i lanes[kGroup];
    const uint8_t *entries[kGroup], *next_entries[kGroup];
    for (int k = 0; k < kGroup; ++k) {
      if (next != v) locate_wide(views[next + k], places, count, then[k]);
      lanes[k] = _mm512_cvtepu8_epi16(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(views[v + k].lanes)));
      entries[k] = views[v + k].entries, next_entries[k] = views[next + k].entries;
    }
    for (int i = 0; i < count; ++i) {
      __m512i total = _mm512_load_si512(totals + i * kLanes);
      for (int k = 0; k < kGroup; ++k) {
        __builtin_prefetch(next_entries[k] + then[k][i], 0, 2);
        const __m512i values =
            _mm512_maskz_permutexvar_epi8(kLowBytes, lanes[k], load_entry<Bytes>(entries[k] + now[k][i]));
        total = Largest ? _mm512_max_epu16(total, values) : _mm512_adds_epu16(total, values);
      }
      _mm512_store_si512(totals + i * kLanes, total);
    }
  }
  return whole;
}

#elif defined(CAYLEY_NEON)

inline void locate_vector(const View& view, const uint8_t* places, int count, uint32_t* offsets) {
  uint8_t digits[kMostTokens][kBlock];
  for (int t = 0; t < view.size; ++t)
    look_up_neon(view.digits[t], 16 * view.blocks[t], places + view.tokens[t] * kPlaceStride, count,
                 digits[t]);
  for (int i = 0; i < count; i += 8) {
    uint32x4_t low = vdupq_n_u32(0), high = low;
    for (int t = 0; t < view.size; ++t) {
      const uint16x8_t digit = vmovl_u8(vld1_u8(digits[t] + i));
      const uint32_t scale = t + 1 < view.size ? view.radices[t + 1] : view.entry_bytes;
      low = vmulq_n_u32(vaddw_u16(low, vget_low_u16(digit)), scale);
      high = vmulq_n_u32(vaddw_high_u16(high, digit), scale);
    }
    vst1q_u32(offsets + i, low);
    vst1q_u32(offsets + i + 4, high);
  }
}

// Sixteen of an entry's `Bytes`.
template <int Bytes>
inline uint8x16_t lanes_of(const uint8_t* entry, uint8x16_t lanes) {
  if constexpr (Bytes == 64) return vqtbl4q_u8(vld1q_u8_x4(entry), lanes);
  if constexpr (Bytes == 32) return vqtbl2q_u8(vld1q_u8_x2(entry), lanes);
  uint8x16_t values = vdupq_n_u8(0);
  std::memcpy(&values, entry, std::min(Bytes, 16));
  return vqtbl1q_u8(values, lanes);
}

template <bool Largest>
inline void merge(uint16_t* totals, uint16x8_t values) {
  const uint16x8_t old = vld1q_u16(totals);
  vst1q_u16(totals, Largest ? vmaxq_u16(old, values) : vqaddq_u16(old, values));
}

template <bool Largest, int Bytes>
inline void combine_entries(const View& view, const uint32_t* offsets, int count, uint16_t* totals,
                            const uint8_t* next_entries, const uint32_t* next_offsets) {
  const uint8_t* const entries = view.entries;
  const uint8x16x2_t lanes = vld1q_u8_x2(view.lanes);
  for (int i = 0; i < count; ++i, totals += kLanes) {
    prefetch(next_entries + next_offsets[i]);
    for (int half = 0; half < (Bytes < 32 ? 1 : 2); ++half) {
      const uint8x16_t values = lanes_of<Bytes>(entries + offsets[i], lanes.val[half]);
      merge<Largest>(totals + 16 * half, vmovl_u8(vget_low_u8(values)));
      if (Bytes > 8) merge<Largest>(totals + 16 * half + 8, vmovl_high_u8(values));
    }
  }
}

inline uint32_t within_vector(const uint16_t* totals, uint16_t cutoff) {
  const uint16x8_t bits = {1, 2, 4, 8, 16, 32, 64, 128}, most = vdupq_n_u16(cutoff);
  uint32_t lanes = 0;
  for (int first = 0; first < kLanes; first += 8)
    lanes |= uint32_t{vaddvq_u16(vandq_u16(vcleq_u16(vld1q_u16(totals + first), most), bits))} << first;
  return lanes;
}

#endif

#if defined(CAYLEY_AVX2) || defined(CAYLEY_NEON)
#define CAYLEY_SCORING_VECTORS

// While one view's entries are read, those of the next are prefetched.
template <bool Largest>
inline void consult_vector(const View* views, int size, const uint8_t* places, int count,
                           uint16_t* totals) {
  uint32_t offsets[2][kBlock];
  locate_vector(views[0], places, count, offsets[0]);
  for (int v = 0; v < size; ++v) {
    const int next = v + 1 < size ? v + 1 : v;
    if (next != v) locate_vector(views[next], places, count, offsets[next & 1]);
    const int bytes = views[v].reach;
    const auto combine = bytes == 4    ? combine_entries<Largest, 4>
                         : bytes == 8  ? combine_entries<Largest, 8>
                         : bytes == 16 ? combine_entries<Largest, 16>
                         : bytes == 32 ? combine_entries<Largest, 32>
                                       : combine_entries<Largest, 64>;
    combine(views[v], offsets[v & 1], count, totals, views[next].entries, offsets[next & 1]);
  }
}

#endif

// `offsets` has room for kBlock, and any of them past `count` may be overwritten.
inline void locate(const View& view, const uint8_t* places, int count, uint32_t* offsets,
                   Instructions instructions) {
#ifdef CAYLEY_AVX2
  if (instructions == kAvx512) return locate_wide(view, places, count, offsets);
#endif
#ifdef CAYLEY_SCORING_VECTORS
  if (instructions != kPortable) return locate_vector(view, places, count, offsets);
#endif
  locate_portable(view, places, count, offsets);
}

// Combines views of one reach into `totals`, laid out as [state][lane] and aligned to 64 bytes.
// `places[token * kPlaceStride + state]` is where a state has that token.
template <bool Largest>
inline void consult(const View* views, int size, const uint8_t* places, int count, uint16_t* totals,
                    Instructions instructions) {
#ifdef CAYLEY_AVX2
  if (instructions == kAvx512 && size && views->reach >= 16) {
    const auto wide = views->reach == 16   ? consult_wide<Largest, 16>
                      : views->reach == 32 ? consult_wide<Largest, 32>
                                           : consult_wide<Largest, 64>;
    const int done = wide(views, size, places, count, totals);
    views += done, size -= done;
  }
#endif
#ifdef CAYLEY_SCORING_VECTORS
  if (instructions != kPortable && size) return consult_vector<Largest>(views, size, places, count, totals);
#endif
  uint32_t offsets[kBlock];
  for (const View* view = views; view < views + size; ++view) {
    locate_portable(*view, places, count, offsets);
    combine_portable<Largest>(*view, offsets, count, totals);
  }
}

// A bit for each of a state's kLanes totals that is at most `cutoff`.
inline uint32_t within(const uint16_t* totals, uint32_t cutoff, Instructions instructions) {
#ifdef CAYLEY_SCORING_VECTORS
  if (instructions != kPortable) return within_vector(totals, std::min<uint32_t>(cutoff, UINT16_MAX));
#endif
  uint32_t lanes = 0;
  for (int lane = 0; lane < kLanes; ++lane) lanes |= uint32_t{totals[lane] <= cutoff} << lane;
  return lanes;
}

}  // namespace cayley
