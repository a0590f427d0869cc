// A workgroup adds some views' entries to the scores of PARENTS parents, if they are in `phase`.
// First a thread finds one parent's entry in one view. Then a thread adds up one quad, so that
// neighbouring threads read the same entry, and a parent costs one line of memory for each view.
// Tables that fill several bindings take a pass for each.
#version 450
#include "extensions.glsl"
#include "dispatch.glsl"
#include "beam.glsl"
#include "beam_rows.glsl"

layout(constant_id = 5) const uint PARENTS = 4;
layout(constant_id = 6) const uint LANES = 4;  // the moves of one pass
layout(constant_id = 7) const uint VIEW_SIZE = 1;
layout(constant_id = 8) const uint ENTRY_BYTES = 4;
layout(constant_id = 9) const bool ORDERED = false;
const uint VIEWS_AT_ONCE = 2048 / PARENTS, STRIDE = PARENTS + 4;

// For each phase and last move, a bit for each move that is no candidate.
layout(binding = 2) readonly buffer Barred { uint barred[]; };
// If ORDERED: for each token, the first with its label and the one after the last.
layout(binding = 3) readonly buffer Likes { uvec2 likes[]; };
// A view is its table's first entry, counted from the start of this binding and so perhaps wrapped
// below zero, and then each token's number and radix, 16 bits each.
layout(binding = 4) readonly buffer Views { uint views[]; };
layout(binding = 5) readonly buffer Digits { uint8_t digits[]; };  // by view, token and cell
layout(binding = 6) readonly buffer Lanes { uint lanes[]; };       // the byte of each view and move
layout(binding = 7) readonly buffer Entries { uint8_t entries[]; };

shared uint8_t places[TOKENS * STRIDE];
shared uvec4 offsets[VIEWS_AT_ONCE * PARENTS / 4];
shared bool concerned;

uint cell_of(Row row, uint token) { return uint(Bytes(row.page).at[4 * row.first + token]); }

// Like tokens are numbered in the order of their cells.
uint ordered(Row row, uint token, uint cell) {
  uint number = likes[token].x;
  for (uint like = number; like < likes[token].y; ++like) number += uint(cell_of(row, like) < cell);
  return number;
}

void find_tokens(uint first, uint count) {
  Row tile = row_of(RUN.cost, first);
  for (uint i = LANE; i < PARENTS * WORDS; i += GROUP) {
    uint parent = i / WORDS, word = i % WORDS;
    Row row = Row(tile.page, tile.first + min(parent, count - 1) * WORDS);
    uint four = word_of(row, word);
    [[unroll]] for (uint token = 4 * word, k = 0; k < 4; ++k, ++token, four >>= 8)
      if (token < TOKENS)
        places[(ORDERED ? ordered(row, token, four & 255) : token) * STRIDE + parent] = uint8_t(four);
  }
}

uint offset_of(uint parent, uint view) {
  uint index = 0, at = view * (VIEW_SIZE + 1);
  [[unroll]] for (uint k = 0; k < VIEW_SIZE; ++k) {
    uint both = views[at + 1 + k], cell = uint(places[(both & 0xFFFF) * STRIDE + parent]);
    index = index * (both >> 16) + uint(digits[(view * VIEW_SIZE + k) * CELLS + cell]);
  }
  return min(index + views[at], zero_entry) * ENTRY_BYTES;
}

uvec4 add_up(uint four, uint move, bool used) {
  uvec4 sums = uvec4(0);
  for (uint first = first_view; first < end_view; first += VIEWS_AT_ONCE) {
    uint count = min(VIEWS_AT_ONCE, end_view - first);
    barrier();
    for (uint i = LANE; i < count * PARENTS; i += GROUP)
      offsets[i / 4][i % 4] = offset_of(i % PARENTS, first + i / PARENTS);
    barrier();
    for (uint view = 0; view < (used ? count : 0); ++view) {
      uvec4 at = offsets[view * (PARENTS / 4) + four] + lanes[(first + view) * MOVES + move];
      sums += uvec4(entries[at.x], entries[at.y], entries[at.z], entries[at.w]);
    }
  }
  return sums;
}

// A later phase outranks an earlier one.
uint first_score(Row row, uint move) {
  uint own = phase_of(row), mask = own * (MOVES + 1) + last_move_of(row);
  bool allowed = (barred[mask * divided_up(MOVES, 32) + move / 32] >> move % 32 & 1) == 0;
  return allowed ? PHASES - 1 - own << 16 : NONE;
}

void forget() {
  uint slots = RUN.slots, seen = RUN.seen;
  if (WORKGROUP >= divided_up(slots, FORGOTTEN)) return;
  for (uint slot = WORKGROUP * FORGOTTEN + LANE; slot < min((WORKGROUP + 1) * FORGOTTEN, slots); slot += GROUP)
    PAIR(seen, slot) = uvec2(NONE);
}

void main() {
  if (RUN.steps == 0) return;
  if (RUN.age == 0 && fresh_scores != 0 && first_move == 0) forget();
  uint first = WORKGROUP * PARENTS;
  if (first >= RUN.count) return;
  uint count = min(PARENTS, RUN.count - first), cost = RUN.cost;
  if (PHASES > 1) {
    if (LANE == 0) concerned = false;
    barrier();
    if (LANE < count && phase_of(row_of(cost, first + LANE)) == phase) concerned = true;
    barrier();
  }
  uint four = LANE / LANES, move = first_move + LANE % LANES;
  bool used = 4 * four < count && move < MOVES;
  uvec4 sums = uvec4(0);
  if (PHASES == 1 || concerned) {
    find_tokens(first, count);
    sums = add_up(four, move, used);
  }
  if (!used) return;

  uint quad = (first / 4 + four) * MOVES + move;
  uvec4 scores = fresh_scores != 0 ? uvec4(NONE) : QUAD(RUN.scores, quad);
  [[unroll]] for (uint k = 0; k < 4; ++k) {
    if (4 * four + k >= count) continue;
    Row row = row_of(cost, first + 4 * four + k);
    if (fresh_scores != 0) scores[k] = first_score(row, move);
    if (scores[k] != NONE && (PHASES == 1 || phase_of(row) == phase))
      scores[k] += min(sums[k], 0xFFFF - (scores[k] & 0xFFFF));
  }
  QUAD(RUN.scores, quad) = scores;
  if (quad % 8 == 0) UINT(RUN.winners, quad / 8) = 0;
}
