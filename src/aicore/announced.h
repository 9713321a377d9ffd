// The instructions that touch memory, as observers hear of them.
#pragma once

#include <variant>

#include "opwright/isa/cube.h"
#include "opwright/isa/library.h"

namespace opwright::aicore {

namespace announced {

struct Lanewise {
  enum Form { kMap, kCompare, kSelect, kGather, kScatter, kGatherBlocks, kCopyLanes };

  const ow_vector* vector;
  Form form = kMap;
  ow_op op = OW_OP_IDENTITY;
  const ow_span* bits = nullptr;  // of a selection
};

struct Compression {
  const ow_compression* compression;
  uint64_t kept;
};

// Bytes that go to a register, or come from a register or a constant.
struct Run {
  const ow_span* span;
  uint64_t bytes;
  ow_pipe pipe;  // OW_PIPE_ALL for a call that synchronises by itself
  bool writes;
};

struct Scalar {
  enum Use { kRead, kWrite, kEither };

  ow_span element;
  uint32_t bytes;
  Use use;
};

struct Exposure {
  const ow_span* span;
};

struct Flush {
  const ow_span* span;
  bool is_whole;
};

// A product, a move of a matrix, or both. Parts that it lacks are null.
struct Matrices {
  const ow_product* product = nullptr;
  const ow_matrix* sums = nullptr;  // the result of an Mmad, or the source of a move
  const ow_output* output = nullptr;
  uint32_t rows = 0;
  uint32_t columns = 0;
  bool accumulates = false;

  bool is_mmad() const { return product != nullptr && sums != nullptr; }
};

}  // namespace announced

using Announced =
    std::variant<announced::Lanewise, const ow_reduction*, announced::Compression,
                 const ow_rearrangement*, const ow_block_transpose*, const ow_sorting*,
                 const ow_merging*, const ow_transfer*, announced::Run, announced::Scalar,
                 announced::Exposure, announced::Flush, const ow_fractal_copy*,
                 const ow_fractal_load*, const ow_patch_load*, announced::Matrices,
                 const ow_softmax_rows*, const ow_softmax_gradient_rows*, const ow_normalization*,
                 const ow_axis_reduction*, const ow_running_sum*, const ow_ranking*,
                 const ow_rescaling*, const ow_masking*, const ow_gating*, const ow_padding*>;

// Integer arithmetic in a kernel whose result did not fit its type.
struct IntegerEvent {
  const char* file;
  uint32_t line;
  char operation;  // + - * or <, for a shift; = for a conversion
  int64_t left;
  int64_t right;
  uint32_t bits;  // of the result
  bool is_signed;
};

}  // namespace opwright::aicore
