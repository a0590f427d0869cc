// A thread adds up some views' entries for one quad. Neighbouring threads read the same entry, so
// a parent costs one line of memory for each view. Tables that fill several buffers take a pass
// for each.
//
// A view is its table's first entry, counted from the start of this buffer and so perhaps wrapped
// below zero; then for each move the byte of an entry that it reads; then for each token its number
// and radix, 16 bits each, followed by a byte for each cell: the token's digit when it is there.
#version 450
#include "dispatch.glsl"
#include "beam.glsl"

const uint FIRST = 1, LAST = 2;  // the bits of `pass`
const uint MOST_CELLS = 256;

uint token_cells[MOST_CELLS / 4], next_tokens[MOST_CELLS / 4];  // bytes

uint byte_of(uint four, uint index) { return four >> 8 * (index & 3) & 255; }

void find_tokens(uint cost, uint key) {
  for (uint i = 0; 4 * i < cells; ++i) {
    token_cells[i] = 0;
    if (distinct == 0) next_tokens[i] = 0;
  }
  for (uint cell = 0; cell < cells; ++cell) {
    uint token = label(cost, key, cell);
    if (distinct == 0) {
      uint earlier = next_tokens[token >> 2];
      next_tokens[token >> 2] = earlier + (1u << 8 * (token & 3));
      token = guide[moves + token] + byte_of(earlier, token);
    }
    token_cells[token >> 2] |= cell << 8 * (token & 3);
  }
}

uvec4 consult(uint view, uint quad) {
  uint index = 0, at = view + 1 + quads;
  for (uint i = 0; i < view_size; ++i, at += 1 + (cells + 3) / 4) {
    uint both = guide[at], token = both & 0xFFFF, cell = byte_of(token_cells[token >> 2], token);
    index = index * (both >> 16) + byte_of(guide[at + 1 + (cell >> 2)], cell);
  }
  index += guide[view];
  if (index >= entry_count) return uvec4(0);
  uvec4 lanes = uvec4(guide[view + 1 + quad]) >> uvec4(0, 8, 16, 24) & 255, fours;
  if (entry_words == 1) {
    fours = uvec4(entries[index]);
  } else {
    uvec4 at = index * entry_words + (lanes >> 2);
    fours = uvec4(entries[at.x], entries[at.y], entries[at.z], entries[at.w]);
  }
  return fours >> 8 * (lanes & 3) & 255;
}

void forget() {
  for (uint i = INDEX; i < 2 * seen_room; i += span) seen[2 * MEMBER * seen_room + i] = NONE;
}

void main() {
  if (RUN.steps == 0) return;
  if ((pass & FIRST) != 0 && RUN.forget != 0) forget();
  uint parent = INDEX / quads, quad = INDEX % quads, cost = RUN.cost;
  if (parent >= RUN.count) return;

  find_tokens(cost, key_at(parent));
  uvec4 sums = (pass & FIRST) != 0 ? uvec4(0) : quad_scores(INDEX);
  uint view_words = 1 + quads + view_size * (1 + (cells + 3) / 4);
  for (uint view = first_view; view < end_view; ++view)
    sums += consult(moves + cells + view * view_words, quad);
  sums = min(sums, bins - 1);

  if ((pass & LAST) != 0) {
    uint undoing = cost == 0 ? NONE : guide[last_moves[MEMBER * layer_room + parent]];
    uvec4 four = 4 * quad + uvec4(0, 1, 2, 3);
    sums |= BARRED * (uvec4(greaterThanEqual(four, uvec4(moves))) | uvec4(equal(four, uvec4(undoing))));
    for (uint i = 0; i < 4; ++i)
      if (sums[i] != BARRED) atomicAdd(histogram[MEMBER * bins + sums[i]], 1);
  }
  scores[MEMBER * layer_room * quads + INDEX] = sums.xz | sums.yw << 16;
}
