// A key holds `width` bits a cell, end to end from the lowest bit of the first of `words` uints.
// It is the host's key, bit for bit. These need `cells`, `width` and `words` as push constants.

// Defines `uint name(key, cell)`, the label in a cell of one of the keys in `array`.
#define LABEL_READER(name, array)                                  \
  uint name(uint key, uint cell) {                                 \
    uint at = key * words + (cell * width >> 5), shift = cell * width & 31; \
    uint bits = array[at] >> shift;                                \
    if (shift + width > 32) bits |= array[at + 1] << (32 - shift); \
    return bits & ((1u << width) - 1);                             \
  }

// The cells that have bits in one uint of a key are those from `first_cell` to before `end_cell`.
uint first_cell(uint word) { return 32 * word / width; }
uint end_cell(uint word) { return min(cells, (32 * word + 31) / width + 1); }

// The bits of a cell's label that lie in that uint.
uint placed(uint label, uint cell, uint word) {
  int shift = int(cell * width) - int(32 * word);
  return shift >= 0 ? label << shift : label >> -shift;
}
