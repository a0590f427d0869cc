// A workgroup finds the rank that a run's wanted children stay within, a bit at a time. Of a wide
// layer it takes a sample, so the next may be a few percent off its width.
#version 450
#include "extensions.glsl"
#include "dispatch.glsl"
#include "beam.glsl"

const uint SHARE = 16, SAMPLE = SHARE * GROUP;  // quads
const uint PRECISION = 128;                     // it may take one in so many more than are wanted

// For each bit, 32 counters. Threads that added to one would wait for each other.
shared uint counts[32 * 32], bits;

uvec4 own[SHARE];

uint count_below(uint rank, uint bit) {
  uvec4 below = uvec4(0);
  [[unroll]] for (uint k = 0; k < SHARE; ++k) below += uvec4(lessThan(own[k], uvec4(rank)));
  atomicAdd(counts[32 * bit + LANE % 32], below.x + below.y + below.z + below.w);
  barrier();
  uint sum = 0;
  [[unroll]] for (uint k = 0; k < 32; ++k) sum += counts[32 * bit + k];
  return sum;
}

void main() {
  if (RUN.steps == 0) return;
  uint quads = quads_of(RUN.count), wanted = uint(float(RUN.width) * RUN.surplus), used = 0;
  for (uint i = LANE; i < 32 * 32; i += GROUP) counts[i] = 0;
  if (LANE == 0) bits = 0;
  [[unroll]] for (uint k = 0; k < SHARE; ++k) {
    uint i = k * GROUP + LANE, drawn = slot_among(i << 20 | scramble(i + RUN.cost * SAMPLE) >> 12, quads);
    own[k] = ranks(quads > SAMPLE ? drawn : min(i, quads - 1)) | NONE * uint(i >= quads);
    uvec4 valid = own[k] * uvec4(notEqual(own[k], uvec4(NONE)));
    used |= valid.x | valid.y | valid.z | valid.w;
  }
  barrier();
  if ((used & ~bits) != 0) atomicOr(bits, used);
  barrier();

  uint quota = quads > SAMPLE ? uint(float(wanted) * float(SAMPLE) / float(quads)) + 1 : wanted;
  uint cutoff = 0, within = NONE;  // the sample's ranks that are within it, once its open bits are set
  int bit = findMSB(bits) + 1;
  for (; bit >= 0 && within > quota + quota / PRECISION; --bit) {
    uint below = count_below(cutoff | 1u << bit, bit);
    if (below < quota) cutoff |= 1u << bit; else within = below;
  }
  if (LANE == 0) {
    RUN.cutoff = within == NONE ? NONE - 1 : cutoff | (1u << bit + 1) - 1;
    RUN.wanted = within == NONE ? 0 : wanted;
  }
}
