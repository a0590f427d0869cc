// A thread takes one quad. Pass 0 counts the children under the cutoff and at it. Pass 1 lists the
// former in order, so that siblings stay side by side, and then a stretch of the latter that the
// seed picks.
#version 450
#include "dispatch.glsl"
#include "beam.glsl"
#include "scan.glsl"

uint count(bvec4 flags) { return uint(flags.x) + uint(flags.y) + uint(flags.z) + uint(flags.w); }

void main() {
  uint live = RUN.steps == 0 || RUN.taken == 0 ? 0 : RUN.count * quads;
  if (GROUP_START >= live) {
    if (pass == 0 && LANE == 0) GROUP_TOTAL = uvec2(0);
    return;
  }
  uvec4 four = INDEX < live ? quad_scores(INDEX) : uvec4(BARRED), cutoff = uvec4(RUN.cutoff);
  uvec2 own = uvec2(count(lessThan(four, cutoff)), count(equal(four, cutoff)));
  uvec2 before = sum_before(own);
  if (pass == 0) {
    if (LANE == GROUP - 1) GROUP_TOTAL = before + own;
    return;
  }
  before += GROUP_TOTAL;
  for (uint i = 0; i < 4; ++i) {
    uint place = NONE;
    if (four[i] < cutoff.x) place = before.x++;
    if (four[i] == cutoff.x) {
      uint turn = slot_among(scramble(RUN.seed + RUN.cost), RUN.ties);
      place = RUN.below + (before.y++ + turn) % RUN.ties;
    }
    if (place < RUN.taken) chosen[MEMBER * chosen_room + place].x = 4 * INDEX + i;
  }
}
