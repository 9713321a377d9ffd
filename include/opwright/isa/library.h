// The instructions behind the high-level library. Freestanding C. Compiled kernels hold these
// layouts and numbers: append, never renumber.
//
// All operands are in UB. `scratch` is what the chip would overwrite, and may be null. Each
// instruction leaves the mask register full and in normal mode.
#pragma once

#include "opwright/export.h"
#include "opwright/isa/shapes.h"

// A row-major matrix, whose size the instruction gives. As a statistic it holds one number for each
// row, which is read from the row's first element and written to all `pitch` of them.
typedef struct ow_rows {
  const ow_span* span;  // null where the operand is absent
  uint32_t pitch;       // elements from one row to the next
  uint32_t type;        // ow_type
} ow_rows;

typedef enum ow_softmax_form {
  OW_SOFTMAX_NORMALIZED,    // exp(x - max) / sum
  OW_SOFTMAX_UNNORMALIZED,  // exp(x - max)
  OW_SOFTMAX_LOGARITHM,     // x - max - ln(sum)
  OW_SOFTMAX_GIVEN          // exp(x - old_max) / old_sum
} ow_softmax_form;

// Along each row. With old_max and old_sum, the row continues an earlier one. The elements of dst
// between `columns` and its pitch become zero.
typedef struct ow_softmax_rows {
  const char* name;
  ow_rows dst;
  ow_rows src;
  ow_rows max;  // this and the next four are statistics, and may be absent
  ow_rows sum;
  ow_rows rescale;  // the factor that brings the earlier part's results up to date
  ow_rows old_max;
  ow_rows old_sum;
  const ow_span* scratch;
  uint32_t rows;
  uint32_t columns;
  uint32_t form;  // ow_softmax_form
} ow_softmax_rows;

// dot = sum(gradient * output) along each row, and dst = (gradient - dot) * output. Either may be
// absent. dst is padded as in ow_softmax_rows.
typedef struct ow_softmax_gradient_rows {
  const char* name;
  ow_rows dst;
  ow_rows dot;
  ow_rows gradient;
  ow_rows output;
  const ow_span* scratch;
  uint32_t rows;
  uint32_t columns;
} ow_softmax_gradient_rows;

typedef enum ow_moments {
  OW_MOMENTS_CENTERED,    // the mean, and the variance about it
  OW_MOMENTS_UNCENTERED,  // zero, and the mean square
  OW_MOMENTS_GIVEN        // mean and variance are inputs
} ow_moments;

// dst = (src - mean) / sqrt(variance + epsilon) * gain + bias, padded as in ow_softmax_rows.
typedef struct ow_normalization {
  const char* name;
  ow_rows dst;
  ow_rows src;
  ow_rows gain;  // this and bias are single rows, and may be absent
  ow_rows bias;
  ow_rows mean;  // this and the next two are statistics of each group, and may be absent
  ow_rows variance;
  ow_rows inverse_deviation;
  const ow_span* scratch;
  uint32_t groups;
  uint32_t rows_in_group;
  uint32_t columns;
  // gain and bias go by the row's number modulo this, or by column where it is zero.
  uint32_t channels;
  uint32_t moments;  // ow_moments
  float epsilon;
} ow_normalization;

typedef enum ow_aggregate {
  OW_AGGREGATE_SUM,
  OW_AGGREGATE_MEAN,
  OW_AGGREGATE_PRODUCT,
  OW_AGGREGATE_MAXIMUM,
  OW_AGGREGATE_MINIMUM,
  OW_AGGREGATE_ANY,
  OW_AGGREGATE_ALL
} ow_aggregate;

// dst is one row, with an element for each row of src or, with `is_vertical`, for each column.
typedef struct ow_axis_reduction {
  const char* name;
  ow_rows dst;
  ow_rows src;
  const ow_span* scratch;
  uint32_t rows;
  uint32_t columns;
  uint32_t is_vertical;
  uint32_t aggregate;  // ow_aggregate
} ow_axis_reduction;

// Running sums along each row or, with `is_vertical`, down each column.
typedef struct ow_running_sum {
  const char* name;
  ow_rows dst;
  ow_rows last_row;  // a copy of dst's; may be absent
  ow_rows src;
  const ow_span* scratch;
  uint32_t rows;
  uint32_t columns;
  uint32_t is_vertical;
} ow_running_sum;

// The k best of each row, best first.
typedef struct ow_ranking {
  const char* name;
  ow_rows values;
  ow_rows indices;
  ow_rows src;
  ow_rows labels;    // int32 that stand in for the columns' numbers; may be absent
  ow_rows finished;  // a byte for each row, which makes all its indices `columns`; may be absent
  const ow_span* scratch;
  uint32_t rows;
  uint32_t columns;
  uint32_t k;
  uint32_t prefers_small;
} ow_ranking;

// For each (row, column), the element (row / rows_sharing, column / columns_sharing) of `table`, or
// `constant` where that is absent. A uint64 holds a float in its low half.
typedef struct ow_coefficient {
  ow_rows table;
  uint32_t rows_sharing;
  uint32_t columns_sharing;
  float constant;
} ow_coefficient;

// dst = src * scale + offset, or (src + offset) * scale, in float. It rounds to nearest even, and
// integers saturate.
typedef struct ow_rescaling {
  const char* name;
  ow_rows dst;
  ow_rows src;
  ow_coefficient scale;
  ow_coefficient offset;
  const ow_span* scratch;
  uint32_t rows;
  uint32_t columns;
  uint32_t offsets_first;
} ow_rescaling;

// dst = src * factor where the mask's element is not zero, and else `other`; or the reverse.
typedef struct ow_masking {
  const char* name;
  ow_rows dst;
  ow_rows src;
  const ow_span* mask;
  const ow_span* scratch;
  uint32_t mask_bits;   // of one element: 1, 8, 16 or 32
  uint32_t mask_pitch;  // in those elements
  uint32_t rows;
  uint32_t columns;
  uint32_t is_reversed;
  float factor;
  float other;
} ow_masking;

// dst = value * activation(gate, parameter), on single rows.
typedef struct ow_gating {
  const char* name;
  ow_rows dst;
  ow_rows value;
  ow_rows gate;
  const ow_span* scratch;
  uint32_t count;
  uint32_t activation;  // ow_op
  float parameter;
} ow_gating;

// Each row of dst becomes `left` fillers, `columns` elements of src from `skipped` on, and fillers
// up to its pitch.
typedef struct ow_padding {
  const char* name;
  ow_rows dst;
  ow_rows src;
  const ow_span* scratch;
  uint64_t filler;  // an element's bits
  uint32_t rows;
  uint32_t columns;
  uint32_t skipped;
  uint32_t left;
} ow_padding;

OW_API void ow_softmax(const ow_softmax_rows* instruction);
OW_API void ow_softmax_gradient(const ow_softmax_gradient_rows* instruction);
OW_API void ow_normalize(const ow_normalization* instruction);
OW_API void ow_reduce_axis(const ow_axis_reduction* instruction);
OW_API void ow_accumulate(const ow_running_sum* instruction);
OW_API void ow_rank(const ow_ranking* instruction);
OW_API void ow_rescale(const ow_rescaling* instruction);
OW_API void ow_mask_out(const ow_masking* instruction);
OW_API void ow_gate(const ow_gating* instruction);
OW_API void ow_pad(const ow_padding* instruction);
