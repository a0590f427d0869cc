// A state's row has a byte for each token, the cell that it is in. Its last 16 bits hold its
// phase, and above that the move that led to it, or else MOVES.

layout(constant_id = 0) const uint MOVES = 1;
layout(constant_id = 1) const uint TOKENS = 1;
layout(constant_id = 2) const uint CELLS = 1;
layout(constant_id = 3) const uint PHASES = 1;
layout(constant_id = 4) const uint ROW_BITS = 2;  // a row takes up to `1 << ROW_BITS` bytes
const uint WORDS = (TOKENS + 5) / 4, PHASE_BITS = 3;

// For each cell and move, where a token goes. Neighbouring states mostly have it in the same cell.
layout(binding = 1) readonly buffer Steps { uint8_t steps[]; };

struct Row {
  uvec2 page;
  uint first;
};

Row row_of(uint cost, uint state) {
  uint layer = cost == 0 ? RUN.start : cost % 2 == 0 ? RUN.even : RUN.odd;
  return Row(PAGE(layer, state, ROW_BITS), IN_PAGE(state, ROW_BITS) * WORDS);
}

uint word_of(Row row, uint word) { return Uints(row.page).at[row.first + word]; }
uint phase_of(Row row) { return word_of(row, WORDS - 1) >> 16 & (1u << PHASE_BITS) - 1; }
uint last_move_of(Row row) { return word_of(row, WORDS - 1) >> 16 + PHASE_BITS; }

uint parent_of(uint child) { return child / (4 * MOVES) * 4 + child % 4; }
uint move_of(uint child) { return child / 4 % MOVES; }

uint stepped(uint cell, uint move) { return uint(steps[cell * MOVES + move]); }
