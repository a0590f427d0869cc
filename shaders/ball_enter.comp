// A thread enters one of the host's keys in the goal ball.
#version 450
#include "extensions.glsl"
#include "dispatch.glsl"
#include "ball.glsl"

layout(push_constant) uniform Constants {
  RANGE, cells, width, words, page_bits, slots, first_number,
  ends[DEPTHS - 1];  // of the layers within the ball's edge, from there inward
};
layout(binding = 0) readonly buffer Pages { uvec2 pages[]; };
layout(binding = 1) readonly buffer Keys { uint keys[]; };
layout(binding = 2) readonly buffer Zobrist { uvec2 zobrist[]; };  // for each label and cell

#include "hash.glsl"
#include "keys.glsl"
#include "pages.glsl"
LABEL_READER(label, keys)

void main() {
  if (THREAD >= end_thread) return;
  uvec2 hash = uvec2(0);
  for (uint cell = 0; cell < cells; ++cell) hash ^= zobrist[label(THREAD, cell) * cells + cell];
  uvec2 print = ball_print(hash);
  [[unroll]] for (uint depth = 0; depth < DEPTHS - 1; ++depth) print.y += uint(first_number + THREAD < ends[depth]);
  for (uint slot = slot_among(hash.y, slots);; slot = slot_after(slot, slots))
    if (atomicCompSwap(UINT(0, 2 * slot), NONE, print.x) == NONE) {
      UINT(0, 2 * slot + 1) = print.y;
      return;
    }
}
