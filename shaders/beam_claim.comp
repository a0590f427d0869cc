// A chosen child bids for the slot of its hash. Bids rise from step to step and the lowest stands,
// so a state that was seen lately wins nothing. A collision loses a state, but no proof rests on a
// beam. A fingerprint holds the low bits of its home slot, so even a collision does not depend on
// the order of the threads.
#version 450
#include "dispatch.glsl"
#include "beam.glsl"

void main() {
  if (RUN.steps == 0 || INDEX >= RUN.taken) return;
  uint child = chosen[MEMBER * chosen_room + INDEX].x, cost = RUN.cost;
  uint key = key_at(child / (4 * quads)), move = child % (4 * quads);
  uvec2 hash = uvec2(0);
  for (uint word = 0; word < words; ++word) hash = stir(hash, child_word(cost, key, move, word));

  uint slot = slot_among(hash.y, seen_room), print = hash.x >> 9 << 8 | slot & 255, at;
  for (;; slot = slot_after(slot, seen_room)) {
    at = 2 * (MEMBER * seen_room + slot);
    uint holder = atomicCompSwap(seen[at], NONE, print);
    if (holder == NONE || holder == print) break;
  }
  atomicMin(seen[at + 1], RUN.bids + INDEX);
  chosen[MEMBER * chosen_room + INDEX].y = at + 1;
}
