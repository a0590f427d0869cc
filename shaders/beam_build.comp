// A workgroup writes the rows and the trail of one tile's winners, in order, so that siblings stay
// side by side. A thread writes one uint of a row at a time.
#version 450
#include "extensions.glsl"
#include "dispatch.glsl"
#include "beam.glsl"
#include "beam_rows.glsl"
#include "scan.glsl"

shared uint winners[LARGEST_TILE], winner_count, first_place;

void list_winners() {
  uint word = WORKGROUP * (tile_size / 32) + LANE, marks = 0, earlier = 0;
  if (LANE < tile_size / 32 && word < divided_up(quads_of(RUN.count), 8)) marks = UINT(RUN.winners, word);
  if (LANE == 0) first_place = UINT(RUN.tallies, WORKGROUP);
  for (uint group = LANE; group < WORKGROUP / GROUP; group += GROUP) earlier += UINT(RUN.totals, group);
  uint place = sum_before(bitCount(marks));
  if (earlier != 0) atomicAdd(first_place, earlier);
  for (; marks != 0; marks &= marks - 1) winners[place++] = 32 * word + findLSB(marks);
  if (LANE == GROUP - 1) winner_count = place;
  barrier();
}

uint child_word(uint child, uint word) {
  uint four = word_of(row_of(RUN.cost, parent_of(child)), word), move = move_of(child), made = 0;
  [[unroll]] for (uint k = 0; k < 4; ++k)
    if (4 * word + k < TOKENS) made |= stepped(four >> 8 * k & 255, move) << 8 * k;
  if (word == WORDS - 1) made |= (move << PHASE_BITS | (PHASES > 1 ? UINT(RUN.scores, child) >> 32 - PHASE_BITS : 0)) << 16;
  return made;
}

void main() {
  uint tiles = tiles_of(RUN.count);
  if (RUN.steps == 0 || WORKGROUP >= tiles) return;
  list_winners();
  uint first = first_place, count = min(winner_count, RUN.room - min(first, RUN.room));
  if (LANE == 0 && WORKGROUP == tiles - 1) RUN.fresh = first + winner_count;
  for (uint i = LANE; i < count; i += GROUP) UINT(RUN.trail, first + i) = winners[i];
  for (uint i = LANE; i < count * WORDS; i += GROUP) {
    Row row = row_of(RUN.cost + 1, first + i / WORDS);
    Uints(row.page).at[row.first + i % WORDS] = child_word(winners[i / WORDS], i % WORDS);
  }
}
