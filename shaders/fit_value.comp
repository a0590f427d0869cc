// Each step of a walk is pulled toward raising the value, the harder the less it does so.
#version 450
#include "extensions.glsl"
#include "dispatch.glsl"
#include "fitting.glsl"

const uint LONGEST = 128, PULL_BITS = 13;

layout(binding = 2) readonly buffer Weights { int weights[]; };
layout(binding = 3) writeonly buffer Changes { int changes[]; };

shared int values[LONGEST];

int pull_on(uint state) {
  if (state == 0 || state == states) return 0;
  return pulls[clamp((values[state] - values[state - 1] >> PULL_BITS) + 512, 0, 1023)];
}

void main() {
  uint walk = gl_WorkGroupID.x, first = first_offset(block * walks + walk), bands = GROUP / states;
  if (LANE < states) values[LANE] = 0;
  barrier();
  int sum = 0;
  for (uint i = LANE; LANE < bands * states && i < views * states; i += bands * states)
    sum += weights[offsets[first + i]];
  atomicAdd(values[LANE % states], sum);
  barrier();
  if (LANE < states) changes[(COPY * walks + walk) * states + LANE] = pull_on(LANE) - pull_on(LANE + 1);
}
