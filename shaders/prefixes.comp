// A thread follows one cell's token through one word. The permutations are the moves' inverses,
// which say where a token goes.
#version 450
#include "dispatch.glsl"

layout(push_constant) uniform Constants { RANGE, cells, cycles, span; };

#include "moves.glsl"
#include "plan.glsl"

void main() {
  if (THREAD >= end_thread) return;
  uint cycle = THREAD / cells, source = THREAD % cells, cell = source;
  prefixes[prefix(cycle, 0) + cell] = source;
  for (uint step = 0; step < span; ++step) {
    cell = image(move_at(cycle, step), cell);
    prefixes[prefix(cycle, step + 1) + cell] = source;
  }
}
