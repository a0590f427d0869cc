// A thread copies one weight or, if `ending`, replaces it by the sum of its copies' changes.
#version 450
#include "dispatch.glsl"

layout(push_constant) uniform Constants { RANGE, weight_count, copies, ending; };
layout(binding = 0) buffer Originals { int originals[]; };
layout(binding = 1) buffer Weights { int weights[]; };

void main() {
  if (THREAD >= end_thread) return;
  int original = originals[THREAD], sum = 0;
  for (uint at = THREAD; at < copies * weight_count; at += weight_count)
    if (ending != 0) sum += weights[at] - original; else weights[at] = original;
  if (ending != 0) originals[THREAD] = sum;
}
