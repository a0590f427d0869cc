// A workgroup finds the rank that a run's wanted children stay within, a bit at a time. Of a wide
// layer it takes a sample, so the next may be a few percent off its width.
#version 450
#include "extensions.glsl"
#include "dispatch.glsl"
#include "beam.glsl"

const uint SHARE = 16, SAMPLE = SHARE * GROUP;  // quads

shared uint counts[32];

void main() {
  if (RUN.steps == 0) return;
  uint quads = quads_of(RUN.count), wanted = uint(float(RUN.width) * RUN.surplus);
  uvec4 own[SHARE];
  [[unroll]] for (uint k = 0; k < SHARE; ++k) {
    uint i = k * GROUP + LANE;
    if (quads > SAMPLE) i = slot_among(i << 20 | scramble(i + RUN.cost * SAMPLE) >> 12, quads);
    own[k] = i < quads ? ranks(i) : uvec4(NONE);
  }
  if (LANE < 32) counts[LANE] = 0;
  barrier();

  uint quota = quads > SAMPLE ? uint(float(wanted) * float(SAMPLE) / float(quads)) + 1 : wanted;
  uint cutoff = 0;
  for (int bit = 31; bit >= 0; --bit) {
    uvec4 below = uvec4(0), trial = uvec4(cutoff | 1u << bit);
    [[unroll]] for (uint k = 0; k < SHARE; ++k) below += uvec4(lessThan(own[k], trial));
    atomicAdd(counts[bit], below.x + below.y + below.z + below.w);
    barrier();
    if (counts[bit] < quota) cutoff = trial.x;
  }
  if (LANE == 0) {
    RUN.cutoff = min(cutoff, NONE - 1);
    RUN.wanted = cutoff == NONE ? 0 : wanted;
  }
}
