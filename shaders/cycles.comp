// A thread writes one uint of one state of a cycle.
#version 450
#include "dispatch.glsl"

layout(push_constant) uniform Constants { RANGE, cells, cycles, span, width, words; };
layout(binding = 0) readonly buffer Laps { uint laps[]; };
layout(binding = 3) writeonly buffer Keys { uint keys[]; };

#include "keys.glsl"
#include "plan.glsl"

void main() {
  if (THREAD >= end_thread) return;
  uint state = THREAD / words, word = THREAD % words;
  uint cycle = cycle_of(state), played = state - first_state(cycle);
  uint lap = (first_lap(cycle) + played / span) * cells, steps = prefix(cycle, played % span);
  uint bits = 0;
  for (uint cell = first_cell(word), end = end_cell(word); cell < end; ++cell)
    bits |= placed(plan[laps[lap + prefixes[steps + cell]]], cell, word);
  keys[THREAD] = bits;
}
