// Adds each state's change to all the weights that it read.
#version 450
#include "extensions.glsl"
#include "dispatch.glsl"
#include "fitting.glsl"

layout(binding = 2) buffer Weights { int weights[]; };
layout(binding = 3) readonly buffer Changes { int changes[]; };

void main() {
  uint walk = gl_WorkGroupID.x, first = first_offset(block * walks + walk), bands = GROUP / states;
  int change = changes[(COPY * walks + walk) * states + LANE % states];
  if (change == 0 || LANE >= bands * states) return;
  for (uint i = LANE; i < views * states; i += bands * states) atomicAdd(weights[offsets[first + i]], change);
}
