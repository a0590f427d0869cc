// Empties the table of the states seen lately, if its time has come.
#version 450
#include "extensions.glsl"
#include "dispatch.glsl"
#include "beam.glsl"

void main() {
  if (RUN.steps == 0 || RUN.age != 0) return;
  uint first = WORKGROUP * FORGOTTEN, end = min(first + FORGOTTEN, RUN.slots), seen = RUN.seen;
  for (uint slot = first + LANE; slot < end; slot += GROUP) PAIR(seen, slot) = uvec2(NONE);
}
