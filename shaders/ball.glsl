// The goal ball is a table of hashes, by open addressing. A slot's lowest bits say how far inside
// the ball's edge its state is. The host looks at each state that seems to have arrived.

const uint DEPTHS = 8;  // that are told apart

uvec2 ball_print(uvec2 hash) { return uvec2(min(hash.x, NONE - 1), hash.y & ~(DEPTHS - 1)); }
