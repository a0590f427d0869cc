// Key i bids `count + i`, and is marked with the slot that it bid for. A slot only ever passes
// between equal keys, so no thread has to wait for another.
#version 450
#include "dispatch.glsl"
#include "store.glsl"

bool equals_holder(uint key, uint holder) {
  if (holder < count) return is_stored_as(key, holder);
  for (uint word = 0; word < words; ++word)
    if (sought(key, word) != sought(holder - count, word)) return false;
  return true;
}

uint claim(uint key) {
  uint bid = count + key;
  for (uint slot = home(key);; slot = slot_after(slot, slot_count)) {
    uint holder = atomicCompSwap(slots[slot], NONE, bid);
    if (holder == NONE) return slot;
    if (equals_holder(key, holder)) return atomicMin(slots[slot], bid) > bid ? slot : NONE;
  }
}

void main() {
  if (THREAD < end_thread) marks[THREAD] = marks[THREAD] == NONE ? claim(THREAD) : NONE;
}
