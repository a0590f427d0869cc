// One thread follows a run's node back through one buffer of the trail, from the cost `span`.
// `pass` is the run's number.
#version 450
#include "dispatch.glsl"
#include "beam.glsl"

layout(binding = 15) writeonly buffer Path { uint path[]; };

void main() {
  if (THREAD >= end_thread) return;
  uint node = runs[pass].node, cost = span;
  do {
    uint child = trail[trail_at(pass, cost) + node];
    path[--cost] = child % (4 * quads);
    node = child / (4 * quads);
  } while (cost % trail_steps != 0);
  runs[pass].node = node;
}
