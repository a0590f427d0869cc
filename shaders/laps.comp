// A thread traces one cell of one cycle back to the origin, for the laps from `from_lap` to before
// `to_lap`. It goes on from where an earlier dispatch left off.
#version 450
#include "dispatch.glsl"

layout(push_constant) uniform Constants { RANGE, cells, cycles, span, from_lap, to_lap; };
layout(binding = 0) buffer Laps { uint laps[]; };

#include "plan.glsl"

void main() {
  if (THREAD >= end_thread) return;
  uint cycle = THREAD / cells, cell = THREAD % cells;
  uint first = first_lap(cycle), end = min(first + to_lap, first_lap(cycle + 1));
  uint lap = first + from_lap, whole = prefix(cycle, span);
  if (lap >= end) return;
  uint source = from_lap == 0 ? cell : prefixes[whole + laps[(lap - 1) * cells + cell]];
  for (; lap < end; ++lap) {
    laps[lap * cells + cell] = source;
    source = prefixes[whole + source];
  }
}
