// Finds where cycles end, without making their states. The cycles of the plan are equally long.
// A thread takes one step of one word through some laps, until it shows the origin.
#version 450
#include "dispatch.glsl"

layout(push_constant) uniform Constants { RANGE, cells, cycles, span, laps_a_thread; };
layout(binding = 0) readonly buffer Laps { uint laps[]; };
layout(binding = 3) buffer Moves { uint moves[]; };  // for each cycle, that length at first

#include "plan.glsl"

bool shows_origin(uint lap, uint steps) {
  for (uint cell = 0; cell < cells; ++cell)
    if (plan[laps[lap * cells + prefixes[steps + cell]]] != plan[cell]) return false;
  return true;
}

void main() {
  if (THREAD >= end_thread) return;
  uint step = THREAD % span, cycle = THREAD / span % cycles, lap = THREAD / span / cycles * laps_a_thread;
  uint first = first_lap(cycle), steps = prefix(cycle, step), known = moves[cycle];
  for (uint end = lap + laps_a_thread; lap < end && lap * span + step < known; ++lap)
    if (lap + step != 0 && shows_origin(first + lap, steps)) {
      atomicMin(moves[cycle], lap * span + step);
      return;
    }
}
