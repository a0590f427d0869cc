// Arrays of any size. They lie in pages of `1 << page_bits` bytes, anywhere in any buffers, and an
// array is known by where its pages' addresses begin in `pages`. The includer gives those two.

layout(buffer_reference, buffer_reference_align = 1) buffer Bytes { uint8_t at[]; };
layout(buffer_reference, buffer_reference_align = 4) buffer Uints { uint at[]; };
layout(buffer_reference, buffer_reference_align = 8) buffer Pairs { uvec2 at[]; };
layout(buffer_reference, buffer_reference_align = 16) buffer Quads { uvec4 at[]; };

// Of an array whose items take up to `1 << bits` bytes.
#define PAGE(array, index, bits) pages[(array) + ((index) >> page_bits - (bits))]
#define IN_PAGE(index, bits) ((index) & (1u << page_bits - (bits)) - 1)

#define UINT(array, index) Uints(PAGE(array, index, 2)).at[IN_PAGE(index, 2)]
#define PAIR(array, index) Pairs(PAGE(array, index, 3)).at[IN_PAGE(index, 3)]
#define QUAD(array, index) Quads(PAGE(array, index, 4)).at[IN_PAGE(index, 4)]
