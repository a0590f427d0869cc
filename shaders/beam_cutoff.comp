// A workgroup finds the least score that a run's wanted children stay within, and clears its
// histogram for the next step.
#version 450
#include "dispatch.glsl"
#include "beam.glsl"
#include "scan.glsl"

shared uint children;

void main() {
  if (RUN.steps == 0) return;
  uint share = (bins + GROUP - 1) / GROUP, base = MEMBER * bins;
  uint first = min(bins, LANE * share), end = min(bins, first + share), own = 0;
  for (uint score = first; score < end; ++score) own += histogram[base + score];
  uint below = sum_before(uvec2(own, 0)).x;
  if (LANE == GROUP - 1) children = below + own;
  barrier();

  uint taken = min(children, min(chosen_room, uint(float(RUN.width) * RUN.surplus)));
  if (LANE == 0) {
    RUN.taken = taken;
    RUN.least = NONE;
    if (RUN.forget != 0) RUN.forget = RUN.remembered = RUN.bids = 0;
  }
  for (uint score = first; own != 0 && score < end; ++score) {
    uint ties = histogram[base + score];
    histogram[base + score] = 0;
    if (below < taken && taken <= below + ties) {
      RUN.cutoff = score;
      RUN.below = below;
      RUN.ties = ties;
    }
    below += ties;
  }
}
