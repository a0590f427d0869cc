// Look-ups in one segment of a store: keys in `stored`, and their numbers in `slots` by open
// addressing. Keys are compared whole. The includer gives `words`, `slot_count`, and
// `sought(key, word)`, which reads the keys that are looked for.

uint home(uint key) {
  uvec2 hash = uvec2(0);
  for (uint word = 0; word < words; ++word) hash = stir(hash, sought(key, word));
  return slot_among(hash.y, slot_count);
}

bool is_stored_as(uint key, uint number) {
  for (uint word = 0; word < words; ++word)
    if (sought(key, word) != stored[number * words + word]) return false;
  return true;
}

// The number is carried round the loop. If it were only read inside, lavapipe would lose it for
// threads that leave before their neighbours.
uint number_of(uint key) {
  uint slot = home(key), number = slots[slot];
  while (number != NONE && !is_stored_as(key, number)) {
    slot = slot_after(slot, slot_count);
    number = slots[slot];
  }
  return number;
}
