// One thread draws a walk's moves. Then each follows a token, and then each finds some weights.
// `block` is the first of those that are walked.
#version 450
#include "extensions.glsl"
#include "dispatch.glsl"
#include "fitting.glsl"
#include "hash.glsl"

layout(constant_id = 0) const uint CELLS = 1;
layout(constant_id = 1) const uint MOVES = 1;
layout(constant_id = 2) const uint POOL = 1;
layout(constant_id = 3) const uint SKIPPED = 0;  // steps before the first state
layout(constant_id = 4) const uint STATES = 1;
layout(constant_id = 5) const uint VIEW_SIZE = 1;
const uint FACTORS = POOL > 1 ? 3 : 1;

layout(binding = 2) readonly buffer Steps { uint8_t steps[]; };  // the moves, and then the pool
layout(binding = 3) readonly buffer Odds { uint odds[]; };
layout(binding = 4) readonly buffer Views { uint records[]; };  // as in beam_score.comp
layout(binding = 5) readonly buffer Digits { uint8_t digits[]; };

shared uint8_t path[SKIPPED + STATES], places[STATES * CELLS];

uint draw(uint stream, uint number) { return scramble(stream + number * 0x9E3779B9u); }

void draw_moves(uint stream) {
  for (uint step = 0, before = MOVES, last = MOVES; step < SKIPPED + STATES; ++step) {
    uint first = (before * (MOVES + 1) + last) * MOVES, luck = draw(stream, FACTORS + step), move = 0;
    [[unroll]] for (uint other = 0; other + 1 < MOVES; ++other) move += uint(odds[first + other] <= luck);
    path[step] = uint8_t(move), before = last, last = move;
  }
}

void main() {
  uint walk = gl_WorkGroupID.x, stream = scramble(seeds[COPY] ^ scramble(block * walks + walk));
  if (LANE == 0) draw_moves(stream);
  barrier();
  if (LANE < CELLS) {
    uint cell = LANE;
    for (uint factor = 0; factor < FACTORS; ++factor) cell = steps[(MOVES + draw(stream, factor) % POOL) * CELLS + cell];
    for (uint step = 0; step < SKIPPED + STATES; ++step) {
      if (step >= SKIPPED) places[(step - SKIPPED) * CELLS + LANE] = uint8_t(cell);
      cell = steps[path[step] * CELLS + cell];
    }
  }
  barrier();
  for (uint i = LANE; i < views * STATES; i += GROUP) {
    uint view = i / STATES, at = view * (VIEW_SIZE + 1), index = 0;
    [[unroll]] for (uint k = 0; k < VIEW_SIZE; ++k) {
      uint both = records[at + 1 + k], cell = places[i % STATES * CELLS + (both & 0xFFFF)];
      index = index * (both >> 16) + digits[(view * VIEW_SIZE + k) * CELLS + cell];
    }
    offsets[first_offset(walk) + i] = COPY * weight_count + records[at] + index;
  }
}
