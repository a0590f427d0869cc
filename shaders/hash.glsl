// A 64-bit hash of a run of uints. It starts from `uvec2(0)`.

uint scramble(uint x) {
  x = (x ^ x >> 16) * 0x85EBCA6Bu;
  x = (x ^ x >> 13) * 0xC2B2AE35u;
  return x ^ x >> 16;
}

uvec2 stir(uvec2 hash, uint word) {
  uint x = scramble((hash.x ^ word) + 0x9E3779B9u);
  return uvec2(x, scramble(hash.y + x));
}

// One of `count` slots, evenly.
uint slot_among(uint hash, uint count) {
  uint high, low;
  umulExtended(hash, count, high, low);
  return high;
}

uint slot_after(uint slot, uint count) { return slot + 1 < count ? slot + 1 : 0; }
