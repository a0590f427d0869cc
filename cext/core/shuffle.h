// Byte shuffles and bit packing, each as a portable loop and in vector instructions.
//
// A *row* holds a state a byte a cell, padded with zeros to a multiple of 32 bytes. A *key* holds
// the low `bits` bits of each byte of a row, end to end from the lowest bit of its first word.
#pragma once

#include <cstring>

#include "machine.h"

namespace cayley {

struct Packing {
  int bytes;  // of a row, without the padding
  int bits;
  int words;  // of a key
};

struct PortableBits {
  static uint64_t squeeze(uint64_t bytes, int bits) {
    uint64_t run = 0;
    for (int i = 0; i < 8; ++i) run |= (bytes >> 8 * i & 0xFF) << bits * i;
    return run;
  }
  static uint64_t spread(uint64_t run, int bits) {
    uint64_t bytes = 0;
    for (int i = 0; i < 8; ++i) bytes |= (run >> bits * i & ((1u << bits) - 1)) << 8 * i;
    return bytes;
  }
};

template <class Bits>
inline void pack_with(const Packing p, const uint8_t* row, uint64_t* key) {
  const uint64_t* const end = key + p.words;
  const int width = 8 * p.bits;
  uint64_t pending = 0;
  int filled = 0;
  for (int at = 0; at < p.bytes; at += 8) {
    uint64_t bytes;
    std::memcpy(&bytes, row + at, 8);
    const uint64_t run = Bits::squeeze(bytes, p.bits);
    pending |= run << filled;
    if ((filled += width) >= 64) {
      *key++ = pending;
      filled -= 64;
      pending = filled ? run >> (width - filled) : 0;
    }
  }
  if (key < end) *key = pending;
}

template <class Bits>
inline void unpack_with(const Packing p, const uint64_t* key, uint8_t* row) {
  for (int at = 0; at < p.bytes; at += 8) {
    const int word = at * p.bits / 64, shift = at * p.bits % 64;
    uint64_t run = key[word] >> shift;
    if (shift && word + 1 < p.words) run |= key[word + 1] << (64 - shift);
    const uint64_t bytes = Bits::spread(run, p.bits);
    std::memcpy(row + at, &bytes, 8);
  }
}

#ifdef CAYLEY_AVX2

CAYLEY_AVX2 __attribute__((flatten)) inline void pack_vector(const Packing p, const uint8_t* row,
                                                             uint64_t* key) {
  pack_with<VectorBits>(p, row, key);
}

CAYLEY_AVX2 __attribute__((flatten)) inline void unpack_vector(const Packing p, const uint64_t* key,
                                                               uint8_t* row) {
  unpack_with<VectorBits>(p, key, row);
}

// target[i] = table[indices[i]] for `count` bytes, rounded up to 32. The table is `blocks` times
// 16 bytes, of which the `first` are taken to be zero, as is all that lies beyond it.
CAYLEY_AVX2 inline void look_up_vector(const uint8_t* table, int blocks, const uint8_t* indices,
                                       int count, uint8_t* target, int first = 0) {
  const __m256i sixteen = _mm256_set1_epi8(16), outside = _mm256_set1_epi8(0x70);
  for (int at = 0; at < count; at += 32) {
    __m256i index = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(indices + at));
    __m256i found = _mm256_setzero_si256();
    index = _mm256_sub_epi8(index, _mm256_set1_epi8(16 * first));
    for (int block = first; block < blocks; ++block) {
      const __m256i part = _mm256_broadcastsi128_si256(
          _mm_loadu_si128(reinterpret_cast<const __m128i*>(table + 16 * block)));
      // Adding 0x70 sets the top bit, which selects zero, unless the index lies in this block.
      found = _mm256_or_si256(found, _mm256_shuffle_epi8(part, _mm256_adds_epu8(index, outside)));
      index = _mm256_sub_epi8(index, sixteen);
    }
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(target + at), found);
  }
}

// The same for 64 indices that are within those blocks. The table is read in steps of 128 bytes.
CAYLEY_AVX512 inline __m512i look_up_wide(const uint8_t* table, int blocks, __m512i indices) {
  const __m512i low =
      _mm512_permutex2var_epi8(_mm512_loadu_si512(table), indices, _mm512_loadu_si512(table + 64));
  if (blocks <= 8) return low;
  const __m512i high = _mm512_permutex2var_epi8(_mm512_loadu_si512(table + 128), indices,
                                                _mm512_loadu_si512(table + 192));
  return _mm512_mask_blend_epi8(_mm512_movepi8_mask(indices), low, high);
}

CAYLEY_AVX512 inline void look_up_wide(const uint8_t* table, int blocks, const uint8_t* indices,
                                       int count, uint8_t* target) {
  for (int at = 0; at < count; at += 64)
    _mm512_storeu_si512(target + at, look_up_wide(table, blocks, _mm512_loadu_si512(indices + at)));
}

// Sixteen rows of 32 bytes become 32 rows of sixteen.
CAYLEY_AVX2 inline void transpose_tile(const uint8_t* from, int from_stride, uint8_t* to, int to_stride) {
  __m256i rows[16], mixed[16];
  for (int i = 0; i < 16; ++i)
    rows[i] = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from + i * from_stride));
  for (int round = 0; round < 4; ++round) {  // each is a perfect shuffle
    for (int i = 0; i < 8; ++i) {
      mixed[2 * i] = _mm256_unpacklo_epi8(rows[i], rows[i + 8]);
      mixed[2 * i + 1] = _mm256_unpackhi_epi8(rows[i], rows[i + 8]);
    }
    for (int i = 0; i < 16; ++i) rows[i] = mixed[i];
  }
  for (int i = 0; i < 16; ++i) {
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to + i * to_stride), _mm256_castsi256_si128(rows[i]));
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to + (i + 16) * to_stride),
                     _mm256_extracti128_si256(rows[i], 1));
  }
}

// Every child of every key, for states of up to 16 cells that pack into one word. They never
// leave the registers. `controls` holds 32 bytes a move.
CAYLEY_AVX2 inline void expand_small_vector(const Packing p, const uint8_t* controls, int moves,
                                            const uint64_t* keys, int64_t count, uint64_t* children) {
  const int half = 8 * p.bits;
  for (int64_t i = 0; i < count; ++i) {
    const __m128i row = _mm_set_epi64x(VectorBits::spread(keys[i] >> half, p.bits),
                                       VectorBits::spread(keys[i], p.bits));
    for (int move = 0; move < moves; ++move) {
      const __m128i child = _mm_shuffle_epi8(
          row, _mm_loadu_si128(reinterpret_cast<const __m128i*>(controls + 32 * move)));
      *children++ = VectorBits::squeeze(_mm_cvtsi128_si64(child), p.bits) |
                    VectorBits::squeeze(_mm_extract_epi64(child, 1), p.bits) << half;
    }
  }
}

#else  // Never called, since `has_vectors` is false.

inline void pack_vector(Packing, const uint8_t*, uint64_t*) {}
inline void unpack_vector(Packing, const uint64_t*, uint8_t*) {}
inline void look_up_vector(const uint8_t*, int, const uint8_t*, int, uint8_t*) {}
inline void expand_small_vector(Packing, const uint8_t*, int, const uint64_t*, int64_t, uint64_t*) {}

#endif

#ifdef CAYLEY_NEON

// As `look_up`, for `count` rounded up to 16. The table is read in steps of 64 bytes.
inline void look_up_neon(const uint8_t* table, int size, const uint8_t* indices, int count,
                         uint8_t* target) {
  for (int at = 0; at < count; at += 16) {
    const uint8x16_t index = vld1q_u8(indices + at);
    uint8x16_t found = vdupq_n_u8(0);
    for (int first = 0; first < size; first += 64)
      found = vqtbx4q_u8(found, vld1q_u8_x4(table + first), vsubq_u8(index, vdupq_n_u8(first)));
    vst1q_u8(target + at, found);
  }
}

// Sixteen rows of sixteen bytes.
inline void transpose_neon(const uint8_t* from, int from_stride, uint8_t* to, int to_stride) {
  uint8x16_t rows[16], mixed[16];
  for (int i = 0; i < 16; ++i) rows[i] = vld1q_u8(from + i * from_stride);
  for (int round = 0; round < 4; ++round) {  // each is a perfect shuffle
    for (int i = 0; i < 8; ++i) {
      mixed[2 * i] = vzip1q_u8(rows[i], rows[i + 8]);
      mixed[2 * i + 1] = vzip2q_u8(rows[i], rows[i + 8]);
    }
    for (int i = 0; i < 16; ++i) rows[i] = mixed[i];
  }
  for (int i = 0; i < 16; ++i) vst1q_u8(to + i * to_stride, rows[i]);
}

#endif

// target[i] = table[indices[i]] for `count` bytes, a multiple of 64. The table has room for 256
// bytes, and every index is below `size`. The target may be the indices, but not the table.
inline void look_up(const uint8_t* table, int size, const uint8_t* indices, int count, uint8_t* target,
                    Instructions instructions) {
#ifdef CAYLEY_AVX2
  if (instructions == kAvx512) return look_up_wide(table, (size + 15) / 16, indices, count, target);
  if (instructions == kAvx2) return look_up_vector(table, (size + 15) / 16, indices, count, target);
#elif defined(CAYLEY_NEON)
  if (instructions == kNeon) return look_up_neon(table, size, indices, count, target);
#endif
  for (int i = 0; i < count; ++i) target[i] = table[indices[i]];
}

// Byte j of each of `count` rows goes to the column that begins at `columns + j * column_stride`.
inline void transpose(const uint8_t* rows, int count, int stride, uint8_t* columns, int column_stride,
                      Instructions instructions) {
  int row = 0;
#ifdef CAYLEY_AVX2
  for (; instructions != kPortable && row + 16 <= count; row += 16)
    for (int at = 0; at < stride; at += 32)
      transpose_tile(rows + row * stride + at, stride, columns + at * column_stride + row, column_stride);
#elif defined(CAYLEY_NEON)
  for (; instructions == kNeon && row + 16 <= count; row += 16)
    for (int at = 0; at < stride; at += 16)
      transpose_neon(rows + row * stride + at, stride, columns + at * column_stride + row, column_stride);
#endif
  for (; row < count; ++row)
    for (int at = 0; at < stride; ++at) columns[at * column_stride + row] = rows[row * stride + at];
}

inline void pack_portable(const Packing p, const uint8_t* row, uint64_t* key) {
  pack_with<PortableBits>(p, row, key);
}

inline void unpack_portable(const Packing p, const uint64_t* key, uint8_t* row) {
  unpack_with<PortableBits>(p, key, row);
}

}  // namespace cayley
