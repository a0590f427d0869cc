// Zobrist hashes of children, by their cosets: states that a phase takes for the same.

// For each phase, token and cell. Like tokens have like keys.
layout(binding = 2) readonly buffer Zobrist { uvec2 zobrist[]; };
// For each phase: the hash of the subgroup in which it ends, and the range of that one's levels.
layout(binding = 3) readonly buffer Targets { uvec4 targets[]; };
// For each level of a stabiliser chain, the range of its transversal's elements.
layout(binding = 4) readonly buffer Levels { uvec2 levels[]; };
// Each element is the image of the level's base, and then that of each token.
layout(binding = 5) readonly buffer Transversals { uint8_t transversals[]; };

const uint LAST = PHASES - 1;

uvec2 key_of(uint phase, uint token, uint cell) { return zobrist[(phase * TOKENS + token) * CELLS + cell]; }

uvec2 state_hash(Row parent, uint move) {
  uvec2 hash = uvec2(0);
  [[unroll]] for (uint word = 0; word < WORDS; ++word) {
    uint four = word_of(parent, word);
    [[unroll]] for (uint token = 4 * word, k = 0; k < 4; ++k, ++token, four >>= 8)
      if (token < TOKENS) hash ^= key_of(LAST, token, stepped(four & 255, move));
  }
  return hash;
}

// That of the coset's least element.
uvec2 coset_hash(Row parent, uint move, uint phase) {
  uint8_t cells[2 * TOKENS];
  uint now = 0;
  for (uint token = 0; token < TOKENS; ++token)
    cells[token] = uint8_t(stepped(word_of(parent, token / 4) >> token % 4 * 8 & 255, move));
  for (uint level = targets[phase].z; level < targets[phase].w; ++level, now ^= TOKENS) {
    uint least = NONE;
    for (uint element = levels[level].x; element < levels[level].y; ++element)
      least = min(least, uint(cells[now + transversals[element * (TOKENS + 1)]]) << 16 | element);
    uint images = (least & 0xFFFF) * (TOKENS + 1) + 1;
    [[unroll]] for (uint token = 0; token < TOKENS; ++token)
      cells[(now ^ TOKENS) + token] = cells[now + transversals[images + token]];
  }
  uvec2 hash = uvec2(0);
  for (uint token = 0; token < TOKENS; ++token) hash ^= key_of(phase, token, cells[now + token]);
  return hash;
}

// Moves the child on to the first phase that it has not ended. Before the last, a coset is kept in
// a few copies, which lead to different ends.
uvec2 hash_of(Row parent, uint move, inout uint phase) {
  uvec2 own = state_hash(parent, move), coset = own;
  while (phase < LAST && (coset = coset_hash(parent, move, phase)) == targets[phase].xy) ++phase;
  return phase == LAST ? own : stir(stir(uvec2(own.x % RUN.copies, phase), coset.x), coset.y);
}
