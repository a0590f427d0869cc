// Counts each cycle's distinct states. A thread enters one state in its cycle's own hash table,
// which has two slots for each.
#version 450
#include "dispatch.glsl"

layout(push_constant) uniform Constants { RANGE, cells, cycles, span, words; };
layout(binding = 0) buffer Slots { uint slots[]; };
layout(binding = 3) readonly buffer Keys { uint keys[]; };
layout(binding = 4) buffer Counts { uint counts[]; };

#include "hash.glsl"
#include "plan.glsl"

bool same(uint a, uint b) {
  for (uint word = 0; word < words; ++word)
    if (keys[a * words + word] != keys[b * words + word]) return false;
  return true;
}

void main() {
  if (THREAD >= end_thread) return;
  uint cycle = cycle_of(THREAD), first = 2 * first_state(cycle), room = 2 * first_state(cycle + 1) - first;
  uvec2 hash = uvec2(0);
  for (uint word = 0; word < words; ++word) hash = stir(hash, keys[THREAD * words + word]);
  for (uint slot = slot_among(hash.y, room);; slot = slot_after(slot, room)) {
    uint holder = atomicCompSwap(slots[first + slot], NONE, THREAD);
    if (holder == NONE) atomicAdd(counts[cycle], 1);
    if (holder == NONE || same(holder, THREAD)) return;
  }
}
