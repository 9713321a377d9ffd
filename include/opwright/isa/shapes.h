// The operands of the instruction set. Freestanding C. Compiled kernels hold these layouts and
// numbers: append, never renumber.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef enum ow_type {
  OW_INT4,
  OW_INT8,
  OW_UINT8,
  OW_INT16,
  OW_UINT16,
  OW_INT32,
  OW_UINT32,
  OW_INT64,
  OW_UINT64,
  OW_FLOAT16,
  OW_BFLOAT16,
  OW_FLOAT32,
  OW_TYPE_COUNT
} ow_type;

typedef enum ow_memory {
  OW_NO_MEMORY,  // a tensor that was never given a buffer
  OW_GLOBAL,
  OW_UB,
  OW_L1,
  OW_L0A,
  OW_L0B,
  OW_L0C,
  OW_BIAS_TABLE,
  OW_FIXPIPE_BUFFER,
  OW_TSCM,  // the part of L1 that a vector core fills
  OW_MEMORY_COUNT,
  OW_STAGING = 255  // a copy that the Matmul object keeps
} ow_memory;

typedef enum ow_pipe {
  OW_PIPE_S,
  OW_PIPE_V,
  OW_PIPE_M,
  OW_PIPE_MTE1,
  OW_PIPE_MTE2,
  OW_PIPE_MTE3,
  OW_PIPE_FIX,
  OW_PIPE_ALL
} ow_pipe;

// An address, with the buffer that it points into.
typedef struct ow_span {
  unsigned char* data;
  unsigned char* begin;
  unsigned char* end;  // null where the kernel declared no size
  uint32_t memory;     // ow_memory
} ow_span;

// Block b of repeat r starts at data + 32 * (r * repeat_stride + b * block_stride).
typedef struct ow_operand {
  const ow_span* span;
  uint32_t block_stride;
  uint32_t repeat_stride;
} ow_operand;

// With a count, the operands' strides must be those of plain arrays.
typedef enum ow_lane_form {
  OW_LANES_COUNT,       // mask[0] elements; leaves the mask register full and in normal mode
  OW_LANES_COUNT_ONLY,  // the same, and leaves the register alone
  OW_LANES_LEADING,     // sets the register to mask[0] leading lanes, or that count in counter mode
  OW_LANES_BITS,        // sets the register to mask
  OW_LANES_REGISTER     // uses the register as it stands
} ow_lane_form;

typedef struct ow_lanes {
  uint64_t mask[2];
  uint32_t repeats;
  uint32_t form;  // ow_lane_form
} ow_lanes;

// dst = f(src0, src1, dst) on each lane. Where src1 has no span, `scalar` stands in for it.
typedef struct ow_vector {
  const char* name;  // of the call that the user wrote, for messages
  ow_operand dst;
  ow_operand src0;
  ow_operand src1;
  ow_lanes lanes;
  uint64_t scalar;   // the bits of a src_type
  uint8_t dst_type;  // ow_type
  uint8_t src_type;
  uint8_t mode;  // an ow_rounding, ow_predicate or ow_selection
} ow_vector;

// X(name, NAME) for each elementwise instruction. A row's place is its ow_op, so new ones go last.
#define OW_ELEMENTWISE_INSTRUCTIONS(X)      \
  X(add, ADD)                               \
  X(sub, SUB)                               \
  X(mul, MUL)                               \
  X(div, DIV)                               \
  X(max, MAX)                               \
  X(min, MIN)                               \
  X(add_relu, ADD_RELU)                     \
  X(sub_relu, SUB_RELU)                     \
  X(mul_add_dst, MUL_ADD_DST)               \
  X(fused_mul_add, FUSED_MUL_ADD)           \
  X(fused_mul_add_relu, FUSED_MUL_ADD_RELU) \
  X(leaky_relu, LEAKY_RELU)                 \
  X(bit_and, BIT_AND)                       \
  X(bit_or, BIT_OR)                         \
  X(bit_not, BIT_NOT)                       \
  X(shift_left, SHIFT_LEFT)                 \
  X(shift_right, SHIFT_RIGHT)               \
  X(shift_right_round, SHIFT_RIGHT_ROUND)   \
  X(identity, IDENTITY)                     \
  X(fill, FILL)                             \
  X(abs, ABS)                               \
  X(relu, RELU)                             \
  X(exp, EXP)                               \
  X(ln, LN)                                 \
  X(sqrt, SQRT)                             \
  X(rsqrt, RSQRT)                           \
  X(reciprocal, RECIPROCAL)                 \
  X(floor, FLOOR)                           \
  X(ceil, CEIL)                             \
  X(rint, RINT)                             \
  X(trunc, TRUNC)                           \
  X(sign, SIGN)                             \
  X(sin, SIN)                               \
  X(cos, COS)                               \
  X(tan, TAN)                               \
  X(atan, ATAN)                             \
  X(tanh, TANH)                             \
  X(erf, ERF)                               \
  X(sigmoid, SIGMOID)                       \
  X(power, POWER)                           \
  X(fmod, FMOD)                             \
  X(asin, ASIN)                             \
  X(acos, ACOS)                             \
  X(sinh, SINH)                             \
  X(cosh, COSH)                             \
  X(asinh, ASINH)                           \
  X(acosh, ACOSH)                           \
  X(atanh, ATANH)                           \
  X(erfc, ERFC)                             \
  X(frac, FRAC)                             \
  X(log2, LOG2)                             \
  X(log10, LOG10)                           \
  X(log_gamma, LOG_GAMMA)                   \
  X(digamma, DIGAMMA)                       \
  X(gelu, GELU)                             \
  X(sigmoid_gelu, SIGMOID_GELU)             \
  X(parabolic_gelu, PARABOLIC_GELU)         \
  X(swish, SWISH)                           \
  X(power_of, POWER_OF)                     \
  X(bit_xor, BIT_XOR)

typedef enum ow_op {
#define OW_ENUMERATOR(name, NAME) OW_OP_##NAME,
  OW_ELEMENTWISE_INSTRUCTIONS(OW_ENUMERATOR)
#undef OW_ENUMERATOR
      OW_OP_COUNT
} ow_op;

typedef enum ow_rounding {
  OW_ROUND_NONE,  // as NEAREST_EVEN, except that float to float is a copy
  OW_ROUND_NEAREST_EVEN,
  OW_ROUND_DOWN,
  OW_ROUND_UP,
  OW_ROUND_NEAREST_AWAY,
  OW_ROUND_TO_ZERO,
  OW_ROUND_TO_ODD,
  OW_ROUNDING_COUNT
} ow_rounding;

typedef enum ow_predicate {
  OW_LT,
  OW_GT,
  OW_EQ,
  OW_LE,
  OW_GE,
  OW_NE,
  OW_PREDICATE_COUNT
} ow_predicate;

typedef enum ow_selection {
  OW_SELECT_SAME_BITS,  // every repeat reads the first repeat's bits
  OW_SELECT_NEXT_BITS
} ow_selection;

typedef enum ow_reducer { OW_SUM, OW_MAXIMUM, OW_MINIMUM, OW_REDUCER_COUNT } ow_reducer;

typedef enum ow_reduce_scope {
  OW_EACH_PAIR,
  OW_EACH_BLOCK,
  OW_EACH_REPEAT,
  OW_ALL_REPEATS
} ow_reduce_scope;

typedef enum ow_reduce_output {
  OW_VALUE_THEN_INDEX,
  OW_INDEX_THEN_VALUE,
  OW_VALUE_ONLY,
  OW_INDEX_ONLY
} ow_reduce_output;

typedef struct ow_reduction {
  const char* name;
  ow_operand dst;  // its repeat_stride counts one repeat's outputs
  ow_operand src;
  const ow_span* scratch;  // what the chip would overwrite; may be null
  ow_lanes lanes;
  uint8_t type;
  uint8_t reducer;  // ow_reducer
  uint8_t scope;    // ow_reduce_scope
  uint8_t output;   // ow_reduce_output
} ow_reduction;

// Packs the elements whose pattern bit is set.
typedef struct ow_compression {
  const char* name;
  const ow_span* dst;
  ow_operand src;
  ow_operand pattern;      // with no span, fixed_pattern repeats
  uint32_t fixed_pattern;  // 32 lanes
  uint32_t elements;       // in each repeat
  uint32_t repeats;
  uint32_t element_bytes;
} ow_compression;

// Moves elements inside UB over three nested loops, the last innermost. Steps count bytes.
typedef struct ow_rearrangement {
  const char* name;
  const ow_span* dst;
  const ow_span* src;
  uint32_t element_bytes;
  uint32_t extents[3];
  uint32_t dst_steps[3];
  uint32_t src_steps[3];
  uint32_t dst_offset;
  uint32_t src_offset;
} ow_rearrangement;

// Transposes the matrix that 16 blocks make, in each repeat. Strides count blocks.
typedef struct ow_block_transpose {
  const char* name;
  ow_span dst[16];
  ow_span src[16];
  uint32_t element_bytes;
  uint32_t repeats;
  uint32_t dst_stride;
  uint32_t src_stride;
  uint32_t dst_is_high;  // which half of each block, where elements are bytes
  uint32_t src_is_high;
} ow_block_transpose;

// Writes 8-byte records (score, index), descending within each run.
typedef struct ow_sorting {
  const char* name;
  const ow_span* dst;
  const ow_span* scores;
  const ow_span* indices;
  uint32_t runs;
  uint32_t run_length;
  uint32_t type;
} ow_sorting;

typedef struct ow_merging {
  const char* name;
  const ow_span* dst;
  const ow_span* lists[4];  // null where there is none
  uint32_t lengths[4];
  uint32_t repeats;  // each further one starts behind all the records of the one before
  uint32_t stops_when_exhausted;
  uint32_t type;
} ow_merging;

// Bursts between memories. Each lands behind left_pad bytes and before right_pad bytes of filler.
typedef struct ow_transfer {
  const char* name;
  const ow_span* dst;
  const ow_span* src;
  uint64_t dst_pitch;  // bytes from start to start
  uint64_t src_pitch;
  uint64_t filler;  // a pattern of 8 bytes
  uint32_t bursts;
  uint32_t burst_bytes;
  uint32_t left_pad;
  uint32_t right_pad;
  uint32_t filler_is_defined;  // zero where the chip leaves the padding's value open
  uint32_t dropped_bytes;      // asked for, but short of a block
} ow_transfer;

typedef enum ow_queue_event {
  OW_QUEUE_ALLOCATE,
  OW_QUEUE_PUSH,
  OW_QUEUE_POP,
  OW_QUEUE_RELEASE
} ow_queue_event;

typedef struct ow_queue_step {
  const void* queue;
  const ow_span* buffer;
  uint32_t event;  // ow_queue_event
  uint32_t depth;
  uint32_t producer;  // ow_pipe
  uint32_t consumer;
} ow_queue_step;

typedef struct ow_core_info {
  uint32_t index;  // among the launch's cores of its kind
  uint32_t blocks;
  uint32_t index_in_block;
  uint32_t cores_in_block;  // of its kind
  uint32_t is_cube;
  unsigned char* workspace;
  void* buffer_owner;   // the kernel's own allocator of on-chip memory
  uint64_t tiling_key;  // this and the next belong to an operator's entry
  uint32_t key_search;
} ow_core_info;

typedef enum ow_print_kind {
  OW_PRINT_SIGNED,
  OW_PRINT_UNSIGNED,
  OW_PRINT_REAL,
  OW_PRINT_TEXT,
  OW_PRINT_POINTER
} ow_print_kind;

typedef struct ow_print_argument {
  uint32_t kind;   // ow_print_kind
  uint32_t bytes;  // of an integer, after promotion
  uint64_t bits;   // an integer extended to 64 bits, a double, or an address
} ow_print_argument;

typedef struct ow_text {
  const char* format;  // as printf's
  const ow_print_argument* arguments;
  uint32_t argument_count;
} ow_text;
