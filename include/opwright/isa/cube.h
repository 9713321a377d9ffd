// The instructions of the cube unit. Freestanding C. Compiled kernels hold these layouts: append,
// never reorder.
//
// A fractal is 512 bytes: 16 rows of 32. In L0C it is 16 rows of 16 sums.
#pragma once

#include "opwright/export.h"
#include "opwright/isa/shapes.h"

// Places the rows, or the columns, of a matrix. They come in groups of 1 << group_bits, and number
// i lies group_step * (group of first + i) + step * (its place in the group) elements on.
typedef struct ow_axis {
  uint64_t group_step;
  uint32_t step;
  uint32_t group_bits;
  uint32_t first;
} ow_axis;

// An element's offset is its row's plus its column's, which expresses ND, NZ, ZZ, ZN and their
// transposes.
typedef struct ow_matrix {
  const ow_span* span;
  ow_axis rows;
  ow_axis columns;
  uint32_t type;  // ow_type
} ow_matrix;

// bias + a * b, where a is m by k and b is k by n. Reals sum in float, integers in int32.
typedef struct ow_product {
  const char* name;
  ow_matrix a;
  ow_matrix b;
  ow_matrix bias;  // one row; its span may be null
  uint32_t m;
  uint32_t n;
  uint32_t k;
} ow_product;

typedef enum ow_merge_mode {
  OW_MERGE_BY_REGISTER,  // as the core's atomic mode says
  OW_MERGE_REPLACE,
  OW_MERGE_ADD,
  OW_MERGE_MAX,
  OW_MERGE_MIN
} ow_merge_mode;

// Where elements go, and what happens to them on the way. A scale is 64 bits: a float in bits 13 to
// 31, and a signed offset for integer results in bits 37 to 45.
typedef struct ow_output {
  const char* name;
  ow_matrix dst;
  const ow_span* scales;  // one for each column, counted from first_scale; null for `scale`
  uint64_t scale;
  uint32_t first_scale;
  uint8_t is_scaled;
  uint8_t rectifies;
  uint8_t merge;  // ow_merge_mode, for global memory
} ow_output;

// Cuts rows into pieces of 32 bytes, and pads the last with zeros. Pitches count bytes.
typedef struct ow_fractal_copy {
  const char* name;
  const ow_span* dst;
  const ow_span* src;
  uint64_t src_matrix_pitch;
  uint64_t src_row_pitch;
  uint64_t dst_matrix_pitch;
  uint64_t dst_row_pitch;
  uint64_t dst_piece_pitch;
  uint32_t matrices;
  uint32_t rows;
  uint32_t row_bytes;
} ow_fractal_copy;

// Each repeat moves one fractal, or transposes the fewest neighbouring ones that make a square.
typedef struct ow_fractal_load {
  const char* name;
  const ow_span* dst;
  const ow_span* src;
  int32_t src_first;  // these four count fractals
  int32_t src_step;
  uint32_t dst_step;
  uint32_t dst_step_in_square;
  uint32_t repeats;
  uint32_t transposed_bits;  // an element's width, or zero for a plain move
} ow_fractal_load;

// One direction of a window that slides over a feature map.
typedef struct ow_window {
  uint32_t size;  // of the feature map
  uint32_t pad_before;
  uint32_t pad_after;
  uint32_t filter;
  uint32_t stride;
  uint32_t dilation;
} ow_window;

// Loads a part of the matrix that has a row for each place of the window, and a column for each
// element under it. The feature map is [channel group][height][width][channel].
typedef struct ow_patch_load {
  const char* name;
  const ow_span* dst;
  const ow_span* src;
  ow_window height;
  ow_window width;
  uint64_t filler;  // a pattern of 8 bytes, for the padding
  uint32_t channels;
  uint32_t first_row;
  uint32_t rows;
  uint32_t first_column;
  uint32_t columns;
  uint32_t element_bits;
  uint32_t transposes;  // a load into L0B always does
} ow_patch_load;

// What kernels set in one call and use in another. All zero when a kernel starts.
typedef struct ow_cube_registers {
  uint64_t feature_maps[2];  // 16 bits of width and height, then 8 of each padding
  uint64_t filler;
  uint64_t matrices;  // 16 bits each: how many a drain moves, and their two strides
  uint64_t scale;
  ow_span scales;
  uint32_t stands_in_for_cube;  // a vector core runs what the chip would run on its cube core
} ow_cube_registers;

OW_API ow_cube_registers* ow_cube(void);
// In a block with both kinds of core, each passes over the other's instructions.
OW_API int ow_has_cube_unit(void);
OW_API int ow_has_vector_unit(void);

OW_API void ow_copy_to_fractals(const ow_fractal_copy* instruction);
OW_API void ow_load_fractals(const ow_fractal_load* instruction);
OW_API void ow_load_patches(const ow_patch_load* instruction);
// Fills `bursts` runs of on-chip memory. The instruction has no source.
OW_API void ow_fill_fractals(const ow_transfer* instruction);
// From L0A, L0B and the bias table into L0C.
OW_API void ow_mmad(const ow_product* product, const ow_matrix* sums, int accumulates);
// Out of an on-chip memory.
OW_API void ow_move_matrix(const ow_output* output, const ow_matrix* src, uint32_t rows,
                           uint32_t columns);

// Whole products between any memories, on either kind of core.
OW_API void ow_matmul(const ow_product* product, const ow_output* output);
// The core keeps the sums under `owner`, any address, until the kernel ends.
OW_API void ow_matmul_keep(const void* owner, const ow_product* product, int accumulates);
OW_API void ow_matmul_emit(const void* owner, const ow_output* output, uint32_t first_row,
                           uint32_t first_column, uint32_t rows, uint32_t columns);
// Replaces a span in UB by a copy, which lasts until the next call with this `owner`.
OW_API void ow_matmul_stage(const char* name, const void* owner, ow_span* span);
// Waits for the other vector core of the block.
OW_API void ow_matmul_meet(void);
